//! A proof that all pods of a batch run because there is plenty of room. It is coarser than the
//! rest of `bounds`, but looks at the nodes once for each shape and not for each batch.
//!
//! Take a batch whose only constraints close single nodes. If a run ends with one of its pods
//! pending, each node that it may use is either closed or full.
//!
//! - No more nodes are closed than there are pods that the batch avoids. At worst those are the
//!   nodes with the most room.
//! - A pod that takes `t` of a resource, of which ours need `n`, fills `ceil(t / n)` places at
//!   most.
//!
//! So if the other nodes have as many places as all planned pods together can fill, one place is
//! left for as long as one of ours is pending, and no run ends that way.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Bounds, displaced_by_one};
use crate::placement::batch::Batch;
use crate::placement::occupancy::Occupancy;
use crate::placement::{BatchId, ShapeId, TallyId};
use crate::table::Table;

/// The batches of one shape.
struct Shape<'a> {
    example: &'a Batch,
    batches: Vec<BatchId>,
    pods: i64,
}

pub(super) fn running(
    batches: &Table<BatchId, Batch>,
    start: &Occupancy,
) -> Table<BatchId, Bounds> {
    let mut shapes = BTreeMap::<ShapeId, Shape<'_>>::new();
    let mut most_counted = start.tallies.map(|tally| tally.total);
    for (id, batch) in batches.iter() {
        let shape = shapes.entry(batch.shape).or_insert(Shape {
            example: batch,
            batches: Vec::new(),
            pods: 0,
        });
        shape.batches.push(id);
        shape.pods = shape.pods.saturating_add(batch.pods);
        for &tally in &batch.counted_in {
            most_counted[tally] = most_counted[tally].saturating_add(batch.pods);
        }
    }

    let mut bounds = batches.map(|_| Bounds::default());
    for shape in shapes.values() {
        let places = places_without_roomiest(shape.example, start);
        let largest_node = places[0] - places.get(1).unwrap_or(&0);
        let filled = shapes
            .values()
            .map(|rival| {
                let by_one = displaced_by_one(shape.example, rival.example).min(largest_node);
                by_one.saturating_mul(rival.pods)
            })
            .fold(0, i64::saturating_add);
        for &id in &shape.batches {
            let batch = &batches[id];
            let closed = most_closed_nodes(batch, start, &most_counted);
            let open_places = closed.and_then(|closed| places.get(closed));
            let has_plenty = open_places.is_some_and(|open| *open > 0 && *open >= filled);
            bounds[id] = Bounds {
                fewest: if has_plenty { batch.pods } else { 0 },
                most: batch.pods.min(places[0]),
            };
        }
    }
    bounds
}

/// At position `n`, how many of the batch's pods the nodes hold without the `n` roomiest.
fn places_without_roomiest(batch: &Batch, start: &Occupancy) -> Vec<i64> {
    let usable = start
        .free
        .iter()
        .filter(|(node, _)| batch.barriers[*node].is_none());
    let mut rooms: Vec<_> = usable.map(|(_, free)| batch.room(free)).collect();
    rooms.sort_unstable_by_key(|room| Reverse(*room));
    let mut left: i64 = rooms.iter().sum();
    let mut places = vec![left];
    for room in rooms {
        left -= room;
        places.push(left);
    }
    places
}

/// `None` if the batch has a constraint that does anything but close single nodes.
fn most_closed_nodes(
    batch: &Batch,
    start: &Occupancy,
    most_counted: &Table<TallyId, i64>,
) -> Option<usize> {
    let mut closed: i64 = 0;
    for constraint in &batch.constraints {
        if !constraint.is_exclusion() || !start.tallies[constraint.tally].topology.is_per_node {
            return None;
        }
        closed = closed.saturating_add(most_counted[constraint.tally]);
    }
    closed.try_into().ok()
}
