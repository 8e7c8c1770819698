//! Many workloads: what counts once, the sums, and the cost.

use rayward_core::plan::{Cost, Plan};

use super::{assert_mentions, cluster, group, plan_with, template};

const NODE: &str =
    "{kind: Node, metadata: {name: box}, status: {allocatable: {cpu: 7, pods: 110}}}";

/// A resource whose only pod is a head with three CPUs, with these fields in its metadata.
fn resource(kind: &str, metadata: &str) -> String {
    let cluster = format!("{{headGroupSpec: {{{}}}}}", template("cpu: 3", ""));
    let spec = match kind {
        "RayJob" => format!("{{entrypoint: run, rayClusterSpec: {cluster}}}"),
        "RayService" => format!("{{rayClusterConfig: {cluster}}}"),
        _ => cluster,
    };
    format!("---\napiVersion: ray.io/v1\nkind: {kind}\nmetadata: {{{metadata}}}\nspec: {spec}\n")
}

fn running_head(cluster: &str, day: u8) -> String {
    format!(
        "---\nkind: Pod\nmetadata: {{name: {cluster}-head, creationTimestamp: \
         '2025-01-0{day}T00:00:00Z', labels: {{ray.io/cluster: {cluster}}}}}\nspec: \
         {{nodeName: box, containers: [{{name: ray, resources: {{requests: {{cpu: 3}}}}}}]}}\n"
    )
}

fn names(plan: &Plan) -> Vec<&str> {
    plan.fleet.workloads.iter().map(|it| &*it.name).collect()
}

fn requested_cpus(plan: &Plan) -> i64 {
    plan.nodes.as_ref().unwrap()[0].requested.of("cpu").ceil()
}

#[test]
fn a_service_in_mid_upgrade_counts_each_of_its_two_clusters_once() {
    let child = |name: &str, day: u8| {
        let owner = "{apiVersion: ray.io/v1, kind: RayService, name: app, uid: u}";
        let created = format!("creationTimestamp: '2025-01-0{day}T00:00:00Z'");
        resource(
            "RayCluster",
            &format!("name: {name}, {created}, ownerReferences: [{owner}]"),
        )
    };
    let service = resource("RayService", "name: app");
    let dump = child("app-bbbbb", 2) + &child("app-ccccc", 1) + &service;
    let pods = running_head("app-bbbbb", 2) + &running_head("app-ccccc", 1);
    let plan = plan_with(&dump, &[("nodes", NODE), ("pods", &pods)], "{}");
    assert_eq!(names(&plan), ["app-ccccc", "app"]);
    assert_eq!((requested_cpus(&plan), plan.fits()), (6, true));

    let plan = plan_with(&service, &[("nodes", NODE), ("pods", &pods)], "{}");
    assert_eq!((requested_cpus(&plan), plan.fits()), (6, true));
}

#[test]
fn an_owner_replaces_its_own_running_pods_and_no_others() {
    for (running, cpus) in [
        ("app-x7k2p", 3),
        ("app-raycluster-x7k2p", 3),
        ("app-small", 6),
    ] {
        let pods = running_head(running, 1);
        for kind in ["RayJob", "RayService"] {
            let sides = [("nodes", NODE), ("pods", &*pods)];
            let plan = plan_with(&resource(kind, "name: app"), &sides, "{}");
            assert_eq!(requested_cpus(&plan), cpus, "{kind} beside {running}");
        }
    }
}

#[test]
fn a_job_that_has_ended_is_planned_only_on_its_own() {
    let ended = resource("RayJob", "name: old") + "status: {jobDeploymentStatus: Complete}\n";
    assert_eq!(names(&plan_with(&ended, &[], "{}")), ["old"]);
    let plan = plan_with(&(ended + &resource("RayJob", "name: new")), &[], "{}");
    assert_eq!(names(&plan), ["new"]);
    assert_mentions(&plan.notes, "leaves out 1 RayJob");
}

#[test]
fn what_is_in_trouble_comes_first() {
    let queued = "labels: {volcano.sh/queue-name: q}";
    let manifests = resource("RayCluster", "name: one, namespace: a")
        + &resource("RayCluster", &format!("name: same, namespace: a, {queued}"))
        + &resource("RayCluster", &format!("name: same, namespace: b, {queued}"));
    let plan = plan_with(&manifests, &[("nodes", NODE)], "{}");
    assert_eq!(names(&plan), ["b/same", "one", "a/same"]);
    let fleet = &plan.fleet;
    let sums = fleet.namespaces.iter().chain(&fleet.queues);
    let sums: Vec<_> = sums
        .map(|sum| (&*sum.name, sum.workloads, sum.in_trouble))
        .collect();
    assert_eq!(sums, [("b", 1, 1), ("a", 2, 0), ("q", 2, 1)]);
    assert_eq!(fleet.total.sizes.desired.resources.of("cpu").ceil(), 9);
}

#[test]
fn a_waiting_gang_is_in_trouble_for_what_its_queue_lacks() {
    let manifests = include_str!("../../../../../examples/plan/queues/cluster.yaml");
    let queues = include_str!("../../../../../examples/plan/queues/queues.yaml");
    let plan = plan_with(manifests, &[("queues", queues)], "{}");
    let trouble = plan.fleet.workloads[0].trouble.as_ref();
    assert_eq!(
        trouble.expect("the second gang waits").reason,
        "the gang needs 3 of `cpu`, and `root.research` has 1 left"
    );
}

fn cost(manifest: &str, prices: &str) -> Cost {
    let plan = plan_with(manifest, &[("prices", prices)], "{}");
    plan.fleet.total.cost.expect("a cost")
}

#[test]
fn the_cost_follows_the_sizes_and_names_what_has_no_price() {
    let replicas = "minReplicas: 1, replicas: 2, maxReplicas: 10";
    let limits = "cpu: 2, memory: 8Gi, nvidia.com/gpu: 1";
    let manifest = cluster(&[group("w", replicas, limits, "nodeSelector: {market: spot}")]);
    // The head costs 0.1, and a worker 0.2 + 0.08.
    let prices = "perHour: {cpu: 0.1, memory: 0.01}\n";
    let plain = cost(&manifest, prices);
    assert_eq!(
        (plain.min, plain.desired, plain.max),
        (0.38, 0.66, Some(2.9))
    );
    assert!(plain.unpriced.iter().eq(["nvidia.com/gpu"]));

    let overrides = "overrides: [{nodeSelector: {market: spot}, perHour: {nvidia.com/gpu: 1}}, \
                     {nodeSelector: {market: reserved}, perHour: {cpu: 9}}]";
    let on_spot = cost(&manifest, &format!("{prices}{overrides}"));
    assert_eq!((on_spot.min, on_spot.unpriced.len()), (1.38, 0));

    let unbounded = manifest.replace(", maxReplicas: 10", "");
    assert_eq!(cost(&unbounded, prices).max, None);
    let suspended = manifest.replacen("spec: {", "spec: {suspend: true, ", 1);
    assert_eq!(cost(&suspended, prices), Cost::default());
}

#[test]
fn a_faulty_price_list_gives_no_cost() {
    for prices in [
        "",
        "cpu: 1",
        "perHour: {cpu: -1}",
        "perHour: {cpu: '1'}",
        "perHour: {cpu: }",
    ] {
        let plan = plan_with(&cluster(&[]), &[("prices", prices)], "{}");
        assert_eq!(plan.findings[0].rule, "invalid-prices", "{prices}");
        assert_eq!(plan.fleet.total.cost, None);
    }
}

fn nodes(count: usize) -> String {
    let node = |number| {
        let labels = format!(
            "{{kubernetes.io/hostname: n{number}, topology.kubernetes.io/zone: z{}}}",
            number % 2
        );
        format!(
            "---\nkind: Node\nmetadata: {{name: n{number}, labels: {labels}}}\nstatus: \
             {{allocatable: {{cpu: 16, memory: 64Gi, pods: 110}}}}\n"
        )
    };
    (0..count).map(node).collect()
}

#[test]
fn a_large_fleet_is_certain_only_while_there_is_plenty_of_room() {
    let groups: Vec<_> = (0..300)
        .map(|n| group(&format!("g{n}"), "replicas: 1", "cpu: 1", ""))
        .collect();
    // The 301 pods need 19 nodes.
    for (count, is_certain) in [(19, true), (18, false)] {
        let plan = plan_with(&cluster(&groups), &[("nodes", &nodes(count))], "{}");
        let groups = &plan.placement.as_ref().unwrap()[0].groups;
        assert!(groups.iter().all(|group| group.certain == is_certain));
        assert_eq!(plan.fits(), is_certain);
    }
}

#[test]
fn equal_nodes_are_folded() {
    let manifest = cluster(&[group("w", "replicas: 9", "cpu: 1", "")]);
    let plan = plan_with(&manifest, &[("nodes", &nodes(40))], "{}");
    let folded = plan.folded_nodes();
    let counts: Vec<_> = folded
        .iter()
        .map(|it| (it.nodes.len(), it.planned_pods))
        .collect();
    assert_eq!(counts, [(20, 5), (20, 5)]);
}
