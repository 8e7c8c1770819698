//! The arguments of the builders in `ray.serve.llm`. Serve hands them on unread, so a fault shows
//! only as the application is built, and what is one depends on the image.

mod engine;
mod model;

use std::collections::HashSet;

use rayward_base::finding::{Finding, Fix, Report, quote, rules, suggest};
use rayward_base::tree::{Field, Value};
use rayward_kuberay::model::{Application, LlmArgs, View};
use rayward_ray::serve::Builder;
use rayward_ray::{Ray, schemas};

use super::document::Document;
use super::embedded_shape::{self, Reader};
use super::serve_deployment::DeploymentCheck;
use crate::Context;

rules! {
    /// A builder of `ray.serve.llm` refuses its arguments.
    ///
    /// The application is not deployed, while the cluster holds its GPUs. The keys are those of the
    /// Ray in the head's image, or else of `rayVersion`. Without either, only what every release
    /// refuses is reported.
    INVALID_LLM_CONFIG = "invalid-llm-config", Ray, Warning {
        mirrors: "Ray serve.llm.LLMConfig",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
            - model_loading_config: {model_id: chat}
              autoscaling_config: {min_replicas: 1, max_replicas: 1}
  rayClusterConfig:
    workerGroupSpecs:
      - template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}
",
        good: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
            - model_loading_config: {model_id: chat}
              deployment_config:
                autoscaling_config: {min_replicas: 1, max_replicas: 1}
  rayClusterConfig:
    workerGroupSpecs:
      - template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}
",
    }

    /// A key of a model's `engine_kwargs` is no argument of vLLM.
    ///
    /// The model does not start. vLLM's arguments change with the image, so only a key with dashes,
    /// a near miss and a key that is known to be gone are reported.
    UNKNOWN_ENGINE_ARGUMENT = "unknown-engine-argument", Ray, Warning {
        mirrors: "Ray VLLMEngineConfig.from_llm_config",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
            - model_loading_config: {model_id: chat}
              engine_kwargs: {max-model-len: 8192}
  rayClusterConfig:
    workerGroupSpecs:
      - template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}
",
        good: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
            - model_loading_config: {model_id: chat}
              engine_kwargs: {max_model_len: 8192}
  rayClusterConfig:
    workerGroupSpecs:
      - template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}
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
        match Builder::of(application) {
            Some(builder) => checker.check_application(application, builder),
            None => checker.check_imported_name(application),
        }
    }
}

/// Walks the applications of one Serve config.
struct Checker<'a> {
    ray: Ray<'a>,
    document: &'a Document<'a>,
    report: &'a mut Report,
}

impl Checker<'_> {
    fn refuse(&mut self, at: Field<'_>, fault: &str, help: &str) -> &mut Finding {
        Reader::LlmBuilder.refuses(self.document, self.report, at, fault, help)
    }

    /// Whether the cluster is known to run Ray `2.minor` or later.
    fn is_from(&self, minor: u64) -> bool {
        schemas::release(self.ray.version()).is_some_and(|release| release >= minor)
    }

    fn deployments(&mut self) -> DeploymentCheck<'_> {
        DeploymentCheck {
            ray: self.ray,
            document: self.document,
            reader: Reader::LlmBuilder,
            report: self.report,
        }
    }

    /// Checks an `import_path` that names no builder, in case it was meant to.
    fn check_imported_name(&mut self, application: Application<'_>) {
        let Some(name) = Builder::imported_name(application.import_path().text()) else {
            return;
        };
        let path = application.import_path();
        if matches!(name, "build_llm_deployment" | "build_dp_deployment") {
            let fault = format!("`{name}` takes several parameters, and Serve passes one");
            let help = if name == "build_llm_deployment" {
                "use `build_openai_app`, with the model in `llm_configs`"
            } else {
                "use `build_dp_openai_app`, with the model in `llm_config`"
            };
            self.refuse(path, &fault, help);
        } else if let Some(meant) = suggest(name, Builder::ALL.map(Builder::name)) {
            let fault = format!("`ray.serve.llm` has no {}", quote(name));
            let patch = self
                .document
                .replace(path, format!("{}:{meant}", Builder::MODULE));
            self.refuse(path, &fault, &format!("did you mean `{meant}`?"))
                .fix(patch.map(|patch| Fix::guess(format!("Write `{meant}`"), [patch])));
        }
    }

    fn check_application(&mut self, application: Application<'_>, builder: Builder) {
        if self.ray.is_before(2, builder.since()) {
            let fault = format!(
                "`{}` came only with Ray 2.{}",
                builder.name(),
                builder.since()
            );
            self.refuse(application.import_path(), &fault, "use a later image");
            return;
        }
        let Some(mut checked) = application.node().cloned() else {
            return;
        };
        let is_written = checked.get("args").is_some();
        let args = checked.entry("args");
        if !is_written {
            args.value = Value::map([]);
        }
        // Serve itself refuses anything else.
        if !matches!(args.value, Value::Map(_)) {
            return;
        }
        let table = (Reader::LlmBuilder, schemas::builder_args(builder));
        embedded_shape::check(self.ray, self.document, args, table, self.report);

        let application = Application::of(&checked);
        let args = application.args();
        for model in builder.models(application) {
            if model.config.has_content() {
                self.check_model(model, application);
            }
        }
        self.deployments().check(args.ingress());
        self.check_environments(&[
            application.runtime_env(),
            args.ingress().actor().runtime_env(),
        ]);
        match builder {
            Builder::OpenAi => self.check_model_list(args),
            Builder::PrefillDecode => self.check_halves(args),
            Builder::DataParallel => {}
        }
    }

    fn check_model_list(&mut self, args: LlmArgs<'_>) {
        let models = args.models();
        if models.is_set() && !models.has_content() {
            self.refuse(*models, "`llm_configs` is empty", "add a model");
        }
        let mut seen = HashSet::new();
        for model in models.iter() {
            let id = model.loading().id();
            if id.str().is_some_and(|id| !seen.insert(id)) {
                let fault = format!("two models have the `model_id` {}", quote(id.text()));
                self.refuse(
                    id,
                    &fault,
                    "give each its own; `model_source` may be the same",
                );
            }
        }
    }

    /// Checks that the configs for prefill and decode are of one model.
    fn check_halves(&mut self, args: LlmArgs<'_>) {
        let (prefill, decode) = (args.prefill(), args.decode());
        for half in [prefill, decode] {
            let transfer = half.engine().get("kv_transfer_config");
            if half.has_content() && transfer.is_absent() && self.is_from(51) {
                let fault = "this model has no `engine_kwargs.kv_transfer_config`";
                self.refuse(transfer, fault, "set it for both prefill and decode");
            }
        }
        // Either may be the path of a file.
        if !prefill.has_content() || !decode.has_content() {
            return;
        }
        let id = decode.loading().id();
        if let (Some(first), Some(second)) = (prefill.loading().id().str(), id.str())
            && first != second
        {
            let fault = "prefill and decode have different `model_id`s";
            self.refuse(id, fault, "give both the same");
        }
        let [first, second] = [prefill.lora(), decode.lora()];
        let [first_path, second_path] = [first, second].map(|lora| {
            let path = lora.get("dynamic_lora_loading_path");
            path.text().trim_end_matches('/')
        });
        let differ = first.is_set() != second.is_set() || first_path != second_path;
        if differ && !first.holds_poison() && !second.holds_poison() && self.is_from(60) {
            let fault = "prefill and decode do not load adapters from the same path";
            let at = second.set().unwrap_or(first);
            self.refuse(at, fault, "give both the same `lora_config`");
        }
    }
}
