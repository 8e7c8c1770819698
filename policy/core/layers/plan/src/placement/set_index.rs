//! Finds the sets that a Pod is in without asking each of them.

use std::collections::HashMap;

use super::TallyId;
use super::matching::{Mark, PodIdentity, PodSet};

/// Sets of Pods, each with its tally, and filed under one mark that all of its members have.
pub(super) struct SetIndex<'s> {
    by_mark: HashMap<Option<Mark<'s>>, Vec<&'s (TallyId, PodSet<'s>)>>,
}

impl<'s> SetIndex<'s> {
    pub fn new(sets: &'s [(TallyId, PodSet<'s>)]) -> Self {
        let mut uses: HashMap<Mark<'s>, usize> = HashMap::new();
        for mark in sets.iter().flat_map(|(_, set)| set.marks()) {
            *uses.entry(mark).or_default() += 1;
        }
        let mut by_mark: HashMap<_, Vec<_>> = HashMap::new();
        for entry in sets {
            // Of a cluster's name and a group's, the one that fewer sets share sorts them better.
            let rarest = entry.1.marks().into_iter().min_by_key(|mark| uses[mark]);
            by_mark.entry(rarest).or_default().push(entry);
        }
        Self { by_mark }
    }

    /// The tallies of the sets that include a Pod, in their order.
    pub fn tallies_of(&self, pod: &PodIdentity<'_>) -> Vec<TallyId> {
        let by_mark: &HashMap<Option<Mark<'_>>, _> = &self.by_mark;
        let marks = pod.marks().map(Some).chain([None]);
        let candidates = marks.filter_map(|mark| by_mark.get(&mark)).flatten();
        let mut tallies: Vec<_> = candidates
            .filter(|(_, set)| set.includes(pod))
            .map(|(tally, _)| *tally)
            .collect();
        tallies.sort_unstable();
        tallies
    }
}
