//! The tree of queues, and what each one holds.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayward_base::kube::Quantity;

use super::{QueueLimit, QueueUse};
use crate::Amounts;
use crate::table::{Id, Table, ids};

ids! {
    /// A queue. Parents come before their children.
    QueueId,
}

/// What a queue allows, or what a parent hands to the queues that are created under it.
#[derive(Clone, Debug, Default)]
pub(super) struct Limits {
    pub max: Amounts,
    /// The most applications that may run at once. 0 sets no limit.
    pub max_applications: i64,
    /// Whether applications are sorted as `fair`, which rules out gangs.
    pub is_fair: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Queue {
    /// The full name, in lower case.
    pub path: String,
    pub parent: Option<QueueId>,
    pub is_parent: bool,
    /// Its submit and admin ACLs.
    pub acls: Vec<String>,
    pub limits: Limits,
    /// Those of its `childtemplate`.
    pub child_limits: Limits,
    /// What is held in it and below it.
    pub used: Amounts,
    /// The applications that run in it and below it.
    pub applications: i64,
}

/// What an amount is held against.
#[derive(Clone, Copy)]
pub(super) enum Capacity {
    /// A queue's `max`, as if the queue were empty.
    Max,
    /// What is left of that.
    Left,
}

/// A limit that a request runs into.
pub(super) struct Shortfall<'a> {
    pub queue: &'a Queue,
    pub resource: &'a str,
    pub wanted: Quantity,
    pub available: Quantity,
}

/// All queues of a partition.
#[derive(Debug, Default)]
pub(super) struct Ledger {
    pub queues: Table<QueueId, Queue>,
    by_path: HashMap<String, QueueId>,
}

impl Queue {
    /// Whether it runs as many applications as it may.
    pub fn is_at_max_applications(&self) -> bool {
        let most = self.limits.max_applications;
        most > 0 && self.applications >= most
    }

    /// Its capacity for each resource that it limits.
    fn capacity(&self, capacity: Capacity) -> impl Iterator<Item = (&str, Quantity)> {
        self.limits
            .max
            .iter()
            .map(move |(name, max)| match capacity {
                Capacity::Max => (name, max),
                Capacity::Left => (name, max + self.used.of(name) * -1),
            })
    }
}

impl Ledger {
    pub fn insert(&mut self, queue: Queue) -> QueueId {
        let path = queue.path.clone();
        let id = self.queues.push(queue);
        self.by_path.insert(path, id);
        id
    }

    pub fn find(&self, path: &str) -> Option<QueueId> {
        self.by_path.get(&path.to_lowercase()).copied()
    }

    /// The queue with this path, or else its nearest ancestor that exists.
    pub fn nearest(&self, mut path: &str) -> QueueId {
        loop {
            if let Some(queue) = self.find(path) {
                return queue;
            }
            let Some((parent, _)) = path.rsplit_once('.') else {
                // The root is inserted first.
                return QueueId::at(0);
            };
            path = parent;
        }
    }

    /// The queue and its ancestors, from the bottom up.
    pub fn with_ancestors(&self, queue: QueueId) -> impl Iterator<Item = &Queue> {
        self.ids_upward(queue).map(|id| &self.queues[id])
    }

    fn ids_upward(&self, queue: QueueId) -> impl Iterator<Item = QueueId> {
        std::iter::successors(Some(queue), |id| self.queues[*id].parent)
    }

    /// The least that is left of each resource, up the hierarchy.
    pub fn left(&self, queue: QueueId) -> Amounts {
        let mut all: Vec<_> = self
            .with_ancestors(queue)
            .flat_map(|queue| queue.capacity(Capacity::Left))
            .collect();
        // Of two amounts with one name, the later is kept.
        all.sort_by_key(|(_, left)| std::cmp::Reverse(*left));
        all.into_iter().collect()
    }

    /// For each resource, the limit up the hierarchy that leaves the least.
    pub fn tightest_limits(&self, queue: QueueId) -> BTreeMap<String, QueueLimit> {
        let least = self.left(queue);
        let mut limits = BTreeMap::new();
        for queue in self.with_ancestors(queue) {
            for (resource, left) in queue.capacity(Capacity::Left) {
                if left == least.of(resource) && !limits.contains_key(resource) {
                    let limit = QueueLimit {
                        queue: queue.path.clone(),
                        max: queue.limits.max.of(resource),
                    };
                    limits.insert(resource.to_owned(), limit);
                }
            }
        }
        limits
    }

    /// For each resource, the tightest capacity up the hierarchy that `wanted` exceeds.
    pub fn shortfalls(
        &self,
        queue: QueueId,
        wanted: &Amounts,
        capacity: Capacity,
    ) -> Vec<Shortfall<'_>> {
        let mut shortfalls = Vec::new();
        for queue in self.with_ancestors(queue) {
            for (resource, available) in queue.capacity(capacity) {
                let wanted = wanted.of(resource);
                if wanted > available {
                    shortfalls.push(Shortfall {
                        queue,
                        resource,
                        wanted,
                        available,
                    });
                }
            }
        }
        shortfalls.sort_by_key(|shortfall| (shortfall.resource, shortfall.available));
        shortfalls.dedup_by_key(|shortfall| shortfall.resource);
        shortfalls
    }

    /// Gives quota to as many of `count` equal pods as fit, and returns that number.
    pub fn take(&mut self, queue: QueueId, each: &Amounts, count: i64) -> i64 {
        let mut fitting = i128::from(count);
        for (name, left) in self.left(queue).iter() {
            // A resource that the pods do not ask for limits nothing.
            if let Some(room) = left.nanos().checked_div(each.of(name).nanos()) {
                fitting = fitting.min(room);
            }
        }
        let taken = fitting.max(0) as i64;
        self.charge(queue, each, taken);
        taken
    }

    /// Books `count` pods without looking at limits. A negative count frees them.
    pub fn charge(&mut self, queue: QueueId, each: &Amounts, count: i64) {
        self.update_upward(queue, |queue| queue.used.add(each, count));
    }

    pub fn count_application(&mut self, queue: QueueId) {
        self.update_upward(queue, |queue| queue.applications += 1);
    }

    fn update_upward(&mut self, queue: QueueId, change: impl Fn(&mut Queue)) {
        let mut next = Some(queue);
        while let Some(id) = next {
            change(&mut self.queues[id]);
            next = self.queues[id].parent;
        }
    }

    /// These queues and their ancestors, parents first.
    pub fn summary<'a>(&self, paths: impl Iterator<Item = &'a str>) -> Vec<QueueUse> {
        let shown: BTreeSet<QueueId> = paths
            .filter_map(|path| self.find(path))
            .flat_map(|queue| self.ids_upward(queue))
            .collect();
        let queues = shown.into_iter().map(|id| &self.queues[id]);
        queues
            .map(|queue| QueueUse {
                name: queue.path.clone(),
                max: queue.limits.max.clone(),
                used: queue.used.clone(),
            })
            .collect()
    }
}
