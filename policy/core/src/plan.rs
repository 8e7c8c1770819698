//! Whether the manifests of some analyses will run.

use rayward_index::{Neighbour, ObjectKind};
pub use rayward_plan::*;

use crate::analysis::Item;
use crate::finding::{Finding, Severity, count};
use crate::tree::Node;
use crate::{Analysis, Settings};

/// The kinds among the manifests that a plan uses.
const APPLIED_KINDS: [ObjectKind; 9] = [
    ObjectKind::LIMIT_RANGE,
    ObjectKind::RESOURCE_QUOTA,
    ObjectKind::PRIORITY_CLASS,
    ObjectKind::NAMESPACE,
    ObjectKind::kueue("ClusterQueue"),
    ObjectKind::kueue("LocalQueue"),
    ObjectKind::kueue("ResourceFlavor"),
    ObjectKind::kueue("Cohort"),
    ObjectKind::kueue("WorkloadPriorityClass"),
];

/// Whether a text may hold an object that a plan uses, by its words alone.
pub fn may_hold_limits(text: &str) -> bool {
    APPLIED_KINDS.iter().any(|kind| text.contains(kind.name))
}

/// Whether a plan has a use for an analysis even without a workload, as for a file of quotas.
pub fn holds_limits(analysis: &Analysis) -> bool {
    let mut objects = APPLIED_KINDS
        .iter()
        .flat_map(|kind| analysis.index.all(*kind));
    objects.next().is_some()
}

/// Plans the clusters of these manifests, as if they were applied in this order.
pub fn plan<'a>(
    manifests: impl IntoIterator<Item = &'a Analysis>,
    inputs: &Inputs<'_>,
    settings: &Settings,
) -> Plan {
    let manifests: Vec<_> = manifests.into_iter().collect();
    let items = manifests.iter().flat_map(|analysis| &analysis.items);
    let items: Vec<_> = items.filter(|item| item.workload.is_some()).collect();
    let forgotten: usize = manifests.iter().map(|analysis| analysis.forgotten).sum();
    // Most jobs in a dump are history. One that is planned on its own is meant to run again.
    let (ended, live): (Vec<&Item>, Vec<&Item>) = items
        .iter()
        .partition(|item| items.len() + forgotten > 1 && has_ended(&item.object));
    let ended = ended.len() + forgotten;
    let workloads: Vec<_> = live.into_iter().filter_map(Item::ray).collect();
    let vm_clusters: Vec<_> = manifests
        .iter()
        .flat_map(|analysis| analysis.vm_clusters())
        .collect();
    let mut applied = Vec::new();
    for analysis in &manifests {
        let objects = APPLIED_KINDS
            .iter()
            .flat_map(|kind| analysis.index.all(*kind));
        applied.extend(objects.map(Neighbour::object));
    }
    let mut plan = rayward_plan::plan(&workloads, &vm_clusters, applied, inputs, settings);
    if ended > 0 {
        let jobs = count(ended, "RayJob");
        plan.notes.push(format!(
            "the plan leaves out {jobs} whose `status` shows an end; a RayCluster that one has left \
             behind counts if it is in the input"
        ));
    }
    plan
}

/// Frees what a plan would leave out of a part of a dump: the jobs that have ended without an error.
pub fn forget_ended_jobs(analysis: &mut Analysis) {
    let is_error = |finding: &Finding| finding.severity == Severity::Error;
    let is_history =
        |item: &mut Item| has_ended(&item.object) && !item.findings.iter().any(is_error);
    analysis.forgotten += analysis.items.extract_if(.., is_history).count();
    analysis.items.shrink_to_fit();
}

/// Whether an object is a RayJob whose `status` shows an end.
pub fn has_ended(object: &Node) -> bool {
    let status = object.field().get("status").get("jobDeploymentStatus");
    ["Complete", "Failed", "ValidationFailed"].contains(&status.text())
}
