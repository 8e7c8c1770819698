//! Takes the workloads one by one, as Kueue's scheduler would if each came once it had dealt with
//! the one before.

use std::cmp::Reverse;

use rayward_base::finding::{count, quote};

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
    setup: &'a Setup<'a>,
    pub ledger: Ledger<'a>,
    pub empty: Ledger<'a>,
    /// In the order of their arrival.
    pub entries: Vec<Entry>,
    /// Why the answers in the queues under one root could be others.
    doubts: Vec<(usize, String)>,
}

impl Entry {
    fn is_admitted(&self) -> bool {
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
        // A `status` counts the workloads that wait, but tells nothing of them.
        for (position, queue) in setup.queues.iter().enumerate() {
            let pending = setup.statuses[position].pending().int().unwrap_or(0);
            if pending > 0 && queue.is_strict() {
                let (name, waiting) = (quote(queue.name()), count(pending, "workload"));
                let reason = format!("the strict queue {name} has {waiting} in line already");
                scheduler.doubt(position, reason);
            }
        }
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

    /// Makes every answer uncertain that this queue has a bearing on.
    pub fn doubt(&mut self, queue: usize, reason: String) {
        let doubt = (self.ledger.root(queue), reason);
        if !self.doubts.contains(&doubt) {
            self.doubts.push(doubt);
        }
    }

    pub fn doubts_about(&self, queue: usize) -> impl Iterator<Item = &String> {
        let root = self.ledger.root(queue);
        let doubts = self.doubts.iter().filter(move |(other, _)| *other == root);
        doubts.map(|(_, reason)| reason)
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
            if matches!(self.entries[position].state, State::Pending) {
                self.entries[position].state = State::Behind(head);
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

    /// Quota is only the first condition on some flavors.
    fn doubt_flavor(&mut self, queue: usize, name: &str) {
        let object = self.setup.queues[queue];
        if let Some(check) = object.check_on(name) {
            let (queue_name, check) = (quote(object.name()), quote(check));
            let reason =
                format!("workloads of {queue_name} must also pass the admission check {check}");
            self.doubt(queue, reason);
        }
        if self
            .setup
            .flavor(name)
            .is_some_and(|it| it.spec().topology().is_set())
        {
            let reason = format!(
                "topology-aware scheduling must also find nodes for the Pods on flavor {}",
                quote(name)
            );
            self.doubt(queue, reason);
        }
    }

    fn doubt_order(&mut self, position: usize) {
        let queue = self.entries[position].queue;
        let object = self.setup.queues[queue];
        let is_fair = self.setup.config.shares_fairly()
            || self.setup.statuses[queue].get("fairSharing").is_set()
            || object.spec().get("admissionScope").is_set();
        if is_fair {
            self.doubt(
                queue,
                "fair sharing may put the workloads in another order".into(),
            );
        }
    }

    /// For a head that meets quota which others use: could it evict any of them?
    fn doubt_preemption(&mut self, head: usize) {
        let entry = &self.entries[head];
        let (queue, object) = (entry.queue, self.queue_of(entry));
        let is_on = |policy: &str| !["", "Never"].contains(&policy);
        let preemption = object.spec().preemption();

        // The priorities of those that only the `status` tells of are not known.
        let has_strangers = self.setup.statuses[queue].reserves_any();
        let has_lower = self.entries.iter().enumerate().any(|(position, other)| {
            let is_lower = (other.priority, Reverse(position)) < (entry.priority, Reverse(head));
            other.queue == queue && other.is_admitted() && is_lower
        });
        let root = self.ledger.root(queue);
        let has_borrowers = (0..self.setup.queues.len()).any(|other| {
            other != queue && self.ledger.root(other) == root && self.ledger.borrows(other)
        });

        let evicts_own = is_on(preemption.within_queue().text()) && (has_strangers || has_lower);
        let evicts_others = is_on(preemption.within_cohort().text()) && has_borrowers;
        if evicts_own || evicts_others {
            let reason = format!(
                "preemption may evict others to make room for {}",
                quote(&entry.name)
            );
            self.doubt(queue, reason);
        } else if object.spec().fungibility().preference().text() == "PreemptionOverBorrowing" {
            let reason = format!(
                "{} may wait for its own quota rather than borrow",
                quote(object.name())
            );
            self.doubt(queue, reason);
        }
    }
}

/// Sets aside what a waiting attempt has a claim to.
fn claim(ledger: &mut Ledger<'_>, queue: usize, attempt: &Attempt) {
    for share in &attempt.shares {
        let claimed = ledger.claim(queue, share.key(), share.amount, attempt.borrowing > 0);
        ledger.add(queue, share.key(), claimed);
    }
}
