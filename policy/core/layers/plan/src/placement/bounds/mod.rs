//! The fewest and the most pods of a batch that can end up running.
//!
//! # What is bounded
//!
//! A *run* places pods one at a time, in any order, each on any node that passes the filters at
//! that moment. It ends when no node takes any pending pod. For each batch, [`running`] gives a
//! range that holds its number of running pods at the end of every run. The range may be wider than
//! need be, but never narrower. So where its ends meet, the count is proved.
//!
//! Everything rests on one fact: no pod ever leaves. Free resources only shrink, and tallies only
//! grow.
//!
//! # The most
//!
//! A node's *best room* is how many of the batch's pods it takes if no other planned pod comes.
//! Other pods cannot add to that: they free no resources, lift no barrier, and reopen no domain
//! that a host port or an anti-affinity has closed. They *can* meet an affinity or even out a
//! spread, so those constraints are taken as passed, unless their tally counts no planned pod and
//! so never changes. The most is the sum of the best room, or the size of the batch if that is
//! less.
//!
//! # The fewest
//!
//! If a run ends with a pod of the batch pending, every node refuses it, so the batch has used all
//! the room that the other batches left. Hence the fewest is the room that they leave at worst, or
//! the size of the batch if that is less. There are two ways to bound what they take. Each is sound
//! alone, so the one that leaves more counts:
//!
//! 1. **Node by node.** Let every other batch put on *each* node as many pods as it could ever put
//!    there, and let it close every domain that it could reach. What remains is the *safe room*.
//!    This is tight when batches use different nodes.
//! 2. **In all.** One pod that takes `t` of a resource, of which ours need `n`, costs us
//!    `ceil(t / n)` places at most. One that we must avoid also costs us the best room of a domain.
//!    Add that up over all pods that can run, and take it from the best room. This is tight when
//!    the other batches are small.
//!
//! # An example
//!
//! Two nodes have 4 CPUs each. Batch A is six pods of 1 CPU, and batch B is one pod of 2 CPUs.
//!
//! | | Best room | Node by node | In all | Range |
//! |---|---|---|---|---|
//! | A | 4 + 4 | 2 + 2 = 4 | 8 - 1 × 2 = 6 | 6 to 6 |
//! | B | 2 + 2 | 0 + 0 = 0 | 4 - 6 × 1, so 0 | 0 to 1 |
//!
//! All of A runs, whatever happens. B is open, and rightly so: A may go first and leave one CPU on
//! each node.
//!
//! # Constraints on domains
//!
//! A constraint can also hold a batch back where nodes still have room. [`domains`] gives the range
//! under one such constraint. With several, each upper bound still holds, since a further filter
//! adds no pod beyond it. The lower bounds do not: each assumes that its own constraint is the only
//! reason why a node with room refuses. The fewest is then 0.

mod domains;
mod plenty;

use std::iter::Sum;

use super::batch::{Batch, Constraint};
use super::occupancy::Occupancy;
use super::tally::Tally;
use super::{BatchId, DomainId, NodeId, ResourceId, TallyId};
use crate::table::Table;

/// Every batch is compared with every other, which is not done for more than this many. Then only
/// [`plenty`] can prove a count.
const MOST_BATCHES: usize = 256;

/// A range of counts, with both ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Bounds {
    pub fewest: i64,
    pub most: i64,
}

impl Bounds {
    pub fn exactly(count: i64) -> Self {
        Self {
            fewest: count,
            most: count,
        }
    }

    pub fn is_exact(self) -> bool {
        self.fewest == self.most
    }

    /// Widens the range to hold a count.
    pub fn include(&mut self, count: i64) {
        self.fewest = self.fewest.min(count);
        self.most = self.most.max(count);
    }
}

impl Sum for Bounds {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, bounds| Self {
            fewest: sum.fewest + bounds.fewest,
            most: sum.most + bounds.most,
        })
    }
}

/// The range of each batch's running pods.
pub(super) fn running(
    batches: &Table<BatchId, Batch>,
    start: &Occupancy,
) -> Table<BatchId, Bounds> {
    let coarse = plenty::running(batches, start);
    if batches.len() > MOST_BATCHES || coarse.values().all(|bounds| bounds.is_exact()) {
        return coarse;
    }
    let prover = Prover::new(batches, start);
    let mut proved = Table::default();
    for batch in batches.ids() {
        let mut bounds = coarse[batch];
        if !bounds.is_exact() {
            bounds = prover.bounds(batch, &proved);
        }
        proved.push(bounds);
    }
    proved
}

/// What each batch could do if it were alone.
struct Prover<'a> {
    batches: &'a Table<BatchId, Batch>,
    /// The nodes before any planned pod is placed.
    start: &'a Occupancy,
    /// The batches that each tally counts.
    counted: Table<TallyId, Vec<BatchId>>,
    best_room: Table<BatchId, Table<NodeId, i64>>,
    /// How many pods a batch places at best.
    most: Table<BatchId, i64>,
    /// What would be taken if every batch put all that it could on this node. That can be far more
    /// than the node has.
    worst_load: Table<NodeId, Table<ResourceId, i128>>,
}

/// What the other batches can take from one.
struct Interference {
    /// The room that they cannot take: the bound node by node.
    safe_room: Table<NodeId, i64>,
    /// How many places they can take, wherever those are: the bound in all.
    places_taken: i64,
}

/// How many pods of a batch some nodes take.
#[derive(Clone, Copy, Default)]
struct Room {
    best: i64,
    safe: i64,
}

/// A batch's room, summed up by the domains of one tally.
struct RoomByDomain {
    domains: Table<DomainId, Room>,
    /// On the nodes that are in no domain.
    outside: Room,
}

impl<'a> Prover<'a> {
    fn new(batches: &'a Table<BatchId, Batch>, start: &'a Occupancy) -> Self {
        let mut counted = start.tallies.map(|_| Vec::new());
        for (id, batch) in batches.iter() {
            for &tally in &batch.counted_in {
                counted[tally].push(id);
            }
        }
        let best_room = batches.map(|batch| best_room(batch, start, &counted));

        let mut most = Table::default();
        let mut worst_load = start.free.map(|free| free.map(|_| 0));
        for (id, batch) in batches.iter() {
            most.push(best_room[id].values().sum::<i64>().min(batch.pods));
            for (node, room) in best_room[id].iter() {
                let pods = batch.pods.min(*room);
                for &(resource, need) in &batch.needs {
                    worst_load[node][resource] += i128::from(need * pods);
                }
            }
        }
        Self {
            batches,
            start,
            counted,
            best_room,
            most,
            worst_load,
        }
    }

    /// `proved` holds the bounds of the batches before this one.
    fn bounds(&self, id: BatchId, proved: &Table<BatchId, Bounds>) -> Bounds {
        let interference = self.interference(id);
        let by_constraint: Vec<Bounds> = self
            .constraints_on_domains(&self.batches[id])
            .into_iter()
            .map(|constraint| self.bounds_under(constraint, id, &interference, proved))
            .collect();

        let fewest = match by_constraint.as_slice() {
            [] => {
                let everywhere = Room {
                    best: self.best_room[id].values().sum(),
                    safe: interference.safe_room.values().sum(),
                };
                everywhere.at_worst(&interference)
            }
            [only] => only.fewest,
            _ => 0,
        };
        let upper_bounds = by_constraint.iter().map(|bounds| bounds.most);
        let most = upper_bounds.fold(self.most[id], i64::min);
        Bounds {
            fewest: fewest.clamp(0, most),
            most,
        }
    }

    /// The constraints that say more than the room of each node does.
    fn constraints_on_domains(&self, batch: &Batch) -> Vec<Constraint> {
        let topology = |constraint: &Constraint| &self.start.tallies[constraint.tally].topology;
        let mut constraints = batch.constraints.clone();
        constraints.retain(|constraint| {
            if constraint.is_exclusion() {
                // One pod to a node is in the best room, and other batches are in the interference.
                batch.excludes_itself(*constraint) && !topology(constraint).is_per_node
            } else {
                !self.counted[constraint.tally].is_empty()
            }
        });
        // A pod that avoids its like is held back by its own term and by theirs, which is one
        // limit.
        constraints.dedup_by(|one, other| {
            one.is_exclusion() && other.is_exclusion() && topology(one).key == topology(other).key
        });
        constraints
    }

    fn interference(&self, id: BatchId) -> Interference {
        let batch = &self.batches[id];
        let best_room = &self.best_room[id];
        let nodes = || best_room.ids();
        let mut safe_room: Table<NodeId, i64> = nodes()
            .map(|node| self.room_under_worst_load(id, node))
            .collect();

        // The places that one pod of each other batch can take, first through its requests.
        let mut cost_per_pod = self.batches.map(|_| 0);
        let largest_node = best_room.values().copied().max().unwrap_or(0);
        let contested: Vec<_> = nodes()
            .filter(|node| safe_room[*node] < best_room[*node])
            .collect();
        for (other, rival) in self.batches.iter() {
            if other != id
                && contested
                    .iter()
                    .any(|node| self.best_room[other][*node] > 0)
            {
                cost_per_pod[other] = displaced_by_one(batch, rival).min(largest_node);
            }
        }

        // A pod that the batch must avoid also closes its whole domain.
        for constraint in &batch.constraints {
            if !constraint.is_exclusion() {
                continue;
            }
            let tally = &self.start.tallies[constraint.tally];
            let reachable = self.reachable_by_others(constraint.tally, id);
            let largest_domain = RoomByDomain::new(tally, best_room, &safe_room)
                .domains
                .iter()
                .filter(|(domain, _)| reachable[*domain])
                .map(|(_, room)| room.best)
                .max();
            for other in self.others_counted(constraint.tally, id) {
                cost_per_pod[other] += largest_domain.unwrap_or(0);
            }
            for node in nodes() {
                if tally
                    .domain_of(node)
                    .is_some_and(|domain| reachable[domain])
                {
                    safe_room[node] = 0;
                }
            }
        }

        let places_taken = cost_per_pod
            .iter()
            .map(|(other, cost)| cost.saturating_mul(self.most[other]))
            .fold(0, i64::saturating_add);
        Interference {
            safe_room,
            places_taken,
        }
    }

    /// The room on a node once every other batch has put there all that it could.
    fn room_under_worst_load(&self, id: BatchId, node: NodeId) -> i64 {
        let batch = &self.batches[id];
        let mut room = self.best_room[id][node];
        let own_pods = room.min(batch.pods);
        for &(resource, need) in &batch.needs {
            let taken_by_others = self.worst_load[node][resource] - i128::from(need * own_pods);
            let left = (i128::from(self.start.free[node][resource]) - taken_by_others).max(0);
            room = room.min((left / i128::from(need)) as i64);
        }
        room
    }

    /// The other batches that the tally counts, and that can run at all.
    fn others_counted(&self, tally: TallyId, id: BatchId) -> impl Iterator<Item = BatchId> {
        let counted = self.counted[tally].iter().copied();
        counted.filter(move |other| *other != id && self.most[*other] > 0)
    }

    /// Whether a pod of one of those batches could land in each domain.
    fn reachable_by_others(&self, tally_id: TallyId, id: BatchId) -> Table<DomainId, bool> {
        let tally = &self.start.tallies[tally_id];
        let mut reachable = tally.topology.names.map(|_| false);
        let others: Vec<_> = self.others_counted(tally_id, id).collect();
        for (node, load) in self.worst_load.iter() {
            // A node without any load is one that no batch can use.
            if let Some(domain) = tally.domain_of(node)
                && !reachable[domain]
                && load.values().any(|amount| *amount > 0)
            {
                reachable[domain] = others.iter().any(|other| self.best_room[*other][node] > 0);
            }
        }
        reachable
    }
}

/// How many of a batch's pods each node takes at best.
fn best_room(
    batch: &Batch,
    start: &Occupancy,
    counted: &Table<TallyId, Vec<BatchId>>,
) -> Table<NodeId, i64> {
    let constraints = || batch.constraints.iter().copied();
    // A node that fails one of these at the start fails it for ever.
    let lasting: Vec<_> = constraints()
        .filter(|constraint| constraint.is_exclusion() || counted[constraint.tally].is_empty())
        .collect();
    let one_per_domain: Vec<_> = constraints()
        .filter(|constraint| batch.excludes_itself(*constraint))
        .map(|constraint| &start.tallies[constraint.tally])
        .collect();

    let room_on = |node: NodeId| {
        let passes = |constraint: &Constraint| start.passes(batch, *constraint, node);
        if batch.barriers[node].is_some() || !lasting.iter().all(passes) {
            return 0;
        }
        let room = batch.room(&start.free[node]);
        let takes_only_one = one_per_domain
            .iter()
            .any(|tally| tally.domain_of(node).is_some());
        if takes_only_one { room.min(1) } else { room }
    };
    start.free.ids().map(room_on).collect()
}

/// The most pods of `batch` whose resources one pod of `other` can take.
fn displaced_by_one(batch: &Batch, other: &Batch) -> i64 {
    let by_resource = batch.needs.iter().map(|&(resource, need)| {
        let taken = other.need(resource).unsigned_abs();
        taken.div_ceil(need.unsigned_abs()) as i64
    });
    by_resource.max().unwrap_or(0)
}

impl Room {
    /// The room if no more than `limit` pods may come.
    fn up_to(self, limit: i64) -> Self {
        Self {
            best: self.best.min(limit.max(0)),
            safe: self.safe.min(limit.max(0)),
        }
    }

    /// The room that is left whatever the others do: the better of the two bounds.
    fn at_worst(self, interference: &Interference) -> i64 {
        let in_all = self.best.saturating_sub(interference.places_taken);
        self.safe.max(in_all)
    }
}

impl Sum for Room {
    fn sum<I: Iterator<Item = Self>>(rooms: I) -> Self {
        rooms.fold(Self::default(), |sum, room| Self {
            best: sum.best + room.best,
            safe: sum.safe + room.safe,
        })
    }
}

impl RoomByDomain {
    fn new(tally: &Tally, best: &Table<NodeId, i64>, safe: &Table<NodeId, i64>) -> Self {
        let mut domains = tally.topology.names.map(|_| Room::default());
        let mut outside = Room::default();
        for node in best.ids() {
            let room = match tally.domain_of(node) {
                Some(domain) => &mut domains[domain],
                None => &mut outside,
            };
            room.best += best[node];
            room.safe += safe[node];
        }
        Self { domains, outside }
    }
}
