//! Reports a fault once where a dump holds both a resource and the child that KubeRay made of it.

use std::hash::{DefaultHasher, Hash, Hasher};

use rayward_index::{Index, Neighbour, Neighbours};

use super::Item;
use crate::finding::Finding;
use crate::kube::Kind;
use crate::model::{Object, View};
use crate::tree::{Place, Step};

/// Notes the faults of each object in its summary, where a child in any text of the unit can look
/// them up.
pub(super) fn record_faults(items: &[Item], index: &mut Index) {
    for item in items {
        let Some(position) = item.position else {
            continue;
        };
        let findings = item.findings.iter().chain(&item.silenced);
        index.set_faults(
            position,
            findings
                .map(|finding| fault(finding, &item.object.origin.place))
                .collect(),
        );
    }
}

/// Drops the findings of each child that its owner has too. Those that only the child has stay:
/// during an upgrade, a RayService's running cluster has an older spec than the service.
pub(super) fn drop_repeats(items: &mut [Item], neighbours: Neighbours<'_>) {
    for item in items.iter_mut().filter(|item| !item.findings.is_empty()) {
        let Some(owner) = owner(item, neighbours) else {
            continue;
        };
        item.findings.retain(|finding| {
            !owner
                .faults
                .contains(&fault(finding, &item.object.origin.place))
        });
    }
}

/// The Ray resource that made the object, if it is in the input.
fn owner<'a>(item: &Item, neighbours: Neighbours<'a>) -> Option<&'a Neighbour> {
    let object = Object::of(&item.object);
    let (kind, name) = object.ray_owner()?;
    let parent = Kind::named(kind)?;
    let child = Kind::named(object.kind().text())?;
    // Two objects that name each other must not silence each other.
    if !matches!(
        (parent, child),
        (Kind::Job | Kind::Service, Kind::Cluster) | (Kind::CronJob, Kind::Job)
    ) {
        return None;
    }
    let namesakes = neighbours.applied_with(parent.into(), name);
    namesakes
        .into_iter()
        .find(|owner| owner.namespace.as_deref() == item.namespace())
}

/// A hash of a finding's rule and path, which is the same for a resource and its child. `object` is
/// where either is.
fn fault(finding: &Finding, object: &Place) -> u64 {
    let in_object = finding.place.steps().into_iter().skip(object.steps().len());
    let leads_to_spec = |step: &&Step| match step {
        Step::Key(key) => Kind::WAY_TO_CLUSTER.contains(&key.as_str()),
        Step::Index(_) => false,
    };
    let mut hasher = DefaultHasher::new();
    finding.rule.name.hash(&mut hasher);
    in_object
        .skip_while(leads_to_spec)
        .for_each(|step| step.hash(&mut hasher));
    hasher.finish()
}
