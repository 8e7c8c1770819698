//! Gives each pod set its flavors, as Kueue's flavor assigner does.

use std::collections::BTreeMap;

use rayward_base::finding::quote;
use rayward_base::kube::Quantity;
use rayward_kuberay::model::{NodeTerm, PodSpec};

use super::ledger::{Key, Ledger, Room};
use super::objects::{Flavor, FlavorQuotas, Queue, ResourceGroup, Setup};
use super::pod_sets::Request;
use crate::amounts::PODS;
use crate::placement::{Taint, tolerates};
use crate::{Amounts, Cause};

/// Kueue retries for ever, but with any real number of flavors it repeats itself long before this.
const MOST_ATTEMPTS: usize = 200;

/// The quota of one flavor and resource that a pod set gets.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Share {
    /// The position of the pod set.
    pub set: usize,
    pub flavor: String,
    pub resource: String,
    pub amount: Quantity,
}

impl Share {
    pub fn key(&self) -> Key<'_> {
        (&self.flavor, &self.resource)
    }
}

/// Why a pod set does not get a flavor.
#[derive(Clone)]
pub(super) struct Obstacle {
    pub set: usize,
    /// `None` if it holds for all of them.
    pub flavor: Option<String>,
    pub reason: String,
    /// The resource that there is too little of.
    pub short: Option<String>,
    pub cause: Cause,
}

/// For each pod set and resource group, the position of the flavor to start at, if not the first.
type Starts = BTreeMap<(usize, usize), usize>;

/// One pass over the pod sets.
#[derive(Clone)]
pub(super) struct Attempt {
    /// The least room that any share has.
    pub room: Room,
    pub shares: Vec<Share>,
    /// How far up in its cohort the queue has to go for them.
    pub borrowing: usize,
    pub obstacles: Vec<Obstacle>,
    /// Whether a flavor was passed over only because others use it.
    pub met_contention: bool,
    next: Starts,
}

/// What one flavor has for one pod set.
struct Offer<'a> {
    flavor: &'a str,
    room: Room,
    borrowing: usize,
}

/// Looks for the flavors of one workload in one queue.
pub(super) struct Assigner<'a> {
    pub setup: &'a Setup<'a>,
    pub position: usize,
    pub requests: &'a [Request],
    pub ledger: &'a Ledger<'a>,
    /// The ledger with nothing in use.
    pub empty: &'a Ledger<'a>,
}

impl Attempt {
    /// What the pod sets have of a flavor and resource together.
    pub fn total(&self, key: Key<'_>) -> Quantity {
        let shares = self.shares.iter().filter(|share| share.key() == key);
        shares.map(|share| share.amount).sum()
    }
}

impl<'a> Assigner<'a> {
    fn queue(&self) -> Queue<'a> {
        self.setup.queues[self.position]
    }

    /// Kueue's attempts, up to the first that fits. After a failure, all pod sets that stopped
    /// short of their last flavor move on together, so it does not try every combination.
    pub fn attempts(&self) -> Vec<Attempt> {
        let mut attempts: Vec<Attempt> = Vec::new();
        let mut starts = Starts::new();
        loop {
            let attempt = self.attempt(&starts);
            starts = attempt.next.clone();
            let repeats = starts.is_empty() || attempts.iter().any(|it| it.next == starts);
            let is_last = attempt.room == Room::Free || repeats || attempts.len() == MOST_ATTEMPTS;
            attempts.push(attempt);
            if is_last {
                return attempts;
            }
        }
    }

    fn attempt(&self, starts: &Starts) -> Attempt {
        let mut attempt = Attempt {
            room: Room::Free,
            shares: Vec::new(),
            borrowing: 0,
            obstacles: Vec::new(),
            met_contention: false,
            next: Starts::new(),
        };
        for set in 0..self.requests.len() {
            self.assign(set, starts, &mut attempt);
            if attempt.room == Room::None {
                attempt.next.retain(|(other, _), _| *other != set);
                break;
            }
        }
        attempt
    }

    /// Finds a pod set one flavor in each resource group that it asks of.
    fn assign(&self, set: usize, starts: &Starts, attempt: &mut Attempt) {
        let groups = self.queue().spec().groups();
        let is_covered = |resource: &str| groups.iter().any(|group| group.covers(resource));
        let request = &self.requests[set];
        let mut total = request.total();
        if is_covered(PODS) {
            total = request.each.clone().with_pod().times(request.count);
        }
        for (resource, amount) in total.iter() {
            if !amount.is_zero() && !is_covered(resource) {
                attempt.room = Room::None;
                attempt.obstacles.push(Obstacle {
                    set,
                    flavor: None,
                    reason: format!(
                        "{} asks for {}, which {} does not cover",
                        request.title,
                        quote(resource),
                        quote(self.queue().name())
                    ),
                    short: Some(resource.to_owned()),
                    cause: Cause::new(*self.queue(), *groups),
                });
            }
        }
        for (position, group) in groups.iter().enumerate() {
            let needs: Amounts = total
                .iter()
                .filter(|(name, _)| group.covers(name))
                .collect();
            if needs.is_empty() || attempt.room == Room::None {
                continue;
            }
            let start = starts.get(&(set, position)).copied().unwrap_or(0);
            if let Some(next) = self.choose(set, group, start, &needs, attempt) {
                attempt.next.insert((set, position), next);
            }
        }
    }

    /// Takes the best flavor of a group, and returns where a retry would go on if any are left.
    fn choose(
        &self,
        set: usize,
        group: ResourceGroup<'a>,
        start: usize,
        needs: &Amounts,
        attempt: &mut Attempt,
    ) -> Option<usize> {
        let fungibility = self.queue().spec().fungibility();
        let avoids_borrowing = fungibility.when_can_borrow().text() == "TryNextFlavor";
        let earlier_obstacles = attempt.obstacles.len();
        let mut best: Option<Offer<'a>> = None;
        let mut next = None;
        for (position, quotas) in group.flavors().iter().enumerate().skip(start) {
            let Some(offer) = self.offer(set, quotas, needs, attempt) else {
                continue;
            };
            if offer.room == Room::Free && !(avoids_borrowing && offer.borrowing > 0) {
                best = Some(offer);
                next = Some(position + 1);
                break;
            }
            if best.as_ref().is_none_or(|best| offer.beats(best)) {
                best = Some(offer);
            }
        }
        let Some(best) = best else {
            attempt.room = Room::None;
            return None;
        };
        if best.room == Room::Free {
            attempt.obstacles.truncate(earlier_obstacles);
        }
        attempt.room = attempt.room.min(best.room);
        for (resource, amount) in needs.iter() {
            let key = (best.flavor, resource);
            let total = attempt.total(key) + amount;
            let (borrowing, _) = self.ledger.borrowing(self.position, key, total);
            attempt.borrowing = attempt.borrowing.max(borrowing);
            attempt.shares.push(Share {
                set,
                flavor: best.flavor.to_owned(),
                resource: resource.to_owned(),
                amount,
            });
        }
        next.filter(|next| *next < group.flavors().iter().len())
    }

    /// `None` if the flavor is of no use. What is in the way is noted in `attempt`.
    fn offer(
        &self,
        set: usize,
        quotas: FlavorQuotas<'a>,
        needs: &Amounts,
        attempt: &mut Attempt,
    ) -> Option<Offer<'a>> {
        let name = quotas.name().text();
        if let Some(obstacle) = self.mismatch(set, name) {
            attempt.obstacles.push(obstacle);
            return None;
        }
        let mut worst = Offer {
            flavor: name,
            room: Room::Free,
            borrowing: 0,
        };
        for (resource, amount) in needs.iter() {
            let key = (name, resource);
            let earlier = attempt.total(key);
            let total = earlier + amount;
            let most = self.empty.available(self.position, key);
            let offer = Offer {
                flavor: name,
                room: self.ledger.room(self.position, key, total, most),
                borrowing: self.ledger.borrowing(self.position, key, total).0,
            };
            if offer.room != Room::Free {
                attempt.met_contention |= total <= most;
                let shortage = self.shortage(set, quotas, resource, amount, earlier);
                attempt.obstacles.push(shortage);
            }
            if worst.beats(&offer) {
                worst = offer;
            }
        }
        (worst.room != Room::None).then_some(worst)
    }

    /// A pod set needs `amount` of a flavor, beside what the `earlier` sets have of it.
    fn shortage(
        &self,
        set: usize,
        quotas: FlavorQuotas<'_>,
        resource: &str,
        amount: Quantity,
        earlier: Quantity,
    ) -> Obstacle {
        let flavor = quotas.name().text();
        let show = |amount| Amounts::readable(resource, amount);
        let most = self.empty.available(self.position, (flavor, resource));
        // Rounding must not make too little look like enough.
        let show_limit = |limit: Quantity| {
            if show(limit) == show(earlier + amount) {
                limit.to_string()
            } else {
                show(limit)
            }
        };
        let has = if earlier + amount > most {
            format!("can have at most {}", show_limit(most))
        } else {
            let left = self.ledger.available(self.position, (flavor, resource));
            format!("has {} left", show_limit(left))
        };
        let mut needs = format!("{} of {}", show(amount), quote(resource));
        if !earlier.is_zero() {
            needs += &format!(" on top of {} for the Pods before it", show(earlier));
        }
        let quota = quotas.resources().named(resource);
        Obstacle {
            set,
            flavor: Some(flavor.to_owned()),
            reason: format!(
                "{} needs {needs}, and {} {has} in flavor {}",
                self.requests[set].title,
                quote(self.queue().name()),
                quote(flavor),
            ),
            short: Some(resource.to_owned()),
            cause: Cause::new(
                *self.queue(),
                quota.map_or(*quotas, |quota| quota.nominal()),
            ),
        }
    }

    /// What keeps a pod set off a flavor however much quota it has.
    fn mismatch(&self, set: usize, name: &str) -> Option<Obstacle> {
        let (request, flavor) = (&self.requests[set], self.setup.flavor(name)?);
        let (pod, spec) = (request.pod().spec(), flavor.spec());
        let tolerations = || pod.tolerations().iter().chain(spec.tolerations().iter());
        let is_tolerated = |taint: &&Taint| tolerations().any(|it| tolerates(it, taint));
        let taint = flavor.taints.iter().find(|taint| !is_tolerated(taint));
        let has_topology = spec.topology().is_set();
        let (fault, field) = if request.asks_for_topology() && !has_topology {
            (
                "asks for a topology, and there is none in".into(),
                spec.topology(),
            )
        } else if !request.asks_for_topology() && has_topology && !self.implies_topology() {
            (
                "asks for no topology, which it must for".into(),
                spec.topology(),
            )
        } else if let Some(taint) = taint {
            let key = quote(&taint.key);
            (
                format!("does not tolerate the taint {key} of"),
                spec.taints(),
            )
        } else if !selects(pod, flavor) {
            ("selects other nodes than those of".into(), spec.labels())
        } else {
            return None;
        };
        Some(Obstacle {
            set,
            flavor: Some(name.to_owned()),
            reason: format!("{} {fault} flavor {}", request.title, quote(name)),
            short: None,
            cause: Cause::new(flavor.object, field),
        })
    }

    /// Where every flavor has a topology, a pod set need not ask for one.
    fn implies_topology(&self) -> bool {
        self.queue().flavors().all(|quotas| {
            let flavor = self.setup.flavor(quotas.name().text());
            flavor.is_none_or(|flavor| flavor.spec().topology().is_set())
        })
    }
}

impl Offer<'_> {
    fn beats(&self, other: &Self) -> bool {
        if self.room == other.room {
            self.borrowing < other.borrowing
        } else {
            self.room > other.room
        }
    }
}

/// Whether a Pod's selector and required affinity admit a flavor. Only the keys that the flavor has
/// count, so a flavor without labels takes any Pod.
fn selects(pod: PodSpec<'_>, flavor: &Flavor<'_>) -> bool {
    let labels = flavor.spec().labels();
    let mut selector = pod.node_selector().entries();
    let holds = |term: NodeTerm<'_>| {
        term.expressions().iter().all(|expression| {
            let label = labels.get(expression.key().text()).str();
            label.is_none() || expression.holds(label)
        })
    };
    let terms = pod.affinity().node().required().terms();
    selector.all(|(key, value)| {
        labels
            .get(key)
            .str()
            .is_none_or(|label| label == value.text())
    }) && (!terms.has_content() || terms.iter().any(holds))
}
