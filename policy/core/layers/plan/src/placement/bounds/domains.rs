//! The bounds of a batch under one constraint on domains.
//!
//! Each lower bound looks at a run that ends with a pod of the batch pending. A domain is *full* if
//! its nodes have no room for that pod. Then the batch has at least the domain's room at worst
//! there. Every domain that is not full must be one that the constraint refuses.

use super::{Bounds, Interference, Prover, Room, RoomByDomain};
use crate::placement::batch::{Constraint, ConstraintKind, Skew};
use crate::placement::{BatchId, DomainId, TallyId};
use crate::table::Table;

/// One batch under one constraint.
struct Case<'a> {
    prover: &'a Prover<'a>,
    batch: BatchId,
    tally: TallyId,
    room: RoomByDomain,
    interference: &'a Interference,
}

impl Prover<'_> {
    /// The bounds if this were the batch's only constraint on domains.
    pub(super) fn bounds_under(
        &self,
        constraint: Constraint,
        batch: BatchId,
        interference: &Interference,
        proved: &Table<BatchId, Bounds>,
    ) -> Bounds {
        let tally = &self.start.tallies[constraint.tally];
        let case = Case {
            prover: self,
            batch,
            tally: constraint.tally,
            room: RoomByDomain::new(tally, &self.best_room[batch], &interference.safe_room),
            interference,
        };
        match constraint.kind {
            ConstraintKind::HostPort | ConstraintKind::AntiAffinity { .. } => case.one_per_domain(),
            ConstraintKind::Spread(skew) => case.spread(skew),
            ConstraintKind::Affinity { matches_itself } => {
                let may_be_first =
                    matches_itself && self.start.would_be_first(&self.batches[batch]);
                case.affinity(may_be_first, proved)
            }
        }
    }
}

impl Case<'_> {
    /// The pods avoid each other. A domain takes one, and refuses only once it has one or is full.
    /// Nodes without the label are not limited.
    fn one_per_domain(&self) -> Bounds {
        let inside = self.room.domains.values().map(|room| room.up_to(1));
        let room: Room = inside.chain([self.room.outside]).sum();
        Bounds {
            fewest: room.at_worst(self.interference),
            most: room.best,
        }
    }

    /// No pod takes a domain more than `maxSkew` above the minimum, and the minimum only rises.
    ///
    /// **The most.** The final minimum is at most what any one domain can hold: its count now, its
    /// best room, and the counted pods of other batches. No domain is filled past that plus
    /// `maxSkew`.
    ///
    /// **The fewest.** The constraint never refuses the emptiest domain, so that one ends up full,
    /// which bounds the final minimum from below. Every other domain is full or has reached the
    /// minimum plus `maxSkew`. Each counted pod of another batch may stand in for one of ours.
    ///
    /// With zones that have room for 4, 4 and 1, and `maxSkew: 1`, the minimum ends at 1 by both
    /// arguments. So exactly 2 + 2 + 1 pods run.
    fn spread(&self, skew: Skew) -> Bounds {
        let prover = self.prover;
        if !prover.counted[self.tally].contains(&self.batch) {
            // The batch's own pods do not move the counts, so neither argument applies.
            return Bounds {
                fewest: 0,
                most: i64::MAX,
            };
        }
        let tally = &prover.start.tallies[self.tally];
        let reachable = prover.reachable_by_others(self.tally, self.batch);
        let others = prover.others_counted(self.tally, self.batch);
        let pods_of_others: i64 = others.map(|other| prover.most[other]).sum();

        // With fewer domains than `minDomains`, the minimum stays 0 and may refuse any domain.
        let least_over_domains = |value: &dyn Fn(DomainId) -> i64| {
            if tally.domains().len() < skew.min_domains {
                return 0;
            }
            tally.domains().map(value).min().unwrap_or(0)
        };
        let lowest_minimum =
            least_over_domains(&|domain| tally.count(domain) + self.room_at_worst(domain));
        let highest_minimum = least_over_domains(&|domain| {
            let from_others = if reachable[domain] { pods_of_others } else { 0 };
            tally.count(domain) + self.room.domains[domain].best + from_others
        });
        let room_at_minimum = |minimum: i64| -> Room {
            let allowed = |domain: DomainId| minimum + skew.max - tally.count(domain);
            let rooms = tally
                .domains()
                .map(|domain| self.room.domains[domain].up_to(allowed(domain)));
            rooms.sum()
        };

        let in_all_domains =
            room_at_minimum(lowest_minimum).at_worst(self.interference) - pods_of_others;
        let in_the_full_domain = least_over_domains(&|domain| self.room_at_worst(domain));
        Bounds {
            fewest: in_all_domains.max(in_the_full_domain),
            most: room_at_minimum(highest_minimum).best,
        }
    }

    /// A domain opens when a counted pod lands in it, and stays open.
    ///
    /// **The most.** Only those domains can open that hold such a pod now or that another batch can
    /// bring one to, and one more if a pod of this batch may be the first.
    ///
    /// **The fewest.** The domains that are open now end up full. And if some counted pod is sure
    /// to run, the domain that it picks ends up full, though it may pick the one with the least
    /// room.
    fn affinity(&self, may_be_first: bool, proved: &Table<BatchId, Bounds>) -> Bounds {
        let prover = self.prover;
        let tally = &prover.start.tallies[self.tally];
        let reachable = prover.reachable_by_others(self.tally, self.batch);
        let rooms = &self.room.domains;
        let room_in = |is_included: &dyn Fn(DomainId) -> bool| -> Room {
            let included = rooms.ids().filter(|domain| is_included(*domain));
            included.map(|domain| rooms[domain]).sum()
        };

        let mut fewest = room_in(&|domain| tally.count(domain) > 0).at_worst(self.interference);
        let mut others = prover.others_counted(self.tally, self.batch);
        if may_be_first || others.any(|other| self.surely_opens_a_domain(other, proved)) {
            let may_be_picked =
                |domain: &DomainId| reachable[*domain] || (may_be_first && rooms[*domain].best > 0);
            let picks = rooms.ids().filter(may_be_picked);
            let worst_pick = picks.map(|domain| self.room_at_worst(domain)).min();
            fewest = fewest.max(worst_pick.unwrap_or(0));
        }

        let mut most = room_in(&|domain| tally.count(domain) > 0 || reachable[domain]).best;
        if may_be_first {
            let further = rooms.ids().filter(|domain| !reachable[*domain]);
            most += further.map(|domain| rooms[domain].best).max().unwrap_or(0);
        }
        Bounds { fewest, most }
    }

    /// Whether a pod of `other` is proved to run, and can only run on a node that is in a domain.
    fn surely_opens_a_domain(&self, other: BatchId, proved: &Table<BatchId, Bounds>) -> bool {
        let tally = &self.prover.start.tallies[self.tally];
        let mut rooms = self.prover.best_room[other].iter();
        proved.get(other).is_some_and(|bounds| bounds.fewest > 0)
            && rooms.all(|(node, room)| *room == 0 || tally.domain_of(node).is_some())
    }

    fn room_at_worst(&self, domain: DomainId) -> i64 {
        self.room.domains[domain].at_worst(self.interference)
    }
}
