//! Node pools in `plan` and `check`. What is expected of Karpenter follows from its
//! `Requirements.Compatible`, `NodeClaim.CanAdd` and `Provisioner.Validate`.

use rayward_core::analysis::{InputText, Surroundings, summarise};
use rayward_core::plan::{GroupPlacement, NewNodes, Plan};
use rayward_core::{Settings, analyze};

use super::{assert_mentions, cluster, group, plan_with};

/// A NodePool with these fields in its template's spec, and in its own.
fn pool(name: &str, template: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {{name: {name}}}\nspec: \
         {{template: {{metadata: {{labels: {{team: ml}}}}, spec: {{{template}}}}}, {spec}}}\n"
    )
}

fn list(pools: &str) -> String {
    format!(
        "---\napiVersion: rayward.io/v1\nkind: NodePools\nmetadata: {{name: all}}\npools: \
         [{pools}]\n"
    )
}

fn node(labels: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Node\nmetadata: {{name: fixed, labels: {{{labels}}}}}\nstatus: \
         {{allocatable: {{cpu: 9, memory: 64Gi, pods: 110}}}}\n"
    )
}

/// A cluster with four workers of four CPUs, and these fields in their Pod's spec.
fn workers(spec: &str) -> String {
    cluster(&[group("w", "replicas: 4", "cpu: 4", spec)])
}

fn affinity(terms: &[&str]) -> String {
    let terms: Vec<_> = terms
        .iter()
        .map(|it| format!("{{matchExpressions: [{it}]}}"))
        .collect();
    format!(
        "affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: \
         {{nodeSelectorTerms: [{}]}}}}}}",
        terms.join(", ")
    )
}

fn plan_on(manifest: &str, objects: &str) -> Plan {
    plan_with(manifest, &[("cluster", objects)], "{}")
}

#[track_caller]
fn first_workers(plan: &Plan) -> &GroupPlacement {
    assert!(!plan.has_errors(), "{:#?}", plan.findings);
    &plan.placement.as_ref().expect("a placement")[0].groups[1]
}

#[track_caller]
fn new_nodes(manifest: &str, objects: &str) -> NewNodes {
    let plan = plan_on(manifest, objects);
    first_workers(&plan)
        .new_nodes
        .clone()
        .expect("pending pods")
}

#[test]
fn a_label_must_have_a_value_that_pool_and_pod_allow() {
    const ZONE: &str = "topology.kubernetes.io/zone";
    const GENERATION: &str = "karpenter.k8s.aws/instance-generation";
    // The key, the pool's condition, the Pod's, and whether they agree.
    let cases = [
        (ZONE, "", "In, values: [a]", true),
        (ZONE, "In, values: [a, b]", "In, values: [b, c]", true),
        (ZONE, "In, values: [a]", "In, values: [b]", false),
        (ZONE, "In, values: [a]", "NotIn, values: [a]", false),
        (ZONE, "NotIn, values: [a]", "In, values: [a]", false),
        (ZONE, "NotIn, values: [a]", "NotIn, values: [b]", true),
        ("tier", "", "In, values: [a]", false),
        ("tier", "", "Exists", false),
        ("tier", "", "NotIn, values: [a]", true),
        ("tier", "", "DoesNotExist", true),
        ("tier", "Exists", "In, values: [a]", true),
        ("tier", "Exists", "DoesNotExist", false),
        ("tier", "DoesNotExist", "Exists", false),
        ("tier", "DoesNotExist", "NotIn, values: [a]", true),
        (GENERATION, "Gt, values: ['4']", "In, values: ['4']", false),
        (GENERATION, "Gte, values: ['4']", "In, values: ['4']", true),
        (GENERATION, "Lt, values: ['6']", "Gt, values: ['4']", true),
        (GENERATION, "Lte, values: ['4']", "Gt, values: ['4']", false),
        ("eks.amazonaws.com/nodegroup", "", "Exists", false),
        ("karpenter.sh/nodepool", "", "DoesNotExist", false),
        ("kubernetes.io/hostname", "", "NotIn, values: [a]", false),
    ];
    for (key, of_pool, of_pod, agree) in cases {
        let requirement = |condition| format!("{{key: {key}, operator: {condition}}}");
        let requirements = match of_pool {
            "" => String::new(),
            _ => format!("requirements: [{}]", requirement(of_pool)),
        };
        let manifest = workers(&affinity(&[&requirement(of_pod)]));
        let added = new_nodes(&manifest, &pool("p", &requirements, ""));
        assert_eq!(added.pods == 4, agree, "{key}: {of_pool} and {of_pod}");
    }
}

#[test]
fn one_term_is_enough_and_old_names_of_labels_count() {
    let arm = "requirements: [{key: kubernetes.io/arch, operator: In, values: [arm64]}]";
    let pool = pool("p", arm, "").replace("/v1\n", "/v1beta1\n");
    let amd = "{key: beta.kubernetes.io/arch, operator: In, values: [amd64]}";
    let team = "{key: team, operator: Exists}";
    assert_eq!(new_nodes(&workers(&affinity(&[amd])), &pool).pods, 0);
    assert_eq!(new_nodes(&workers(&affinity(&[amd, team])), &pool).pods, 4);
}

#[test]
fn only_lasting_hard_taints_need_a_toleration() {
    let taint = |list, effect| pool("p", &format!("{list}: [{{key: t, effect: {effect}}}]"), "");
    let tolerant = workers("tolerations: [{key: t, operator: Exists}]");
    assert_eq!(
        new_nodes(&workers(""), &taint("taints", "NoSchedule")).pods,
        0
    );
    assert_eq!(new_nodes(&tolerant, &taint("taints", "NoSchedule")).pods, 4);
    assert_eq!(
        new_nodes(&workers(""), &taint("taints", "PreferNoSchedule")).pods,
        4
    );
    assert_eq!(
        new_nodes(&workers(""), &taint("startupTaints", "NoSchedule")).pods,
        4
    );
}

#[test]
fn pods_run_now_or_get_a_new_node_which_is_never_certain_under_karpenter() {
    let plan = plan_on(&workers(""), &(node("") + &pool("p", "", "")));
    let group = first_workers(&plan);
    assert_eq!(
        (group.running, group.pending, group.without_node()),
        (2, 2, 0)
    );
    let added = group.new_nodes.as_ref().unwrap();
    assert!(plan.fits() && !added.certain);
    assert_mentions(&added.reasons, "not known");
}

#[test]
fn a_refusal_names_the_selected_pool_and_what_fails() {
    let pools = pool("a", "", "") + &pool("b", "taints: [{key: t, effect: NoSchedule}]", "");
    let plan = plan_on(&workers("nodeSelector: {karpenter.sh/nodepool: b}"), &pools);
    let added = first_workers(&plan).new_nodes.as_ref().unwrap();
    assert_eq!(added.nearest.as_deref(), Some("b"));
    assert_mentions(&added.reasons, "taint `t:NoSchedule`");
    assert!(added.certain && !plan.fits());
}

#[test]
fn the_nearest_pool_is_the_one_whose_labels_the_pod_selects() {
    let pools = list(
        "{name: plain}, {name: gpu, labels: {kind: gpu}, taints: [{key: t, effect: NoSchedule}]}",
    );
    let nearest = |selector: &str| new_nodes(&workers(selector), &pools).nearest.unwrap();
    assert_eq!(nearest("nodeSelector: {kind: gpu}"), "gpu");
    assert_eq!(nearest("nodeSelector: {market: spot}"), "plain");
}

#[test]
fn the_heavier_pool_is_used_up_to_what_its_limit_leaves() {
    let heavy = pool("a", "", "weight: 9, limits: {cpu: 20}") + "status: {resources: {cpu: 8}}\n";
    let added = new_nodes(&workers(""), &(heavy.clone() + &pool("b", "", "")));
    // The head takes 1 of the 12 CPUs that are left.
    assert_eq!((added.pools["a"].pods, added.pools["b"].pods), (2, 2));
    let alone = new_nodes(&workers(""), &heavy);
    assert_eq!(alone.pods, 2);
    assert_mentions(&alone.reasons, "limit of 20 for `cpu` leaves 3");
}

#[test]
fn a_pool_that_is_idle_or_too_small_adds_nothing() {
    let small =
        "requirements: [{key: karpenter.k8s.aws/instance-cpu, operator: Lt, values: ['4']}]";
    let not_ready = "status: {conditions: [{type: Ready, status: 'False'}]}\n";
    let no_nodes_left = "status: {resources: {nodes: 2}}\n";
    for (pool, reason) in [
        (pool("p", small, ""), "at most 3 of `cpu`"),
        (pool("p", "", "limits: {cpu: 2}"), "limit of 2"),
        (pool("p", "", "replicas: 2"), "fixed number"),
        (pool("p", "", "") + not_ready, "not ready"),
        (
            pool("p", "", "limits: {nodes: 2}") + no_nodes_left,
            "only 2 nodes",
        ),
    ] {
        let added = new_nodes(&workers(""), &pool);
        assert_eq!(added.pods, 0, "{reason}");
        assert_mentions(&added.reasons, reason);
    }
}

#[test]
fn a_listed_pool_is_packed_up_to_its_maximum() {
    let pools = |most| {
        let fields = "labels: {size: m}, allocatable: {cpu: 9, memory: 64Gi}";
        list(&format!("{{name: m, {fields}, maxNodes: {most}}}"))
    };
    // The head brings one node, which two workers share.
    let added = new_nodes(&workers(""), &pools(2));
    assert_eq!(
        (added.pods, added.pools["m"].nodes, added.certain),
        (4, Some(1), true)
    );
    assert_eq!(new_nodes(&workers(""), &pools(1)).pods, 2);
    assert_eq!(new_nodes(&workers("hostNetwork: true"), &pools(3)).pods, 2);
    assert_eq!(
        new_nodes(&workers(""), &(pools(1) + &node("size: m"))).pods,
        0
    );

    let on_gpus = cluster(&[group("w", "replicas: 1", "nvidia.com/gpu: 1", "")]);
    assert_mentions(&new_nodes(&on_gpus, &pools(9)).reasons, "`nvidia.com/gpu`");
}

#[test]
fn a_faulty_pool_is_an_error_and_no_placement() {
    let bad_operator = pool(
        "p",
        "requirements: [{key: a, operator: Gt, values: [x]}]",
        "",
    );
    for objects in [
        bad_operator,
        list("{name: a, max: 1}"),
        "pools: []".to_owned(),
    ] {
        let plan = plan_on(&workers(""), &objects);
        assert_eq!(plan.findings[0].rule, "invalid-pools", "{objects}");
        assert!(plan.placement.is_none());
    }
}

/// Whether `check` warns, with some objects beside the manifest and some in the cluster.
fn warns(spec: &str, beside: &str, in_cluster: &str) -> bool {
    let settings = Settings::default();
    let index = summarise(InputText {
        name: "cluster",
        text: in_cluster,
        is_found: false,
    });
    let surroundings = Surroundings {
        cluster: Some(&index),
        ..(&settings).into()
    };
    let analysis = analyze(&(workers(spec) + beside), surroundings);
    let mut findings = analysis.findings();
    findings.any(|finding| finding.rule.name == "no-pool-suits-pod")
}

#[test]
fn check_warns_only_where_no_other_nodes_could_be_meant() {
    let on_demand =
        "requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}]";
    let pool = pool("general", on_demand, "");
    // The selector, and whether there is a warning with the pool beside it, and in the cluster.
    let cases = [
        ("karpenter.sh/nodepool: general, team: ml", false, false),
        ("karpenter.sh/nodepool: general, team: web", true, true),
        ("karpenter.sh/nodepool: genral", true, true),
        ("karpenter.sh/nodepool: batch", false, true),
        ("karpenter.sh/capacity-type: spot", false, true),
        ("karpenter.sh/capacity-type: spot, team: ml", true, true),
        ("eks.amazonaws.com/nodegroup: system", false, false),
        ("team: web", false, false),
        (
            "karpenter.sh/nodepool: general, team: '${TEAM}'",
            false,
            false,
        ),
    ];
    for (selector, beside, in_cluster) in cases {
        let spec = format!("nodeSelector: {{{selector}}}");
        assert_eq!(warns(&spec, &pool, ""), beside, "{selector}");
        assert_eq!(warns(&spec, "", &pool), in_cluster, "{selector}");
    }
    let web = "nodeSelector: {team: web}";
    assert!(warns(web, "", &(pool.clone() + &node("team: data"))));
    assert!(!warns(web, "", &(pool + &node("team: web"))));
    assert!(warns(web, "", &list("{name: a, labels: {team: ml}}")));
}

#[test]
fn check_warns_of_a_taint_only_on_nodes_that_the_pod_selects() {
    let dedicated = pool(
        "p",
        "taints: [{key: team, value: ml, effect: NoSchedule}]",
        "",
    );
    assert!(warns("nodeSelector: {team: ml}", &dedicated, ""));
    assert!(!warns("", &dedicated, ""));
    assert!(!warns("", "", &dedicated));
}
