//! Takes the workloads one by one, as Kueue's scheduler would if each came once it had dealt with
//! the one before.

use std::cmp::Reverse;

use super::flavors::{Assigner, Attempt, Obstacle, Share};
use super::held::Held;
use super::ledger::{Ledger, Room};
use super::objects::{Queue, Setup};
use super::pod_sets::Request;
use crate::Amounts;

/// A workload that has reached a ClusterQueue.
pub(super) struct Entry {
    /// What the plan calls it.
    pub name: String,
    /// The position of the queue.
    pub queue: usize,
    pub priority: i64,
    pub requests: Vec<Request>,
    pub state: State,
    /// What the queue could still have when it came, in all flavors together.
    pub left: Amounts,
}

#[derive(Clone)]
pub(super) enum State {
    /// Kueue has yet to look at it, or keeps trying.
    Pending,
    Admitted {
        shares: Vec<Share>,
        borrows: bool,
    },
    /// It got no flavors.
    Short(Vec<Obstacle>),
    /// It waits because of the entry at this position, which is first in a strict queue.
    Behind(usize),
    /// It is at fault itself, and blocks a strict queue all the same.
    Inadmissible,
}

/// Kueue, with the workloads that it has seen so far.
pub(super) struct Scheduler<'a> {
    pub setup: &'a Setup<'a>,
    pub ledger: Ledger<'a>,
    pub empty: Ledger<'a>,
    /// In the order of their arrival.
    pub entries: Vec<Entry>,
    /// Why the answers in the queues under one root could be others.
    pub doubts: Vec<(usize, String)>,
}

impl Entry {
    pub fn is_counted_at_random(&self, setup: &Setup<'_>) -> bool {
        self.requests
            .iter()
            .any(|it| it.is_counted_at_random(setup))
    }

    pub fn is_admitted(&self) -> bool {
        matches!(self.state, State::Admitted { .. })
    }
}

impl<'a> Scheduler<'a> {
    /// Starts with what the `status` of each queue shows as reserved.
    pub fn new(setup: &'a Setup<'a>) -> Self {
        let empty = Ledger::new(setup);
        let mut ledger = empty.clone();
        for (position, status) in setup.statuses.iter().enumerate() {
            for flavor in status.reserved().iter() {
                for quota in flavor.resources().iter() {
                    let key = (flavor.name().text(), quota.name().text());
                    ledger.add(position, key, quota.total().quantity().unwrap_or_default());
                }
            }
        }
        let mut scheduler = Self {
            setup,
            ledger,
            empty,
            entries: Vec::new(),
            doubts: Vec::new(),
        };
        scheduler.doubt_lines();
        scheduler
    }

    /// The attempts of a workload that has the cluster to itself.
    pub fn attempts_alone(&self, queue: usize, requests: &[Request]) -> Vec<Attempt> {
        self.attempts_on(&self.empty, queue, requests)
    }

    fn attempts_on(&self, ledger: &Ledger<'a>, queue: usize, requests: &[Request]) -> Vec<Attempt> {
        let assigner = Assigner {
            setup: self.setup,
            position: queue,
            requests,
            ledger,
            empty: &self.empty,
        };
        assigner.attempts()
    }

    /// Gives back what a workload holds, so that it can ask anew. Kueue's `status` shows it as
    /// reserved, like the quota of any other.
    pub fn release(&mut self, held: &Held<'_>) {
        if let Some(queue) = self.setup.position_of(held.queue) {
            for share in &held.shares {
                self.ledger.add(queue, share.key(), share.amount * -1);
            }
        }
    }

    /// Adds a workload, and returns its position. One that has `shares` already keeps them.
    pub fn arrive(&mut self, mut entry: Entry, shares: Option<Vec<Share>>) -> usize {
        let (position, queue) = (self.entries.len(), entry.queue);
        entry.left = self.left(queue);
        self.entries.push(entry);
        self.doubt_size(position);
        if let Some(shares) = shares {
            self.admit(position, shares);
        } else {
            self.run(self.ledger.root(queue), position);
        }
        position
    }

    fn left(&self, queue: usize) -> Amounts {
        let mut left = Amounts::default();
        for flavor in self.setup.queues[queue].flavors() {
            let resources = flavor.resources().iter().map(|quota| quota.name().text());
            let available = |name| {
                (
                    name,
                    self.ledger.available(queue, (flavor.name().text(), name)),
                )
            };
            left.add(&resources.map(available).collect(), 1);
        }
        left
    }

    /// Plays scheduling cycles in the queues under `root` until one admits nothing.
    fn run(&mut self, root: usize, newcomer: usize) {
        loop {
            let heads = self.heads(root);
            let mut nominees = Vec::new();
            for &head in &heads {
                let entry = &self.entries[head];
                if !matches!(entry.state, State::Inadmissible) {
                    let attempts = self.attempts_on(&self.ledger, entry.queue, &entry.requests);
                    nominees.push((head, attempts));
                }
            }
            let is_contested = heads.len() > 1 || !heads.contains(&newcomer);
            if is_contested && !self.entries[newcomer].is_admitted() {
                self.doubt_order(newcomer);
            }
            let mut has_moved = false;
            for (head, attempts) in &nominees {
                has_moved = self.decide(*head, attempts, &nominees);
                if has_moved {
                    break;
                }
            }
            if !has_moved {
                return;
            }
        }
    }

    /// The first in line in each queue under `root`. Those behind it in a strict queue are marked.
    fn heads(&mut self, root: usize) -> Vec<usize> {
        let mut line: Vec<usize> = (0..self.entries.len()).collect();
        line.retain(|position| {
            let entry = &self.entries[*position];
            let is_set_aside = matches!(entry.state, State::Short(_) | State::Inadmissible)
                && !self.queue_of(entry).is_strict();
            self.ledger.root(entry.queue) == root && !entry.is_admitted() && !is_set_aside
        });
        line.sort_by_key(|position| Reverse(self.entries[*position].priority));
        let mut heads: Vec<usize> = Vec::new();
        for position in line {
            let queue = self.entries[position].queue;
            let Some(&head) = heads.iter().find(|it| self.entries[**it].queue == queue) else {
                heads.push(position);
                continue;
            };
            let state = &mut self.entries[position].state;
            if matches!(state, State::Pending | State::Behind(_)) {
                *state = State::Behind(head);
            }
        }
        heads
    }

    fn queue_of(&self, entry: &Entry) -> Queue<'a> {
        self.setup.queues[entry.queue]
    }

    /// Admits a head if it fits. True if its queue has another head afterwards.
    fn decide(
        &mut self,
        head: usize,
        attempts: &[Attempt],
        nominees: &[(usize, Vec<Attempt>)],
    ) -> bool {
        if attempts.iter().any(|attempt| attempt.met_contention) {
            self.doubt_preemption(head);
        }
        let Some(fit) = attempts.iter().find(|attempt| attempt.room == Room::Free) else {
            self.entries[head].state = State::Short(attempts[0].obstacles.clone());
            return !self.queue_of(&self.entries[head]).is_strict();
        };
        if let Some(claimant) = self.claimant(head, fit, nominees) {
            self.entries[head].state = State::Behind(claimant);
            return false;
        }
        self.admit(head, fit.shares.clone());
        true
    }

    /// The head of a strict queue that waits for its own quota keeps others from borrowing it. It
    /// does so in each cycle in which it is ranked before them, and goes through its attempts one
    /// in each cycle. So another head gets in if any of those cycles leaves it room.
    fn claimant(
        &mut self,
        head: usize,
        fit: &Attempt,
        nominees: &[(usize, Vec<Attempt>)],
    ) -> Option<usize> {
        let rank = |position: usize, attempt: &Attempt| {
            (
                attempt.borrowing,
                Reverse(self.entries[position].priority),
                position,
            )
        };
        let queue = self.entries[head].queue;
        let mut rivals = Vec::new();
        for (rival, attempts) in nominees.iter().filter(|(rival, _)| *rival != head) {
            let spec = self.queue_of(&self.entries[*rival]).spec();
            // One that can evict any borrower later on has no need to keep it out.
            if spec.preemption().within_cohort().text() != "Any" {
                rivals.push((*rival, attempts));
            }
        }
        let cycles = rivals.iter().map(|(_, attempts)| attempts.len()).max()?;
        let mut claimants = Vec::new();
        for cycle in 0..cycles {
            let mut ledger = self.ledger.clone();
            let mut claimant = None;
            for (rival, attempts) in &rivals {
                let attempt = &attempts[cycle % attempts.len()];
                if attempt.room == Room::Taken && rank(*rival, attempt) < rank(head, fit) {
                    claim(&mut ledger, self.entries[*rival].queue, attempt);
                    claimant = Some(*rival);
                }
            }
            let has_room =
                |share: &Share| fit.total(share.key()) <= ledger.available(queue, share.key());
            claimants.push(claimant.filter(|_| !fit.shares.iter().all(has_room)));
        }
        // How the cycles of two heads fall together is a matter of timing.
        let cycling = rivals.iter().filter(|(_, attempts)| attempts.len() > 1);
        if cycling.count() > 1 && claimants.iter().any(Option::is_some) {
            self.doubt(
                queue,
                "several strict queues of the cohort compete for quota".into(),
            );
        }
        claimants.into_iter().min().flatten()
    }

    fn admit(&mut self, position: usize, shares: Vec<Share>) {
        let queue = self.entries[position].queue;
        let mut borrows = false;
        for share in &shares {
            let (height, _) = self.ledger.borrowing(queue, share.key(), share.amount);
            borrows |= height > 0 && !share.amount.is_zero();
            self.ledger.add(queue, share.key(), share.amount);
            self.doubt_flavor(queue, &share.flavor);
        }
        self.entries[position].state = State::Admitted { shares, borrows };
    }
}

/// Sets aside what a waiting attempt has a claim to.
fn claim(ledger: &mut Ledger<'_>, queue: usize, attempt: &Attempt) {
    for share in &attempt.shares {
        let claimed = ledger.claim(queue, share.key(), share.amount, attempt.borrowing > 0);
        ledger.add(queue, share.key(), claimed);
    }
}
