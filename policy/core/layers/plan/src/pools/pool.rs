//! One node pool, whichever autoscaler it belongs to.

use std::collections::BTreeMap;

use super::karpenter;
use super::labels::{Condition, OF_EVERY_MACHINE, POOL_LABEL, Wish, current_name};
use crate::placement::{Node, Taint};
use crate::{Amounts, Cause};

/// The key under which limits count whole nodes.
pub(super) const NODES: &str = "nodes";

/// The nodes that an autoscaler may add.
pub(super) struct Pool {
    pub name: String,
    pub autoscaler: Autoscaler,
    /// Where it is written.
    pub origin: Cause,
    /// What it allows for each label that it mentions.
    pub labels: BTreeMap<String, Vec<Condition>>,
    /// Those that keep pods away for good.
    pub taints: Vec<Taint>,
    /// What pods may request of one node, if that is known.
    pub allocatable: Option<Amounts>,
    /// What all of its nodes may have together.
    pub limits: Amounts,
    /// What they have now, if the pool says.
    pub in_use: Option<Amounts>,
    /// A heavier pool is tried first.
    pub weight: i64,
    /// Why it adds no node for any Pod, if that is so.
    pub idle: Option<&'static str>,
}

#[derive(PartialEq, Eq)]
pub(super) enum Autoscaler {
    Karpenter,
    /// Karpenter as EKS runs it in Auto Mode, where the labels have other names.
    EksAutoMode,
    /// Any other. Its pools come from the user's list.
    Other,
}

impl Pool {
    pub fn new(name: String, autoscaler: Autoscaler, origin: Cause) -> Self {
        Self {
            name,
            autoscaler,
            origin,
            labels: BTreeMap::new(),
            taints: Vec::new(),
            allocatable: None,
            limits: Amounts::default(),
            in_use: None,
            weight: 0,
            idle: None,
        }
    }

    pub fn is_karpenters(&self) -> bool {
        self.autoscaler != Autoscaler::Other
    }

    /// Adds a condition to those on a label.
    pub fn require(&mut self, key: &str, condition: Condition) {
        let conditions = self.labels.entry(current_name(key).to_owned());
        conditions.or_default().push(condition);
    }

    /// Whether its nodes may have a label that it does not mention.
    pub fn is_well_known(&self, key: &str) -> bool {
        OF_EVERY_MACHINE.contains(&key)
            || (self.is_karpenters() && karpenter::is_well_known(key, &self.autoscaler))
    }

    /// What it allows for a label.
    pub fn conditions(&self, key: &str) -> &[Condition] {
        match self.labels.get(key) {
            Some(conditions) => conditions,
            None if self.is_well_known(key) => &[],
            None => &[Condition::Absent],
        }
    }

    /// Whether it mentions a label, and allows a value that a Pod lists for it.
    pub fn offers(&self, wish: &Wish<'_>) -> bool {
        let Some(conditions) = self.labels.get(wish.key) else {
            return false;
        };
        let mut values = wish.condition.listed().into_iter().flatten();
        values.any(|value| conditions.iter().all(|it| it.holds(Some(value))))
    }

    /// Whether one of the cluster's nodes is its own.
    pub fn owns(&self, node: &Node) -> bool {
        if self.is_karpenters() {
            return node.label(POOL_LABEL) == Some(&self.name);
        }
        let has_label = |(key, conditions): (&String, &Vec<Condition>)| {
            conditions.iter().all(|it| it.holds(node.label(key)))
        };
        !self.labels.is_empty() && self.labels.iter().all(has_label)
    }

    /// Whether its limits or taints name a resource, as those of a pool for accelerators do.
    pub fn mentions(&self, resource: &str) -> bool {
        self.limits.get(resource).is_some() || self.taints.iter().any(|taint| taint.key == resource)
    }
}
