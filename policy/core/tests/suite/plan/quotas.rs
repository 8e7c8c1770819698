//! LimitRanges and ResourceQuotas. The conformance suite `quotas` holds the counts to a real API
//! server, and these tests what it cannot show.

use rayward_core::plan::{At, Input, Inputs, Plan, Step, plan};
use rayward_core::{Settings, analyze};

use super::{assert_mentions, cluster, group, plan_with};

const NODE: &str = "kind: Node\nmetadata: {name: a}\nstatus: {allocatable: {cpu: 8, memory: 8Gi, pods: 110}}\n---\n";

fn quota(hard: &str, rest: &str) -> String {
    format!("kind: ResourceQuota\nmetadata: {{name: team}}\nspec: {{hard: {{{hard}}}}}\n{rest}\n")
}

fn limit_range(name: &str, limit: &str) -> String {
    format!(
        "kind: LimitRange\nmetadata: {{name: {name}}}\nspec: {{limits: [{{type: Container, \
         {limit}}}]}}\n"
    )
}

fn workers(replicas: i64) -> String {
    let fields = format!("replicas: {replicas}, minReplicas: 0, maxReplicas: 6");
    cluster(&[group("workers", &fields, "cpu: 2", "")])
}

fn live_pod(cluster: &str, cpu: i64, phase: &str) -> String {
    format!(
        "---\nkind: Pod\nmetadata: {{name: {cluster}-{cpu}, labels: {{ray.io/cluster: {cluster}}}}}\n\
         spec: {{containers: [{{name: ray, resources: {{requests: {{cpu: {cpu}}}}}}}]}}\n\
         status: {{phase: {phase}}}\n"
    )
}

fn plan_in(manifest: &str, held: &str) -> Plan {
    plan_with(manifest, &[("cluster", held)], "{}")
}

fn plan_at(manifest: &str, held: &str, at: At) -> Plan {
    let settings = Settings::default();
    let inputs = Inputs {
        cluster: &[Input {
            name: "cluster",
            text: held,
        }],
        at,
        ..Inputs::default()
    };
    plan([&analyze(manifest, &settings)], &inputs, &settings)
}

/// The Pods that each group of the first cluster gets, and those that it does not.
#[track_caller]
fn counts(plan: &Plan) -> Vec<(i64, i64)> {
    let groups = &plan.quotas.as_ref().expect("an answer about quotas")[0].groups;
    groups.iter().map(|it| (it.created, it.refused)).collect()
}

/// The rules of the findings about quotas, with the path of each.
fn warnings(manifest: &str, others: &str) -> Vec<String> {
    let text = format!("{manifest}---\napiVersion: v1\n{others}");
    let analysis = analyze(&text, &Settings::default());
    let names = [
        "exceeds-resource-quota",
        "outside-limit-range",
        "upgrade-exceeds-quota",
    ];
    let findings = analysis
        .findings()
        .filter(|it| names.contains(&it.rule.name));
    findings
        .map(|it| format!("{} {}", it.rule.name, it.place))
        .collect()
}

#[test]
fn what_the_status_shows_as_used_is_gone() {
    let plan = plan_in(&workers(3), &quota("cpu: 9", "status: {used: {cpu: 4}}"));
    assert_eq!(counts(&plan), [(1, 0), (2, 1)]);
    assert!(!plan.fits());
    assert_mentions(&plan.notes, "counts twice");
}

#[test]
fn a_clusters_own_pods_and_objects_do_not_count_against_it() {
    let status = "status: {used: {cpu: 5, services: 1}}";
    let held = quota("cpu: 7, services: 1", status) + &live_pod("demo", 5, "Running");
    assert_eq!(counts(&plan_in(&workers(3), &held)), [(1, 0), (3, 0)]);

    let held = quota("cpu: 7", status) + &live_pod("other", 5, "Running");
    assert_eq!(counts(&plan_in(&workers(3), &held)), [(1, 0), (0, 3)]);
}

#[test]
fn a_quota_without_status_adds_up_the_pods_that_have_not_finished() {
    let pods = live_pod("other", 2, "Running") + &live_pod("done", 4, "Succeeded");
    let plan = plan_in(&workers(3), &(quota("cpu: 7", "") + &pods));
    assert_eq!(counts(&plan), [(1, 0), (2, 1)]);
}

#[test]
fn a_quota_among_the_manifests_edits_that_of_the_cluster() {
    let manifest = format!("{}---\napiVersion: v1\n{}", workers(3), quota("cpu: 9", ""));
    assert_eq!(counts(&plan_with(&manifest, &[], "{}")), [(1, 0), (3, 0)]);
    let plan = plan_in(&manifest, &quota("cpu: 5", "status: {used: {cpu: 4}}"));
    assert_eq!(counts(&plan), [(1, 0), (2, 1)]);
}

#[test]
fn a_bad_quantity_leaves_the_question_open_and_is_told_once() {
    let plan = plan_in(&workers(1), &limit_range("bad", "max: {memory: 4GB}"));
    assert!(plan.quotas.is_none() && plan.has_errors());
    assert_eq!(plan.findings.len(), 1);

    let manifest = format!(
        "{}---\napiVersion: v1\n{}",
        workers(1),
        quota("cpu: lots", "")
    );
    assert_mentions(
        &plan_with(&manifest, &[], "{}").failures,
        "ResourceQuota `team`",
    );
}

#[test]
fn before_kuberay_1_8_a_refused_worker_ends_the_later_groups() {
    let manifest = cluster(&[
        group("large", "replicas: 1", "cpu: 8", ""),
        group("small", "replicas: 1", "cpu: 1", ""),
    ]);
    let sides = [("cluster", &*quota("cpu: 4", ""))];
    let under = |release| counts(&plan_with(&manifest, &sides, release));
    assert_eq!(under("kuberay: '1.8'"), [(1, 0), (0, 1), (1, 0)]);
    assert_eq!(under("kuberay: '1.7'"), [(1, 0), (0, 1), (0, 1)]);
}

#[test]
fn a_pod_without_a_class_is_in_the_scope_of_the_default_one() {
    let held = "kind: PriorityClass\nmetadata: {name: usual}\nvalue: 1\nglobalDefault: true\n---\n\
        kind: ResourceQuota\nmetadata: {name: team}\nspec:\n  hard: {pods: 2}\n  scopeSelector: \
        {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [usual]}]}";
    assert_eq!(counts(&plan_in(&workers(3), held)), [(1, 0), (1, 2)]);
}

#[test]
fn part_of_a_replica_and_conflicting_defaults_are_not_certain() {
    let is_certain = |plan: &Plan| plan.quotas.as_ref().unwrap()[0].groups[1].certain;
    let hosts = cluster(&[group("hosts", "replicas: 2, numOfHosts: 2", "cpu: 1", "")]);
    assert!(is_certain(&plan_in(&hosts, &quota("pods: 3", ""))));
    assert!(!is_certain(&plan_in(&hosts, &quota("pods: 4", ""))));

    let ranges = |resource: &str| {
        let range = |name, amount| limit_range(name, &format!("default: {{{resource}: {amount}}}"));
        format!("{}---\n{}", range("a", "4Gi"), range("b", "8Gi"))
    };
    assert!(!is_certain(&plan_in(&workers(1), &ranges("memory"))));
}

#[test]
fn a_key_that_limits_nothing_is_pointed_out() {
    let plan = plan_in(&workers(1), &quota("limits.nvidia.com/gpu: 1", ""));
    assert_mentions(&plan.notes, "`requests.nvidia.com/gpu` would");
}

#[test]
fn a_refused_pod_never_reaches_the_nodes() {
    let plan = plan_in(&workers(6), &format!("{NODE}{}", quota("pods: 3", "")));
    let workers = &plan.placement.as_ref().unwrap()[0].groups[1];
    assert_eq!((workers.running, workers.pending), (2, 0));
    assert_eq!(plan.beyond_step("demo", Step::Nodes), ["4 stopped earlier"]);
    assert!(!plan.fits());
}

#[test]
fn a_default_request_takes_room_on_the_nodes() {
    let manifest = cluster(&[group("bare", "replicas: 3", "", "")]);
    let held = format!("{NODE}{}", limit_range("defaults", "default: {cpu: 3}"));
    let plan = plan_in(&manifest, &held);
    assert_eq!(
        plan.sizes[0].groups[1].each.to_string(),
        "3 cpu, 256Mi memory"
    );
    assert_eq!(plan.placement.unwrap()[0].groups[1].pending, 1);
}

#[test]
fn pod_level_resources_count_only_where_kubernetes_keeps_them() {
    let own = "resources: {limits: {cpu: 6}, requests: {cpu: 6}}";
    let manifest = cluster(&[group("workers", "replicas: 1", "cpu: 2", own)]);
    let cpu = |settings| {
        let plan = plan_with(&manifest, &[], settings);
        plan.sizes[0].groups[1].each.of("cpu").to_string()
    };
    assert_eq!(cpu("kubernetes: '1.33'"), "2");
    assert_eq!(cpu("kubernetes: '1.34'"), "6");
}

#[test]
fn each_size_can_be_planned() {
    let workers_at = |at| counts(&plan_at(&workers(2), &quota("cpu: 9", ""), at))[1];
    assert_eq!(workers_at(At::Min), (0, 0));
    assert_eq!(workers_at(At::Desired), (2, 0));
    assert_eq!(workers_at(At::Max), (4, 2));
}

#[test]
fn each_group_at_zero_is_tried_alone_beside_all_that_runs() {
    let at_zero = |name, limits, spec| group(name, "replicas: 0, maxReplicas: 2", limits, spec);
    let manifest = cluster(&[
        at_zero("one", "cpu: 4", ""),
        at_zero("other", "cpu: 4", ""),
        at_zero("displacing", "cpu: 6", ""),
        at_zero("lost", "cpu: 1", "nodeSelector: {pool: gpu}"),
        at_zero("refused", "cpu: 1, nvidia.com/gpu: 1", ""),
        group("closed", "replicas: 0, maxReplicas: 0", "cpu: 1", ""),
        group("running", "replicas: 1", "cpu: 2", ""),
    ]);
    let held = format!("{NODE}{}", quota("requests.nvidia.com/gpu: 0", ""));
    let plan = plan_in(&manifest, &held);
    let steps: Vec<_> = plan.first_pods[0]
        .groups
        .iter()
        .map(|it| it.stopped_by)
        .collect();
    let (nodes, quota) = (Some(Step::Nodes), Some(Step::ResourceQuota));
    assert_eq!(steps, [None, None, nodes, nodes, quota]);
    assert_eq!(
        plan.beyond_step("demo", Step::Nodes),
        ["3 groups at zero could not start"]
    );
}

#[test]
fn the_pods_that_the_autoscaler_adds_take_every_step() {
    let manifest = workers(0).replace("spec: {head", "spec: {enableInTreeAutoscaling: true, head");
    let demands = "demands: [{count: 4, resources: {CPU: 2}}]";
    let with = |held: &str| plan_with(&manifest, &[("cluster", held), ("demands", demands)], "{}");
    assert_eq!(counts(&with(&quota("pods: 3", ""))), [(1, 0), (2, 2)]);
    assert!(with(&quota("pods: 5", "")).fits());
    assert!(!with(NODE.trim_end_matches("---\n")).fits());
}

#[test]
fn check_warns_of_what_an_empty_namespace_refuses() {
    let replicas = "exceeds-resource-quota spec.workerGroupSpecs[0].replicas";
    assert_eq!(warnings(&workers(3), &quota("cpu: 6", "")), [replicas]);
    assert!(warnings(&workers(3), &quota("cpu: 7", "status: {used: {cpu: 7}}")).is_empty());

    let name = "exceeds-resource-quota spec.workerGroupSpecs[0].groupName";
    assert_eq!(warnings(&workers(0), &quota("cpu: 2", "")), [name]);
}

#[test]
fn check_is_quiet_where_the_quota_may_not_bite() {
    let autoscaling =
        workers(3).replace("spec: {head", "spec: {enableInTreeAutoscaling: true, head");
    assert!(warnings(&autoscaling, &quota("cpu: 4", "")).is_empty());
    let elsewhere = quota("cpu: 1", "").replace("name: team", "name: team, namespace: other");
    assert!(warnings(&workers(3), &elsewhere).is_empty());
    assert!(warnings(&workers(3), &quota("cpu: '${CPUS}'", "")).is_empty());
}

#[test]
fn check_takes_the_namespace_from_the_settings() {
    let held = quota("cpu: 1", "").replace("name: team", "name: team, namespace: ml");
    let text = format!("{}---\napiVersion: v1\n{held}", workers(3));
    let settings: Settings = serde_yaml::from_str("namespace: ml").unwrap();
    let analysis = analyze(&text, &settings);
    let mut rules = analysis.findings().map(|it| it.rule.name);
    assert!(rules.any(|rule| rule == "exceeds-resource-quota"));
}

#[test]
fn one_bound_gives_one_finding() {
    let manifest = cluster(&[
        group("one", "replicas: 1", "cpu: 2", ""),
        group("other", "replicas: 1", "cpu: 2", ""),
    ]);
    assert_eq!(
        warnings(&manifest, &limit_range("bounds", "min: {cpu: 250m}")).len(),
        1
    );
}

#[test]
fn an_upgrade_needs_a_second_cluster_but_no_second_service() {
    let service = workers(1)
        .replace("kind: RayCluster", "kind: RayService")
        .replace("\nspec: ", "\nspec:\n  rayClusterConfig: ");
    let roomy = "cpu: 6, count/rayservices.ray.io: 1, services: 4";
    assert!(warnings(&service, &quota(roomy, "")).is_empty());
    for tight in ["cpu: 5", "count/rayclusters.ray.io: 1", "services: 3"] {
        let found = warnings(&service, &quota(tight, ""));
        assert_eq!(
            found,
            ["upgrade-exceeds-quota spec.upgradeStrategy"],
            "{tight}"
        );
    }
    let without_upgrades = format!("{service}  upgradeStrategy: {{type: None}}\n");
    assert!(warnings(&without_upgrades, &quota("cpu: 5", "")).is_empty());
    // The Pods run, but nothing leads to them.
    let found = warnings(&without_upgrades, &quota("services: 2", ""));
    assert_eq!(found, ["exceeds-resource-quota metadata.name"]);
}
