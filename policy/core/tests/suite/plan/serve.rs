//! Serve's replicas: what `plan` shows of them, and what `check` warns of.
//!
//! The conformance suite `serve` holds the newest release to Ray's own code. The answers for older
//! releases are from their source.

use rayward_core::finding::Severity;
use rayward_core::plan::{DeploymentReplicas, Plan};
use rayward_core::{Settings, analyze};
use serde_json::{Value as Json, json};

use super::plan_with;

const L4: &str = "nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4},";

/// A worker group whose Pods have 8 CPUs and some GPUs.
fn gpu_group(name: &str, pods: [i64; 2], gpus: u8, fields: &str, spec: &str) -> String {
    let [running, most] = pods;
    format!(
        "{{groupName: {name}, replicas: {running}, minReplicas: 0, maxReplicas: {most}, {fields} \
         template: {{spec: {{{spec} containers: [{{name: ray, image: team/app, resources: \
         {{limits: {{cpu: 8, memory: 32Gi, nvidia.com/gpu: {gpus}}}}}}}]}}}}}}"
    )
}

fn pods(pods: [i64; 2], gpus: u8) -> String {
    gpu_group("gpu", pods, gpus, "", "")
}

/// An autoscaling RayService whose head has 4 CPUs. An empty version is left unknown.
fn service(version: &str, applications: &str, groups: &str) -> String {
    format!(
        "apiVersion: ray.io/v1
kind: RayService
metadata: {{name: demo}}
spec:
  serveConfigV2: |
    applications: [{applications}]
  rayClusterConfig:
    rayVersion: '{version}'
    enableInTreeAutoscaling: true
    headGroupSpec:
      template:
        spec:
          containers:
            - {{name: ray, image: team/app, resources: {{limits: {{cpu: 4, memory: 16Gi}}}}}}
    workerGroupSpecs: [{groups}]
"
    )
}

/// An application of one model with these further keys.
fn llm(keys: &str) -> String {
    format!(
        "{{import_path: 'ray.serve.llm:build_openai_app', args: {{llm_configs: \
         [{{model_loading_config: {{model_id: org/chat-1.5b}}, {keys}}}]}}}}"
    )
}

fn own(deployments: &str) -> String {
    format!("{{import_path: 'main:app', deployments: [{deployments}]}}")
}

fn plan_of(manifest: &str) -> Plan {
    plan_with(manifest, &[], "{}")
}

fn deployments(manifest: &str) -> Vec<DeploymentReplicas> {
    plan_of(manifest).serve.remove(0).deployments
}

/// The warnings and errors, each as `rule: message`.
fn warnings(manifest: &str) -> Vec<String> {
    let analysis = analyze(manifest, &Settings::default());
    let graded = analysis
        .findings()
        .filter(|finding| finding.severity > Severity::Info);
    graded
        .map(|finding| format!("{}: {}", finding.rule.name, finding.message))
        .collect()
}

#[track_caller]
fn assert_warns(manifest: &str, start: &str, part: &str) {
    let found = warnings(manifest);
    let is_it = matches!(&found[..], [only] if only.starts_with(start) && only.contains(part));
    assert!(is_it, "{found:#?}");
}

#[track_caller]
fn assert_silent(manifest: &str) {
    assert_eq!(warnings(manifest), [""; 0]);
}

fn shape(deployment: &DeploymentReplicas) -> Json {
    let bounds = [deployment.min_replicas, deployment.max_replicas];
    json!([
        deployment.name,
        bounds,
        deployment.bundles,
        deployment.strategy
    ])
}

#[test]
fn names_bounds_and_bundles_follow_the_release() {
    let model = llm("engine_kwargs: {tensor_parallel_size: 2}");
    let shapes = |version| {
        let all = deployments(&service(version, &model, &pods([1, 1], 2)));
        Json::from_iter(all.iter().map(shape))
    };
    let (actor, worker) = (json!({"CPU": 1.0}), json!({"GPU": 1.0}));
    let merged = json!([{"CPU": 1.0, "GPU": 1.0}, worker]);
    assert_eq!(
        shapes("2.46.0"),
        json!([
            [
                "LLMDeployment:org--chat-1_5b",
                [1, 10],
                [actor, worker, worker],
                "STRICT_PACK"
            ],
            ["LLMRouter", [2, 2], [actor], null]
        ])
    );
    assert_eq!(
        shapes("2.50.1"),
        json!([
            ["LLMServer:org--chat-1_5b", [1, 1], merged, "STRICT_PACK"],
            ["OpenAiIngress", [2, 2], [actor], null]
        ])
    );
    assert_eq!(
        shapes("2.61.0"),
        json!([
            ["LLMServer:org--chat-1_5b", [1, 1], merged, "PACK"],
            ["OpenAiIngress", [1, 1], [actor], null]
        ])
    );
}

#[test]
fn a_written_bundle_gets_a_gpu_by_default_up_to_2_54() {
    let model = llm("placement_group_config: {bundles: [{CPU: 2}]}");
    let first =
        |version| json!(deployments(&service(version, &model, &pods([1, 1], 1)))[0].bundles);
    assert_eq!(first("2.54.0"), json!([{"CPU": 3.0, "GPU": 1.0}]));
    assert_eq!(first("2.55.0"), json!([{"CPU": 3.0}]));
}

#[test]
fn without_a_version_only_what_holds_for_all_is_reported() {
    let across_pods = llm("engine_kwargs: {tensor_parallel_size: 2}");
    let under = |version, model: &str| service(version, model, &pods([2, 2], 1));
    assert_warns(
        &under("2.50.0", &across_pods),
        "demand-fits-no-pod",
        "`STRICT_PACK`",
    );
    assert_silent(&under("2.51.0", &across_pods));
    assert_silent(&under("", &across_pods));

    let too_many = llm("deployment_config: {num_replicas: 3}");
    assert_warns(
        &under("2.61.0", &too_many),
        "replicas-exceed-cluster",
        "3 `GPU`",
    );
    assert_silent(&under("", &too_many));

    let too_large = llm("engine_kwargs: {tensor_parallel_size: 4}");
    assert_warns(
        &under("", &too_large),
        "replicas-exceed-cluster",
        "at most 2",
    );
}

#[test]
fn what_the_code_may_set_is_not_held_against_it() {
    let under = |deployment| service("2.61.0", &own(deployment), &pods([1, 1], 1));
    assert_silent(&under("{name: A, num_replicas: 40}"));
    let stated = under("{name: A, num_replicas: 40, ray_actor_options: {memory: 1000}}");
    assert_warns(&stated, "replicas-exceed-cluster", "40 `CPU`");
}

#[test]
fn an_order_that_fits_spares_the_warning() {
    // On Pods of 4 and 6 GPUs, the 4 must go to the first, so that 3 and 3 share the second.
    let groups = [
        gpu_group("a", [1, 1], 4, "", ""),
        gpu_group("b", [1, 1], 6, "", ""),
    ]
    .join(",");
    let asking = |threes: u8| {
        let deployments = format!(
            "{{name: A, num_replicas: {threes}, ray_actor_options: {{num_gpus: 3}}}}, \
             {{name: B, ray_actor_options: {{num_gpus: 4}}}}"
        );
        service("2.61.0", &own(&deployments), &groups)
    };
    assert_silent(&asking(2));
    assert_warns(&asking(3), "replicas-exceed-cluster", "those of `A`");
}

#[test]
fn a_type_of_accelerator_must_be_declared_only_where_a_group_grows_for_it() {
    let model = |max: u8| {
        llm(&format!(
            "accelerator_type: L4, \
             deployment_config: {{autoscaling_config: {{max_replicas: {max}}}}}"
        ))
    };
    let under =
        |max, pods, fields| service("2.61.0", &model(max), &gpu_group("l4", pods, 1, fields, L4));
    assert_warns(&under(1, [0, 3], ""), "group-never-grows", "never starts");
    assert_warns(
        &under(3, [2, 3], ""),
        "group-never-grows",
        "at most 2 replicas",
    );
    assert_silent(&under(2, [2, 3], ""));
    assert_silent(&under(3, [2, 2], ""));
    assert_silent(&under(
        3,
        [0, 3],
        "resources: {'accelerator_type:L4': '1'},",
    ));
}

#[test]
fn a_label_that_ray_adds_by_itself_does_not_wake_a_group() {
    let application =
        own("{name: A, ray_actor_options: {label_selector: {ray.io/node-group: gpu}}}");
    let under = |running| service("2.61.0", &application, &pods([running, 2], 1));
    assert_warns(
        &under(0),
        "group-never-grows",
        "the label `ray.io/node-group`",
    );
    assert_silent(&under(1));
}

#[test]
fn an_undeclared_type_is_one_fault_for_all_that_wait() {
    let options = "ray_actor_options: {num_gpus: 1, accelerator_type: L4}";
    let application = own(&format!("{{name: A, {options}}}, {{name: B, {options}}}"));
    let manifest = service("2.61.0", &application, &pods([0, 2], 1));
    assert_warns(&manifest, "group-never-grows", "`A` never starts");
}

#[test]
fn gpus_do_not_stand_in_for_tpus() {
    let model = llm("accelerator_config: {kind: tpu}");
    let manifest = service("2.61.0", &model, &pods([1, 1], 4));
    assert_warns(
        &manifest,
        "demand-fits-no-pod",
        "1 `TPU`, but no Pod has any",
    );
}

#[test]
fn one_fault_gives_one_finding() {
    let under = |keys| service("2.61.0", &llm(keys), &pods([1, 1], 1));
    let refused = under("engine_args: {}, engine_kwargs: {tensor_parallel_size: 2}");
    assert_warns(&refused, "invalid-llm-config", "`engine_args`");
    let added = under("deployment_config: {ray_actor_options: {num_gpus: 1}}");
    assert_warns(&added, "bundles-unfit-for-vllm", "2 GPUs");
    let few = under(
        "engine_kwargs: {tensor_parallel_size: 2}, placement_group_config: {bundles: [{GPU: 1}]}",
    );
    assert_warns(
        &few,
        "bundles-unfit-for-vllm",
        "1 bundle with a GPU for its 2 workers",
    );
}

#[test]
fn an_ignored_key_hides_no_shortage() {
    let application = own("{name: A, maxOngoingRequests: 1, ray_actor_options: {num_gpus: 2}}");
    let found = warnings(&service("2.61.0", &application, &pods([1, 1], 1)));
    assert_eq!(found.len(), 2, "{found:#?}");
}

#[test]
fn the_autoscaler_adds_pods_for_the_minimums() {
    let model = llm("engine_kwargs: {tensor_parallel_size: 2}, \
         deployment_config: {autoscaling_config: {min_replicas: 3, max_replicas: 9}}");
    let plan = plan_of(&service("2.61.0", &model, &pods([1, 3], 4)));
    assert!(plan.fits());
    assert_eq!(
        json!(plan.autoscale.as_ref().unwrap().round.launch),
        json!({"gpu": 1})
    );

    let model = &plan.serve[0].deployments[0];
    assert_eq!(model.replicas_that_fit, 6);
    assert!(
        model.short.as_ref().unwrap().contains("14 `GPU`"),
        "{model:?}"
    );
    let places = model
        .layout
        .iter()
        .map(|place| [place.replica, place.bundle, place.pod]);
    assert_eq!(
        places.collect::<Vec<_>>(),
        [
            [0, 0, 0],
            [0, 1, 0],
            [1, 0, 0],
            [1, 1, 0],
            [2, 0, 1],
            [2, 1, 1]
        ]
    );
}

#[test]
fn a_model_that_sleeps_must_still_fit_once() {
    let model = llm("engine_kwargs: {tensor_parallel_size: 2}, \
         deployment_config: {autoscaling_config: {min_replicas: 0}}");
    assert!(!plan_of(&service("2.61.0", &model, &pods([0, 1], 1))).fits());
    assert!(plan_of(&service("2.61.0", &model, &pods([0, 2], 1))).fits());
}

#[test]
fn the_minimums_of_others_can_keep_a_deployment_asleep() {
    let application = own(
        "{name: A, autoscaling_config: {min_replicas: 0}, ray_actor_options: {num_gpus: 1}}, \
         {name: B, num_replicas: 2, ray_actor_options: {num_gpus: 1}}",
    );
    let under = |most| service("2.61.0", &application, &pods([0, most], 1));
    assert_warns(&under(2), "replicas-exceed-cluster", "`A` and those of `B`");
    assert_silent(&under(3));
}

#[test]
fn the_added_pods_meet_the_quota_unless_demands_stand_for_them() {
    let model = llm("deployment_config: {num_replicas: 2}");
    let manifest = service("2.61.0", &model, &pods([0, 9], 1));
    let quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: gpus}, \
                 spec: {hard: {requests.nvidia.com/gpu: 1}}}";
    let refused = |sides: &[(&str, &str)]| {
        let plan = json!(plan_with(&manifest, sides, "{}"));
        plan["quotas"]["demo"]["gpu"]["refused"].clone()
    };
    assert_eq!(refused(&[("cluster", quota)]), 1);
    let demands = "demands: [{count: 3, resources: {GPU: 1}}]";
    assert_eq!(refused(&[("cluster", quota), ("demands", demands)]), 2);
}

#[test]
fn huge_counts_are_counted_exactly() {
    let most = i64::from(i32::MAX);
    let under = |application: &str| service("2.61.0", application, &pods([0, most], 8));
    let many = under(&llm("engine_kwargs: {tensor_parallel_size: 4}, \
         deployment_config: {autoscaling_config: {min_replicas: 999999, max_replicas: 9000000000}}"));
    assert_silent(&many);
    let model = &deployments(&many)[0];
    assert_eq!(model.replicas_that_fit, 2 * most);
    assert_eq!(model.layout.len(), 256);

    let max = i64::MAX;
    let sizes = format!("tensor_parallel_size: {max}, pipeline_parallel_size: {max}");
    let wide = under(&llm(&format!(
        "engine_kwargs: {{{sizes}}}, deployment_config: {{num_replicas: {max}}}"
    )));
    assert_warns(&wide, "replicas-exceed-cluster", "`GPU`");
    let model = &deployments(&wide)[0];
    assert_eq!((model.bundles.len(), model.replicas_that_fit), (256, 0));
}
