//! The reconciler of a RayCluster.

use rayward_kuberay::model::HEAD_GROUP;

use super::objects::{self, is_head_service};
use super::{Decision, Pass, pods};
use crate::assumptions;
use crate::goal::{Goal, is_namesake, kind_of};
use crate::likeness::is_same;
use crate::releases::Behaviour;
use crate::state::{Cluster, Pods};

/// Brings a cluster's objects and Pods in line with its spec, as far as KubeRay does. `resource` is
/// the cluster itself or its parent.
pub fn reconcile(cluster: &mut Cluster, resource: &Goal, pass: &mut Pass<'_>) -> Decision {
    let goal = cluster.goal.clone();
    if !goal.is_reconciled() || !ensure_objects(cluster) {
        return Decision::UpdatesCluster;
    }
    if goal.is_suspended() {
        cluster.pods.clear();
        return Decision::Suspended;
    }

    let mut decision = Decision::UpdatesCluster;
    if !cluster.has_head() {
        decision = Decision::Starts;
    } else if must_recreate(cluster, resource, pass) {
        cluster.pods.clear();
        decision = Decision::RecreatesPods;
    }
    pods::delete_named(cluster, pass);
    if !ensure_head(cluster) {
        return decision;
    }
    for group in goal.workload.workers() {
        let is_refused = !pods::scale(&mut cluster.pods, group, &goal);
        if is_refused && !Behaviour::SkipsRefusedGroup.holds_for(goal.target()) {
            break;
        }
    }
    decision
}

/// Returns false if one of them is refused, which ends the pass before it gets to the Pods.
fn ensure_objects(cluster: &mut Cluster) -> bool {
    let goal = cluster.goal.clone();
    // NetworkPolicies have a reconciler of their own, the only one that deletes what is left over.
    cluster.objects.retain(|child| {
        kind_of(&child.node) != "NetworkPolicy"
            || goal.objects().any(|it| is_namesake(it, &child.node))
    });
    // The head's Service is found by its labels, so a new name makes no new Service.
    let has_head_service = cluster.objects.iter().any(|it| is_head_service(&it.node));
    for wanted in goal.objects() {
        if has_head_service && is_head_service(wanted) {
            continue;
        }
        let is_there = objects::ensure(&mut cluster.objects, wanted, &goal.refusals, goal.target());
        if !is_there && kind_of(wanted) != "NetworkPolicy" {
            return false;
        }
    }
    true
}

/// Whether `Recreate` finds that the head was made from another spec.
fn must_recreate(cluster: &Cluster, resource: &Goal, pass: &mut Pass<'_>) -> bool {
    let spec = cluster.goal.spec();
    if spec.upgrade_strategy().kind().text() != "Recreate" {
        return false;
    }
    let Some(stamped) = &cluster.head_hash else {
        return false;
    };
    if is_same(stamped, cluster.goal.hash()) {
        return false;
    }
    // A new operator cannot compare an old one's hash, so it just stamps its own.
    if pass.follows_upgrade(resource) {
        pass.assumptions.add(assumptions::WITH_NEW_OPERATOR);
        return false;
    }
    true
}

/// Returns false if the head is refused. KubeRay then makes no workers either.
fn ensure_head(cluster: &mut Cluster) -> bool {
    if cluster.has_head() {
        return true;
    }
    let goal = &cluster.goal;
    let Some(head) = goal.workload.head() else {
        return false;
    };
    if goal.refusals.has_pods_of(HEAD_GROUP) {
        return false;
    }
    cluster.pods.push(Pods::new(head, 1));
    if Behaviour::HeadCarriesHash.holds_for(goal.target()) {
        cluster.head_hash = Some(goal.hash().clone());
    }
    true
}
