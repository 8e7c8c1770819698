//! Turns what Kueue has decided into an answer, and into what becomes of the Pods.

use std::collections::BTreeMap;

use rayward_base::finding::{count, quote};
use rayward_base::kube::Kind;
use rayward_kuberay::render::keys;

use super::flavors::{Obstacle, Share};
use super::ledger::Room;
use super::objects::Setup;
use super::route::Rejection;
use super::scheduler::{Entry, Scheduler, State};
use super::{KueueAnswer, Reservation, is_suspended_otherwise};
use crate::amounts::PODS;
use crate::{Amounts, Gang, PlannedCluster, PodSet, Size, Step, Stop, Verdict};

/// How far a cluster has got.
pub(super) enum Fate {
    Unmanaged,
    /// It never gets in line. It may have a ClusterQueue, given by its position, all the same.
    Rejected(Option<usize>, Vec<Rejection>),
    /// It is the scheduler's entry at this position, and may have a fault that keeps it there.
    Queued(usize, Option<Stop>),
}

/// An answer in the making.
struct Outcome {
    gang: Gang,
    answer: KueueAnswer,
}

impl Outcome {
    fn new(name: &str, verdict: Verdict) -> Self {
        Self {
            gang: Gang {
                name: name.to_owned(),
                queue: None,
                verdict,
                needs: Amounts::default(),
                left: Amounts::default(),
                limits: BTreeMap::new(),
                short: Vec::new(),
                reasons: Vec::new(),
                shortfall: None,
                kueue: None,
            },
            answer: KueueAnswer {
                managed: true,
                certain: true,
                ..KueueAnswer::default()
            },
        }
    }

    fn say(&mut self, reason: impl Into<String>) {
        let reason = reason.into();
        if !self.gang.reasons.contains(&reason) {
            self.gang.reasons.push(reason);
        }
    }

    fn doubt(&mut self, reason: &str) {
        self.answer.certain = false;
        self.say(format!("not certain: {reason}"));
    }

    /// Tells of each obstacle, and returns the stop for the clearest.
    fn add_obstacles(&mut self, entry: &Entry, obstacles: &[Obstacle]) -> Stop {
        for obstacle in obstacles {
            self.say(&obstacle.reason);
            self.gang.short.extend(obstacle.short.clone());
        }
        self.gang.short.sort_unstable();
        self.gang.short.dedup();
        // Too little quota on a flavor that suits says more than a flavor that does not.
        let Some(first) = obstacles.iter().min_by_key(|it| it.short.is_none()) else {
            return Stop::new(Step::Kueue, "its queue has no flavor for it");
        };
        let mut reason = first.reason.clone();
        if obstacles.iter().any(|other| other.flavor != first.flavor) {
            reason += "; no other flavor will do either";
        }
        Stop {
            at: Some(entry.requests[first.set].at.clone()),
            cause: Some(first.cause.clone()),
            ..Stop::new(Step::Kueue, reason)
        }
    }

    fn finish(self) -> Gang {
        Gang {
            kueue: Some(self.answer),
            ..self.gang
        }
    }
}

pub(super) fn unmanaged(name: &str, is_suspended: bool) -> Gang {
    let mut outcome = Outcome::new(name, Verdict::Starts);
    outcome.answer.managed = false;
    if is_suspended {
        outcome.gang.verdict = Verdict::Rejected;
        outcome.say("it is suspended, and in no queue that would resume it");
    }
    outcome.finish()
}

pub(super) fn rejected(
    name: &str,
    setup: &Setup<'_>,
    queue: Option<usize>,
    rejections: &[Rejection],
) -> Gang {
    let mut outcome = Outcome::new(name, Verdict::Rejected);
    outcome.gang.queue = queue.map(|position| setup.queues[position].name().to_owned());
    for rejection in rejections {
        outcome.say(&rejection.stop.reason);
    }
    // One reason that is certain settles it.
    let doubts: Option<Vec<_>> = rejections.iter().map(|rejection| rejection.doubt).collect();
    for doubt in doubts.into_iter().flatten() {
        outcome.doubt(doubt);
    }
    outcome.finish()
}

/// The answer for a cluster, whose Pods it either stops or sends on with their flavors.
pub(super) fn conclude(
    cluster: &mut PlannedCluster<'_>,
    fate: Fate,
    setup: &Setup<'_>,
    scheduler: &mut Scheduler<'_>,
) -> Gang {
    let (mut gang, stop) = match fate {
        Fate::Unmanaged => (unmanaged(&cluster.name, cluster.is_suspended), None),
        Fate::Rejected(queue, rejections) => {
            let gang = rejected(&cluster.name, setup, queue, &rejections);
            let clearest = rejections.into_iter().min_by_key(|it| it.doubt.is_some());
            (gang, clearest.map(|rejection| rejection.stop))
        }
        Fate::Queued(position, fault) => queued(cluster, position, fault, setup, scheduler),
    };
    let Some(answer) = &mut gang.kueue else {
        return gang;
    };
    let has_queued_pods = |set: &PodSet| {
        set.pod()
            .metadata()
            .labels()
            .get(keys::KUEUE_QUEUE)
            .is_set()
    };
    if !answer.managed && cluster.groups.iter().any(has_queued_pods) {
        answer.certain = false;
        gang.reasons.push(
            "not certain: a template names a queue, so Kueue admits each of its Pods on its own"
                .into(),
        );
    }
    // What is only in doubt for want of an object must not hide the faults of the later steps.
    if let Some(stop) = stop
        && (answer.certain || !setup.is_partial)
    {
        cluster.stop_all(&stop);
    }
    gang
}

fn queued(
    cluster: &mut PlannedCluster<'_>,
    position: usize,
    fault: Option<Stop>,
    setup: &Setup<'_>,
    scheduler: &mut Scheduler<'_>,
) -> (Gang, Option<Stop>) {
    let entry = &scheduler.entries[position];
    let mut outcome = Outcome::new(&cluster.name, Verdict::Starts);
    outcome.gang.queue = Some(setup.queues[entry.queue].name().to_owned());
    outcome.gang.left = entry.left.clone();
    compare_sizes(cluster, entry, setup, &mut outcome);

    let queue = entry.queue;
    let stop = if let State::Admitted { shares, borrows } = entry.state.clone() {
        if borrows {
            outcome.say("it borrows quota from the cohort");
        }
        hand_over(cluster, &shares, setup, &mut outcome);
        grow(cluster, position, &shares, scheduler, &mut outcome);
        None
    } else if let Some(fault) = fault {
        outcome.gang.verdict = Verdict::Rejected;
        outcome.say(&fault.reason);
        return (outcome.finish(), Some(fault));
    } else {
        Some(explain_wait(entry, setup, scheduler, &mut outcome))
    };
    // Neither order nor preemption helps a workload that is too large. But where there is a choice,
    // other usage can steer it to flavors that Kueue does not try in an empty queue.
    let may_fit = setup.queues[queue].offers_choice()
        || scheduler.entries[position].is_counted_at_random(setup);
    if outcome.gang.verdict != Verdict::Rejected || may_fit {
        for doubt in scheduler.doubts_about(queue) {
            outcome.doubt(doubt);
        }
    }
    (outcome.finish(), stop)
}

/// Tells a workload that waits from one that would not start even in an empty cluster.
fn explain_wait(
    entry: &Entry,
    setup: &Setup<'_>,
    scheduler: &Scheduler<'_>,
    outcome: &mut Outcome,
) -> Stop {
    let queue = setup.queues[entry.queue];
    let alone = scheduler.attempts_alone(entry.queue, &entry.requests);
    if alone.iter().all(|attempt| attempt.room != Room::Free) {
        outcome.gang.verdict = Verdict::Rejected;
        let stop = outcome.add_obstacles(entry, &alone[0].obstacles);
        if queue.is_strict() {
            outcome.say("it blocks its strict queue for all but higher priorities");
        }
        // With less to borrow, or with a taint that is not known, the earlier pod sets may take
        // other flavors and so leave room. That is no help to a set that is too large on its own.
        let mut flavors = queue.flavors().map(|it| setup.flavor(it.name().text()));
        let is_open = scheduler.empty.is_open(entry.queue) || flavors.any(|it| it.is_none());
        let is_too_large = entry.requests.chunks(1).any(|set| {
            let attempts = scheduler.attempts_alone(entry.queue, set);
            attempts[0].room != Room::Free
        });
        if is_open && queue.offers_choice() && !is_too_large {
            outcome.doubt("not all of the queue's flavors and cohort are in the input");
        }
        return stop;
    }
    outcome.gang.verdict = Verdict::Waits;
    if setup.workloads.is_empty() && setup.statuses[entry.queue].reserves_any() {
        outcome.doubt("if it runs already, only its Workload tells which of the quota is its own");
    }
    match &entry.state {
        State::Short(obstacles) => outcome.add_obstacles(entry, obstacles),
        State::Behind(position) => {
            let other = &scheduler.entries[*position];
            let (name, queue) = (quote(&other.name), quote(setup.queues[other.queue].name()));
            let reason = if other.queue == entry.queue {
                format!("it is behind {name} in {queue}")
            } else {
                format!(
                    "{name} waits for the same quota in the strict queue {queue}, which owns it"
                )
            };
            outcome.say(&reason);
            Stop::new(Step::Kueue, reason)
        }
        State::Pending | State::Inadmissible | State::Admitted { .. } => {
            Stop::new(Step::Kueue, "Kueue has not admitted it")
        }
    }
}

/// Sets what Kueue reserves beside what KubeRay creates, and tells where they differ.
fn compare_sizes(
    cluster: &PlannedCluster<'_>,
    entry: &Entry,
    setup: &Setup<'_>,
    outcome: &mut Outcome,
) {
    let sets = cluster.groups.iter().chain(&cluster.submitter);
    for (request, set) in entry.requests.iter().zip(sets) {
        let each = Amounts::requested_by(set.pod().spec());
        outcome.gang.needs.add(&nonzero(&request.total()), 1);
        outcome.answer.pod_sets.push(Reservation {
            name: request.name.clone(),
            reserved: Size::new(request.count, &nonzero(&request.each)),
            created: Size::new(set.wanted, &each),
            gated: 0,
        });
        let title = &request.title;
        let grows = cluster.ray_cluster.spec().autoscales() && set.wanted > request.count;
        if request.count != set.wanted && !grows && !cluster.is_suspended {
            let (reserved, created) = (count(request.count, "Pod"), set.wanted);
            outcome.say(format!(
                "Kueue counts {reserved} for {title}, and KubeRay creates {created}"
            ));
        }
        let (reserved, created) = (nonzero(&request.each), setup.config.count(&each));
        if reserved != created && set.wanted > 0 {
            outcome.say(format!(
                "Kueue counts {reserved} for a Pod of {title}, which requests {created}"
            ));
        }
    }
}

fn nonzero(amounts: &Amounts) -> Amounts {
    amounts
        .iter()
        .filter(|(_, amount)| !amount.is_zero())
        .collect()
}

/// Gives the Pods the labels and tolerations of their flavors.
fn hand_over(
    cluster: &mut PlannedCluster<'_>,
    shares: &[Share],
    setup: &Setup<'_>,
    outcome: &mut Outcome,
) {
    for (position, set) in cluster.pod_sets_mut().enumerate() {
        let flavors = outcome.answer.flavors.entry(set.name.clone()).or_default();
        for share in shares.iter().filter(|share| share.set == position) {
            let is_new = flavors.values().all(|flavor| *flavor != share.flavor);
            flavors.insert(share.resource.clone(), share.flavor.clone());
            let Some(flavor) = setup.flavor(&share.flavor).filter(|_| is_new) else {
                continue;
            };
            let spec = set.template.entry("spec");
            for (key, value) in flavor.spec().labels().entries() {
                spec.entry("nodeSelector").set(key, value);
            }
            for toleration in flavor.spec().tolerations().items() {
                spec.entry("tolerations").push(toleration.into());
            }
        }
        // A dump shows the gates that Kueue puts on a template, and lifts from each Pod.
        if let Some(gates) = set
            .template
            .entry("spec")
            .entry("schedulingGates")
            .items_mut()
        {
            gates.retain(|gate| {
                !gate
                    .field()
                    .get("name")
                    .text()
                    .starts_with("kueue.x-k8s.io/")
            });
        }
    }
    if is_suspended_otherwise(cluster.workload) {
        outcome.say("it holds its quota, but stays suspended by a field that Kueue does not clear");
    } else if cluster.workload.kind == Kind::Service {
        outcome.say("Kueue reserves nothing for the second cluster of an upgrade");
    }
}

/// An elastic cluster asks for more of the same flavors as the autoscaler adds Pods. Those that get
/// none stay gated.
fn grow(
    cluster: &mut PlannedCluster<'_>,
    position: usize,
    shares: &[Share],
    scheduler: &mut Scheduler<'_>,
    outcome: &mut Outcome,
) {
    if !cluster.ray_cluster.spec().autoscales() {
        return;
    }
    let (entry, ledger) = (&scheduler.entries[position], &mut scheduler.ledger);
    for (index, set) in cluster.groups.iter_mut().enumerate() {
        let request = &entry.requests[index];
        let added = set.wanted - request.count;
        if added <= 0 {
            continue;
        }
        let own = || shares.iter().filter(|share| share.set == index);
        let each = nonzero(&request.each).with_pod();
        let mut fitting = added;
        let mut short = None;
        for (resource, amount) in each.iter() {
            let room = match own().find(|share| share.resource == resource) {
                Some(share) => ledger.available(entry.queue, share.key()).nanos() / amount.nanos(),
                None if resource == PODS => continue,
                None => 0,
            };
            if room < i128::from(fitting) {
                fitting = i64::try_from(room).unwrap_or(0).max(0);
                short = Some(resource);
            }
        }
        if let Some(resource) = short {
            // A replica of several hosts is added whole.
            fitting -= fitting % set.hosts;
            let reason = format!(
                "{} can grow by {} at most, since its queue has no more {} for it",
                request.title,
                count(fitting, "Pod"),
                quote(resource)
            );
            outcome.say(&reason);
            outcome.gang.short.push(resource.to_owned());
            outcome.answer.pod_sets[index].gated = added - fitting;
            set.stop(added - fitting, Stop::new(Step::Kueue, reason));
        }
        for share in own() {
            ledger.add(entry.queue, share.key(), each.of(&share.resource) * fitting);
        }
    }
}
