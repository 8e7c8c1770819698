//! Equal, empty nodes of one type: what one of them would take, and how the autoscaler scores that.

use rayward_ray::NodeType;

use super::demands::{Demand, DemandId};
use crate::table::{Id, Table, ids};

/// The label that `ray start` gives a running node by itself.
pub(super) const NODE_GROUP: &str = "ray.io/node-group";
/// Past this many fractional requests on one node, rounding errors are no longer added up one by
/// one.
const MOST_SUBTRACTIONS: i64 = 100_000;

ids! {
    /// A resource of one node type.
    ResourceId,
    /// A demand among those that one pool could take.
    OfferId,
}

/// Which nodes of a type a pool holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nodes {
    Running,
    /// Those that may still be launched.
    New,
}

pub(super) struct Pool<'a> {
    pub node_type: &'a NodeType,
    /// The nodes that are still empty.
    pub empty: i64,
    /// The nodes that have taken requests.
    pub filled: i64,
    /// What one node has.
    totals: Table<ResourceId, f64>,
    /// The demands that an empty node could take, in the order in which they are tried.
    pub offers: Table<OfferId, Offer>,
}

/// A demand as one pool sees it.
pub(super) struct Offer {
    pub demand: DemandId,
    /// What one request takes. Every amount is above zero.
    needs: Vec<(ResourceId, f64)>,
    /// The position of the first selector that the pool meets.
    pub selector: Option<usize>,
    /// The requests that the pool's nodes have taken.
    pub taken: i64,
}

/// What one node of a pool would take from the requests that are left.
pub(super) struct Trial {
    takes: Vec<(OfferId, i64)>,
    pub score: Score,
}

/// Compared in this order; higher wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Score {
    /// Higher for a demand's first selector than for its fallbacks.
    label_rank: usize,
    /// False for a node with GPUs that takes no request for any.
    spares_gpus: bool,
    resources_used: usize,
    least_use: f64,
    mean_use: f64,
    priority: i64,
}

impl Score {
    /// `amounts` are what the node has of each resource, and what would be left of that.
    pub fn new(
        label_rank: usize,
        spares_gpus: bool,
        resources_used: usize,
        amounts: impl IntoIterator<Item = (f64, f64)>,
        priority: i64,
    ) -> Self {
        // The use of a resource is its total times the cube of the share that is taken.
        let mut uses = Vec::new();
        for (total, free) in amounts {
            if total > 0.0 {
                let share = (total - free) / total;
                uses.push(total * share.powf(3.0));
            }
        }
        Self {
            label_rank,
            spares_gpus,
            resources_used,
            least_use: uses.iter().copied().reduce(f64::min).unwrap_or(0.0),
            mean_use: uses.iter().sum::<f64>() / uses.len().max(1) as f64,
            priority,
        }
    }
}

impl<'a> Pool<'a> {
    /// `demands` come in the order in which they are tried.
    pub fn new(
        node_type: &'a NodeType,
        nodes: Nodes,
        is_head: bool,
        demands: &[(DemandId, &Demand)],
    ) -> Self {
        let mut labels = node_type.labels.clone();
        if nodes == Nodes::Running {
            labels
                .entry(NODE_GROUP.to_owned())
                .or_insert_with(|| node_type.name.clone());
        }

        let mut offers = Table::default();
        for &(id, demand) in demands {
            let selectors = demand.selectors();
            let selector = selectors
                .iter()
                .position(|selector| selector.holds(&labels));
            if selector.is_none() && !selectors.is_empty() {
                continue;
            }
            if let Some(needs) = needs_on(node_type, demand) {
                offers.push(Offer {
                    demand: id,
                    needs,
                    selector,
                    taken: 0,
                });
            }
        }

        let empty = match nodes {
            Nodes::Running => node_type.running,
            Nodes::New => most_nodes(node_type, is_head) - node_type.running,
        };
        let totals = node_type.resources.values();
        Self {
            node_type,
            empty,
            filled: 0,
            totals: totals.map(|amount| *amount as f64).collect(),
            offers,
        }
    }

    /// What an empty node would take, if anything.
    pub fn trial(
        &self,
        demands: &Table<DemandId, Demand>,
        waiting: &Table<DemandId, i64>,
    ) -> Option<Trial> {
        let mut free = self.totals.clone();
        let mut takes = Vec::new();
        for (id, offer) in self.offers.iter() {
            let mut count = waiting[offer.demand];
            for &(resource, amount) in &offer.needs {
                count = subtract(free[resource], amount, count).times;
            }
            if count > 0 {
                for &(resource, amount) in &offer.needs {
                    free[resource] = subtract(free[resource], amount, count).left;
                }
                takes.push((id, count));
            }
        }
        if takes.is_empty() {
            return None;
        }
        let score = self.score(&takes, &free, demands);
        Some(Trial { takes, score })
    }

    fn score(
        &self,
        takes: &[(OfferId, i64)],
        free: &Table<ResourceId, f64>,
        demands: &Table<DemandId, Demand>,
    ) -> Score {
        let taken = || takes.iter().map(|(offer, _)| &self.offers[*offer]);
        let rank = |offer: &Offer| Some(demands[offer.demand].selectors().len() - offer.selector?);
        let is_used = |resource: &ResourceId| {
            let mut needs = taken().flat_map(|offer| &offer.needs);
            needs.any(|(needed, _)| needed == resource)
        };
        let gpus = self.node_type.resources.get("GPU");
        let has_gpus = gpus.is_some_and(|gpus| *gpus != 0);
        let wants_gpus = |offer: &Offer| demands[offer.demand].resources.contains_key("GPU");

        let totals = self.totals.iter();
        Score::new(
            taken().find_map(rank).unwrap_or(0),
            !has_gpus || taken().any(wants_gpus),
            self.totals.ids().filter(is_used).count(),
            totals.map(|(resource, total)| (*total, free[resource])),
            self.node_type.priority,
        )
    }

    /// How many requests of each demand a trial takes.
    pub fn requests_in(&self, trial: &Trial) -> impl Iterator<Item = (DemandId, i64)> {
        let takes = trial.takes.iter();
        takes.map(|(offer, count)| (self.offers[*offer].demand, *count))
    }

    /// Lets this many nodes take what the trial took.
    pub fn fill(&mut self, trial: &Trial, nodes: i64, waiting: &mut Table<DemandId, i64>) {
        self.empty -= nodes;
        self.filled += nodes;
        for &(offer, count) in &trial.takes {
            let offer = &mut self.offers[offer];
            offer.taken += count * nodes;
            waiting[offer.demand] -= count * nodes;
        }
    }
}

/// The most nodes of a type. The head does not count against `max_workers`.
pub(super) fn most_nodes(node_type: &NodeType, is_head: bool) -> i64 {
    node_type.max_workers.saturating_add(is_head.into())
}

/// What one request takes on a node of this type, unless the type lacks one of its resources.
fn needs_on(node_type: &NodeType, demand: &Demand) -> Option<Vec<(ResourceId, f64)>> {
    let mut needs = Vec::new();
    for (name, &amount) in &demand.resources {
        if amount > 0.0 {
            let position = node_type.resources.keys().position(|key| key == name)?;
            needs.push((ResourceId::at(position), amount));
        }
    }
    Some(needs)
}

struct Subtracted {
    times: i64,
    left: f64,
}

/// Takes `amount` from `free` as often as that works, up to `most` times.
///
/// Ray subtracts floats one request at a time, so twenty times 0.1 is more than 2.
fn subtract(free: f64, amount: f64, most: i64) -> Subtracted {
    let mut result = Subtracted {
        times: 0,
        left: free,
    };
    if most == 0 || amount > free {
        return result;
    }
    let quotient = (free.div_euclid(amount) as i64).min(most);
    // Whole amounts have no rounding errors to add up.
    if amount.fract() == 0.0 || quotient > MOST_SUBTRACTIONS {
        return Subtracted {
            times: quotient,
            left: (free - amount * quotient as f64).max(0.0),
        };
    }
    while result.times < most && amount <= result.left {
        result.times += 1;
        result.left -= amount;
    }
    result
}
