//! The values of one model that do not go together.

use rayward_base::finding::quote;
use rayward_base::tree::Field;
use rayward_kuberay::model::{Application, LlmConfig, RuntimeEnv};
use rayward_ray::accelerators;
use rayward_ray::serve::{Device, Model, Role};
use rayward_ray::tpu::{Generation, Topology};
use rayward_text::yaml;

use super::Checker;
use crate::ray::runtime_env;
use crate::ray::serve_config::UNKNOWN_SERVE_KEY;
use crate::ray::serve_deployment::whole;

/// The starts of the URIs that Ray downloads weights and adapters from.
const BUCKETS: [&str; 5] = ["s3://", "gs://", "abfss://", "azure://", "pyarrow-"];

impl Checker<'_> {
    pub(super) fn check_model(&mut self, model: Model<'_>, application: Application<'_>) {
        let config = model.config;
        self.check_engine(model);
        self.check_replicas(model);
        self.check_placement(config);
        self.check_device(model);
        self.check_experiments(config.experimental());
        self.check_bucket(config.loading().source().get("bucket_uri"));
        self.check_bucket(config.lora().get("dynamic_lora_loading_path"));
        let of_actor = config.deployment().actor().runtime_env();
        self.check_environments(&[application.runtime_env(), of_actor, config.runtime_env()]);
    }

    /// Checks the runtime environments that are laid over the first, which is the application's.
    pub(super) fn check_environments(&mut self, layers: &[RuntimeEnv<'_>]) {
        for count in 2..=layers.len() {
            runtime_env::check_in_serve(self.ray, self.document, &layers[..count], self.report);
        }
    }

    fn check_replicas(&mut self, model: Model<'_>) {
        let deployment = model.config.deployment();
        let replicas = deployment.replicas();
        let ranks = whole(model.config.engine().data_parallel()).unwrap_or(1);
        let is_data_parallel = model.role != Role::Whole && ranks > 1;
        if is_data_parallel && self.is_from(52) && self.ray.is_before(2, 55) {
            for bound in [replicas, *deployment.autoscaling()] {
                if bound.is_set() {
                    let fault = "before Ray 2.55, `data_parallel_size` alone sets the replicas";
                    self.refuse(bound, fault, "remove this, or use a later image");
                }
            }
            return;
        }
        if replicas.str() == Some("auto") && self.ray.is_before(2, 55) {
            let fault = "a model takes `num_replicas: auto` only from Ray 2.55";
            let help = "remove it, and set the bounds in `autoscaling_config`";
            self.refuse(replicas, fault, help);
        }
        self.deployments().check(deployment);
    }

    fn check_placement(&mut self, config: LlmConfig<'_>) {
        let placement = config.placement();
        // An unknown key, which is gone by now, may have been meant for the bundles.
        let (written, _) = self.document.root.nearest(&placement.place());
        if !placement.is_set() || written.entries().len() > placement.entries().len() {
            return;
        }
        let (bundles, per_worker) = (placement.bundles(), placement.per_worker());
        if bundles.is_set() && per_worker.is_set() {
            let fault = "`bundle_per_worker` excludes `bundles`";
            self.refuse(per_worker, fault, "remove one of them");
        } else if bundles.is_absent() && per_worker.is_absent() {
            let help = if self.ray.is_before(2, 55) {
                "add `bundles`"
            } else {
                "add `bundles`, or `bundle_per_worker: {GPU: 1}`"
            };
            self.refuse(*placement, "`placement_group_config` has no bundles", help);
        }
    }

    /// Checks the kind of device against `accelerator_type` and the TPU topology.
    fn check_device(&mut self, model: Model<'_>) {
        let config = model.config;
        if config.accelerator().holds_poison() || config.placement().holds_poison() {
            return;
        }
        let device = model.device();
        let (name, topology) = (config.accelerator_type(), config.accelerator().topology());
        let generation = Generation::named(name.text());
        if topology.is_set() && device != Device::Tpu {
            let message = "Ray ignores `topology`, since `kind` is not `tpu`";
            self.document
                .add(self.report, &UNKNOWN_SERVE_KEY, topology, message)
                .help("remove it");
        } else if topology.is_set() && name.is_absent() {
            let fault = "a `topology` needs an `accelerator_type`";
            self.refuse(topology, fault, "add one, such as `TPU-V6E`");
        } else if let Some(shape) = topology.str()
            && generation.is_some()
            && Topology::parse(&shape.trim().to_lowercase(), generation).is_none()
        {
            let fault = format!("there is no {} slice of `{}`", quote(shape), name.text());
            self.refuse(topology, &fault, "write the shape of the group's slices");
        }

        // An unknown type has a rule of its own.
        let is_known = accelerators::names().any(|(known, _)| known == name.text());
        let of_type = if generation.is_some() {
            Device::Tpu
        } else {
            Device::Gpu
        };
        if (is_known || name.text() == "A10") && device != of_type && self.is_from(56) {
            let cause = if config.accelerator().is_set() {
                "`accelerator_config.kind` names"
            } else {
                "the bundles hold"
            };
            let fault = format!("`{}` is not the kind of device that {cause}", name.text());
            self.refuse(
                name,
                &fault,
                "remove `accelerator_type`, or make the two agree",
            );
        }
    }

    fn check_experiments(&mut self, experiments: Field<'_>) {
        const HELP: &str = "set the replicas in the builder's `ingress_deployment_config`";

        let former = experiments.get("num_router_replicas");
        if former.is_set() && self.is_from(50) {
            self.refuse(former, "Ray no longer has `num_router_replicas`", HELP)
                .focus(yaml::key_within(former));
        }
        let unread = experiments.get("num_ingress_replicas");
        if unread.is_set() && self.is_from(51) {
            let message = "nothing in Ray reads `num_ingress_replicas`";
            self.document
                .add(self.report, &UNKNOWN_SERVE_KEY, unread, message)
                .focus(yaml::key_within(unread))
                .help(HELP);
        }
    }

    fn check_bucket(&mut self, field: Field<'_>) {
        let Some(uri) = field.str() else { return };
        if BUCKETS.iter().any(|start| uri.starts_with(start)) {
            return;
        }
        let help = "start it with `s3://`, `gs://`, `abfss://` or `azure://`";
        self.refuse(field, "this is not the URI of a bucket", help);
    }
}
