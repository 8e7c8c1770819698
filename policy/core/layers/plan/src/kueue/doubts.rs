//! Notices where something that the plan does not play could change an answer.

use std::cmp::Reverse;

use rayward_base::finding::{count, quote};

use super::scheduler::Scheduler;

impl Scheduler<'_> {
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

    /// A `status` counts the workloads that wait, but tells nothing of them.
    pub fn doubt_lines(&mut self) {
        let setup = self.setup;
        for (position, queue) in setup.queues.iter().enumerate() {
            let pending = setup.statuses[position].pending().int().unwrap_or(0);
            if pending > 0 && queue.is_strict() {
                let (name, waiting) = (quote(queue.name()), count(pending, "workload"));
                let reason = format!("the strict queue {name} has {waiting} in line already");
                self.doubt(position, reason);
            }
        }
    }

    /// For a workload whose size Kueue does not work out reliably.
    pub fn doubt_size(&mut self, position: usize) {
        let entry = &self.entries[position];
        if entry.is_counted_at_random(self.setup) {
            let reason = format!(
                "Kueue may count less for {}, which requests both the input and an output of a \
                 resource transformation",
                quote(&entry.name)
            );
            self.doubt(entry.queue, reason);
        }
    }

    /// Quota is only the first condition on some flavors.
    pub fn doubt_flavor(&mut self, queue: usize, name: &str) {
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

    /// For a workload that has to share the scheduler with others in line.
    pub fn doubt_order(&mut self, position: usize) {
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
    pub fn doubt_preemption(&mut self, head: usize) {
        let entry = &self.entries[head];
        let (queue, object) = (entry.queue, self.setup.queues[entry.queue]);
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
