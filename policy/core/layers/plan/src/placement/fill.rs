//! One likely outcome: the pods in the order of creation, on the emptiest nodes first, retried
//! until nothing moves.

use std::collections::HashMap;
use std::rc::Rc;

use super::batch::{Batch, Constraint};
use super::occupancy::Occupancy;
use super::problem::Problem;
use super::ranking::Ranking;
use super::tally::Topology;
use super::{BatchId, NodeId, ShapeId};
use crate::table::Table;

/// What batches must agree in to share a ranking of the nodes.
#[derive(PartialEq, Eq, Hash)]
struct RankingKey {
    shape: ShapeId,
    /// The key of the domains that take turns.
    turns: Option<String>,
    shared_exclusions: Vec<Constraint>,
}

pub(super) fn predict(problem: &Problem<'_>, start: &Occupancy) -> Occupancy {
    let mut occupancy = start.clone();
    let keys = ranking_keys(problem, start);
    let last_users: HashMap<_, _> = keys.iter().map(|(id, key)| (key, id)).collect();
    // A later batch can let an earlier one in, as when it brings the pod that an affinity asks for.
    loop {
        let before = occupancy.pending.clone();
        let mut rankings = HashMap::new();
        for (id, batch) in problem.batches.iter() {
            let key = &keys[id];
            if before[id] > 0 {
                let ranking = rankings.entry(key).or_insert_with(|| {
                    let turns = domains_in_turn(start, batch);
                    Ranking::new(&occupancy, batch, turns, key.shared_exclusions.clone())
                });
                deal_out(&mut occupancy, id, batch, ranking);
            }
            if last_users[key] == id {
                rankings.remove(key);
            }
        }
        if occupancy.pending == before {
            return occupancy;
        }
    }
}

/// The nodes that an exclusion closes are either skipped by each batch that has it, or dropped from
/// a ranking for those batches alone. The second pays off once they are many, and the square root
/// as the threshold keeps both the skipping and the number of rankings small.
fn ranking_keys(problem: &Problem<'_>, start: &Occupancy) -> Table<BatchId, RankingKey> {
    let mut users = start.tallies.map(|_| 0_usize);
    for constraint in problem
        .batches
        .values()
        .flat_map(|batch| &batch.constraints)
    {
        users[constraint.tally] += 1;
    }
    let many = problem.batches.len().isqrt();
    problem.batches.map(|batch| {
        let mut shared_exclusions = batch.constraints.clone();
        shared_exclusions.retain(|it| it.is_exclusion() && users[it.tally] > many);
        RankingKey {
            shape: batch.shape,
            turns: domains_in_turn(start, batch).map(|topology| topology.key.clone()),
            shared_exclusions,
        }
    })
}

/// Puts one pod on each node from the emptiest on, which is enough for most batches, and then
/// sweeps over those nodes again.
fn deal_out(occupancy: &mut Occupancy, id: BatchId, batch: &Batch, ranking: &mut Ranking) {
    let mut taken = Vec::new();
    while occupancy.pending[id] > 0 {
        let round = ranking.take_round(occupancy, batch);
        if round.is_empty() {
            sweep(occupancy, id, batch, taken.clone());
            break;
        }
        for &node in &round {
            if occupancy.pending[id] > 0 && occupancy.refusal(batch, node).is_none() {
                occupancy.place(id, batch, node, 1);
            }
        }
        taken.extend(round);
    }
    for node in taken {
        ranking.insert(occupancy, batch, node);
    }
}

/// Sweeps over some nodes until no pod of the batch is left or no node takes one.
fn sweep(occupancy: &mut Occupancy, id: BatchId, batch: &Batch, mut open: Vec<NodeId>) {
    let coarsest = domains_in_turn(occupancy, batch);
    while !open.is_empty() {
        if let Some(topology) = &coarsest {
            interleave(&mut open, topology);
        }
        let before = occupancy.pending[id];
        // A constraint must be asked again after every pod. Without one, a node can take its even
        // share at once.
        let share = if batch.constraints.is_empty() {
            (before / open.len() as i64).max(1)
        } else {
            1
        };
        let mut still_open = Vec::with_capacity(open.len());
        for node in open {
            match occupancy.refusal(batch, node) {
                Some(refusal) if refusal.is_final() => continue,
                Some(_) => {}
                None => {
                    let pods = share.min(batch.room(&occupancy.free[node]));
                    occupancy.place(id, batch, node, pods);
                }
            }
            if occupancy.pending[id] == 0 {
                return;
            }
            still_open.push(node);
        }
        if occupancy.pending[id] == before {
            return;
        }
        open = still_open;
    }
}

/// Of the topologies that the batch spreads over, the one with the fewest domains, but two at
/// least. Single nodes take turns anyway.
fn domains_in_turn(occupancy: &Occupancy, batch: &Batch) -> Option<Rc<Topology>> {
    let coarsest = batch
        .spread_tallies()
        .map(|tally| &occupancy.tallies[tally])
        .filter(|tally| tally.domains().len() > 1 && !tally.topology.is_per_node)
        .min_by_key(|tally| tally.domains().len())?;
    Some(coarsest.topology.clone())
}

/// Orders nodes so that the domains take turns. Otherwise a sweep would place only a few pods in
/// each.
fn interleave(nodes: &mut [NodeId], topology: &Topology) {
    let mut seen = topology.names.map(|_| 0_usize);
    nodes.sort_by_cached_key(|node| {
        let domain = topology.domain[*node]?;
        seen[domain] += 1;
        Some(seen[domain])
    });
}
