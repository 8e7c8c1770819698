//! The queues that a cluster may join, and whether it must be a gang.

use crate::finding::{Fix, Patch, Report, list, quote, rules};
use crate::model::Cluster;
use crate::render::Workload;
use crate::settings::Scheduler;
use crate::tree::Field;

rules! {
    /// A cluster names a queue that is not in `limits.allowedQueues`.
    ///
    /// The queue is read where the operator's scheduler reads it, on the resource and on each Pod template. With
    /// no batch scheduler it is Kueue's. For YuniKorn, `ml` and `root.ml` are the same queue.
    FORBIDDEN_QUEUE = "forbidden-queue", ApiServer, Error {
        mirrors: "rayward's admission policy",
        settings: "scheduler: volcano\nlimits:\n  allowedQueues: [research]",
        scope: Cluster,
        bad: r"
metadata:
  labels:
    volcano.sh/queue-name: production",
        good: r"
metadata:
  labels:
    volcano.sh/queue-name: research",
    }

    /// A cluster names no queue, although `limits.allowedQueues` is set.
    ///
    /// It would land in the scheduler's default queue, or in none.
    MISSING_QUEUE = "missing-queue", ApiServer, Error {
        mirrors: "rayward's admission policy",
        settings: "scheduler: volcano\nlimits:\n  allowedQueues: [research]",
        scope: Cluster,
        bad: r"
metadata:
  name: demo",
        good: r"
metadata:
  name: demo
  labels:
    volcano.sh/queue-name: research",
    }

    /// A cluster would not be scheduled as a gang, although `limits.requireGangScheduling` is set.
    ///
    /// Volcano and KAI make a gang of every cluster. Other schedulers need the label
    /// `ray.io/gang-scheduling-enabled`, and YuniKorn also needs a `minReplicas` above zero in every group.
    MISSING_GANG = "missing-gang", ApiServer, Error {
        mirrors: "rayward's admission policy",
        settings: "scheduler: scheduler-plugins\nlimits:\n  requireGangScheduling: true",
        scope: Cluster,
        bad: r"
metadata:
  name: demo",
        good: r#"
metadata:
  name: demo
  labels:
    ray.io/gang-scheduling-enabled: "true""#,
    }
}

const GANG_LABEL: &str = "ray.io/gang-scheduling-enabled";

pub(super) fn check(workload: &Workload, report: &mut Report) {
    let Some(cluster) = workload.cluster() else { return };
    if let Some(allowed) = super::rail(workload, |limits| &limits.allowed_queues)
        && !allowed.iter().any(|queue| queue == "*")
    {
        check_queues(workload, cluster, allowed, report);
    }
    if super::rail(workload, |limits| &limits.require_gang_scheduling) == Some(&true) {
        check_gang(workload.target.scheduler, cluster, report);
    }
}

fn check_queues(workload: &Workload, cluster: Cluster<'_>, allowed: &[String], report: &mut Report) {
    let scheduler = workload.target.scheduler;
    let (label, pod_keys) = queue_keys(scheduler);
    let own = cluster.metadata().labels().get(label);
    let help = format!("set the label `{label}` to {}", list(allowed, "or"));
    if !own.is_poisoned() && own.text().is_empty() {
        report.add(&MISSING_QUEUE, own, "the cluster names no queue, and one is required").on_key().help(&help);
    }
    let pods = workload.groups.iter().map(|pods| pods.pod().metadata());
    let maps = pods.flat_map(|metadata| [metadata.labels(), metadata.annotations()]);
    let on_pods = maps.flat_map(|map| pod_keys.iter().map(move |key| map.get(key)));
    let is_allowed =
        |queue: &str| allowed.iter().any(|other| full_name(scheduler, other) == full_name(scheduler, queue));
    let is_forbidden = |queue: &Field<'_>| !queue.text().is_empty() && !is_allowed(queue.text());
    for queue in std::iter::once(own).chain(on_pods).filter(is_forbidden) {
        let message = format!("the queue {} is not allowed here", quote(queue.text()));
        report.add(&FORBIDDEN_QUEUE, queue, message).on_key().help(&help);
    }
}

/// The label that names a resource's queue, and the keys by which a Pod can name another.
fn queue_keys(scheduler: Scheduler) -> (&'static str, &'static [&'static str]) {
    match scheduler {
        Scheduler::YuniKorn => ("yunikorn.apache.org/queue", &["yunikorn.apache.org/queue", "queue"]),
        Scheduler::Volcano => ("volcano.sh/queue-name", &[]),
        Scheduler::Kai => ("kai.scheduler/queue", &["kai.scheduler/queue"]),
        Scheduler::Plugins | Scheduler::None => ("kueue.x-k8s.io/queue-name", &[]),
    }
}

fn full_name(scheduler: Scheduler, queue: &str) -> String {
    match scheduler {
        Scheduler::YuniKorn if queue.starts_with("root.") => queue.to_lowercase(),
        Scheduler::YuniKorn => format!("root.{}", queue.to_lowercase().replace('.', "_dot_")),
        _ => queue.to_owned(),
    }
}

fn check_gang(scheduler: Scheduler, cluster: Cluster<'_>, report: &mut Report) {
    if matches!(scheduler, Scheduler::Volcano | Scheduler::Kai) {
        return;
    }
    let label = cluster.metadata().labels().get(GANG_LABEL);
    if label.is_absent() {
        let add = Patch::Set(cluster.metadata().labels().place().key(GANG_LABEL), "true".into());
        let is_own = cluster.metadata().is_written();
        report
            .add(&MISSING_GANG, label, "gang scheduling is required, and the cluster does not ask for it")
            .on_key()
            .help(format!("add the label `{GANG_LABEL}: \"true\"`"))
            .fix(is_own.then(|| Fix::guess("Ask for gang scheduling", [add])));
    } else if scheduler == Scheduler::YuniKorn {
        for group in cluster.spec().workers().iter().filter(|group| group.min_replicas().int() == Some(0)) {
            let message = "gang scheduling is required, and a `minReplicas` of 0 makes YuniKorn drop the whole gang";
            report.add(&MISSING_GANG, group.min_replicas(), message).on_key().help("raise `minReplicas` to 1 or more");
        }
    }
}
