//! A namespace with LimitRanges and ResourceQuotas, and one or two workloads for it.

use std::collections::BTreeMap;

use rayward_core::plan::{GroupQuota, Input, Inputs, plan};
use rayward_core::{Settings, analyze};
use serde::Serialize;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::scenarios::{Dice, cluster, pod_spec};

/// The names of a scenario's workloads. Those of their children begin with them.
pub(super) const WORKLOADS: [&str; 2] = ["a", "b"];

/// Keys of `hard`, each with bounds that some of the workloads exceed.
const BOUNDS: [(&str, &[&str]); 20] = [
    ("pods", &["2", "3", "5", "8"]),
    ("count/pods", &["3", "6"]),
    ("cpu", &["3", "4500m", "8"]),
    ("requests.cpu", &["2", "3999m", "6", "10"]),
    ("requests.cpu", &["2500m", "5", "7"]),
    ("limits.cpu", &["4", "7500m", "12", "40"]),
    ("memory", &["5Gi", "12Gi"]),
    ("requests.memory", &["4Gi", "7G", "16Gi"]),
    ("limits.memory", &["8Gi", "14Gi", "64Gi"]),
    ("requests.nvidia.com/gpu", &["0", "1", "3"]),
    ("limits.nvidia.com/gpu", &["0"]),
    ("requests.ephemeral-storage", &["1Gi", "3Gi"]),
    ("limits.ephemeral-storage", &["2Gi"]),
    ("hugepages-2Mi", &["128Mi"]),
    ("services", &["1", "2", "3"]),
    ("services.nodeports", &["0", "5"]),
    ("count/jobs.batch", &["0", "1"]),
    ("count/rayclusters.ray.io", &["1"]),
    ("count/serviceaccounts", &["0", "1"]),
    ("count/rolebindings.rbac.authorization.k8s.io", &["0", "1"]),
];
/// The first so many of those keys are about CPU, memory or the number of Pods, which any scope may count.
const SCOPED_KEYS: usize = 9;

#[derive(Serialize)]
pub(super) struct Scenario {
    pub seed: u64,
    pub namespace: String,
    /// In the order in which they are applied.
    pub workloads: Vec<Json>,
    pub ranges: Vec<Json>,
    /// Each with the `status` that it starts with.
    pub quotas: Vec<Json>,
}

impl Scenario {
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let namespace = format!("quotas-{seed}");
        let names = &WORKLOADS[..dice.pick(&[1, 1, 2])];
        let mut workloads: Vec<_> = names.iter().map(|it| workload(&mut dice, it)).collect();
        let range_count = dice.pick(&[0, 0, 0, 0, 1, 1, 1, 1, 1, 2]);
        let mut ranges: Vec<_> = (0..range_count).map(|it| range(&mut dice, it)).collect();
        let quota_count = dice.pick(&[1, 1, 2]);
        let mut quotas: Vec<_> = (0..quota_count).map(|it| quota(&mut dice, it)).collect();
        for object in workloads.iter_mut().chain(&mut ranges).chain(&mut quotas) {
            object["metadata"]["namespace"] = json!(namespace);
        }
        Self {
            seed,
            namespace,
            workloads,
            ranges,
            quotas,
        }
    }

    pub fn digest(&self) -> String {
        let digest = Sha256::digest(json!(self).to_string());
        format!("{digest:x}")[..12].to_owned()
    }

    /// What rayward says of each group, by `<workload>/<group>`.
    pub fn planned_groups(&self) -> Option<BTreeMap<String, GroupQuota>> {
        let settings = Settings::default();
        let analyses: Vec<_> = self
            .workloads
            .iter()
            .map(|it| analyze(it, &settings))
            .collect();
        let objects: Vec<_> = self.ranges.iter().chain(&self.quotas).collect();
        let text = json!({"kind": "List", "items": objects}).to_string();
        let inputs = Inputs {
            cluster: &[Input {
                name: "cluster",
                text: &text,
            }],
            ..Inputs::default()
        };
        let mut groups = BTreeMap::new();
        for cluster in plan(&analyses, &inputs, &settings).quotas? {
            for group in cluster.groups {
                groups.insert(format!("{}/{}", cluster.name, group.name), group);
            }
        }
        Some(groups)
    }
}

fn workload(dice: &mut Dice, name: &str) -> Json {
    let mut head = json!({"rayStartParams": {}, "template": {"spec": ray_pod(dice, false)}});
    dice.maybe_set(10, &mut head, "serviceType", &[json!("NodePort")]);
    let groups = ["one", "two", "three"];
    let groups = &groups[..dice.pick(&[1, 2, 2, 3])];
    let workers = groups.iter().map(|name| worker_group(dice, name)).collect();
    let autoscales = dice.chance(25);
    let mut object = cluster(name, autoscales, head, workers);
    if autoscales {
        let only_requests = json!({"resources": {"requests": {"cpu": "300m", "memory": "512Mi"}}});
        dice.maybe_set(
            20,
            &mut object["spec"],
            "autoscalerOptions",
            &[only_requests],
        );
    }

    let spec = object["spec"].clone();
    match dice.pick(&["cluster", "cluster", "cluster", "job", "job", "service"]) {
        "job" => {
            object["kind"] = json!("RayJob");
            let mode = dice.pick(&["K8sJobMode", "K8sJobMode", "K8sJobMode", "SidecarMode"]);
            object["spec"] = json!({"entrypoint": "python a.py", "submissionMode": mode, "rayClusterSpec": spec});
        }
        "service" => {
            object["kind"] = json!("RayService");
            let config = "applications: [{name: app, import_path: a:app}]";
            object["spec"] = json!({"serveConfigV2": config, "rayClusterConfig": spec});
        }
        _ => {}
    }
    object
}

fn worker_group(dice: &mut Dice, name: &str) -> Json {
    json!({
        "groupName": name,
        "replicas": dice.pick(&[0, 1, 2, 2, 3, 4]),
        "minReplicas": dice.pick(&[0, 0, 1, 2]),
        "maxReplicas": 4,
        "numOfHosts": if dice.chance(8) { 2 } else { 1 },
        "rayStartParams": {},
        "template": {"spec": ray_pod(dice, true)},
    })
}

fn ray_pod(dice: &mut Dice, is_worker: bool) -> Json {
    let mut resources = container_resources(dice);
    // These need a limit, and huge pages need CPU or memory beside them.
    if is_worker && resources["limits"].is_object() {
        let limits = &mut resources["limits"];
        dice.maybe_set(25, limits, "nvidia.com/gpu", &[json!("1"), json!("2")]);
        dice.maybe_set(20, limits, "ephemeral-storage", &[json!("1Gi")]);
        dice.maybe_set(8, limits, "hugepages-2Mi", &[json!("64Mi")]);
    }
    let has_huge_pages = resources["limits"]["hugepages-2Mi"].is_string();
    let mut spec = pod_spec(resources);
    if !has_huge_pages && dice.chance(12) {
        let limits = json!({"cpu": "4", "memory": "8Gi"});
        let requests = json!({"cpu": "3", "memory": "6Gi"});
        spec["resources"] = dice.pick(&[
            json!({"limits": limits}),
            json!({"limits": limits, "requests": requests}),
            json!({"requests": requests}),
        ]);
    } else if dice.chance(30) {
        let mut init_containers = Vec::new();
        for name in &["first", "second"][..dice.pick(&[1, 2])] {
            let resources = container_resources(dice);
            let mut container = json!({"name": name, "image": "busybox", "resources": resources});
            dice.maybe_set(50, &mut container, "restartPolicy", &[json!("Always")]);
            init_containers.push(container);
        }
        spec["initContainers"] = json!(init_containers);
    }
    dice.maybe_set(
        25,
        &mut spec,
        "priorityClassName",
        &[json!("low"), json!("high")],
    );
    dice.maybe_set(15, &mut spec, "activeDeadlineSeconds", &[json!(3600)]);
    let term = json!({"topologyKey": "zone", "namespaceSelector": {}, "labelSelector": {}});
    let preferred = json!([{"weight": 1, "podAffinityTerm": term}]);
    let affinity = json!({"preferredDuringSchedulingIgnoredDuringExecution": preferred});
    dice.maybe_set(
        10,
        &mut spec,
        "affinity",
        &[json!({"podAffinity": affinity})],
    );
    spec
}

fn container_resources(dice: &mut Dice) -> Json {
    let small = json!({"cpu": dice.pick(&["100m", "500m", "1"]), "memory": "1Gi"});
    let large =
        json!({"cpu": dice.pick(&["1", "1500m", "2"]), "memory": dice.pick(&["1Gi", "3Gi"])});
    match dice.0.u8(..12) {
        0 => json!({}),
        1 => json!({"requests": large}),
        2 => json!({"requests": small, "limits": {"memory": "2Gi"}}),
        3..=6 => json!({"limits": large}),
        _ => json!({"requests": small, "limits": large}),
    }
}

fn range(dice: &mut Dice, number: i32) -> Json {
    let of_container = dice.pick(&[
        json!({"default": {"cpu": "1", "memory": "1Gi"}}),
        json!({"default": {"cpu": "2", "memory": "4Gi"}, "defaultRequest": {"cpu": "250m"}}),
        json!({"default": {"cpu": "5", "ephemeral-storage": "1Gi"}}),
        json!({"defaultRequest": {"cpu": "750m", "memory": "512Mi"}}),
        json!({"max": {"cpu": "1500m", "memory": "4Gi"}}),
        json!({"max": {"cpu": "4"}, "min": {"cpu": "100m", "memory": "128Mi"}}),
        json!({"min": {"cpu": "200m", "memory": "256Mi"}}),
        json!({"min": {"cpu": "250m"}}),
        json!({"maxLimitRequestRatio": {"cpu": "3", "memory": "4"}}),
    ]);
    let of_pod = dice.pick(&[
        json!({"max": {"cpu": "2"}}),
        json!({"max": {"memory": "4Gi"}, "min": {"cpu": "500m"}}),
        json!({"maxLimitRequestRatio": {"cpu": "2"}}),
    ]);
    let mut limits = Vec::new();
    for (kind, mut limit, percent) in [("Container", of_container, 90), ("Pod", of_pod, 20)] {
        if dice.chance(percent) {
            limit["type"] = json!(kind);
            limits.push(limit);
        }
    }
    let metadata = json!({"name": format!("range-{number}")});
    json!({"apiVersion": "v1", "kind": "LimitRange", "metadata": metadata, "spec": {"limits": limits}})
}

fn quota(dice: &mut Dice, number: i32) -> Json {
    let mut spec = if dice.chance(35) {
        scopes(dice)
    } else {
        json!({})
    };
    let bounds = if spec["scopes"] == json!(["BestEffort"]) {
        &BOUNDS[..1]
    } else if spec == json!({}) {
        &BOUNDS[..]
    } else {
        &BOUNDS[..SCOPED_KEYS]
    };
    let mut used = json!({});
    for _ in 0..dice.pick(&[1, 2, 3]) {
        let (key, amounts) = dice.pick(bounds);
        spec["hard"][key] = json!(dice.pick(amounts));
        used[key] = json!(dice.pick(&["0", "0", "0", "1"]));
    }
    json!({
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": format!("quota-{number}")},
        "status": {"hard": spec["hard"], "used": used},
        "spec": spec,
    })
}

fn scopes(dice: &mut Dice) -> Json {
    let selector = |operator: &str, values: &[&str]| {
        let class = json!({"scopeName": "PriorityClass", "operator": operator, "values": values});
        json!({"scopeSelector": {"matchExpressions": [class]}})
    };
    dice.pick(&[
        json!({"scopes": ["Terminating"]}),
        json!({"scopes": ["NotTerminating"]}),
        json!({"scopes": ["BestEffort"]}),
        json!({"scopes": ["NotBestEffort", "NotTerminating"]}),
        json!({"scopes": ["PriorityClass"]}),
        json!({"scopes": ["CrossNamespacePodAffinity"]}),
        selector("In", &["low"]),
        selector("NotIn", &["high"]),
        selector("DoesNotExist", &[]),
    ])
}
