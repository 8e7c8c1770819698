//! Reads Karpenter's NodePools, which are alike in `v1` and `v1beta1`.

use rayward_base::tree::Field;
use rayward_kuberay::model::{Metadata, Requirement, View, views};

use super::labels::{Condition, POOL_LABEL};
use super::pool::{Autoscaler, Pool};
use crate::Cause;
use crate::input::Form;
use crate::placement::read_taints;

/// The domains of labels that Karpenter's cloud providers fill in, beside `karpenter.<provider>`.
const PROVIDER_DOMAINS: [&str; 2] = ["topology.k8s.aws", "kubernetes.azure.com"];
const AUTO_MODE_DOMAIN: &str = "eks.amazonaws.com";
/// The labels in that domain which only managed node groups have.
const OF_NODE_GROUPS: [&str; 3] = ["nodegroup", "nodegroup-image", "capacityType"];

/// The labels in which providers state a machine's size: the name after the domain, the resource,
/// and how much of it one stands for.
pub(super) const SIZE_LABELS: [(&str, &str, i64); 6] = [
    ("instance-cpu", "cpu", 1),
    ("sku-cpu", "cpu", 1),
    ("instance-memory", "memory", 1 << 20),
    ("sku-memory", "memory", 1 << 20),
    ("instance-gpu-count", "nvidia.com/gpu", 1),
    ("sku-gpu-count", "nvidia.com/gpu", 1),
];

views! {
    /// A NodePool.
    NodePool {
        metadata: "metadata" => Metadata,
        spec: "spec" => NodePoolSpec,
        status: "status" => NodePoolStatus,
    }

    /// Its spec.
    NodePoolSpec {
        template: "template" => NodeTemplate,
        limits: "limits",
        weight: "weight",
        replicas: "replicas",
    }

    /// What its nodes are made from.
    NodeTemplate { metadata: "metadata" => Metadata, spec: "spec" => NodeTemplateSpec }

    /// The spec of that. A Pod need not tolerate `startupTaints`, so they are not read.
    NodeTemplateSpec { requirements: "requirements", taints: "taints", class: "nodeClassRef" }

    /// A NodePool's status.
    NodePoolStatus { resources: "resources", conditions: "conditions" }
}

pub(super) fn read(object: Field<'_>, form: &mut Form<'_>) -> Pool {
    let written = NodePool::over(object);
    let template = written.spec().template();
    let name = form.text(written.metadata().name()).unwrap_or_default();
    if name.is_empty() {
        form.refuse(written.metadata().name(), "this NodePool has no name");
    }
    let class = template.spec().class();
    let autoscaler = match class.get("group").text() {
        AUTO_MODE_DOMAIN => Autoscaler::EksAutoMode,
        _ => Autoscaler::Karpenter,
    };
    let origin = Cause::new(object, written.metadata().name());
    let mut pool = Pool::new(name.clone(), autoscaler, origin);

    pool.require(POOL_LABEL, Condition::equals(name));
    for (key, value) in form.entries(template.metadata().labels()) {
        pool.require(key, Condition::equals(form.text(value).unwrap_or_default()));
    }
    for requirement in form.items(template.spec().requirements()) {
        read_requirement(Requirement::over(requirement), &mut pool, form);
    }
    pool.taints = read_taints(template.spec().taints(), form);
    pool.limits = form.amounts(written.spec().limits());
    let in_use = written.status().resources().set();
    pool.in_use = in_use.map(|resources| form.amounts(resources));
    pool.weight = form.count(written.spec().weight()).unwrap_or(0);
    pool.idle = why_idle(written);
    pool
}

fn read_requirement(requirement: Requirement<'_>, pool: &mut Pool, form: &mut Form<'_>) {
    let values = form.items(requirement.values());
    let values = values.into_iter().filter_map(|value| form.text(value));
    let Some(condition) = Condition::new(requirement.operator().text(), values.collect()) else {
        let message = "`operator` must be `In`, `NotIn`, `Exists` or `DoesNotExist`, or else `Gt`, \
                       `Lt`, `Gte` or `Lte` with a whole number in `values`";
        form.refuse(requirement.operator(), message);
        return;
    };
    pool.require(requirement.key().text(), condition);
}

fn why_idle(pool: NodePool<'_>) -> Option<&'static str> {
    let is_not_ready = |condition: Field<'_>| {
        condition.get("type").text() == "Ready" && condition.get("status").text() != "True"
    };
    if pool.metadata().deletion_timestamp().is_set() {
        Some("is being deleted")
    } else if pool.status().conditions().items().any(is_not_ready) {
        Some("is not ready")
    } else if pool.spec().replicas().is_set() {
        Some("keeps a fixed number of nodes")
    } else {
        None
    }
}

/// Whether only Karpenter's nodes have a label.
pub(super) fn is_own_label(key: &str) -> bool {
    key.starts_with("karpenter.") && key.contains('/')
}

/// Whether Karpenter picks a machine by a label, so that a pool need not mention it. The providers
/// keep adding such labels, so their whole domains count.
pub(super) fn is_well_known(key: &str, autoscaler: &Autoscaler) -> bool {
    let Some((domain, name)) = key.split_once('/') else {
        return false;
    };
    match domain {
        "karpenter.sh" => key == POOL_LABEL || name == "capacity-type",
        AUTO_MODE_DOMAIN => {
            *autoscaler == Autoscaler::EksAutoMode && !OF_NODE_GROUPS.contains(&name)
        }
        // AKS names a node group of its own autoscaler in this one.
        _ if name == "agentpool" => false,
        _ => is_own_label(key) || PROVIDER_DOMAINS.contains(&domain),
    }
}
