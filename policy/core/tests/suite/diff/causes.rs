//! Each cause at its line, and what would deliver an edit.

use rayward_core::diff::{Effect, Fate, Impact, Options, Side, Verdict};
use serde_json::json;

use super::{
    CLUSTER, change, change_under, diff_with, edited, job, service, settings, with_recreate,
};

#[test]
fn a_new_image_is_named_at_its_line_with_what_would_deliver_it() {
    let change = change(CLUSTER, &edited(CLUSTER, "2.56.0-gpu", "2.56.1-gpu"));
    assert_eq!(change.summary, "Only new Pods get it: 2 Pods left stale.");
    let [cause] = &change.causes[..] else {
        panic!("{change:#?}")
    };
    assert_eq!(
        cause.path,
        "spec.workerGroupSpecs[0].template.spec.containers[0].image"
    );
    assert_eq!((&*cause.file, cause.region.line), ("new.yaml", 22));
    assert_eq!(cause.impact, Impact::Deferred);
    assert!(cause.help.as_ref().unwrap().contains("Recreate"));
}

#[test]
fn each_group_is_blamed_for_its_own_edit() {
    let group = &CLUSTER[CLUSTER.find("  - groupName").unwrap()..];
    let named = |name| edited(group, "groupName: gpu", &format!("groupName: {name}"));
    let old = [CLUSTER, &named("b"), &named("c")].concat();
    let new = [
        edited(CLUSTER, "2.56.0-gpu", "2.56.1-gpu"),
        edited(&named("b"), "replicas: 2", "replicas: 3"),
        edited(&named("c"), "maxReplicas: 4", "maxReplicas: 5"),
    ];
    let causes = change(&old, &new.concat()).causes;
    assert_eq!(
        Vec::from_iter(causes.iter().map(|it| &it.message)),
        [
            "`image` of group `gpu` changes, which reaches only new Pods, and leaves 2 Pods stale",
            "`replicas` of group `b` goes from 2 to 3, so KubeRay makes 1 Pod",
            "`maxReplicas` of group `c` goes from 4 to 5, which changes nothing that KubeRay makes",
        ]
    );
}

#[test]
fn a_removed_field_is_named_in_the_old_file() {
    let change = change(CLUSTER, &edited(CLUSTER, "    replicas: 2\n", ""));
    let cause = &change.causes[0];
    assert_eq!(
        (cause.side, &*cause.file, cause.region.line),
        (Side::Old, "old.yaml", 16)
    );
    assert_eq!(
        cause.message,
        "`replicas` of group `gpu` goes from 2 to 0, so KubeRay deletes 2 Pods"
    );
}

#[test]
fn only_the_hashed_edit_is_blamed_for_a_restart() {
    let old = with_recreate(CLUSTER);
    let new = edited(&old, "maxReplicas: 4", "maxReplicas: 8\n    suspend: false");
    let change = change(&old, &new);
    let impacts: Vec<_> = change
        .causes
        .iter()
        .map(|it| (it.impact, it.region.line))
        .collect();
    assert_eq!(impacts, [(Impact::Disrupts, 19), (Impact::Applied, 18)]);
    assert!(
        change.causes[0]
            .message
            .ends_with("though no Pod would differ")
    );
}

#[test]
fn two_edits_that_would_each_be_enough_are_both_blamed() {
    let new = edited(
        CLUSTER,
        "replicas: 2\n    maxReplicas: 4",
        "replicas: 1\n    maxReplicas: 1",
    );
    let impacts: Vec<_> = change(CLUSTER, &new)
        .causes
        .iter()
        .map(|it| it.impact)
        .collect();
    assert_eq!(impacts, [Impact::Disrupts; 2]);
}

#[test]
fn the_peak_holds_both_clusters_of_a_service() {
    let new = edited(CLUSTER, "rayVersion: 2.56.0", "rayVersion: 2.56.1");
    let peak = json!(change(&service(CLUSTER), &service(&new)).peak);
    assert_eq!(
        peak,
        json!({"cpu": "10", "memory": "20Gi", "nvidia.com/gpu": "16"})
    );
    let restarted = change(&with_recreate(CLUSTER), &with_recreate(&new));
    assert_eq!(json!(restarted.peak)["nvidia.com/gpu"], "8");
}

#[test]
fn no_value_or_script_is_repeated() {
    for old in [
        CLUSTER.to_owned(),
        with_recreate(CLUSTER),
        service(CLUSTER),
        job(CLUSTER),
    ] {
        let change = change(&old, &old.replace("first-secret", "second-secret"));
        assert!(!change.causes.is_empty());
        assert!(
            !json!(change).to_string().contains("-secret"),
            "{change:#?}"
        );
    }
}

#[test]
fn billions_of_pods_are_only_counted() {
    let new = edited(
        CLUSTER,
        "replicas: 2\n    maxReplicas: 4",
        "replicas: 2147483647",
    );
    assert_eq!(change(CLUSTER, &new).groups["gpu"].created, 2_147_483_645);
}

#[test]
fn many_edits_end_in_one_cause_for_the_rest() {
    let labels: Vec<_> = (0..80).map(|number| format!("k{number}: v")).collect();
    let new = edited(
        CLUSTER,
        "  name: demo\n",
        &format!("  name: demo\n  labels: {{{}}}\n", labels.join(", ")),
    );
    let old = with_recreate(CLUSTER);
    let new = with_recreate(&edited(&new, "rayVersion: 2.56.0", "rayVersion: 2.56.1"));
    let change = change(&old, &new);
    assert_eq!(change.causes.len(), 51);
    assert!(
        change.causes[0].message.starts_with("`rayVersion` changes"),
        "{change:#?}"
    );
}

#[test]
fn a_rule_that_is_off_still_refuses() {
    let new = edited(
        CLUSTER,
        "maxReplicas: 4",
        "maxReplicas: 4\n    minReplicas: 5",
    );
    let change = change_under(
        CLUSTER,
        &new,
        &settings(json!({"rules": {"min-above-max": "off"}})),
    );
    assert_eq!(change.verdict, Verdict::RefusedByOperator);
    assert_eq!(change.causes[0].impact, Impact::Refused);
}

#[test]
fn only_the_findings_that_the_edit_brings_are_reported() {
    let old = edited(CLUSTER, "replicas: 2", "replicas: 9");
    let group = &CLUSTER[CLUSTER.find("  - groupName").unwrap()..];
    let inserted = edited(group, "groupName: gpu", "groupName: first");
    let moved = edited(&old, "  - groupName", &format!("{inserted}  - groupName"));
    assert!(change(&old, &moved).findings.is_empty());
    let brought = change(&old, &edited(&moved, "replicas: 2", "replicas: 9")).findings;
    let found: Vec<_> = brought
        .iter()
        .map(|it| (it.rule, it.group.as_deref()))
        .collect();
    assert_eq!(found, [("replicas-clamped", Some("first"))]);
}

/// `updates` in the conformance suite shows this under 1.4.2 and 1.5.2.
#[test]
fn tolerations_cost_a_cluster_only_under_older_releases() {
    let old = CLUSTER.replace("    template:", "    rayStartParams: {}\n    template:");
    let new = edited(
        &old,
        "        containers:",
        "        tolerations: [{operator: Exists}]\n        containers:",
    );
    for (release, effect) in [("1.4", Effect::SecondCluster), ("1.5", Effect::None)] {
        let settings = settings(json!({"kuberay": release}));
        assert_eq!(
            change_under(&service(&old), &service(&new), &settings).effect,
            effect
        );
    }
}

/// The conformance suite has shown each of these.
#[test]
fn what_generated_edits_have_found_stays_mended() {
    let cluster = CLUSTER.replace("    template:", "    rayStartParams: {}\n    template:");
    let oldest = settings(json!({"kuberay": "1.3"}));

    let multi_host = edited(&cluster, "replicas: 2", "replicas: 2\n    numOfHosts: 2");
    let never_ready = change_under(&job(&cluster), &job(&multi_host), &oldest);
    assert_eq!(never_ready.objects["Job/demo"], Fate::Stale);

    let named = edited(
        &cluster,
        "  headGroupSpec:",
        "  headGroupSpec:\n    headService: {metadata: {name: head}}",
    );
    let refused = change_under(&service(&cluster), &service(&named), &oldest);
    assert_eq!(
        (refused.verdict, refused.effect),
        (Verdict::RefusedByOperator, Effect::None)
    );

    let waiting = edited(
        &job(&cluster),
        "\nspec:",
        "\nspec:\n  submissionMode: InteractiveMode",
    );
    let left_mode = change(&waiting, &job(&cluster));
    assert_eq!(left_mode.verdict, Verdict::RefusedByOperator);
    assert_eq!(left_mode.causes[0].path, "spec.submissionMode");

    // The job's cluster is no longer cleaned up.
    let handed_over = edited(
        &job(&cluster),
        "\nspec:",
        "\nspec:\n  managedBy: kueue.x-k8s.io/multikueue",
    );
    assert_eq!(change(&job(&cluster), &handed_over).effect, Effect::InPlace);
}

#[test]
fn an_upgrade_of_the_operator_is_a_cause_of_its_own() {
    let [from, to] = ["1.5", "1.8"].map(|release| settings(json!({"kuberay": release})));
    let files = [("a.yaml", CLUSTER)];
    let outcome = |is_upgrade| {
        let options = Options {
            is_upgrade,
            now: None,
        };
        diff_with([(&files, &from), (&files, &to)], options)
            .changes
            .remove(0)
    };
    let upgraded = outcome(true);
    assert_eq!(
        (upgraded.effect, upgraded.deletes_pods),
        (Effect::NewPodsOnly, false)
    );
    assert!(
        upgraded.causes[0].message.contains("from 1.5 to 1.8"),
        "{upgraded:#?}"
    );
    assert_eq!(outcome(false).effect, Effect::None);
}

/// Edits in several groups are explained by one rendering, where that can tell them apart.
#[test]
fn an_edit_beside_those_of_other_groups_is_explained_as_it_is_alone() {
    const EDITS: [(&str, &str); 6] = [
        ("2.56.0-gpu", "2.56.1-gpu"),
        ("cpu: 2,", "cpu: 3,"),
        // The first is a default, and KubeRay leaves the second out of its hash.
        ("env: [", "imagePullPolicy: IfNotPresent\n          env: ["),
        (
            "containers:",
            "tolerations: [{key: a}]\n        containers:",
        ),
        (
            "template:",
            "rayStartParams: {num-cpus: '1'}\n    template:",
        ),
        ("template:\n", "template:\n      metadata: {name: unused}\n"),
    ];
    let (head, group) = CLUSTER.split_at(CLUSTER.find("  - groupName").unwrap());
    let cluster = |edits: [Option<(&str, &str)>; 3]| {
        let groups = ["a", "b", "c"].into_iter().zip(edits).map(|(name, edit)| {
            let group = edited(group, "groupName: gpu", &format!("groupName: {name}"));
            edit.map_or(group.clone(), |(from, to)| edited(&group, from, to))
        });
        head.to_owned() + &String::from_iter(groups)
    };
    let said_of_a = |old: &str, new: &str| {
        let causes = change(old, new).causes.into_iter();
        let of_a = causes.filter(|cause| cause.path.contains("workerGroupSpecs[0]"));
        Vec::from_iter(of_a.map(|cause| (cause.impact, cause.message, cause.help)))
    };
    let old = cluster([None; 3]);
    for edit in EDITS {
        let alone = said_of_a(&old, &cluster([Some(edit), None, None]));
        assert_eq!(alone.len(), 1, "{edit:?}");
        for other in EDITS {
            let together = cluster([Some(edit), Some(other), Some(EDITS[0])]);
            let together = edited(
                &together,
                "2.56.0\n          resources",
                "2.56.1\n          resources",
            );
            assert_eq!(said_of_a(&old, &together), alone, "{edit:?}, {other:?}");
        }
    }
}

/// Each kind of resource around a cluster, and the cluster under both strategies.
const KINDS: [fn(&str) -> String; 4] = [str::to_owned, with_recreate, service, job];

/// What the only cause says after the name of its field.
fn consequence(old: &str, new: &str) -> (Impact, String, Option<String>) {
    let [cause] = <[_; 1]>::try_from(change(old, new).causes).unwrap();
    let (_, words) = cause.message.split_once(", ").unwrap();
    (cause.impact, words.to_owned(), cause.help)
}

/// The first is explained without a rendering, and the second by one.
#[test]
fn a_workers_image_has_the_consequence_of_a_variable() {
    for kind in KINDS {
        let of = |from, to| consequence(&kind(CLUSTER), &kind(&edited(CLUSTER, from, to)));
        assert_eq!(
            of("2.56.0-gpu", "2.56.1-gpu"),
            of("first-secret", "second-secret")
        );
    }
}

/// Beside two groups or more, the head is rendered alone.
#[test]
fn an_edit_of_the_head_is_explained_alike_beside_any_number_of_groups() {
    let group = &CLUSTER[CLUSTER.find("  - groupName").unwrap()..];
    let larger = CLUSTER.to_owned() + &edited(group, "groupName: gpu", "groupName: other");
    for field in [
        "workingDir: /app",
        // A default, which changes no Pod.
        "imagePullPolicy: IfNotPresent",
        // These reach the head's Service too.
        "ports: [{name: dashboard, containerPort: 8265}, {name: serve, containerPort: 8000}]",
    ] {
        let added = format!("name: head\n          {field}");
        for kind in KINDS {
            let of = |old| consequence(&kind(old), &kind(&edited(old, "name: head", &added)));
            assert_eq!(of(&larger), of(CLUSTER), "{field}");
        }
    }
}
