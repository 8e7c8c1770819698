//! Pods that no node pool adds a node for.

use rayward_base::finding::{Report, list, quote, rules};
use rayward_index::{Neighbour, ObjectKind, Relation};
use rayward_kuberay::render::RayGroup;
use rayward_kuberay::render::keys::KUEUE_QUEUE;
use rayward_plan::{Aim, Misfit, Pools, may_fit_a_node};

use crate::Context;
use crate::neighbours::examples::cluster_and;
use crate::neighbours::lookup::{is_unfinished, most_pods};

macro_rules! example {
    ($label:literal) => {
        cluster_and!(
            "
          nodeSelector:
            karpenter.sh/nodepool: batch
            ",
            $label,
            ": research
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch}
spec:
  template:
    metadata:
      labels: {team: research}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []"
        )
    };
}

rules! {
    /// A group's Pods are meant for a node pool, but no pool's nodes would suit them.
    ///
    /// The Pods stay Pending, and no node is added. A pool must allow every label that they select,
    /// and they must tolerate its taints. Karpenter fills in well-known labels such as the zone,
    /// but any other must be in the pool's `labels` or `requirements`. A Pod that might be meant
    /// for other nodes, such as a fixed node group, is not reported.
    NO_POOL_SUITS_POD = "no-pool-suits-pod", Scheduler, Warning {
        mirrors: "Karpenter scheduling.NodeClaim.CanAdd",
        scope: File,
        bad: example!("group"),
        good: example!("team"),
    }
}

const NODE_POOL: ObjectKind = ObjectKind::new("karpenter.sh", "NodePool");
const POOL_LIST: ObjectKind = ObjectKind::new("rayward.io", "NodePools");
const NODE: ObjectKind = ObjectKind::core("Node");

pub(super) fn check(context: &Context, report: &mut Report) {
    let neighbours = context.neighbours;
    let written = [neighbours.all(NODE_POOL), neighbours.all(POOL_LIST)].concat();
    if written.is_empty() || neighbours.has_any_alternatives(NODE_POOL) {
        return;
    }
    let objects: Vec<_> = written.iter().map(|pool| pool.object()).collect();
    let is_open = |key| objects.iter().any(|it| is_unfinished(it.field().get(key)));
    if is_open("spec") || is_open("pools") {
        return;
    }
    let Some(pools) = Pools::among(objects.into_iter()) else {
        return;
    };
    for group in &context.workload.groups {
        if most_pods(context.workload, group) == 0 || may_change(group) {
            continue;
        }
        let pod = group.pod().spec();
        let Some(misfit) = pools.misfit(pod) else {
            continue;
        };
        // Kueue adds the tolerations of the flavor that it picks.
        let is_queued = context
            .workload
            .metadata()
            .labels()
            .get(KUEUE_QUEUE)
            .is_set();
        if misfit.is_taint && is_queued {
            continue;
        }
        let nodes = neighbours.all(NODE);
        if is_meant_for_pools(&misfit.aim, context, !nodes.is_empty())
            && !may_fit_a_node(pod, nodes.iter().map(|node| node.object()))
        {
            report_misfit(&misfit, &written, report);
        }
    }
}

/// Whether a tool has yet to fill in where the Pods go, or a gate's owner may still decide it.
fn may_change(group: &RayGroup) -> bool {
    let pod = group.pod().spec();
    let choices = [pod.node_selector(), *pod.affinity(), *pod.tolerations()];
    choices.into_iter().any(is_unfinished) || pod.scheduling_gates().has_content()
}

/// Whether the Pod could run on no nodes but those that the inputs tell of. Most clusters have
/// fixed node groups beside Karpenter, and a directory may hold only some of the pools.
fn is_meant_for_pools(aim: &Aim, context: &Context, has_nodes: bool) -> bool {
    let neighbours = context.neighbours;
    // `--cluster` holds what kubectl lists, which is every NodePool.
    let knows_all_pools = neighbours
        .cluster
        .is_some_and(|cluster| cluster.all(NODE_POOL).next().is_some());
    if !aim.named_pools.is_empty() {
        let is_known = |name: &String| {
            !neighbours.named(NODE_POOL, name).is_empty()
                || !neighbours
                    .near(Relation::Is, NODE_POOL, name, None)
                    .is_empty()
        };
        return knows_all_pools || aim.named_pools.iter().all(is_known);
    }
    if aim.needs_karpenter {
        return knows_all_pools || aim.selects_custom_value;
    }
    // A list of pools names the fixed ones too.
    let knows_all_groups = !neighbours.all(POOL_LIST).is_empty();
    knows_all_groups
        || aim.selects_tainted_label
        || (knows_all_pools && has_nodes && aim.selects_custom_key)
}

fn report_misfit(misfit: &Misfit, written: &[&Neighbour], report: &mut Report) {
    let pool = quote(&misfit.pool);
    let named = &misfit.aim.named_pools;
    let is_known = |name: &String| written.iter().any(|pool| pool.name == name.as_str());
    let cause = if named.is_empty() || named.iter().any(is_known) {
        format!("the nearest, {pool}, {}", misfit.clause)
    } else {
        format!("none is named {}", list(named, "or"))
    };
    let message = format!("no pool adds a node for these Pods: {cause}");
    let finding = report.add(&NO_POOL_SUITS_POD, &misfit.at, message);
    let origin = &misfit.origin;
    let is_origin = |it: &&&Neighbour| it.kind == *origin.kind && it.name == *origin.name;
    if let Some(object) = written.iter().find(is_origin) {
        finding.related_elsewhere(object.locate(&origin.place), "the nearest pool");
    }
}
