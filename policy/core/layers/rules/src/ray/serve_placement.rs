//! What Serve's replicas reserve, against what the cluster's Pods can ever offer.

use std::ops::Range;

use rayward_base::finding::{Focus, Report, Severity, count, list, quote, rules, suggest};
use rayward_base::tree::Field;
use rayward_kuberay::model::{Application, ServeDeployment, View};
use rayward_plan::{Short, Shortage, shortages};
use rayward_ray::Ray;
use rayward_ray::serve::{Bundle, Deployment, LlmApplication, Reading};

use super::demand::{ASK_LESS, CLUSTER_WITHOUT_CPUS, DEMAND_FITS_NO_POD};
use super::document::Document;
use super::node_types::HIDDEN_FROM_AUTOSCALER;
use super::runtime_env::DUPLICATE_EMBEDDED_KEY;
use super::serve_config::UNKNOWN_SERVE_KEY;
use crate::Context;

rules! {
    /// Serve's replicas together ask for more than the cluster has at its largest.
    ///
    /// Some stay pending, so the application never turns healthy and the RayService never ready. A
    /// model of `ray.serve.llm` takes `tensor_parallel_size` times `pipeline_parallel_size` GPUs
    /// for each replica. `rayward plan` shows how many replicas fit.
    REPLICAS_EXCEED_CLUSTER = "replicas-exceed-cluster", Ray, Warning {
        mirrors: "Ray DefaultDeploymentScheduler.schedule",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - {name: Model, num_replicas: 6, ray_actor_options: {num_cpus: 2}}
",
        good: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - {name: Model, num_replicas: 5, ray_actor_options: {num_cpus: 2}}
",
    }

    /// A group must grow for Serve's replicas, but does not declare what they ask for.
    ///
    /// A running Pod finds its type of accelerator, and Ray gives it some labels. Before a Pod
    /// runs, the autoscaler knows only the group's own `resources` and `labels`, whatever the
    /// `nodeSelector` says. So it adds no Pod, and the replicas wait.
    GROUP_NEVER_GROWS = "group-never-grows", Ray, Warning {
        mirrors: "Ray autoscaling_config._get_custom_resources",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - {name: Model, ray_actor_options: {num_gpus: 1, accelerator_type: L4}}
  rayClusterConfig:
    enableInTreeAutoscaling: true
    workerGroupSpecs:
      - replicas: 0
        minReplicas: 0
        template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}
",
        good: r#"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - {name: Model, ray_actor_options: {num_gpus: 1, accelerator_type: L4}}
  rayClusterConfig:
    enableInTreeAutoscaling: true
    workerGroupSpecs:
      - replicas: 0
        minReplicas: 0
        resources: {"accelerator_type:L4": "1"}
        template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}
"#,
    }

    /// A replica's actor asks for more than the first of its `placement_group_bundles` holds.
    ///
    /// The actor runs inside that bundle, so the application fails. It asks for one CPU unless its
    /// options say otherwise.
    ACTOR_EXCEEDS_BUNDLE = "actor-exceeds-bundle", Ray, Warning {
        mirrors: "Ray serve ReplicaConfig._validate_placement_group_options",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - name: Model
            ray_actor_options: {num_cpus: 2}
            placement_group_bundles: [{CPU: 1}, {CPU: 2}]
",
        good: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: app:model
        deployments:
          - name: Model
            ray_actor_options: {num_cpus: 2}
            placement_group_bundles: [{CPU: 2}, {CPU: 1}]
",
    }

    /// A model's bundles are not one for each of vLLM's workers, with at most one GPU in each.
    ///
    /// Ray reserves them without complaint, and vLLM's executor then fails to start. The replica's
    /// own `num_gpus` is added to the first bundle.
    BUNDLES_UNFIT_FOR_VLLM = "bundles-unfit-for-vllm", Ray, Warning {
        mirrors: "vLLM ray_utils.initialize_ray_cluster",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
            - model_loading_config: {model_id: chat}
              engine_kwargs: {tensor_parallel_size: 2}
              placement_group_config: {bundles: [{GPU: 2}]}
  rayClusterConfig:
    workerGroupSpecs:
      - template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 2}}}]}}
",
        good: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: ray.serve.llm:build_openai_app
        args:
          llm_configs:
            - model_loading_config: {model_id: chat}
              engine_kwargs: {tensor_parallel_size: 2}
              placement_group_config: {bundles: [{GPU: 1}, {GPU: 1}]}
  rayClusterConfig:
    workerGroupSpecs:
      - template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 2}}}]}}
",
    }

    /// An entry of `deployments` names none that the builder of `ray.serve.llm` makes.
    ///
    /// The application fails. A model's deployment is named after the model, and its options are
    /// easier to set in the model's `deployment_config`.
    UNKNOWN_SERVE_DEPLOYMENT = "unknown-serve-deployment", Ray, Warning {
        mirrors: "Ray serve override_deployment_info",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    applications:
      - import_path: ray.serve.llm:build_openai_app
        args: {llm_configs: [{model_loading_config: {model_id: chat}}]}
        deployments: [{name: chat, max_ongoing_requests: 64}]
  rayClusterConfig:
    workerGroupSpecs:
      - template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}
",
        good: r#"
spec:
  serveConfigV2: |
    applications:
      - import_path: ray.serve.llm:build_openai_app
        args: {llm_configs: [{model_loading_config: {model_id: chat}}]}
        deployments: [{name: "LLMServer:chat", max_ongoing_requests: 64}]
  rayClusterConfig:
    workerGroupSpecs:
      - template: {spec: {containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}
"#,
    }
}

/// Runs after the other rules about the Serve config, since it keeps off what they have faulted.
pub(super) fn check(context: &Context, report: &mut Report) {
    let ray = context.ray;
    let (Some(config), Some(document)) = (ray.serve_config(), Document::of(context.workload))
    else {
        return;
    };
    for application in config.applications().iter() {
        check_names(ray, &document, application, report);
    }

    let faults = faults_in(&document, report);
    let mut deployments = ray.deployments(Reading::Least).known;
    deployments.retain(|deployment| !is_faulted(deployment, &faults));
    let mut sound = Vec::new();
    for deployment in deployments {
        let is_reported = report_if_actor_exceeds_bundle(&document, &deployment, report)
            || report_if_unfit_for_vllm(&document, &deployment, report);
        if !is_reported {
            sound.push(deployment);
        }
    }

    let mut findings = report.findings_mut().iter();
    if findings.any(|finding| finding.is(&CLUSTER_WITHOUT_CPUS)) {
        return;
    }
    for shortage in shortages(ray, &sound) {
        report_shortage(ray, &document, shortage, report);
    }
}

/// An earlier finding in the Serve config.
struct Fault {
    offset: usize,
    /// Whether Serve passes over it, and deploys the rest.
    is_ignored_key: bool,
}

fn faults_in(document: &Document<'_>, report: &mut Report) -> Vec<Fault> {
    let source = document.source.place();
    let mut faults = Vec::new();
    for finding in report.findings_mut() {
        if let Focus::Within(range) = &finding.focus
            && finding.severity > Severity::Info
            && finding.place == source
        {
            faults.push(Fault {
                offset: range.start,
                is_ignored_key: finding.is(&UNKNOWN_SERVE_KEY)
                    || finding.is(&DUPLICATE_EMBEDDED_KEY),
            });
        }
    }
    faults
}

/// Whether a fault may change what a deployment asks for.
fn is_faulted(deployment: &Deployment<'_>, faults: &[Fault]) -> bool {
    if faults.is_empty() {
        return false;
    }
    deployment.sources.iter().any(|source| {
        let actor = ServeDeployment::over(*source).actor();
        let environments = [source.get("runtime_env"), *actor.runtime_env()].map(span);
        let (whole, actor) = (span(*source), span(*actor));
        faults.iter().any(|fault| {
            // A misspelt `num_cpus` leaves the default of a whole CPU.
            let telling = if fault.is_ignored_key { &actor } else { &whole };
            let holds = |span: &Range<usize>| span.contains(&fault.offset);
            holds(telling) && !environments.iter().any(holds)
        })
    })
}

/// The text of a field, with its key.
fn span(field: Field<'_>) -> Range<usize> {
    match field.place().written() {
        Some(written) if field.is_set() => {
            written.key.unwrap_or(written.value).start..written.value.end
        }
        _ => 0..0,
    }
}

fn check_names(
    ray: Ray<'_>,
    document: &Document<'_>,
    application: Application<'_>,
    report: &mut Report,
) {
    let Some(names) = LlmApplication::of(ray, application).and_then(LlmApplication::names) else {
        return;
    };
    let known = || names.iter().map(String::as_str);
    for entry in application.deployments().iter() {
        let Some(name) = entry.name().str() else {
            continue;
        };
        if known().any(|known| known == name) {
            continue;
        }
        let message = format!(
            "the builder makes no deployment {}, so the application fails",
            quote(name)
        );
        let help = match suggest(name, known()) {
            Some(meant) => format!("did you mean {}?", quote(meant)),
            None => format!("its deployments are {}", list(known(), "and")),
        };
        document
            .add(report, &UNKNOWN_SERVE_DEPLOYMENT, entry.name(), message)
            .help(help);
    }
}

fn report_if_actor_exceeds_bundle(
    document: &Document<'_>,
    deployment: &Deployment<'_>,
    report: &mut Report,
) -> bool {
    // A builder makes room for the actor, so only an entry of `deployments` can get it wrong.
    let Some(entry) = deployment
        .sources
        .last()
        .copied()
        .map(ServeDeployment::over)
    else {
        return false;
    };
    let has_bundles = entry.bundles().has_content() || deployment.model.is_some();
    let is_changed = entry.bundles().has_content() || entry.actor().is_set();
    if !has_bundles || !is_changed || deployment.strategy.is_none() {
        return false;
    }
    let mut options = entry.actor();
    if let Some(model) = deployment.model
        && options.is_absent()
    {
        options = model.config.deployment().actor();
    }
    let (Some(actor), Some(first)) = (Bundle::of_actor(options), deployment.bundles.first()) else {
        return false;
    };
    // Serve does not compare memory.
    let mut compared = actor
        .amounts
        .iter()
        .filter(|amount| amount.resource != "memory");
    let Some(asked) = compared.find(|amount| amount.value > first.value(&amount.resource)) else {
        return false;
    };

    let by_default = if asked.field.is_set() {
        ""
    } else {
        " by default"
    };
    let is_left_to_code = options.is_absent() && deployment.is_own_code();
    let unless = if is_left_to_code {
        ", unless its code asks for less"
    } else {
        ""
    };
    let message = format!(
        "the actor of {} asks for {} {}{by_default}, but its first bundle has {}, so the \
         application fails{unless}",
        quote(&deployment.name),
        asked.value,
        quote(&asked.resource),
        first.value(&asked.resource)
    );
    let at = asked.field.set().or(entry.bundles().set());
    document
        .add(
            report,
            &ACTOR_EXCEEDS_BUNDLE,
            at.unwrap_or(*options),
            message,
        )
        .help("add that to the first bundle, or ask for less in `ray_actor_options`");
    true
}

fn report_if_unfit_for_vllm(
    document: &Document<'_>,
    deployment: &Deployment<'_>,
    report: &mut Report,
) -> bool {
    let Some(model) = deployment.model else {
        return false;
    };
    let executor = model.config.engine().executor();
    if deployment.strategy.is_none() || executor.str().is_some_and(|name| name != "ray") {
        return false;
    }
    let name = quote(&deployment.name);
    let bundles = || deployment.bundles.iter();
    let mut gpus = bundles().filter_map(|bundle| bundle.amount("GPU"));
    if let Some(gpus) = gpus.find(|gpus| gpus.value > 1.0) {
        let message = format!(
            "a bundle of {name} has {}, but vLLM fails on one with more than 1",
            count(gpus.value, "GPU")
        );
        let help = if gpus.field.place().last_key() == Some("num_gpus") {
            "remove `num_gpus`: it is added to the GPU of vLLM's first worker"
        } else {
            "write a bundle of one GPU for each worker, and `STRICT_PACK` to keep them on one Pod"
        };
        document
            .add(report, &BUNDLES_UNFIT_FOR_VLLM, gpus.field, message)
            .help(help);
        return true;
    }

    let with_gpus = bundles().filter(|bundle| bundle.value("GPU") > 0.0);
    let with_gpus = with_gpus.fold(0, |sum: i64, bundle| sum.saturating_add(bundle.copies));
    let workers = model.workers().unwrap_or(0);
    // Without any GPU, the model runs on other devices.
    if with_gpus == 0 || with_gpus >= workers {
        return false;
    }
    let message = format!(
        "{name} has {} with a GPU for its {workers} workers, so vLLM fails to start",
        count(with_gpus, "bundle")
    );
    document
        .add(
            report,
            &BUNDLES_UNFIT_FOR_VLLM,
            deployment.shape_field,
            message,
        )
        .help("write `tensor_parallel_size` times `pipeline_parallel_size` such bundles");
    true
}

fn report_shortage(
    ray: Ray<'_>,
    document: &Document<'_>,
    shortage: Shortage<'_>,
    report: &mut Report,
) {
    if let Short::DeclaredResource(node, _) | Short::DeclaredLabel(node, _) = shortage.kind {
        let group = node.spec().place();
        let mut findings = report.findings_mut().iter();
        if findings.any(|each| each.is(&HIDDEN_FROM_AUTOSCALER) && each.place.is_within(&group)) {
            return;
        }
    }
    let (rule, help) = match &shortage.kind {
        Short::LargerPod => (&DEMAND_FITS_NO_POD, ASK_LESS.to_owned()),
        Short::PodForAllBundles => {
            let help = "ask for less, add a group of larger Pods, or let the bundles span Pods";
            (&DEMAND_FITS_NO_POD, help.to_owned())
        }
        Short::Labels => {
            let help = if ray.nodes().all(|node| node.has_own_fields()) {
                "add them to the `labels` of a group"
            } else {
                "add them to the `labels` of a group's `rayStartParams`"
            };
            (&DEMAND_FITS_NO_POD, help.to_owned())
        }
        Short::Pods => {
            let help = "ask for less, or allow more workers";
            (&REPLICAS_EXCEED_CLUSTER, help.to_owned())
        }
        Short::DeclaredResource(node, name) => {
            let help = format!(
                "add {} to {}",
                quote(name),
                node.where_to_declare("resources")
            );
            (&GROUP_NEVER_GROWS, help)
        }
        Short::DeclaredLabel(node, key) => {
            let help = format!("add {} to {}", quote(key), node.where_to_declare("labels"));
            (&GROUP_NEVER_GROWS, help)
        }
    };
    let finding = document
        .add(report, rule, shortage.at, shortage.message)
        .help(help);
    if let Short::DeclaredResource(node, _) | Short::DeclaredLabel(node, _) = shortage.kind {
        finding.related(
            node.spec().get("groupName"),
            "this group would have to grow",
        );
    }
}
