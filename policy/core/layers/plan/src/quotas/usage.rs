//! What a ResourceQuota charges for an object, under each key of `hard` that counts it.

use rayward_base::kube::Quantity;
use rayward_base::tree::Field;
use rayward_kuberay::model::{Object, PodSpec, Service, View};

use crate::Amounts;
use crate::amounts::{PODS, is_extended};

/// The resources whose limits a quota can count, and whose bare name means their requests.
const STANDARD: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
/// The kinds whose count has a key without `count/` too.
const WITH_BARE_KEY: [&str; 4] = [
    "configmaps",
    "persistentvolumeclaims",
    "secrets",
    "services",
];
const POD_COUNT: &str = "count/pods";

/// The charge for a Pod that has not finished.
pub(super) fn of_pod(pod: PodSpec<'_>) -> Amounts {
    let one = Quantity::whole(1);
    let mut usage = vec![(PODS.to_owned(), one), (POD_COUNT.to_owned(), one)];
    for (resource, request) in pod.requests() {
        let has_bare_key = STANDARD.contains(&resource) || resource.starts_with("hugepages-");
        if has_bare_key {
            usage.push((resource.to_owned(), request));
        }
        if has_bare_key || is_extended(resource) {
            usage.push((format!("requests.{resource}"), request));
        }
    }
    for resource in STANDARD {
        if let Some(limit) = pod.limit(resource) {
            usage.push((format!("limits.{resource}"), limit));
        }
    }
    usage.into_iter().collect()
}

/// The charge for a Pod as the API server returns it. One that has finished only takes up storage.
pub(super) fn of_live_pod(pod: Field<'_>) -> Amounts {
    if ["Succeeded", "Failed"].contains(&pod.get("status").get("phase").text()) {
        return [(POD_COUNT, Quantity::whole(1))].into_iter().collect();
    }
    of_pod(PodSpec::over(pod.get("spec")))
}

/// The charge for an object of another kind.
pub(super) fn of_object(object: Object<'_>) -> Amounts {
    let plural = plural(object.kind().text());
    let mut keys = Vec::new();
    match object.api_version().text().split_once('/') {
        Some((group, _)) => keys.push(format!("count/{plural}.{group}")),
        None => keys.push(format!("count/{plural}")),
    }
    if WITH_BARE_KEY.contains(&plural.as_str()) {
        keys.push(plural);
    }
    let mut usage: Amounts = keys.iter().map(|key| (key, Quantity::whole(1))).collect();
    match object.kind().text() {
        "Service" => usage.add(&of_service(Service::over(*object)), 1),
        "PersistentVolumeClaim" => usage.add(&of_claim(object.get("spec")), 1),
        _ => {}
    }
    usage
}

/// The name of a kind in the API's paths.
fn plural(kind: &str) -> String {
    let singular = kind.to_lowercase();
    if let Some(stem) = singular.strip_suffix("cy") {
        format!("{stem}cies")
    } else if singular.ends_with('s') {
        format!("{singular}es")
    } else {
        format!("{singular}s")
    }
}

fn of_service(service: Service<'_>) -> Amounts {
    let spec = service.spec();
    let ports = spec.ports().iter();
    let is_balancer = spec.kind().text() == "LoadBalancer";
    let node_ports = if is_balancer && spec.allocate_node_ports().bool() == Some(false) {
        ports
            .filter(|port| port.node_port().int() > Some(0))
            .count()
    } else if is_balancer || spec.kind().text() == "NodePort" {
        ports.count()
    } else {
        0
    };
    let counts = [
        ("services.loadbalancers", i64::from(is_balancer)),
        ("services.nodeports", node_ports as i64),
    ];
    let counts = counts.into_iter();
    counts
        .map(|(key, count)| (key, Quantity::whole(count)))
        .collect()
}

fn of_claim(spec: Field<'_>) -> Amounts {
    let storage = spec.get("resources").get("requests").get("storage");
    let storage = storage.quantity().unwrap_or_default();
    let mut usage = vec![("requests.storage".to_owned(), storage)];
    if let Some(class) = spec.get("storageClassName").str() {
        let key = |name: &str| format!("{class}.storageclass.storage.k8s.io/{name}");
        usage.push((key("requests.storage"), storage));
        usage.push((key("persistentvolumeclaims"), Quantity::whole(1)));
    }
    usage.into_iter().collect()
}

/// An amount under a key of `hard`, for people.
pub(super) fn readable(key: &str, amount: Quantity) -> String {
    let is_bytes =
        key.ends_with("memory") || key.ends_with("storage") || key.contains("hugepages-");
    Amounts::readable(if is_bytes { "memory" } else { key }, amount)
}
