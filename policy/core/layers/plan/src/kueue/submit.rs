//! Hands one cluster to the scheduler, unless something ends its way before.

use rayward_base::finding::quote;

use super::flavors::Share;
use super::held::{self, Held};
use super::ledger::Room;
use super::objects::Setup;
use super::outcome::Fate;
use super::route::{Applicant, Rejection, Route};
use super::scheduler::{Entry, Scheduler, State};
use super::{is_stored, is_suspended_otherwise, pod_sets, suspend_switch};
use crate::{Amounts, PlannedCluster, Step, Stop};

/// Takes a cluster as far as it gets. `None` for a RayCronJob that makes no jobs.
pub(super) fn submit<'a>(
    cluster: &mut PlannedCluster<'_>,
    setup: &'a Setup<'a>,
    scheduler: &mut Scheduler<'a>,
) -> Option<Fate> {
    let workload = cluster.workload;
    if workload
        .cron_job()
        .is_some_and(|it| it.spec().suspend().is_true())
    {
        return None;
    }
    let applicant = Applicant {
        setup,
        workload,
        namespace: cluster.namespace,
    };
    let position = match applicant.route() {
        Route::Unmanaged => return Some(Fate::Unmanaged),
        Route::Rejected(queue, rejections) => return Some(Fate::Rejected(queue, rejections)),
        Route::To(position) => position,
    };
    if !is_suspended_otherwise(workload) {
        cluster.resume();
    }
    let queue = setup.queues[position];
    let requests = pod_sets::of(cluster, setup);
    let mut entry = Entry {
        name: cluster.name.clone(),
        queue: position,
        priority: 0,
        state: State::Pending,
        left: Amounts::default(),
        requests,
    };

    let mut kept = None;
    for held in held::workloads_of(applicant).filter_map(|it| Held::by(it, &entry.requests)) {
        scheduler.release(&held);
        if held.is_unchanged && held.queue == queue.name() {
            kept = Some(held.shares);
        }
    }
    let is_running = is_stored(workload) && !suspend_switch(workload).is_true();
    if is_running && held::workloads_of(applicant).next().is_none() {
        kept = guess_shares(&entry, setup, scheduler);
    }
    let priority = applicant.priority(&entry.requests);
    entry.priority = priority.as_ref().copied().unwrap_or(0);
    // What runs already is not held against the rules for admission again.
    if kept.is_some() {
        return Some(Fate::Queued(scheduler.arrive(entry, kept), None));
    }

    let mut rejections: Vec<_> = priority.err().map(|it| *it).into_iter().collect();
    rejections.extend(applicant.inactive(queue));
    rejections.extend(applicant.not_selected(queue));
    if scheduler.ledger.is_in_circle(position) {
        let reason = format!("the cohorts above {} form a circle", quote(queue.name()));
        rejections.push(Rejection::new(Stop::new(Step::Kueue, reason)));
    }
    if !rejections.is_empty() {
        if rejections.iter().all(|rejection| rejection.doubt.is_some()) {
            let reason = format!(
                "{} may be admitted after all, and take quota",
                quote(&entry.name)
            );
            scheduler.doubt(position, reason);
        }
        return Some(Fate::Rejected(Some(position), rejections));
    }
    let mut requests = entry.requests.iter();
    let fault = requests.find_map(|request| request.fault(setup, cluster.namespace));
    if fault.is_some() {
        entry.state = State::Inadmissible;
    }
    Some(Fate::Queued(scheduler.arrive(entry, None), fault))
}

/// A running resource has quota even if its Workload is not in the input. It is taken to be that
/// which it would get in an empty queue.
fn guess_shares(
    entry: &Entry,
    setup: &Setup<'_>,
    scheduler: &mut Scheduler<'_>,
) -> Option<Vec<Share>> {
    let queue = setup.queues[entry.queue];
    let attempt = scheduler
        .attempts_alone(entry.queue, &entry.requests)
        .pop()?;
    if attempt.room != Room::Free {
        return None;
    }
    let held = Held {
        queue: queue.name(),
        shares: attempt.shares,
        is_unchanged: true,
    };
    if setup.statuses[entry.queue].is_set() {
        scheduler.release(&held);
    }
    if queue.offers_choice() {
        let name = quote(&entry.name);
        scheduler.doubt(
            entry.queue,
            format!("the input has no Workload that tells the flavors of {name}"),
        );
    }
    Some(held.shares)
}
