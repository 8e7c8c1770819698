//! The quota of the ClusterQueues, and what they lend and borrow through their cohorts.
//!
//! Each queue and each cohort has an account for every flavor and resource. It keeps the part of
//! its quota that is above its `lendingLimit`, and pools the rest in its parent. What it uses
//! beyond the kept part counts as used in the parent too.

use std::collections::BTreeMap;

use rayward_base::kube::Quantity;

use super::objects::{Queue, Setup};

/// A flavor and a resource.
pub(super) type Key<'a> = (&'a str, &'a str);

#[derive(Clone, Copy, Default)]
struct Account {
    nominal: Quantity,
    borrowing_limit: Option<Quantity>,
    lending_limit: Option<Quantity>,
    /// Its own quota, and what its children pool in it.
    total: Quantity,
    used: Quantity,
}

/// A ClusterQueue or a cohort.
#[derive(Clone, Default)]
struct Member<'a> {
    accounts: BTreeMap<(String, String), Account>,
    cohort_name: Option<&'a str>,
    parent: Option<usize>,
    /// The levels below it.
    height: usize,
    /// Whether it is a cohort that may have members which are not known, and so any quota.
    is_open: bool,
}

/// The ClusterQueues, at their positions in the setup, and then the cohorts.
#[derive(Clone)]
pub(super) struct Ledger<'a> {
    members: Vec<Member<'a>>,
}

/// Whether a queue can have an amount.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Room {
    /// Not now, and it has no claim to it.
    None,
    /// Not now, but it is the own quota of the queue or of its part of the cohort.
    Taken,
    Free,
}

fn minus(amount: Quantity, other: Quantity) -> Quantity {
    amount + other * -1
}

/// By how much `amount` exceeds `limit`, if it does.
fn excess(amount: Quantity, limit: Quantity) -> Quantity {
    minus(amount, limit).max(Quantity::default())
}

impl Account {
    /// The quota that it does not lend.
    fn kept(self) -> Quantity {
        excess(self.total, self.lending_limit.unwrap_or(self.total))
    }

    fn kept_and_free(self) -> Quantity {
        excess(self.kept(), self.used)
    }

    fn used_of_parent(self) -> Quantity {
        excess(self.used, self.kept())
    }
}

impl<'a> Member<'a> {
    fn new(queue: Queue<'a>) -> Self {
        let mut member = Self::default();
        for flavor in queue.flavors() {
            for quota in flavor.resources().iter() {
                let nominal = quota.nominal().quantity().unwrap_or_default();
                *member.account_mut((flavor.name().text(), quota.name().text())) = Account {
                    nominal,
                    borrowing_limit: quota.borrowing_limit().quantity(),
                    lending_limit: quota.lending_limit().quantity(),
                    total: nominal,
                    used: Quantity::default(),
                };
            }
        }
        member
    }

    fn account(&self, (flavor, resource): Key<'_>) -> Account {
        if self.is_open {
            return Account {
                total: Quantity::whole(i64::MAX),
                ..Account::default()
            };
        }
        let account = self.accounts.get(&(flavor.into(), resource.into()));
        account.copied().unwrap_or_default()
    }

    fn account_mut(&mut self, (flavor, resource): Key<'_>) -> &mut Account {
        let key = (flavor.into(), resource.into());
        self.accounts.entry(key).or_default()
    }
}

impl<'a> Ledger<'a> {
    /// The ledger with nothing in use.
    pub fn new(setup: &Setup<'a>) -> Self {
        let objects = || setup.queues.iter().chain(&setup.cohorts);
        let mut members: Vec<_> = objects().map(|object| Member::new(*object)).collect();
        for (member, cohort) in members[setup.queues.len()..].iter_mut().zip(&setup.cohorts) {
            member.cohort_name = Some(cohort.name());
        }
        let mut ledger = Self { members };
        for (child, object) in objects().enumerate() {
            ledger.members[child].parent = object.parent().map(|name| ledger.cohort(name));
        }
        ledger.pool_quotas();
        if setup.is_partial {
            ledger.open_cohorts(setup);
        }
        ledger
    }

    /// The position of a cohort, which needs no object of its own to exist.
    fn cohort(&mut self, name: &'a str) -> usize {
        let mut members = self.members.iter();
        let known = members.position(|member| member.cohort_name == Some(name));
        known.unwrap_or_else(|| {
            self.members.push(Member {
                cohort_name: Some(name),
                ..Member::default()
            });
            self.members.len() - 1
        })
    }

    /// Adds what each member lends to its parent, the deepest first.
    fn pool_quotas(&mut self) {
        let mut order: Vec<_> = (0..self.members.len()).collect();
        order.sort_by_cached_key(|member| self.path(*member).count());
        for child in order.into_iter().rev() {
            let member = self.members[child].clone();
            let Some(parent) = member.parent else {
                continue;
            };
            let parent = &mut self.members[parent];
            parent.height = parent.height.max(member.height + 1);
            for ((flavor, resource), account) in &member.accounts {
                let pool = parent.account_mut((flavor, resource));
                pool.total = pool.total + minus(account.total, account.kept());
            }
        }
    }

    /// Only the dump of several queues is taken to hold every member of their cohorts.
    fn open_cohorts(&mut self, setup: &Setup<'_>) {
        let stored = setup
            .queues
            .iter()
            .filter(|it| it.metadata().get("uid").is_set());
        if stored.count() > 1 {
            return;
        }
        for cohort in &mut self.members[setup.queues.len()..] {
            cohort.is_open = true;
            cohort.parent = None;
        }
    }

    /// A member, its parent, and so on. It ends even if the cohorts form a circle.
    fn path(&self, member: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(member), |member| self.members[*member].parent)
            .take(self.members.len())
    }

    /// The topmost cohort of a queue, or the queue itself. Queues with different roots never
    /// affect each other.
    pub fn root(&self, queue: usize) -> usize {
        self.path(queue).last().unwrap_or(queue)
    }

    pub fn is_in_circle(&self, queue: usize) -> bool {
        self.members[self.root(queue)].parent.is_some()
    }

    /// Whether there is no telling how much a queue can borrow.
    pub fn is_open(&self, queue: usize) -> bool {
        self.members[self.root(queue)].is_open
    }

    /// What a queue can still have.
    pub fn available(&self, queue: usize, key: Key<'_>) -> Quantity {
        let path: Vec<_> = self.path(queue).collect();
        let mut accounts = path.iter().rev().map(|it| self.members[*it].account(key));
        let root = accounts.next().unwrap_or_default();
        let mut available = minus(root.total, root.used);
        for account in accounts {
            if let Some(limit) = account.borrowing_limit {
                let lent = minus(account.total, account.kept());
                available = available.min(minus(lent + limit, account.used_of_parent()));
            }
            available = account.kept_and_free() + available;
        }
        available.max(Quantity::default())
    }

    /// How far up a queue has to go for an amount: 0 if its own quota will do, and else the height
    /// of the lowest cohort whose quota will. The flag tells whether there are cohorts above that.
    pub fn borrowing(&self, queue: usize, key: Key<'_>, amount: Quantity) -> (usize, bool) {
        let mut rest = amount;
        for member in self.path(queue).map(|it| &self.members[it]) {
            let account = member.account(key);
            if account.used + rest <= account.total {
                return (member.height, member.parent.is_some());
            }
            rest = minus(rest, account.kept_and_free());
        }
        (self.members[self.root(queue)].height, false)
    }

    /// Whether a queue can have an amount of which it could have `most` in an empty cluster.
    pub fn room(&self, queue: usize, key: Key<'_>, amount: Quantity, most: Quantity) -> Room {
        if amount <= self.available(queue, key) {
            return Room::Free;
        }
        let is_own = amount <= self.members[queue].account(key).nominal;
        let (_, can_reclaim) = self.borrowing(queue, key, amount);
        if amount <= most && (is_own || can_reclaim) {
            Room::Taken
        } else {
            Room::None
        }
    }

    /// How much of an amount a waiting workload keeps from the rest of its cohort.
    pub fn claim(&self, queue: usize, key: Key<'_>, amount: Quantity, borrows: bool) -> Quantity {
        let account = self.members[queue].account(key);
        match (borrows, account.borrowing_limit) {
            (true, None) => amount,
            (true, Some(limit)) => amount.min(excess(account.nominal + limit, account.used)),
            (false, _) => amount.min(excess(account.nominal, account.used)),
        }
    }

    /// Whether a queue uses more than its own quota of anything.
    pub fn borrows(&self, queue: usize) -> bool {
        let mut accounts = self.members[queue].accounts.values();
        accounts.any(|account| account.used > account.nominal)
    }

    /// Notes an amount as used, or gives a negative one back.
    pub fn add(&mut self, queue: usize, key: Key<'_>, amount: Quantity) {
        let mut change = amount;
        for member in self.path(queue).collect::<Vec<_>>() {
            let account = self.members[member].account_mut(key);
            let before = account.used_of_parent();
            account.used = (account.used + change).max(Quantity::default());
            change = minus(account.used_of_parent(), before);
        }
    }
}
