//! The settings that the operator's own files show.

use rayward_core::operator::{self, Found};
use rayward_core::report::diagnostics;
use rayward_core::sources::Source;
use rayward_core::sources::operator::{Evidence, may_show_operator};
use rayward_core::{Settings, analyze};

const DEPLOYMENT: &str = "apiVersion: apps/v1
kind: Deployment
metadata: {name: kuberay-operator}
spec:
  selector: {matchLabels: {app: kuberay}}
  template:
    spec:
      volumes: [{name: config, configMap: {name: settings}}]
      containers:
        - name: kuberay-operator
          image: registry.example.com:5000/kuberay/operator:v1.5.1
          volumeMounts: [{name: config, mountPath: /etc/kuberay}]
          args: [--feature-gates, 'RayJobDeletionPolicy=true,RayClusterStatusConditions=true']
";
const RELEASE: &str = "apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: kuberay}
spec:
  chart: {spec: {chart: kuberay-operator, version: 1.4.2}}
";
const BASE: &str =
    "resources:\n  - github.com/ray-project/kuberay/ray-operator/config/default?ref=v1.6.1\n";

fn gather(files: &[(&str, &str)]) -> Evidence {
    let sources: Vec<_> = files.iter().map(|it| Source::written(it.0, it.1)).collect();
    let find = |path: &str| sources.iter().find(|it| it.name == path).cloned();
    Evidence::gather(&sources, &find)
}

/// The settings on one line.
fn found(files: &[(&str, &str)]) -> String {
    let facts = gather(files).facts;
    let line = |it: Found| format!("{}={}", it.setting, it.text.unwrap_or_default());
    let lines: Vec<_> = facts.iter().filter_map(Found::new).map(line).collect();
    lines.join(" ")
}

fn found_in(text: &str) -> String {
    found(&[("a.yaml", text)])
}

#[test]
fn a_deployment_shows_its_version_flags_and_env() {
    let text = DEPLOYMENT.replace("args: [", "args: [-batch-scheduler=yunikorn, ")
        + "          env: [{name: ENABLE_LOGIN_SHELL, value: 'TRUE'}]";
    assert_eq!(
        found_in(&text),
        "kuberay=1.5.1 scheduler=yunikorn featureGates={RayJobDeletionPolicy: true} \
         operator.loginShell=true"
    );
}

#[test]
fn the_configuration_file_replaces_the_flags_and_its_env_values_are_not_shown() {
    let text = DEPLOYMENT.replace(
        "args: [",
        "args: [--batch-scheduler=yunikorn, --config, /etc/kuberay/c.yaml, ",
    );
    let gates = "featureGates={RayJobDeletionPolicy: true}";
    assert_eq!(found_in(&text), format!("kuberay=1.5.1 {gates}"));
    let config_map = "kind: ConfigMap
metadata: {name: settings}
data:
  c.yaml: |
    enableBatchScheduler: true
    defaultContainerEnvs: [{name: TOKEN, value: hunter2}]";
    assert_eq!(
        found(&[("a.yaml", &text), ("b.yaml", config_map)]),
        format!("kuberay=1.5.1 scheduler=volcano {gates} operator.defaultContainerEnvs=")
    );
}

#[test]
fn each_way_to_install_the_chart_is_read() {
    let volcano = "kuberay=1.4.2 scheduler=volcano featureGates={}";
    assert_eq!(
        found_in(&format!(
            "{RELEASE}  values: {{batchScheduler: {{name: volcano}}}}"
        )),
        volcano
    );
    let application = "kind: Application
spec:
  sources:
    - chart: kuberay-operator
      targetRevision: 1.4.2
      helm: {valueFiles: [$values/ops/v.yaml]}";
    let values = "batchScheduler: {enabled: true}";
    assert_eq!(
        found(&[("a.yaml", application), ("ops/v.yaml", values)]),
        volcano
    );
    let umbrella = "dependencies: [{name: kuberay-operator, version: 1.4.2}]";
    let values = format!("kuberay-operator: {{{values}}}");
    assert_eq!(
        found(&[("u/Chart.yaml", umbrella), ("u/values.yaml", &values)]),
        volcano
    );
    assert_eq!(
        found_in("image: {repository: quay.io/kuberay/operator, tag: v1.3.0}"),
        "kuberay=1.3.0"
    );
}

#[test]
fn a_kustomization_names_the_version_by_its_base_or_its_images() {
    let in_kustomization = |text: &str| found(&[("kustomization.yaml", text)]);
    assert_eq!(
        in_kustomization(BASE),
        "kuberay=1.6.1 scheduler=none featureGates={}"
    );
    let changed =
        "images: [{name: quay.io/kuberay/operator, newTag: v1.6.2}]\npatches: [{path: p.yaml}]";
    assert_eq!(
        in_kustomization(&format!("{BASE}{changed}")),
        "kuberay=1.6.2"
    );
    assert_eq!(in_kustomization(&BASE.replace("default", "crd")), "");
}

#[test]
fn what_is_half_known_is_not_used() {
    assert_eq!(
        found_in(&DEPLOYMENT.replace("v1.5.1", "nightly")),
        "scheduler=none"
    );
    assert_eq!(
        found_in(&DEPLOYMENT.replace("args: [", "args: ['$(FLAGS)', ")),
        "kuberay=1.5.1"
    );
    assert_eq!(
        found_in(&format!(
            "{RELEASE}  valuesFrom: [{{kind: Secret, name: s}}]"
        )),
        "kuberay=1.4.2"
    );
    assert_eq!(
        found_in(&RELEASE.replace("1.4.2", "'>=1.4.0'")),
        "scheduler=none"
    );
    assert!(found_in(&RELEASE.replace("1.4.2", "1.4.x")).starts_with("kuberay=\"1.4\" "));
    let other_image = format!("{RELEASE}  values: {{image: {{tag: v1.6.0}}}}");
    assert_eq!(found_in(&other_image), "kuberay=1.6.0 scheduler=none");
    let patch = "kind: HelmRelease
metadata: {name: kuberay-operator}
spec: {values: {batchScheduler: {name: volcano}}}";
    assert_eq!(
        found(&[("a.yaml", RELEASE), ("b.yaml", patch)]),
        "kuberay=1.4.2 featureGates={}"
    );
}

#[test]
fn operators_of_two_versions_give_nothing() {
    let evidence = gather(&[("a.yaml", RELEASE), ("b.yaml", DEPLOYMENT)]);
    assert!(evidence.facts.is_empty());
    let rivals: Vec<_> = evidence.rivals.iter().map(operator::position).collect();
    assert_eq!(rivals, ["a.yaml:5", "b.yaml:11"]);
}

#[test]
fn only_a_setting_that_differs_gets_a_warning() {
    let facts = gather(&[("a.yaml", DEPLOYMENT)]).facts;
    let warnings = |settings: &str| {
        let settings: Settings = serde_yaml::from_str(settings).unwrap();
        operator::contradictions(&facts, &settings).map_or(0, |made| {
            diagnostics(&analyze(&made, &settings), "", "").len()
        })
    };
    for agreeing in ["{}", "kuberay: 1.5", "kuberay: v1.5.1", "scheduler: none"] {
        assert_eq!(warnings(agreeing), 0, "{agreeing}");
    }
    let differing = [
        "kuberay: 1.6",
        "kuberay: 1.5.2",
        "scheduler: volcano",
        "{kuberay: 1.5, featureGates: {}}",
        "operator: {loginShell: true}",
    ];
    for settings in differing {
        assert_eq!(warnings(settings), 1, "{settings}");
    }
}

#[test]
fn a_workload_is_searched_for_the_operator_only_if_it_may_stand_beside_it() {
    let workload = "# For the KubeRay operator.\nkind: RayJob\nmetadata: {name: kuberay}\n\
                    tolerations:\n  - operator: Exists\n";
    assert!(!may_show_operator("job.yaml", workload));
    for beside in [DEPLOYMENT, "operator: {image: {tag: v1.5.1}}\n"] {
        let text = format!("{workload}---\n{beside}");
        assert!(may_show_operator("job.yaml", &text), "{beside}");
    }
}
