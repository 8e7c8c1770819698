//! The nodes from the emptiest to the fullest, for all batches that would rank them alike.
//!
//! To sort all nodes for each batch would cost groups times nodes. A ranking is built once, and
//! hands out only as many nodes as a batch needs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use super::NodeId;
use super::batch::{Batch, Constraint};
use super::occupancy::Occupancy;
use super::tally::Topology;
use crate::table::Id;

/// A node with its room. Room only shrinks, so an entry that is out of date ranks too high, and is
/// corrected when it comes to the top.
type Entry = (i64, Reverse<NodeId>);

pub(super) struct Ranking {
    /// The topology whose domains take turns, if any.
    topology: Option<Rc<Topology>>,
    /// One heap for each of those domains, or else a single one.
    heaps: Vec<BinaryHeap<Entry>>,
    /// Exclusions that all of the batches have. A node that fails one is dropped for good.
    shared: Vec<Constraint>,
}

impl Ranking {
    pub fn new(
        occupancy: &Occupancy,
        batch: &Batch,
        topology: Option<Rc<Topology>>,
        shared: Vec<Constraint>,
    ) -> Self {
        let domains = topology.as_ref().map_or(1, |topology| topology.names.len());
        let mut ranking = Self {
            topology,
            heaps: vec![BinaryHeap::new(); domains],
            shared,
        };
        for node in occupancy.free.ids() {
            if batch.barriers[node].is_none() {
                ranking.insert(occupancy, batch, node);
            }
        }
        ranking
    }

    /// Adds a node that has room, or gives back one that was taken.
    pub fn insert(&mut self, occupancy: &Occupancy, batch: &Batch, node: NodeId) {
        let domain = self.topology.as_ref().and_then(|it| it.domain[node]);
        let room = batch.room(&occupancy.free[node]);
        if room > 0 {
            self.heaps[domain.map_or(0, Id::position)].push((room, Reverse(node)));
        }
    }

    /// Takes out the emptiest node of each domain, the emptiest of them first.
    pub fn take_round(&mut self, occupancy: &Occupancy, batch: &Batch) -> Vec<NodeId> {
        let mut round = Vec::new();
        for heap in &mut self.heaps {
            while let Some((noted_room, Reverse(node))) = heap.pop() {
                let room = batch.room(&occupancy.free[node]);
                let passes = |exclusion: &Constraint| occupancy.passes(batch, *exclusion, node);
                if room == 0 || !self.shared.iter().all(passes) {
                    continue;
                }
                if room == noted_room {
                    round.push((Reverse(room), node));
                    break;
                }
                heap.push((room, Reverse(node)));
            }
        }
        round.sort_unstable();
        round.into_iter().map(|(_, node)| node).collect()
    }
}
