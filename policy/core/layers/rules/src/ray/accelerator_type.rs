//! The `accelerator_type` of a model or a deployment, against Ray's names and the groups' nodes.

use rayward_base::finding::{Fix, Report, list, quote, rules, suggest};
use rayward_base::tree::Field;
use rayward_ray::serve::{ACCELERATOR_TYPE, Builder};
use rayward_ray::{Ray, accelerators, schemas};
use rayward_text::yaml::template::placeholder;

use super::document::Document;
use crate::Context;

rules! {
    /// An `accelerator_type` is not a name that Ray gives to a device.
    ///
    /// A model of `ray.serve.llm` takes only the names on its release's list. And Ray names a
    /// device without its memory size, so no Pod has `A100-40G` or `A100-80G` unless its group
    /// declares that.
    UNKNOWN_ACCELERATOR_TYPE = "unknown-accelerator-type", Ray, Warning {
        mirrors: "Ray LLMConfig.validate_accelerator_type",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - name: Model
            ray_actor_options: {num_gpus: 1, accelerator_type: nvidia-l4}
  rayClusterConfig:
    workerGroupSpecs:
      - template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}
",
        good: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - name: Model
            ray_actor_options: {num_gpus: 1, accelerator_type: L4}
  rayClusterConfig:
    workerGroupSpecs:
      - template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}
",
    }

    /// Every group with accelerators selects nodes of another type than `accelerator_type`.
    ///
    /// The Pods start and hold their devices, but no replica is placed on them. The type is read
    /// from the labels of GKE, EKS, Karpenter and NVIDIA, in a node selector or a required
    /// affinity. A model's `A10` stands for `A10G`, which a real A10 is not.
    ACCELERATOR_TYPE_MISMATCH = "accelerator-type-mismatch", Ray, Warning {
        mirrors: "Ray NvidiaGPUAcceleratorManager.get_current_node_accelerator_type",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - name: Model
            ray_actor_options: {num_gpus: 1, accelerator_type: A10G}
  rayClusterConfig:
    workerGroupSpecs:
      - template:
          spec:
            nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}
            containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]
",
        good: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - name: Model
            ray_actor_options: {num_gpus: 1, accelerator_type: L4}
  rayClusterConfig:
    workerGroupSpecs:
      - template:
          spec:
            nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}
            containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]
",
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let ray = context.ray;
    let (Some(config), Some(document)) = (ray.serve_config(), Document::of(ray.workload)) else {
        return;
    };
    let mut checker = Checker {
        ray,
        document: &document,
        report,
    };
    for application in config.applications().iter() {
        let models = Builder::of(application).map(|builder| builder.models(application));
        for model in models.unwrap_or_default() {
            checker.check_of_model(model.config.accelerator_type());
            checker.check_of_actor(model.config.deployment().actor().accelerator_type());
        }
    }
    for deployment in config.deployments() {
        checker.check_of_actor(deployment.actor().accelerator_type());
    }
}

struct Checker<'a> {
    ray: Ray<'a>,
    document: &'a Document<'a>,
    report: &'a mut Report,
}

impl Checker<'_> {
    fn check_of_model(&mut self, field: Field<'_>) {
        let Some(written) = field.str() else { return };
        if placeholder(written).is_some() {
            self.document.unfilled_placeholder(self.report, field);
            return;
        }
        let name = if written == "A10" { "A10G" } else { written };
        let known = accelerators::names().find(|(known, _)| *known == name);
        match known {
            Some((_, since)) if self.ray.is_before(2, since) => {
                let message = format!(
                    "a model can name `{name}` only from Ray 2.{since}, so the application is not \
                     deployed"
                );
                self.document
                    .add(self.report, &UNKNOWN_ACCELERATOR_TYPE, field, message)
                    .help("remove it, or use a later image");
            }
            Some(_) => self.check_offered(field, name),
            None => self.report_unlisted(field),
        }
    }

    fn report_unlisted(&mut self, field: Field<'_>) {
        let written = field.text();
        let names = accelerators::names().map(|(name, _)| name);
        let detected = accelerators::type_named_by(written);
        // Names that differ in a digit are other devices, not slips.
        let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
        let near = suggest(
            written,
            names.filter(|name| digits(name) == digits(written)),
        );
        let meant = detected.as_deref().or(near);
        // A later Ray lists more devices.
        let release = schemas::release(self.ray.version());
        if meant.is_none() && release.is_some_and(|release| release > schemas::LATEST) {
            return;
        }
        let message = format!(
            "{} is not on Ray's list of accelerators, so the application is not deployed",
            quote(written)
        );
        self.report_unknown(field, message, meant);
    }

    fn report_unknown(&mut self, field: Field<'_>, message: String, meant: Option<&str>) {
        let rule = &UNKNOWN_ACCELERATOR_TYPE;
        let finding = self.document.add(self.report, rule, field, message);
        let Some(meant) = meant else {
            finding.help("remove it, and choose the nodes with the group's `nodeSelector`");
            return;
        };
        finding
            .help(format!("did you mean `{meant}`?"))
            .fix(rewrite(self.document, field, meant));
    }

    /// An actor may ask for any name, since a Pod offers whatever its device is called.
    fn check_of_actor(&mut self, field: Field<'_>) {
        if let Some(name) = field.str().filter(|name| placeholder(name).is_none()) {
            self.check_offered(field, name);
        }
    }

    /// Reports a type that no group declares, if no Pod will detect it either.
    fn check_offered(&mut self, field: Field<'_>, name: &str) {
        let resource = format!("{ACCELERATOR_TYPE}{name}");
        let mut with_devices = Vec::new();
        for node in self.ray.nodes() {
            let is_declared = node
                .custom_resources()
                .is_none_or(|it| it.contains_key(&resource));
            if is_declared || !node.runs_generated_line() {
                return;
            }
            if node.offered("GPU") != Some(0.0) || node.offered("TPU") != Some(0.0) {
                with_devices.push(node);
            }
        }
        // That there are no devices at all is a matter of demand.
        if with_devices.is_empty() {
            return;
        }
        if let Some(detected) = accelerators::type_named_by(name).filter(|it| it != name) {
            let message = format!(
                "Ray calls this device `{detected}`, so no Pod has {}, and no replica is placed",
                quote(name)
            );
            self.report_unknown(field, message, Some(&detected));
            return;
        }

        let mut selected = Vec::new();
        for node in with_devices {
            let types = node.selected_accelerators();
            if types.is_empty() || types.iter().any(|(each, _)| each == name) {
                return;
            }
            selected.extend(types);
        }
        self.report_mismatch(field, name, &selected);
    }

    fn report_mismatch(&mut self, field: Field<'_>, name: &str, selected: &[(String, Field<'_>)]) {
        let mut types: Vec<_> = selected.iter().map(|(each, _)| each.as_str()).collect();
        types.sort_unstable();
        types.dedup();
        let message = format!(
            "this asks for {}, but the groups select nodes with {}, so no replica is placed",
            quote(name),
            list(&types, "or")
        );
        let rule = &ACCELERATOR_TYPE_MISMATCH;
        let finding = self.document.add(self.report, rule, field, message);
        for (each, value) in selected {
            finding.related(value, format!("these nodes have `{each}`"));
        }
        if name == "A10G" && types.contains(&"A10") {
            finding.help("remove it: a model reads `A10` as `A10G`, and cannot ask for a real A10");
            return;
        }
        finding.help("name the type that the nodes have, or select other nodes");
        if let [only] = types[..] {
            finding.fix(rewrite(self.document, field, only));
        }
    }
}

/// Names another type, which is a guess because the replicas then take devices.
fn rewrite(document: &Document<'_>, field: Field<'_>, name: &str) -> Option<Fix> {
    let patch = document.replace(field, name.into())?;
    Some(Fix::guess(format!("Write `{name}`"), [patch]))
}
