//! Completion and hovers. `¦` marks the cursor.

use rayward_core::assist::{self, Snippet};
use rayward_core::{Settings, analyze, report};

const HEAD: &str = "apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
spec:
  headGroupSpec:
    template:
      spec:
        containers:
        - name: ray
          image: rayproject/ray:2.52.0
          resources:
            limits: {cpu: 2, memory: 8Gi}
";

fn cursor(marked: &str) -> (String, usize) {
    (marked.replace('¦', ""), marked.find('¦').unwrap())
}

fn offers(marked: &str) -> Vec<String> {
    let (text, offset) = cursor(marked);
    assist::complete(&text, offset, &Settings::default())
        .items
        .into_iter()
        .map(|item| item.label)
        .collect()
}

fn offers_after_head(lines: &str) -> Vec<String> {
    offers(&format!("{HEAD}{lines}"))
}

fn accept(marked: &str, label: &str) -> String {
    let (mut text, offset) = cursor(marked);
    let completions = assist::complete(&text, offset, &Settings::default());
    let item = completions
        .items
        .iter()
        .find(|item| item.label == label)
        .expect(label);
    text.replace_range(completions.span.range(), &item.insert);
    text
}

fn hover(marked: &str) -> Option<String> {
    let ((text, offset), settings) = (cursor(marked), Settings::default());
    assist::hover(&text, offset, &analyze(&text, &settings), &settings).map(|hover| hover.text)
}

fn has(offers: &[String], label: &str) -> bool {
    offers.iter().any(|offer| offer == label)
}

#[test]
fn offers_the_fields_that_a_map_still_lacks() {
    let offers = offers_after_head(
        "  workerGroupSpecs:\n  - replicas: 1\n    min¦\n    maxReplicas: 2\n  - numOfHosts: 2\n",
    );
    assert_eq!(offers[..2], ["groupName", "template"]);
    assert!(has(&offers, "minReplicas") && has(&offers, "numOfHosts"));
    assert!(!has(&offers, "replicas") && !has(&offers, "maxReplicas"));
}

#[test]
fn works_past_syntax_errors_in_brackets_and_in_lists_of_objects() {
    assert!(has(
        &offers_after_head("          args: [\"open\n          ¦\n\t: }"),
        "volumeMounts"
    ));
    assert_eq!(
        offers_after_head("          ports: [{name: a}, {containerPort: 1, protocol: ¦"),
        ["TCP", "UDP", "SCTP"]
    );
    assert!(has(
        &offers("kind: List\nitems:\n- spec:\n    entry¦\n  kind: RayJob\n"),
        "entrypoint"
    ));
}

#[test]
fn offers_values_flags_and_labels() {
    assert_eq!(
        offers_after_head("  autoscalerOptions:\n    version: ¦"),
        ["v1", "v2"]
    );
    assert_eq!(offers_after_head("  suspend: t¦\r\n"), ["true", "false"]);
    assert!(has(
        &offers_after_head("    rayStartParams:\n      ¦"),
        "port"
    ));
    let on_worker = offers_after_head("  workerGroupSpecs:\n    - rayStartParams:\n        num-¦");
    assert!(has(&on_worker, "num-cpus") && !has(&on_worker, "port"));
    assert!(
        accept(
            &format!("{HEAD}    rayStartParams:\n      block: t¦"),
            "true"
        )
        .ends_with("block: \"true\"")
    );
    assert!(has(
        &offers("kind: RayJob\nmetadata:\n  labels:\n    yuni¦"),
        "yunikorn.apache.org/queue"
    ));
    assert!(has(&offers("apiVersion: ray.io/v1\nkind: ¦"), "RayService"));
}

#[test]
fn offers_nothing_in_comments_strings_and_other_kinds() {
    for marked in [
        format!("{HEAD}  # su¦"),
        format!("{HEAD}          args:\n          - |\n            ¦"),
        format!("{HEAD}---\nkind: Pod\nspec:\n  ¦"),
        "jobs:\n  build: {}\n¦".into(),
    ] {
        assert_eq!(offers(&marked), [""; 0], "{marked}");
    }
}

#[test]
fn completed_snippets_leave_a_manifest_without_errors() {
    let text = accept(
        &format!("{HEAD}  workerGroupSpecs:\n    - wor¦\n"),
        "Worker group",
    );
    let text = accept(
        &format!("{text}          topologySpreadConstraints:\n          - ¦\n"),
        "Spread constraint",
    );
    let text = accept(&format!("{text}    - ¦\n"), "GPU group");
    let text = accept(
        &text.replace("  name: demo\n", "  name: demo\n  labels:\n    g¦\n"),
        "Gang",
    );
    assert!(
        text.contains("ray.io/group: workers") && text.contains("app-id: demo"),
        "{text}"
    );
    assert_only_the_gang_defeats_the_spread(&text);
}

fn assert_only_the_gang_defeats_the_spread(text: &str) {
    let rules: Vec<_> = analyze(text, &Settings::default())
        .findings()
        .map(|finding| finding.rule.name)
        .collect();
    assert_eq!(rules, ["gang-defeats-spread"], "{text}");
}

#[test]
fn snippets_as_fixes_take_free_names() {
    let add = |text: String, snippet: Snippet| {
        let analysis = analyze(&text, &Settings::default());
        let fix = snippet
            .fix(analysis.workloads().next().unwrap(), 1)
            .unwrap();
        report::patched(&text, &analysis.items[0], &fix).unwrap()
    };
    let text = [Snippet::WorkerGroup]
        .into_iter()
        .chain(Snippet::ALL)
        .fold(HEAD.to_owned(), add);
    assert!(
        text.contains("groupName: workers-2") && text.contains("maxSkew: 1"),
        "{text}"
    );
    assert_only_the_gang_defeats_the_spread(&text);
}

#[test]
fn hovers_explain_fields_flags_and_findings() {
    let field = hover(&format!("{HEAD}  workerGroupSpecs:\n  - numOf¦Hosts: [")).unwrap();
    assert!(
        field.contains("takes a whole number") && field.contains("The default is `1`"),
        "{field}"
    );
    assert!(
        hover(&format!("{HEAD}    rayStartParams: {{num-c¦pus: '1'}}"))
            .unwrap()
            .contains("ray start --num-cpus")
    );
    assert!(
        hover(&format!(
            "{HEAD}        terminationGracePeriodSeconds: 0¦60"
        ))
        .unwrap()
        .starts_with("`octal-number`: ")
    );
    assert_eq!(hover(&HEAD.replace("demo", "de¦mo")), None);
}

#[test]
fn finds_the_place_at_an_offset() {
    let (text, offset) = cursor(&format!("{HEAD}---\n{}", HEAD.replace("8Gi", "8¦Gi")));
    let (item, place) = assist::place_at(&analyze(&text, &Settings::default()), offset).unwrap();
    assert_eq!(
        (item, &*place.to_string()),
        (
            1,
            "spec.headGroupSpec.template.spec.containers[0].resources.limits.memory"
        )
    );
}

/// A RayService whose Serve config ends in these lines of its one application.
fn in_application(lines: &str) -> String {
    let lines = lines.replace('\n', "\n        ");
    format!(
        "apiVersion: ray.io/v1\nkind: RayService\nspec:\n  serveConfigV2: |\n    applications:\n      \
         - {lines}\n  serviceUnhealthySecondThreshold: 1\n"
    )
}

#[test]
fn completes_keys_and_values_inside_a_serve_config() {
    let of_application = offers(&in_application("name: a\nro¦"));
    assert_eq!(of_application[0], "import_path");
    assert!(has(&of_application, "route_prefix") && !has(&of_application, "name"));
    let scaling = "deployments:\n- name: D\n  autoscaling_config: {min_replicas: 1, ¦";
    let of_scaling = offers(&in_application(scaling));
    assert!(has(&of_scaling, "max_replicas") && !has(&of_scaling, "min_replicas"));
    let strategy = "deployments:\n- placement_group_strategy: ST¦";
    assert!(has(&offers(&in_application(strategy)), "STRICT_PACK"));
    assert_eq!(
        accept(&in_application("name: a\ndep¦"), "deployments"),
        in_application("name: a\ndeployments:\n  - ")
    );
    assert_eq!(
        accept(
            &in_application("import_path: ray.serve.llm:b¦"),
            "build_openai_app"
        ),
        in_application("import_path: ray.serve.llm:build_openai_app")
    );
}

#[test]
fn the_import_path_decides_what_args_take() {
    let of_args = |path| offers(&in_application(&format!("args:\n  ¦\nimport_path: {path}")));
    assert_eq!(of_args("ray.serve.llm:build_openai_app")[0], "llm_configs");
    assert_eq!(
        of_args("'ray.serve.llm.build_pd_openai_app'")[0],
        "prefill_config"
    );
    assert!(of_args("app:build").is_empty());
}

#[test]
fn offers_only_the_keys_of_the_images_ray() {
    let model =
        in_application("import_path: ray.serve.llm:build_openai_app\nargs:\n  llm_configs:\n  - ¦");
    let latest = offers(&model);
    assert!(has(&latest, "placement_group_config") && !has(&latest, "resources_per_bundle"));
    let older = offers(&format!(
        "{model}  rayClusterConfig:\n    rayVersion: '2.46.0'\n"
    ));
    assert!(!has(&older, "placement_group_config") && has(&older, "resources_per_bundle"));
}

#[test]
fn assists_inside_a_runtime_environment() {
    let job = "apiVersion: ray.io/v1\nkind: RayJob\nspec:\n  runtimeEnvYAML: |-\n    ";
    assert!(has(&offers(&format!("{job}env¦")), "env_vars"));
    assert_eq!(offers(&format!("{job}pip:\n      ¦"))[0], "packages");
    assert!(offers(&format!("{job}env_vars:\n      ¦")).is_empty());
    let text = hover(&format!("{job}work¦ing_dir: [")).unwrap();
    assert!(text.contains("`working_dir` takes a string."), "{text}");
    let text = hover(&in_application("deployments:\n- max_sur¦ge_percent: 5")).unwrap();
    assert!(text.contains("It came with Ray 2.60."), "{text}");
}
