//! How a KubeRay version is named, and what is assumed when none is.

use rayward_core::finding::Severity;
use rayward_core::report::{Assumed, Fixes};
use rayward_core::settings::{Gate, KubeRayVersion, Release, Scheduler};
use rayward_core::{Settings, analyze, fix};

/// Up to 1.7, the job's fields stand right below `jobTemplate`.
const OLD_CRON_JOB: &str = "\
apiVersion: ray.io/v1
kind: RayCronJob
metadata: {name: nightly}
spec:
  schedule: 0 2 * * *
  jobTemplate:
    entrypoint: python train.py
    clusterSelector: {ray.io/cluster: shared}
";

fn unnamed() -> Settings {
    Settings {
        feature_gates: Some([(Gate::CronJob, true)].into()),
        ..Settings::default()
    }
}

fn under(release: Release) -> Settings {
    Settings {
        kuberay: Some(release.into()),
        ..unnamed()
    }
}

fn found(text: &str) -> Vec<(&'static str, Severity)> {
    analyze(text, &unnamed())
        .findings()
        .map(|finding| (finding.rule.name, finding.severity))
        .collect()
}

#[test]
fn a_resource_for_an_older_release_gets_one_warning_and_no_fix() {
    assert_eq!(
        found(OLD_CRON_JOB),
        [("written-for-older-release", Severity::Warning)]
    );
    let analysis = analyze(OLD_CRON_JOB, &unnamed());
    assert_eq!(
        analysis.workloads().next().unwrap().target.release,
        Release::V1_7
    );
    assert_eq!(fix(OLD_CRON_JOB, &unnamed(), Fixes::All).text, OLD_CRON_JOB);
}

#[test]
fn its_other_faults_are_those_of_that_release() {
    let text = format!("{OLD_CRON_JOB}    backofLimit: 1\n");
    assert_eq!(
        found(&text),
        [
            ("written-for-older-release", Severity::Warning),
            ("unknown-field", Severity::Error)
        ]
    );
}

#[test]
fn a_named_release_is_taken_at_its_word() {
    assert_eq!(
        analyze(OLD_CRON_JOB, &under(Release::V1_7))
            .findings()
            .count(),
        0
    );
    let analysis = analyze(OLD_CRON_JOB, &under(Release::V1_8));
    assert!(
        analysis
            .findings()
            .any(|finding| finding.severity == Severity::Error)
    );
    assert!(
        fix(OLD_CRON_JOB, &under(Release::V1_8), Fixes::Safe)
            .text
            .contains("  jobTemplate:\n    spec:\n")
    );
}

#[test]
fn fields_that_fit_no_one_release_are_errors() {
    let text = format!("{OLD_CRON_JOB}    metadata: {{labels: {{team: ml}}}}\n");
    assert!(
        analyze(&text, &unnamed())
            .findings()
            .any(|finding| finding.severity == Severity::Error)
    );
}

/// A RayCluster with more in its spec, and in its head's group.
fn cluster(spec: &str, head: &str, pod: &str) -> String {
    format!(
        "apiVersion: ray.io/v1
kind: RayCluster
metadata: {{name: demo}}
spec:
  rayVersion: 2.56.0
  {spec}
  headGroupSpec:
    rayStartParams: {{{head}}}
    template:
      spec:
        {pod}
        containers: [{{name: head, image: 'rayproject/ray:2.56.0'}}]
"
    )
}

fn version(text: &str) -> Settings {
    Settings {
        kuberay: Some(text.parse().unwrap()),
        ..Settings::default()
    }
}

fn errors(text: &str, settings: &Settings) -> Vec<String> {
    let analysis = analyze(text, settings);
    let errors = analysis
        .findings()
        .filter(|it| it.severity == Severity::Error);
    errors
        .map(|it| format!("{}: {}", it.rule.name, it.message))
        .collect()
}

#[test]
fn a_version_may_be_a_release_a_patch_or_a_tag() {
    for (given, stored) in [
        ("1.7", "1.7"),
        ("v1.7", "1.7"),
        ("v1.7.3", "1.7.3"),
        ("v1.4.2-rc.0", "1.4.2"),
        ("v1.5.1@sha256:0a", "1.5.1"),
        ("1.1.1", "1.1.1"),
    ] {
        assert_eq!(serde_json::json!(version(given))["kuberay"], stored);
    }
    for wrong in ["", "1", "1.9", "1.10", "2.0", "1.7.x", "1.7.3.1", "nightly"] {
        assert!(wrong.parse::<KubeRayVersion>().is_err(), "{wrong}");
    }
    for &release in Release::ALL {
        assert_eq!(version(&release.tag()).release(), release);
    }
}

#[test]
fn a_release_without_its_patch_is_its_newest_patch() {
    let v2 = "enableInTreeAutoscaling: true\n  autoscalerOptions: {version: v2}";
    let text = cluster(v2, "", "restartPolicy: Always");
    assert_eq!(errors(&text, &version("1.7.0")).len(), 1);
    for accepting in ["1.7", "v1.7.3", "1.7.9"] {
        assert!(errors(&text, &version(accepting)).is_empty(), "{accepting}");
    }
}

#[test]
fn a_field_that_came_with_a_patch_is_refused_before_it() {
    let text = cluster("authOptions: {mode: token}", "", "");
    assert_eq!(
        errors(&text, &version("1.5.0")),
        ["field-not-in-release: KubeRay 1.5.0 has no `authOptions`"]
    );
    assert!(errors(&text, &version("1.5.1")).is_empty());
}

#[test]
fn the_first_patches_of_1_4_fix_the_name_of_the_head() {
    for (named, name) in [("1.3", ""), ("1.4.1", "demo-head"), ("1.4", "")] {
        let analysis = analyze(&cluster("", "", ""), &version(named));
        let head = analysis.workloads().next().unwrap().head().unwrap();
        assert_eq!(head.pod().metadata().name().text(), name, "{named}");
    }
}

#[test]
fn an_unsupported_release_is_played_as_the_oldest_and_says_so() {
    let text = cluster("", "redis-username: ray", "");
    assert_eq!(errors(&text, &version("1.3")).len(), 1);
    assert!(errors(&text, &version("v1.1.1")).is_empty());
    let assumed = Assumed::all(&analyze(&text, &version("v1.1.1")));
    assert_eq!(
        assumed.first().unwrap().to_string().split(" with").next(),
        Some("KubeRay 1.3 (1.1.1 is not supported)")
    );
}

#[test]
fn an_error_names_its_releases_only_if_none_was_named_and_some_accept() {
    let refused_later = cluster("", "labels: a=b", "");
    assert!(errors(&refused_later, &unnamed())[0].ends_with("(from KubeRay 1.5 on)"));
    assert!(!errors(&refused_later, &version("1.8"))[0].contains("(from"));
    let refused_always = cluster("", "redis-username: ray", "");
    assert!(!errors(&refused_always, &unnamed())[0].contains("(from"));
}

#[test]
fn a_fix_that_would_break_an_older_release_is_safe_only_under_a_named_one() {
    let text = cluster("", "labels: a=b", "");
    assert_eq!(fix(&text, &unnamed(), Fixes::Safe).text, text);
    assert_ne!(fix(&text, &version("1.8"), Fixes::Safe).text, text);
}

/// The text with twelve sound worker groups, around one that has `params`.
fn among_many_groups(params: &str) -> String {
    let sound = include_str!("../../../../../tests/fixtures/sound-cluster.yaml");
    let (head, group) = sound.split_at(sound.find("    - groupName").unwrap());
    let groups = (0..13).map(|number| {
        let group = group.replace("workers", &format!("group-{number}"));
        match number {
            7 => format!("{group}      rayStartParams: {{{params}}}\n"),
            _ => group,
        }
    });
    head.to_owned() + &groups.collect::<String>()
}

#[test]
fn many_other_groups_change_nothing_of_what_older_releases_say() {
    let refused_later = among_many_groups("labels: a=b");
    assert!(errors(&refused_later, &unnamed())[0].ends_with("(from KubeRay 1.5 on)"));
    assert_eq!(fix(&refused_later, &unnamed(), Fixes::Safe).applied, 0);

    let refused_always = among_many_groups("").replace("group-7", "group_7");
    assert!(!errors(&refused_always, &unnamed())[0].contains("(from"));

    let safe_always = among_many_groups(r#"resources: '{"a": 1}'"#);
    assert_eq!(fix(&safe_always, &unnamed(), Fixes::Safe).applied, 1);
}

#[test]
fn a_scheduler_that_the_release_lacks_is_refused() {
    let with_kai = |named| Settings {
        scheduler: Some(Scheduler::Kai),
        ..version(named)
    };
    assert!(with_kai("1.4").validate_operator().is_err());
    assert!(with_kai("1.5").validate_operator().is_ok());
}
