//! Which Serve configs, arguments of LLM builders and runtime environments are accepted.

use rayward_core::finding::{Finding, Focus, Severity};
use rayward_core::report::Fixes;
use rayward_core::{Settings, analyze, fix};

const GPUS: &str = "containers: [{name: r, image: IMAGE, \
                    resources: {limits: {cpu: 16, memory: 64Gi, nvidia.com/gpu: 8}}}]";

/// A RayService with this config, on an image with this tag, whose workers have this in their Pod.
fn service_on(config: &str, tag: &str, pod: &str) -> String {
    let config = config.replace('\n', "\n    ");
    let text = format!(
        "apiVersion: ray.io/v1
kind: RayService
metadata: {{name: s}}
spec:
  serveConfigV2: |
    {config}
  rayClusterConfig:
    headGroupSpec:
      rayStartParams: {{}}
      template: {{spec: {{containers: [{{name: r, image: IMAGE,
        resources: {{limits: {{cpu: 4, memory: 16Gi}}}}}}]}}}}
    workerGroupSpecs:
      - {{groupName: w, replicas: 1, minReplicas: 1, maxReplicas: 1,
        template: {{spec: {{{GPUS}, {pod}}}}}}}
"
    );
    text.replace("IMAGE", &format!("\"example.com/ray:{tag}\""))
}

fn service(config: &str) -> String {
    service_on(config, "2.61.0", "")
}

fn application(entries: &str) -> String {
    format!("applications: [{{import_path: a.b, {entries}}}]")
}

fn deployment(entries: &str) -> String {
    application(&format!("deployments: [{{name: D, {entries}}}]"))
}

fn built(builder: &str, args: &str) -> String {
    format!("applications: [{{import_path: 'ray.serve.llm:{builder}', args: {{{args}}}}}]")
}

const CHAT: &str = "model_loading_config: {model_id: chat}";

fn model(entries: &str) -> String {
    built(
        "build_openai_app",
        &format!("llm_configs: [{{{CHAT}, {entries}}}]"),
    )
}

/// The warnings and errors inside the Serve config.
fn findings(text: &str) -> Vec<Finding> {
    let analysis = analyze(text, &Settings::default());
    let inside = analysis.findings().filter(|finding| {
        finding.place.last_key() == Some("serveConfigV2") && finding.severity > Severity::Info
    });
    inside.cloned().collect()
}

/// Each of them as its severity, its rule and the text that it underlines.
fn verdict_on(config: &str, tag: &str, pod: &str) -> String {
    let describe = |finding: &Finding| {
        let Focus::Within(range) = &finding.focus else {
            panic!("{finding:?} points at no line");
        };
        let severity = finding.severity.name();
        format!(
            "{severity} {} {}",
            finding.rule.name,
            &config[range.clone()]
        )
    };
    let found = findings(&service_on(config, tag, pod));
    found.iter().map(describe).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn assert_verdicts(tag: &str, start: &str, cases: &[(String, &str)]) {
    for (config, underlined) in cases {
        let expected = format!("{start} {underlined}");
        assert_eq!(verdict_on(config, tag, ""), expected, "{config}");
    }
}

#[test]
fn what_every_serve_refuses_is_an_error() {
    let cases = [
        ("applications:".to_owned(), "applications"),
        ("import_path: a.b\nport: 1".to_owned(), "a.b"),
        ("applications: [{importPath: a.b}]".to_owned(), "importPath"),
        (application("route_prefix: chat"), "chat"),
        (application("port: 8001"), "8001"),
        (application("logging_config: {log_level: debug}"), "debug"),
        (deployment("num_replicas: 0"), "0"),
        (deployment("max_queued_requests: '5'"), "'5'"),
        (deployment("ray_actor_options: {memory: 2Gi}"), "2Gi"),
        (deployment("placement_group_strategy: pack"), "pack"),
    ];
    for tag in ["2.44.0", "2.61.0", "custom"] {
        assert_verdicts(tag, "error invalid-serve-config", &cases);
    }
}

#[test]
fn what_pydantic_reads_passes() {
    for config in [
        deployment("max_ongoing_requests: '5', ray_actor_options: {num_cpus: '0.5', memory: null}"),
        deployment("num_replicas: null, autoscaling_config: {min_replicas: '2', max_replicas: 3}"),
        application("logging_config: {enable_access_log: 'no', log_level: 10}, x-shared: 1"),
        model("engine_kwargs: {an_argument_of_another_vllm: 1}, experimental_configs: {a: 1}"),
        model("deployment_config: {num_replicas: '1'}, lora_config: null, accelerator_type: A10"),
        built("build_openai_app", "llm_configs: [models/chat.yaml]"),
    ] {
        assert_eq!(verdict_on(&config, "2.61.0", ""), "", "{config}");
    }
}

#[test]
fn a_builder_refuses_its_arguments_at_their_lines() {
    let halves = |decode: &str| {
        let transfer = "engine_kwargs: {kv_transfer_config: {a: b}}";
        let args = format!("prefill_config: {{{CHAT}, {transfer}}}, decode_config: {{{decode}}}");
        built("build_pd_openai_app", &args.replace("TRANSFER", transfer))
    };
    let twice = format!("llm_configs: [{{{CHAT}}}, {{{CHAT}}}]");
    let cases = [
        (built("build_openai_app", ""), "args"),
        (built("build_openai_app", "llm_configs: []"), "llm_configs"),
        (built("build_openai_app", &twice), "chat"),
        (
            built("build_openai_app", &format!("llm_config: {{{CHAT}}}")),
            "llm_config",
        ),
        (
            built("build_llm_deployment", ""),
            "'ray.serve.llm:build_llm_deployment'",
        ),
        (
            built("build_open_ai_app", ""),
            "'ray.serve.llm:build_open_ai_app'",
        ),
        (
            halves("model_loading_config: {model_id: other}, TRANSFER"),
            "other",
        ),
        (
            halves(&format!("{CHAT}, engine_kwargs: {{}}")),
            "engine_kwargs",
        ),
        (
            halves(&format!("{CHAT}, TRANSFER, lora_config: {{}}")),
            "lora_config",
        ),
        (model("engine_args: {}"), "engine_args"),
        (model("llm_engine: vllm"), "vllm"),
        (model("engine_kwargs: {model: a}"), "model"),
        (model("engine_kwargs: {tensor_parallel_size: '2'}"), "'2'"),
        (
            model("engine_kwargs: {distributed_executor_backend: mp}"),
            "mp",
        ),
        (model("engine_kwargs: {disable_log_stats: true}"), "true"),
        (
            model("deployment_config: {max_replicas_per_node: 1}"),
            "max_replicas_per_node",
        ),
        (
            model("deployment_config: {ray_actor_options: {gpus: 1}}"),
            "gpus",
        ),
        (
            model("deployment_config: {autoscaling_config: {min_replicas: 2}}"),
            "2",
        ),
        (
            model("placement_group_config: {strategy: PACK}"),
            "placement_group_config",
        ),
        (
            model("placement_group_config: {bundles: [{GPU: '1'}]}"),
            "'1'",
        ),
        (
            model("accelerator_type: L4, accelerator_config: {kind: cpu}"),
            "L4",
        ),
        (
            model("accelerator_config: {kind: tpu, topology: 2x2}"),
            "2x2",
        ),
        (
            model("lora_config: {dynamic_lora_loading_path: /adapters}"),
            "/adapters",
        ),
        (
            model("experimental_configs: {num_router_replicas: 2}"),
            "num_router_replicas",
        ),
    ];
    assert_verdicts("2.61.0", "warning invalid-llm-config", &cases);
}

#[test]
fn keys_that_are_dropped_get_a_warning() {
    let cases = [
        (
            model("deployment_config: {autoscaling_config: {maxReplicas: 1}}"),
            "maxReplicas",
        ),
        (model("accelerator_config: {kind: gpu, count: 1}"), "count"),
        (
            model("experimental_configs: {num_ingress_replicas: 2}"),
            "num_ingress_replicas",
        ),
        (deployment("ray_actor_options: {gpus: 1}"), "gpus"),
    ];
    assert_verdicts("2.61.0", "warning unknown-serve-key", &cases);
}

#[test]
fn the_images_release_decides_and_without_one_only_what_always_holds() {
    let loading = "llm_configs: [{model_loading_config: {model_id: a, revision: b}}]";
    let data_parallel = built("build_dp_openai_app", &format!("llm_config: {{{CHAT}}}"));
    // The config, a release that takes it, one that does not, and that one's rule.
    for (config, taking, refusing, rule) in [
        (
            model("resources_per_bundle: {GPU: 1}"),
            "2.50.0",
            "2.51.0",
            "invalid-llm-config",
        ),
        (
            model("accelerator_config: {kind: gpu}"),
            "2.56.0",
            "2.55.1",
            "invalid-llm-config",
        ),
        (
            model("deployment_config: {num_replicas: auto}"),
            "2.55.0",
            "2.54.0",
            "invalid-llm-config",
        ),
        (
            model("engine_kwargs: {model: a}"),
            "2.47.0",
            "2.48.0",
            "invalid-llm-config",
        ),
        (
            model("engine_kwargs: {swap_space: 4}"),
            "2.52.0",
            "2.61.0",
            "unknown-engine-argument",
        ),
        (
            model("accelerator_type: B200"),
            "2.49.0",
            "2.48.0",
            "unknown-accelerator-type",
        ),
        (data_parallel, "2.52.0", "2.51.0", "invalid-llm-config"),
        (
            deployment("max_surge_percent: 5"),
            "2.60.0",
            "2.59.0",
            "unknown-serve-key",
        ),
        (
            deployment("num_replicas: '1'"),
            "2.54.0",
            "2.55.0",
            "invalid-serve-config",
        ),
    ] {
        for tag in [taking, "custom"] {
            let verdict = verdict_on(&config, tag, "");
            assert!(!verdict.contains(rule), "{tag} {config}: {verdict}");
        }
        let verdict = verdict_on(&config, refusing, "");
        assert!(
            verdict.starts_with(&format!("warning {rule}")),
            "{config}: {verdict}"
        );
    }
    let nested = [(built("build_openai_app", loading), "revision")];
    assert_verdicts("2.48.0", "warning unknown-serve-key", &nested);
    assert_verdicts("2.49.0", "warning invalid-llm-config", &nested);
}

#[test]
fn environments_are_checked_as_serve_merges_them() {
    let merged =
        "runtime_env: {pip: [a]}, deployments: [{name: D, ray_actor_options: {runtime_env: OWN}}]";
    let cases = [
        (application(&merged.replace("OWN", "{conda: base}")), "base"),
        (
            application(&merged.replace("OWN", "{image_uri: other}")),
            "other",
        ),
        (
            application(&merged.replace("OWN", "{env_vars: }")),
            "env_vars",
        ),
        (
            application("runtime_env: {pip: {packages: [a], index: b}}"),
            "index",
        ),
        (model("runtime_env: {env_vars: {V: 1}}"), "1"),
    ];
    assert_verdicts("2.61.0", "warning invalid-runtime-env", &cases);
    let replaced = application(&merged.replace("OWN", "{pip: null, conda: base}"));
    assert_eq!(verdict_on(&replaced, "2.61.0", ""), "");
}

#[test]
fn an_accelerator_type_must_be_one_that_a_pod_has() {
    let verdict = |name: &str, pod: &str| {
        verdict_on(&model(&format!("accelerator_type: {name}")), "2.61.0", pod)
    };
    for name in ["l4", "nvidia-l4", "A100-40G", "RTX-4090"] {
        assert_eq!(
            verdict(name, ""),
            format!("warning unknown-accelerator-type {name}")
        );
    }
    let either = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
                  {nodeSelectorTerms: [{matchExpressions: [{key: karpenter.k8s.aws/instance-gpu-name, \
                  operator: In, values: [t4, l4]}]}]}}}";
    for pod in [
        "nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}",
        "nodeSelector: {node.kubernetes.io/instance-type: g6.xlarge}",
        "nodeSelector: {nvidia.com/gpu.product: NVIDIA-L4}",
        either,
    ] {
        assert_eq!(
            verdict("H100", pod),
            "warning accelerator-type-mismatch H100"
        );
        assert_eq!(verdict("L4", pod), "", "{pod}");
    }
    let real_a10 = "nodeSelector: {nvidia.com/gpu.product: NVIDIA-A10}";
    assert_eq!(
        verdict("A10", real_a10),
        "warning accelerator-type-mismatch A10"
    );
}

#[test]
fn only_fixes_that_keep_what_runs_are_safe() {
    let fixed = |text: &str, which| fix(text, &Settings::default(), which).text;
    let config = |lines: &str| {
        let start = "applications:\n- import_path: ray.serve.llm:build_openai_app\n  args:\n    llm_configs:";
        let lines = lines.replace('\n', "\n      ");
        service(&format!("{start}\n    - {CHAT}\n      {lines}"))
    };
    let opposite = config("engine_kwargs: {disable-prefix-caching: true}");
    assert_eq!(fixed(&opposite, Fixes::All), opposite);
    let quoted = config("engine_kwargs: {tensor_parallel_size: \"2\"}");
    assert!(fixed(&quoted, Fixes::Safe).contains("{tensor_parallel_size: 2}"));
    for (before, after) in [
        (
            "engine_kwargs: {max-model-len: 9}",
            "engine_kwargs: {max_model_len: 9}",
        ),
        ("accelerator_type: A100-80G", "accelerator_type: A100"),
        (
            "# Two at most.\nautoscaling_config:\n  max_replicas: 2 # dear",
            "deployment_config:\n  # Two at most.\n  autoscaling_config:\n    max_replicas: 2 # dear",
        ),
    ] {
        let before = config(before);
        assert_eq!(fixed(&before, Fixes::Safe), before);
        assert_eq!(fixed(&before, Fixes::All), config(after));
    }
}

#[test]
fn chips_are_counted_in_requests_too() {
    let pod = "nodeSelector: {cloud.google.com/gke-tpu-topology: 4x4}";
    let text = service_on(&application(""), "2.61.0", pod)
        .replace(", nvidia.com/gpu: 8}", "}, requests: {google.com/tpu: '4'}");
    let analysis = analyze(&text, &Settings::default());
    assert!(
        analysis
            .findings()
            .any(|finding| finding.rule.name == "tpu-hosts-mismatch")
    );
}
