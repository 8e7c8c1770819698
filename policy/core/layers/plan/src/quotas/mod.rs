//! Which Pods the API server lets KubeRay create, under a namespace's LimitRanges and
//! ResourceQuotas.
//!
//! `limit_range` and `resource_quota` read and apply one object each, and `usage` says what a quota
//! charges. `ledger` holds a namespace's accounts, and `creation` spends them in KubeRay's order.

mod creation;
mod ledger;
pub(crate) mod limit_range;
mod resource_quota;
mod usage;

use std::collections::HashMap;

use rayward_base::finding::quote;
use rayward_base::settings::Kubernetes;
use rayward_kuberay::model::{Object, View};
use serde::Serialize;

use self::ledger::Ledger;
use self::limit_range::LimitRange;
use crate::inventory::{Inventory, governs};
use crate::json::by_name;
use crate::{Plan, PlannedCluster};

/// Before this version the API server drops a Pod's own `resources`, unless a gate is turned on.
const KEEPS_POD_RESOURCES: Kubernetes = Kubernetes::V1_34;

/// What the API server does with the Pods of one cluster. In JSON it is the object of its groups.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct ClusterQuota {
    /// The cluster's name.
    #[serde(skip)]
    pub name: String,
    /// The head, each worker group, and then a RayJob's `submitter`.
    #[serde(serialize_with = "by_name")]
    pub groups: Vec<GroupQuota>,
    /// Why objects that come after the Pods are refused, such as a RayService's Services. The
    /// head's `reasons` say so too.
    #[serde(skip)]
    pub refused_objects: Vec<String>,
}

/// What the API server does with the Pods of one group.
#[derive(Clone, Debug, Serialize)]
pub struct GroupQuota {
    /// The group's name.
    #[serde(skip)]
    pub name: String,
    /// The Pods that are created.
    pub created: i64,
    /// The Pods that are refused, or that wait for something which is.
    pub refused: i64,
    /// Whether the counts hold however the API server and KubeRay order their work.
    pub certain: bool,
    /// What refuses Pods, and what the counts depend on.
    pub reasons: Vec<String>,
}

impl ClusterQuota {
    /// Whether the counts of every group are certain.
    pub fn is_certain(&self) -> bool {
        self.groups.iter().all(|group| group.certain)
    }

    /// Whether nothing is refused.
    pub fn fits(&self) -> bool {
        self.refused_objects.is_empty() && self.groups.iter().all(|group| group.refused == 0)
    }
}

/// Gives each Pod the resources with which the API server would store it.
pub(super) fn apply_defaults(
    clusters: &mut [PlannedCluster<'_>],
    inventory: &Inventory<'_>,
    plan: &mut Plan,
) {
    let ranges = limit_range::read(&inventory.limit_ranges).unwrap_or_default();
    for cluster in clusters {
        drop_pod_resources(cluster, &mut plan.notes);
        let ranges = ranges_of(&ranges, cluster.namespace);
        for set in cluster.pod_sets_mut() {
            limit_range::apply_defaults(&ranges, &mut set.template);
        }
    }
}

fn drop_pod_resources(cluster: &mut PlannedCluster<'_>, notes: &mut Vec<String>) {
    let version = cluster.workload.target.settings.kubernetes;
    let Some(version) = version.filter(|version| *version < KEEPS_POD_RESOURCES) else {
        return;
    };
    let mut had_any = false;
    for set in cluster.pod_sets_mut() {
        if set.pod().spec().resources().is_set() {
            set.template.entry("spec").remove("resources");
            had_any = true;
        }
    }
    if had_any {
        notes.push(format!(
            "Kubernetes {} drops the Pod-level resources of {}, so they are not counted",
            version.name(),
            quote(&cluster.name)
        ));
    }
}

/// Creates the clusters one after another, and stops the Pods that are refused.
pub(super) fn answer(
    clusters: &mut [PlannedCluster<'_>],
    inventory: &Inventory<'_>,
    plan: &mut Plan,
) {
    if !inventory.limit_ranges.is_given && !inventory.resource_quotas.is_given {
        return;
    }
    let ranges = limit_range::read(&inventory.limit_ranges);
    let quotas = resource_quota::read(&inventory.resource_quotas);
    let (Some(ranges), Some(quotas)) = (ranges, quotas) else {
        return;
    };
    let default_class = default_priority_class(inventory);

    let mut ledgers: HashMap<&str, Ledger<'_>> = HashMap::new();
    let mut answers = Vec::new();
    for cluster in clusters {
        let namespace = cluster.namespace;
        let ledger = ledgers.entry(namespace).or_insert_with(|| {
            let ranges = ranges_of(&ranges, namespace);
            let ledger = Ledger::new(namespace, ranges, &quotas, &inventory.pods, default_class);
            plan.notes.extend(ledger.assumptions(&inventory.pods));
            ledger
        });
        answers.push(creation::create(cluster, ledger));
    }
    plan.quotas = Some(answers);
}

fn ranges_of<'a>(ranges: &'a [LimitRange<'a>], namespace: &str) -> Vec<&'a LimitRange<'a>> {
    let in_namespace = |range: &&LimitRange<'_>| governs(range.object, namespace);
    let mut ranges: Vec<_> = ranges.iter().filter(in_namespace).collect();
    // One among the manifests may name no namespace, and still replace that of the cluster.
    ranges.dedup_by_key(|range| range.name());
    ranges
}

/// The class that the API server gives a Pod without one: of several defaults, the lowest.
fn default_priority_class<'a>(inventory: &Inventory<'a>) -> Option<&'a str> {
    let classes = inventory.priority_classes.items.iter();
    let lowest = classes
        .map(|class| class.field)
        .filter(|class| class.get("globalDefault").is_true())
        .min_by_key(|class| class.get("value").int())?;
    Object::over(lowest).metadata().name().str()
}
