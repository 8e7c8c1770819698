//! Which parts of an object an index keeps.
//!
//! Everything is kept but what is large or secret, so a rule can read a kind that is not named
//! here.

use rayward_base::tree::{Node, Value};

/// The copy of the whole object that `kubectl apply` keeps in it. A Secret's holds the values.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The name of the ConfigMap that holds Kueue's `Configuration`.
pub const KUEUE_CONFIG_MAP: &str = "kueue-manager-config";

/// The object without the parts that no rule about its neighbours reads.
pub fn summarise(object: &Node, group: &str, kind: &str) -> Node {
    if group == "ray.io" {
        return of_ray_resource(object);
    }
    let mut summary = object.clone();
    remove(&mut summary, &["metadata", "managedFields"]);
    remove(&mut summary, &["metadata", "annotations", LAST_APPLIED]);
    match kind {
        "ConfigMap" if is_kueue_config(object) => {}
        "Secret" | "ConfigMap" => keep_only_keys(&mut summary),
        "CustomResourceDefinition" => remove(&mut summary, &["spec"]),
        "Node" => {
            for part in ["addresses", "conditions", "images", "nodeInfo"] {
                remove(&mut summary, &["status", part]);
            }
        }
        "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet" | "Job" => {
            remove(&mut summary, &["spec", "template", "spec"]);
        }
        "Kustomization" => {
            remove(&mut summary, &["secretGenerator"]);
            remove(&mut summary, &["configMapGenerator"]);
        }
        "CronJob" => remove(&mut summary, &["spec", "jobTemplate"]),
        _ => {}
    }
    summary
}

/// A directory may hold thousands of Ray resources, so of these only the place of the name is kept.
fn of_ray_resource(object: &Node) -> Node {
    let mut summary = Node {
        value: Value::Map(Default::default()),
        origin: object.origin.clone(),
    };
    if let Some(name) = object.field().get("metadata").get("name").node() {
        *summary.entry("metadata").entry("name") = name.clone();
    }
    summary
}

/// Kueue's settings decide what it counts, and hold no secret.
fn is_kueue_config(config_map: &Node) -> bool {
    config_map.field().get("metadata").get("name").text() == KUEUE_CONFIG_MAP
}

fn keep_only_keys(object: &mut Node) {
    for map in ["data", "stringData", "binaryData"] {
        if object.field().get(map).is_absent() {
            continue;
        }
        let data = object.entry(map);
        let Some(entries) = data.entries_mut() else {
            // A placeholder stands for the whole map, so its keys are unknown.
            data.value = Value::Poisoned;
            continue;
        };
        for (_, entry) in entries.iter_mut() {
            entry.value = Value::Str("".into());
        }
    }
}

fn remove(node: &mut Node, path: &[&str]) {
    match path {
        [last] => drop(node.remove(last)),
        [first, rest @ ..] if node.get(first).is_some() => remove(node.entry(first), rest),
        _ => {}
    }
}
