//! The deployments that a builder of `ray.serve.llm` makes, in each release of Ray.

use rayward_base::tree::Field;
use rayward_kuberay::model::{Application, ServeDeployment};

use super::bounds::AUTO_MAX;
use super::bundle::count_or;
use super::{Bounds, Builder, Bundle, Deployment, Model, Reading, Role, Strategy};
use crate::Ray;

/// The variable with which a model's own replicas take the requests, in place of an ingress.
const DIRECT_STREAMING: &str = "RAY_SERVE_LLM_ENABLE_DIRECT_STREAMING";

/// What a model runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    /// CPUs alone.
    Cpu,
    /// GPUs.
    Gpu,
    /// TPUs.
    Tpu,
}

impl Device {
    fn resource(self) -> &'static str {
        match self {
            Self::Cpu => "CPU",
            Self::Gpu => "GPU",
            Self::Tpu => "TPU",
        }
    }
}

impl<'a> Model<'a> {
    /// What it runs on, from Ray 2.56.
    pub fn device(self) -> Device {
        let config = self.config;
        match config.accelerator().kind().text() {
            "cpu" => return Device::Cpu,
            "gpu" => return Device::Gpu,
            "tpu" => return Device::Tpu,
            _ => {}
        }
        let placement = config.placement();
        if placement.has_content() {
            let is_held = |device: &Device| {
                let mut bundles = placement.bundles().items().chain([placement.per_worker()]);
                bundles.any(|bundle| bundle.get(device.resource()).number() > Some(0.0))
            };
            let held = [Device::Tpu, Device::Gpu].into_iter().find(is_held);
            return held.unwrap_or(Device::Cpu);
        }
        if config.use_cpu().is_true() {
            Device::Cpu
        } else if config.accelerator_type().text().starts_with("TPU-") {
            Device::Tpu
        } else {
            Device::Gpu
        }
    }

    /// The name of its deployment, unless the config names no model.
    pub fn name(self, ray: Ray<'_>) -> Option<String> {
        let prefix = match self.role {
            Role::Prefill => "Prefill:".to_owned(),
            Role::Decode => "Decode:".to_owned(),
            Role::DataParallel => "DPServer:".to_owned(),
            Role::Whole if ray.is_before(2, 47) => "LLMDeployment:".to_owned(),
            Role::Whole if ray.is_before(2, 49) => "LLMDeployment".to_owned(),
            Role::Whole => format!("{}:", class_name(self.config.server_class(), "LLMServer")),
        };
        let name = match self.config.deployment().name().str() {
            Some(name) => name.to_owned(),
            None => {
                let id = self.config.loading().id().str()?;
                id.replace('/', "--").replace('.', "_")
            }
        };
        Some(prefix + &name)
    }

    /// The number of vLLM's workers in one replica, unless a size cannot be read.
    pub fn workers(self) -> Option<i64> {
        let engine = self.config.engine();
        let tensor = count_or(engine.tensor_parallel(), 1)?;
        let workers = tensor.saturating_mul(count_or(engine.pipeline_parallel(), 1)?);
        (workers > 0).then_some(workers)
    }

    /// What sets the number of workers, or else names the model.
    fn workers_field(self) -> Field<'a> {
        let engine = self.config.engine();
        [engine.tensor_parallel(), engine.pipeline_parallel()]
            .into_iter()
            .find(|size| size.number() > Some(1.0))
            .unwrap_or(self.config.loading().id())
    }
}

/// The last part of `module:Class` or `module.Class`.
fn class_name<'a>(path: Field<'a>, default: &'a str) -> &'a str {
    let name = path.str().and_then(|path| path.rsplit([':', '.']).next());
    name.unwrap_or(default)
}

/// An application that a builder makes.
#[derive(Clone, Copy)]
pub struct LlmApplication<'a> {
    ray: Ray<'a>,
    application: Application<'a>,
    builder: Builder,
}

impl<'a> LlmApplication<'a> {
    /// `None` if other code builds the application.
    pub fn of(ray: Ray<'a>, application: Application<'a>) -> Option<Self> {
        Some(Self {
            ray,
            application,
            builder: Builder::of(application)?,
        })
    }

    fn models(self) -> Vec<Model<'a>> {
        self.builder.models(self.application)
    }

    /// The names of all its deployments, if they are known.
    pub fn names(self) -> Option<Vec<String>> {
        // Up to Ray 2.54 the other builders add helpers, such as a proxy before the two models.
        let has_helpers = self.builder != Builder::OpenAi && self.ray.is_before(2, 55);
        if self.ray.version().is_none() || has_helpers || self.streams_directly() {
            return None;
        }
        let models = self.models();
        let names = models.iter().map(|model| model.name(self.ray));
        let mut names: Vec<_> = names.collect::<Option<_>>()?;
        if names.is_empty() {
            return None;
        }
        names.push(self.ingress_name().to_owned());
        Some(names)
    }

    /// Each model's deployment and then the ingress, with `None` for one that cannot be read.
    pub(super) fn deployments(self, reading: Reading) -> Vec<Option<Deployment<'a>>> {
        let models = self.models().into_iter();
        let mut deployments: Vec<_> = models.map(|model| self.server(model, reading)).collect();
        if !deployments.is_empty() && !self.streams_directly() {
            deployments.push(self.ingress(reading));
        }
        let overridden = deployments.into_iter().map(|deployment| {
            let mut deployment = deployment?;
            for entry in self.application.deployments().iter() {
                if self.is_named(&deployment, entry.name().text()) {
                    deployment.sources.push(*entry);
                    deployment.apply_override(entry)?;
                }
            }
            Some(deployment)
        });
        overridden.collect()
    }

    /// Without a version, the names of earlier releases count too.
    fn is_named(self, deployment: &Deployment<'_>, name: &str) -> bool {
        if deployment.name == name {
            return true;
        }
        if self.ray.version().is_some() {
            return false;
        }
        match name.strip_prefix("LLMDeployment") {
            Some(id) => {
                deployment.name.strip_prefix("LLMServer:") == Some(id.trim_start_matches(':'))
            }
            None => name == "LLMRouter" && deployment.model.is_none(),
        }
    }

    fn streams_directly(self) -> bool {
        let in_application = self.application.runtime_env().env_vars();
        let in_pods = self.ray.nodes().filter_map(|node| {
            let variable = node.container().variable(DIRECT_STREAMING)?;
            Some(variable.get("value"))
        });
        let mut values = in_pods.chain([in_application.get(DIRECT_STREAMING)]);
        values.any(|value| value.text() == "1") && !self.ray.is_before(2, 56)
    }

    /// Whether to read a model as Ray did up to 2.49. That asks for less, so it is also what holds
    /// for all releases, unless the config has a key that came later.
    fn reads_as_first_releases(self, model: Model<'_>, reading: Reading) -> bool {
        if self.ray.version().is_some() {
            return self.ray.is_before(2, 50);
        }
        let config = model.config;
        reading == Reading::Least
            && model.role != Role::DataParallel
            && config.placement().is_absent()
            && config.accelerator().is_absent()
    }

    /// The deployment of one model, before any override.
    fn server(self, model: Model<'a>, reading: Reading) -> Option<Deployment<'a>> {
        let config = model.config;
        // The user's own class may choose any options.
        if reading == Reading::Least && config.server_class().is_set() {
            return None;
        }
        let name = model.name(self.ray)?;
        let ranks = self.ranks(model, reading)?;
        let bounds = self.model_bounds(model, ranks, reading)?.times(ranks);
        let mut deployment = Deployment::new(self.application, name, *config, bounds);
        deployment.model = Some(model);
        // With a topology, Serve reserves only the actor, which then reserves the slice itself.
        if config.accelerator().topology().is_set() {
            deployment.set_actor(config.deployment())?;
        } else {
            deployment.bundles = self.bundles(model, reading)?;
            deployment.strategy = Some(self.strategy(model)?);
            let written = config.placement().bundles().set();
            deployment.shape_field = written.unwrap_or(model.workers_field());
        }
        deployment.set_placement(config.deployment())?;
        if ranks > 1 {
            if bounds.min == ranks {
                deployment.bounds.min_field = config.engine().data_parallel();
            }
            if self.ray.is_before(2, 55) {
                deployment.strategy = Some(Strategy::StrictPack);
            } else {
                deployment.strategy = Some(Strategy::Pack);
                deployment.gang_size = ranks;
            }
        }
        Some(deployment)
    }

    /// How many replicas make one data-parallel group.
    fn ranks(self, model: Model<'_>, reading: Reading) -> Option<i64> {
        let is_heeded = match model.role {
            Role::Whole => false,
            Role::DataParallel => true,
            Role::Prefill | Role::Decode if self.ray.version().is_none() => {
                reading == Reading::Likely
            }
            Role::Prefill | Role::Decode => !self.ray.is_before(2, 53),
        };
        if !is_heeded {
            return Some(1);
        }
        count_or(model.config.engine().data_parallel(), 1).filter(|ranks| *ranks > 0)
    }

    /// The bounds of a model, in data-parallel groups.
    fn model_bounds(self, model: Model<'a>, ranks: i64, reading: Reading) -> Option<Bounds<'a>> {
        let config = model.config.deployment();
        let scaling = config.autoscaling();
        if config.replicas().str() == Some("auto") || (ranks > 1 && scaling.is_set()) {
            return Bounds::autoscaled(scaling, 1, AUTO_MAX);
        }
        if scaling.is_set() {
            return Bounds::autoscaled(scaling, 1, 1);
        }
        // The class had an `autoscaling_config` of its own then, which wins over `num_replicas`.
        if self.reads_as_first_releases(model, reading) {
            return Bounds::autoscaled(scaling, 1, 10);
        }
        if config.replicas().is_set() || ranks > 1 || self.ray.is_before(2, 53) {
            return Bounds::fixed(config.replicas());
        }
        Bounds::autoscaled(scaling, 1, 1)
    }

    fn strategy(self, model: Model<'_>) -> Option<Strategy> {
        if !self.ray.is_before(2, 51) {
            return Strategy::read(model.config.placement().strategy());
        }
        let stages = count_or(model.config.engine().pipeline_parallel(), 1)?;
        Some(if stages > 1 {
            Strategy::Pack
        } else {
            Strategy::StrictPack
        })
    }

    /// The bundles of vLLM's workers, with the replica's actor in or before the first.
    fn bundles(self, model: Model<'a>, reading: Reading) -> Option<Vec<Bundle<'a>>> {
        let mut bundles = self.worker_bundles(model)?;
        let accelerator = model.config.accelerator_type();
        if let Some(name) = accelerator.str()
            && !model.config.use_cpu().is_true()
        {
            let name = if name == "A10" { "A10G" } else { name };
            for bundle in &mut bundles {
                bundle.require_accelerator(name, accelerator);
            }
        }

        let actor = Bundle::of_actor(model.config.deployment().actor())?;
        if self.reads_as_first_releases(model, reading) {
            bundles.insert(0, actor);
            return Some(bundles);
        }
        let workers = bundles.first_mut()?;
        let mut first = Bundle {
            copies: 1,
            ..workers.clone()
        };
        first.absorb(&actor);
        workers.copies -= 1;
        bundles.insert(0, first);
        bundles.retain(|bundle| bundle.copies > 0);
        Some(bundles)
    }

    fn worker_bundles(self, model: Model<'a>) -> Option<Vec<Bundle<'a>>> {
        let config = model.config;
        let placement = config.placement();
        if placement.bundles().is_set() {
            let read = |written: Field<'a>| {
                let mut bundle = Bundle::read(written)?;
                if self.ray.is_before(2, 55) && written.get("GPU").is_absent() {
                    bundle.add("GPU", 1.0, written);
                }
                Some(bundle)
            };
            return placement.bundles().items().map(read).collect();
        }
        let written = [placement.per_worker(), config.resources_per_bundle()]
            .into_iter()
            .find(|bundle| bundle.has_content());
        let mut bundle = Bundle::empty();
        match written {
            Some(written) => bundle = Bundle::read(written)?,
            None => bundle.add(model.device().resource(), 1.0, model.workers_field()),
        }
        bundle.copies = model.workers()?;
        Some(vec![bundle])
    }

    fn ingress_class(self) -> Field<'a> {
        self.application.args().ingress_class().get("ingress_cls")
    }

    fn ingress_name(self) -> &'a str {
        if self.ray.is_before(2, 50) {
            return "LLMRouter";
        }
        class_name(self.ingress_class(), "OpenAiIngress")
    }

    /// The deployment that takes the requests, before any override.
    fn ingress(self, reading: Reading) -> Option<Deployment<'a>> {
        if reading == Reading::Least && self.ingress_class().is_set() {
            return None;
        }
        let config = self.application.args().ingress();
        let mut bounds = if self.ray.is_before(2, 51) {
            self.derived_ingress_bounds(config)?
        } else {
            self.ingress_bounds(config)?
        };
        if bounds.min_field.is_absent() {
            bounds.min_field = self.application.import_path();
        }
        let name = self.ingress_name().to_owned();
        let mut deployment = Deployment::new(self.application, name, *config, bounds);
        deployment.set_actor(config)?;
        deployment.set_placement(config)?;
        Some(deployment)
    }

    fn ingress_bounds(self, config: ServeDeployment<'a>) -> Option<Bounds<'a>> {
        let scaling = config.autoscaling();
        if config.replicas().str() == Some("auto") {
            return Bounds::autoscaled(scaling, 1, AUTO_MAX);
        }
        if config.replicas().is_set() || (scaling.is_absent() && self.ray.is_before(2, 53)) {
            return Bounds::fixed(config.replicas());
        }
        // The ingress talks to the decoding model alone.
        let mut models = self.models();
        models.retain(|model| model.role != Role::Prefill);
        let may_sleep =
            |model: &Model<'_>| model.config.deployment().autoscaling().min().int() == Some(0);
        let sleeps = models.iter().all(may_sleep) && !self.ray.is_before(2, 55);
        Bounds::autoscaled(scaling, if sleeps { 0 } else { 1 }, 1)
    }

    /// Up to Ray 2.50 the ingress has two replicas for each of a model, unless a model sets their
    /// number.
    fn derived_ingress_bounds(self, config: ServeDeployment<'a>) -> Option<Bounds<'a>> {
        let key = if self.ray.is_before(2, 50) {
            "num_router_replicas"
        } else {
            "num_ingress_replicas"
        };
        let mut sum = Bounds::autoscaled(config.autoscaling(), 0, 0)?;
        let mut chosen = 0;
        for Model { config, .. } in self.models() {
            let bounds = Bounds::autoscaled(config.deployment().autoscaling(), 1, 1)?;
            sum.min = sum.min.saturating_add(bounds.min);
            sum.max = sum.max.saturating_add(bounds.max);
            chosen = chosen.max(count_or(config.experimental().get(key), 0)?);
        }
        if chosen > 0 {
            return Bounds::autoscaled(config.autoscaling(), chosen, chosen);
        }
        Some(sum.times(2))
    }
}
