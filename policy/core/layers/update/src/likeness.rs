//! Whether two objects are alike once the API server has stored them.

use rayward_base::tree::{Node, Text, Value, node};
use rayward_kuberay::model::{Pod, View};
use rayward_kuberay::render::keys;

use crate::goal::kind_of;

/// The annotation in which `kubectl apply` keeps the manifest that it sent.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Labels and annotations that say nothing of what the user asked for.
const BOOKKEEPING: [&str; 7] = [
    LAST_APPLIED,
    keys::KUBERAY_VERSION,
    keys::SERVE,
    keys::REPLICA_INDEX,
    // This one repeats the sizes of all groups, so that scaling one would make every Pod stale.
    keys::TASK_GROUPS,
    keys::RECREATE_HASH,
    "ray.io/hash-without-replicas-and-workers-to-delete",
];

/// Whether two trees are equal but for the order of keys.
pub fn is_same(one: &Node, other: &Node) -> bool {
    if one.shares_content_with(other) {
        return true;
    }
    match (&one.value, &other.value) {
        (Value::Map(ours), Value::Map(theirs)) => {
            ours.len() == theirs.len()
                && ours.iter().all(|(key, value)| {
                    let theirs = other.get(key);
                    theirs.is_some_and(|theirs| is_same(value, theirs))
                })
        }
        (Value::List(ours), Value::List(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs.iter()).all(|(a, b)| is_same(a, b))
        }
        _ => one == other,
    }
}

/// Whether two objects of one kind ask for the same.
pub fn is_alike(one: &Node, other: &Node) -> bool {
    one == other
        || (!runs_other_images(one, other) && has_same_content(&essence(one), &essence(other)))
}

/// Whether two Pods differ in the way that most edits make them, which is quick to see.
fn runs_other_images(one: &Node, other: &Node) -> bool {
    let image = |pod| Pod::of(pod).ray_container().image().str();
    image(one) != image(other)
}

/// An object without its identity, its bookkeeping, and the values that are defaults.
fn essence(object: &Node) -> Node {
    let mut metadata = node!({});
    for map in ["labels", "annotations"] {
        metadata.set(map, object.field().get("metadata").get(map));
        for key in BOOKKEEPING {
            metadata.entry(map).remove(key);
        }
    }
    let mut essence = object.clone();
    essence.set("metadata", metadata);
    essence.remove("status");
    match kind_of(object) {
        "Pod" => drop_pod_defaults(essence.entry("spec")),
        "Job" => drop_pod_defaults(essence.entry("spec").entry("template").entry("spec")),
        "Service" => drop_service_defaults(essence.entry("spec")),
        _ => {}
    }
    essence
}

/// As [`is_same`], where an entry that holds nothing counts as absent.
fn has_same_content(one: &Node, other: &Node) -> bool {
    if one.shares_content_with(other) {
        return true;
    }
    match (&one.value, &other.value) {
        (Value::Map(ours), Value::Map(theirs)) => {
            let has_twin = |(key, value): &(Text, Node)| {
                let theirs = other.get(key);
                theirs.is_some_and(|theirs| has_same_content(value, theirs))
            };
            filled(ours).count() == filled(theirs).count() && filled(ours).all(has_twin)
        }
        (Value::List(ours), Value::List(theirs)) => {
            let mut pairs = ours.iter().zip(theirs.iter());
            ours.len() == theirs.len() && pairs.all(|(a, b)| has_same_content(a, b))
        }
        _ => one == other,
    }
}

fn filled(entries: &[(Text, Node)]) -> impl Iterator<Item = &(Text, Node)> {
    entries.iter().filter(|(_, node)| !holds_nothing(node))
}

fn holds_nothing(node: &Node) -> bool {
    match &node.value {
        Value::Null => true,
        Value::Map(entries) => entries.iter().all(|(_, child)| holds_nothing(child)),
        _ => false,
    }
}

fn drop_default(map: &mut Node, key: &str, default: impl Into<Node>) {
    if map.get(key) == Some(&default.into()) {
        map.remove(key);
    }
}

fn items_of<'a>(map: &'a mut Node, key: &str) -> &'a mut [Node] {
    if !map.field().get(key).has_content() {
        return &mut [];
    }
    map.entry(key)
        .items_mut()
        .map_or(&mut [], Vec::as_mut_slice)
}

fn drop_pod_defaults(pod: &mut Node) {
    drop_default(pod, "restartPolicy", "Always");
    drop_default(pod, "dnsPolicy", "ClusterFirst");
    drop_default(pod, "schedulerName", "default-scheduler");
    drop_default(pod, "terminationGracePeriodSeconds", 30);
    drop_default(pod, "enableServiceLinks", true);
    for list in ["initContainers", "containers"] {
        for container in items_of(pod, list) {
            drop_container_defaults(container);
        }
    }
    for volume in items_of(pod, "volumes") {
        for source in ["configMap", "secret", "downwardAPI", "projected"] {
            drop_default(volume.entry(source), "defaultMode", 0o644);
        }
    }
}

fn drop_container_defaults(container: &mut Node) {
    let policy = default_pull_policy(container.field().get("image").text());
    drop_default(container, "imagePullPolicy", policy);
    drop_default(container, "terminationMessagePath", "/dev/termination-log");
    drop_default(container, "terminationMessagePolicy", "File");
    for port in items_of(container, "ports") {
        drop_default(port, "protocol", "TCP");
    }
    for entry in items_of(container, "env") {
        // KubeRay writes its version here, for Ray's usage statistics.
        if entry.field().get("name").text() == "RAY_USAGE_STATS_EXTRA_TAGS"
            && entry.field().get("value").reason().is_some()
        {
            entry.remove("value");
        }
        drop_default(
            entry.entry("valueFrom").entry("fieldRef"),
            "apiVersion",
            "v1",
        );
    }
    for name in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let probe = container.entry(name);
        drop_default(probe, "timeoutSeconds", 1);
        drop_default(probe, "periodSeconds", 10);
        drop_default(probe, "successThreshold", 1);
        drop_default(probe, "failureThreshold", 3);
        drop_default(probe.entry("httpGet"), "scheme", "HTTP");
    }
    let resources = container.entry("resources");
    let limits = node!(resources.field().get("limits"));
    for (name, limit) in limits.entries() {
        drop_default(resources.entry("requests"), name, limit);
    }
}

fn default_pull_policy(image: &str) -> &'static str {
    let name = image.rsplit('/').next().unwrap_or(image);
    if name.ends_with(":latest") || !name.contains(':') {
        "Always"
    } else {
        "IfNotPresent"
    }
}

fn drop_service_defaults(service: &mut Node) {
    drop_default(service, "type", "ClusterIP");
    drop_default(service, "sessionAffinity", "None");
    let ports = items_of(service, "ports");
    ports.sort_by_cached_key(|port| port.field().get("name").text().to_owned());
    for port in ports {
        let number = node!(port.field().get("port"));
        drop_default(port, "protocol", "TCP");
        drop_default(port, "targetPort", number);
    }
}
