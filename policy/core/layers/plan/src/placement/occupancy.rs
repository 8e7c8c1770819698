//! What is on the nodes while pods are placed, and the filters that depend on it.

use std::collections::BTreeMap;

use super::barriers::Barrier;
use super::batch::{Batch, Constraint, ConstraintKind};
use super::tally::Tally;
use super::{BatchId, NodeId, ResourceId, TallyId};
use crate::table::Table;

/// All that changes when a pod is placed.
#[derive(Clone)]
pub(super) struct Occupancy {
    pub free: Table<NodeId, Table<ResourceId, i64>>,
    pub tallies: Table<TallyId, Tally>,
    /// The pods that have a node.
    pub placed: Table<BatchId, BTreeMap<NodeId, i64>>,
    /// The pods that have none.
    pub pending: Table<BatchId, i64>,
}

/// Why a node refuses a pod now. Reasons are told in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Refusal {
    Failed(Constraint),
    Short(ResourceId),
    Barred(Barrier),
}

impl Refusal {
    /// Whether placing more pods can never lift it. They can meet an affinity, and raise the
    /// minimum of a spread constraint.
    pub fn is_final(&self) -> bool {
        match self {
            Self::Failed(constraint) => constraint.is_exclusion(),
            Self::Short(_) | Self::Barred(_) => true,
        }
    }
}

impl Occupancy {
    /// Why the node refuses the batch's next pod, if it does.
    pub fn refusal(&self, batch: &Batch, node: NodeId) -> Option<Refusal> {
        if let Some(barrier) = &batch.barriers[node] {
            return Some(Refusal::Barred(barrier.clone()));
        }
        for &(resource, need) in &batch.needs {
            if self.free[node][resource] < need {
                return Some(Refusal::Short(resource));
            }
        }
        let mut constraints = batch.constraints.iter().copied();
        let failed = constraints.find(|constraint| !self.passes(batch, *constraint, node));
        failed.map(Refusal::Failed)
    }

    pub fn passes(&self, batch: &Batch, constraint: Constraint, node: NodeId) -> bool {
        let tally = &self.tallies[constraint.tally];
        let Some(domain) = tally.topology.domain[node] else {
            // A node without the label is near no pod: good for staying away, and for nothing else.
            return constraint.is_exclusion();
        };
        let count = tally.count(domain);
        match constraint.kind {
            ConstraintKind::HostPort | ConstraintKind::AntiAffinity { .. } => count == 0,
            ConstraintKind::Affinity { matches_itself } => {
                count > 0 || (matches_itself && self.would_be_first(batch))
            }
            ConstraintKind::Spread(skew) => {
                let afterwards = count + i64::from(skew.matches_itself);
                afterwards - tally.minimum(skew.min_domains) <= skew.max
            }
        }
    }

    /// Whether no pod that the batch's affinity asks for is anywhere yet.
    pub fn would_be_first(&self, batch: &Batch) -> bool {
        batch
            .constraints
            .iter()
            .filter(|constraint| matches!(constraint.kind, ConstraintKind::Affinity { .. }))
            .all(|affinity| self.tallies[affinity.tally].total == 0)
    }

    /// Puts pods of a batch on a node. A negative number takes them off again.
    pub fn place(&mut self, id: BatchId, batch: &Batch, node: NodeId, pods: i64) {
        for &(resource, need) in &batch.needs {
            self.free[node][resource] -= need * pods;
        }
        for &tally in &batch.counted_in {
            self.tallies[tally].add(node, pods);
        }
        *self.placed[id].entry(node).or_default() += pods;
        self.pending[id] -= pods;
    }
}
