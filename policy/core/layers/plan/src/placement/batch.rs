//! The pods to place, and what they ask of a node.

use std::rc::Rc;

use super::barriers::Barrier;
use super::{GroupId, NodeId, ResourceId, ShapeId, TallyId};
use crate::table::Table;

/// Pods that no filter tells apart: a group, or one replica or host of it.
pub(super) struct Batch {
    pub group: GroupId,
    pub shape: ShapeId,
    /// How many there are.
    pub pods: i64,
    /// What one pod takes. Every amount is above zero.
    pub needs: Vec<(ResourceId, i64)>,
    pub barriers: Rc<Table<NodeId, Option<Barrier>>>,
    pub constraints: Vec<Constraint>,
    /// The tallies that count its pods.
    pub counted_in: Vec<TallyId>,
}

impl Batch {
    /// How many of its pods these free resources hold.
    pub fn room(&self, free: &Table<ResourceId, i64>) -> i64 {
        let by_resource = self
            .needs
            .iter()
            .map(|(resource, need)| free[*resource] / need);
        by_resource.min().unwrap_or(0).max(0)
    }

    /// What one pod takes of a resource.
    pub fn need(&self, resource: ResourceId) -> i64 {
        let listed = self.needs.iter().find(|(listed, _)| *listed == resource);
        listed.map_or(0, |(_, need)| *need)
    }

    /// Whether the constraint keeps the batch's own pods apart.
    pub fn excludes_itself(&self, constraint: Constraint) -> bool {
        constraint.is_exclusion() && self.counted_in.contains(&constraint.tally)
    }

    /// The tallies of its spread constraints.
    pub fn spread_tallies(&self) -> impl Iterator<Item = TallyId> {
        self.constraints
            .iter()
            .filter(|constraint| matches!(constraint.kind, ConstraintKind::Spread(_)))
            .map(|constraint| constraint.tally)
    }
}

/// A filter that depends on where other pods are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Constraint {
    pub kind: ConstraintKind,
    /// The count of those pods.
    pub tally: TallyId,
}

impl Constraint {
    /// Whether one counted pod closes a domain.
    pub fn is_exclusion(self) -> bool {
        matches!(
            self.kind,
            ConstraintKind::HostPort | ConstraintKind::AntiAffinity { .. }
        )
    }
}

/// Reasons are told in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum ConstraintKind {
    /// No counted pod may be on the node.
    HostPort,
    /// The domain may not get too far ahead of the emptiest one.
    Spread(Skew),
    /// A counted pod must be in the domain. A pod that matches its own terms may be the first of
    /// them, and then goes anywhere: otherwise such pods would wait for each other for ever.
    Affinity { matches_itself: bool },
    /// No counted pod may be in the domain, by this pod's own term or by theirs.
    AntiAffinity { is_own: bool },
}

/// The numbers of a spread constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Skew {
    pub max: i64,
    pub min_domains: usize,
    pub matches_itself: bool,
}
