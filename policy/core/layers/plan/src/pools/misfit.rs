//! A Pod that no pool would ever add a node for, which is what `check` asks.

use rayward_base::tree::{Node, Place};
use rayward_kuberay::model::PodSpec;

use super::labels::{POOL_LABEL, Wish};
use super::obstacles::{ObstacleKind, Request};
use super::pool::Pool;
use super::{Pools, karpenter};
use crate::input::SideText;
use crate::{Cause, Inventory, placement};

/// A Pod that no pool suits, with the nearest pool and the one requirement that fails.
#[derive(Clone, Debug)]
pub struct Misfit {
    /// The name of that pool.
    pub pool: String,
    /// Where it is written.
    pub origin: Cause,
    /// What follows its name in a sentence about the requirement.
    pub clause: String,
    /// The field of the Pod to edit.
    pub at: Place,
    /// Whether a toleration is what is missing.
    pub is_taint: bool,
    /// What shows that the Pod is meant for these pools.
    pub aim: Aim,
}

/// The signs that a Pod is meant for the known pools, and not for nodes that no input shows.
#[derive(Clone, Debug)]
pub struct Aim {
    /// The NodePools that it selects by name. It can run on no others, unless this is empty.
    pub named_pools: Vec<String>,
    /// Whether it needs a label that only Karpenter's nodes have.
    pub needs_karpenter: bool,
    /// Whether it selects a label that some pool defines itself, whatever the value.
    pub selects_custom_key: bool,
    /// Whether it selects such a label of the nearest pool, with the pool's value.
    pub selects_custom_value: bool,
    /// Whether the taint that stops it has the key of such a label, as on dedicated nodes.
    pub selects_tainted_label: bool,
}

impl Pools {
    /// The pools among some objects, at their best: what their `status` says is passed over. `None`
    /// if one has an error.
    pub fn among(objects: impl Iterator<Item = Node>) -> Option<Self> {
        let text = SideText::of_objects(objects);
        let mut pools = Self::read(&Inventory::of_text(&text))?;
        for pool in &mut pools.0 {
            // It may get ready, or have its fixed nodes already.
            pool.idle = None;
        }
        Some(pools)
    }

    /// Why no pool suits a Pod, if that is so even where it may tolerate its accelerators' taints.
    pub fn misfit(&self, pod: PodSpec<'_>) -> Option<Misfit> {
        let request = Request::new(pod, true);
        let (pool, obstacle) = self.nearest(&request)?;
        let wishes = || request.alternatives.iter().flatten();
        let met_keys: Vec<_> = wishes()
            .filter(|wish| is_custom(pool, wish.key) && pool.offers(wish))
            .map(|wish| wish.key)
            .collect();
        let is_custom_key = |wish: &Wish<'_>| self.0.iter().any(|it| is_custom(it, wish.key));
        let needs_karpenter = |wishes: &Vec<Wish<'_>>| {
            let mut needed = wishes.iter().filter(|wish| !wish.condition.holds(None));
            needed.any(|wish| karpenter::is_own_label(wish.key))
        };
        let taint = match &obstacle.kind {
            ObstacleKind::Taint(key) => Some(key.as_str()),
            _ => None,
        };
        let aim = Aim {
            named_pools: named_pools(&request.alternatives).unwrap_or_default(),
            needs_karpenter: request.alternatives.iter().all(needs_karpenter),
            selects_custom_key: wishes().any(is_custom_key),
            selects_custom_value: !met_keys.is_empty(),
            selects_tainted_label: taint.is_some_and(|key| met_keys.contains(&key)),
        };
        Some(Misfit {
            pool: pool.name.clone(),
            origin: pool.origin.clone(),
            is_taint: taint.is_some(),
            clause: obstacle.clause,
            at: obstacle.at,
            aim,
        })
    }
}

/// Whether one of some Nodes would take a Pod if it were empty. One that cannot be read might.
pub fn may_fit_a_node(pod: PodSpec<'_>, nodes: impl Iterator<Item = Node>) -> bool {
    let text = SideText::of_objects(nodes);
    placement::fits_an_empty_node(pod, &Inventory::of_text(&text).nodes).unwrap_or(true)
}

fn is_custom(pool: &Pool, key: &str) -> bool {
    pool.labels.contains_key(key) && !pool.is_well_known(key)
}

/// `None` if some alternative names no pool.
fn named_pools(alternatives: &[Vec<Wish<'_>>]) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for wishes in alternatives {
        let mut on_pool = wishes.iter().filter(|wish| wish.key == POOL_LABEL);
        names.extend_from_slice(on_pool.find_map(|wish| wish.condition.listed())?);
    }
    Some(names)
}
