use serde_json::{Value as Json, json};

use super::{ask, cluster, create, rules, update, with_worker, worker};

fn autoscaling(mut object: Json) -> Json {
    object["spec"]["enableInTreeAutoscaling"] = true.into();
    object
}

fn labelled(mut object: Json, labels: Json) -> Json {
    object["metadata"]["labels"] = labels;
    object
}

/// What the denial under a limit of zero says that the cluster can reach.
fn reach(object: &Json, rail: &str) -> String {
    let denials = create(object, json!({"limits": {rail: 0}})).denials;
    let line = denials.iter().find(|line| line.starts_with("[too-")).unwrap_or_else(|| panic!("{denials:?}"));
    line.split_once("can reach ").unwrap().1.split(' ').next().unwrap().into()
}

#[test]
fn a_fixed_cluster_counts_at_its_clamped_replicas() {
    assert_eq!(reach(&cluster(), "maxPods"), "3");
    assert_eq!(reach(&with_worker(json!({"replicas": 100})), "maxPods"), "5");
    assert_eq!(reach(&with_worker(json!({"replicas": 0, "numOfHosts": 4})), "maxPods"), "9");
    assert_eq!(reach(&cluster(), "maxMemory"), "24Gi");
}

#[test]
fn an_autoscaling_cluster_counts_at_its_maximum_with_the_autoscalers_container() {
    assert_eq!(reach(&autoscaling(cluster()), "maxPods"), "5");
    assert_eq!(reach(&autoscaling(cluster()), "maxCpus"), "18.5");
    let unbounded = with_worker(json!({"maxReplicas": null}));
    assert_eq!(reach(&autoscaling(unbounded), "maxPods"), "2147483648");
}

#[test]
fn sidecars_init_containers_and_every_make_of_gpu_count() {
    let container = |name: &str, limits: Json| json!({"name": name, "image": "x", "resources": {"limits": limits}});
    let mut object = cluster();
    let pod = &mut worker(&mut object)["template"]["spec"];
    let gpus = json!({"cpu": 1, "nvidia.com/gpu": 1, "amd.com/gpu": 2, "nvidia.com/mig-1g.5gb": 4});
    pod["containers"].as_array_mut().unwrap().push(container("side", gpus));
    pod["initContainers"] = json!([container("load", json!({"memory": "20Gi"}))]);
    assert_eq!(["maxCpus", "maxMemory", "maxGpus"].map(|rail| reach(&object, rail)), ["12", "48Gi", "14"]);
}

#[test]
fn a_namespace_overrides_only_the_rails_that_it_names() {
    let limits = json!({"maxPods": 2, "maxCpus": 9, "namespaces": {"big": {"maxPods": "unlimited"}}});
    let denials =
        |namespace| ask(json!({"namespace": namespace, "object": cluster()}), json!({"limits": limits})).denials;
    assert_eq!(rules(&denials("small")), ["too-many-pods", "too-many-cpus"]);
    assert_eq!(rules(&denials("big")), ["too-many-cpus"]);
}

#[test]
fn an_update_may_keep_or_shrink_an_excess_but_not_enlarge_it() {
    let sized = |replicas: u32| with_worker(json!({"replicas": replicas, "maxReplicas": 99}));
    let passes = |old, new| update(&sized(old), &sized(new), json!({"limits": {"maxPods": 5}})).accepted();
    assert_eq!([passes(9, 9), passes(9, 8), passes(9, 10), passes(4, 5)], [true, true, false, false]);
}

#[test]
fn the_autoscaler_may_scale_a_cluster_that_is_over_the_limit() {
    let (old, new) = (autoscaling(cluster()), autoscaling(with_worker(json!({"replicas": 4}))));
    assert!(update(&old, &new, json!({"limits": {"maxPods": 2}})).accepted());
}

#[test]
fn queues_are_read_as_the_scheduler_reads_them() {
    let settings = || json!({"scheduler": "yunikorn", "limits": {"allowedQueues": ["root.ml"]}});
    let in_queue = |queue: &str| labelled(cluster(), json!({"yunikorn.apache.org/queue": queue}));
    assert!(create(&in_queue("ML"), settings()).accepted());
    assert_eq!(rules(&create(&in_queue("prod"), settings()).denials), ["forbidden-queue"]);

    let for_another_scheduler = labelled(cluster(), json!({"volcano.sh/queue-name": "root.ml"}));
    assert_eq!(rules(&create(&for_another_scheduler, settings()).denials), ["missing-queue"]);

    let mut on_the_pod = in_queue("ml");
    worker(&mut on_the_pod)["template"]["metadata"] = json!({"labels": {"yunikorn.apache.org/queue": "prod"}});
    assert_eq!(rules(&create(&on_the_pod, settings()).denials), ["forbidden-queue"]);

    assert!(update(&in_queue("prod"), &in_queue("prod"), settings()).accepted());
    assert!(!update(&in_queue("prod"), &in_queue("other"), settings()).accepted());
}

#[test]
fn a_gang_must_really_form() {
    let settings = |scheduler: &str| json!({"scheduler": scheduler, "limits": {"requireGangScheduling": true}});
    let gang = |object| labelled(object, json!({"ray.io/gang-scheduling-enabled": "true"}));
    assert!(create(&cluster(), settings("volcano")).accepted());
    assert!(create(&gang(cluster()), settings("yunikorn")).accepted());
    for object in [cluster(), gang(with_worker(json!({"minReplicas": 0})))] {
        assert_eq!(rules(&create(&object, settings("yunikorn")).denials), ["missing-gang"]);
    }
}

#[test]
fn an_update_may_not_lose_another_required_label() {
    let settings = || json!({"limits": {"requiredGroupLabels": ["team", "cost-centre"]}});
    let partly = with_worker(json!({"labels": {"team": "search"}}));
    assert_eq!(create(&partly, settings()).denials.len(), 3);
    assert!(update(&cluster(), &partly, settings()).accepted());
    assert_eq!(update(&partly, &cluster(), settings()).denials.len(), 1);
}

#[test]
fn a_job_is_held_to_the_limits_of_its_cluster() {
    let spec = json!({"entrypoint": "python a.py", "rayClusterSpec": cluster()["spec"]});
    let job = json!({"apiVersion": "ray.io/v1", "kind": "RayJob", "metadata": {"name": "a"}, "spec": spec});
    let denials = create(&job, json!({"limits": {"maxPods": 2, "allowedQueues": ["ml"]}})).denials;
    assert!(denials[0].starts_with("[too-many-pods] spec.rayClusterSpec.workerGroupSpecs[0].replicas:"), "{denials:?}");
    assert!(denials[1].starts_with("[missing-queue] metadata.labels"), "{denials:?}");
}
