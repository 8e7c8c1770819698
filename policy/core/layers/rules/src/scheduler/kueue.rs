//! What Kueue's webhook demands of a resource that names one of its queues.

use rayward_base::finding::{Finding, Report, rules};
use rayward_kuberay::render::keys;
use rayward_plan::{Ending, Objection};

use crate::Context;

rules! {
    /// Kueue refuses this resource, or never admits it.
    ///
    /// A resource is queued if it names a queue, or if its namespace has a LocalQueue `default`.
    /// A queued job must shut its cluster down, and cannot select a cluster.
    /// A queued cluster may autoscale only if it is marked elastic, and has no group named `head`.
    /// It may have 7 worker groups up to Kueue 0.17, 9 in 0.18 and 17 from 0.19, and a job's
    /// submitter takes the place of one. Kueue manages a RayService from 0.17.
    REFUSED_BY_KUEUE = "refused-by-kueue", Scheduler, Warning {
        mirrors: "Kueue raycluster.ValidateCreate",
        scope: Job,
        bad: r"
metadata: {labels: {kueue.x-k8s.io/queue-name: research}}
spec:
  shutdownAfterJobFinishes: false
  rayClusterSpec: {headGroupSpec: {rayStartParams: {}}, workerGroupSpecs: [{rayStartParams: {}}]}",
        good: r"
metadata: {labels: {kueue.x-k8s.io/queue-name: research}}
spec:
  shutdownAfterJobFinishes: true
  rayClusterSpec: {headGroupSpec: {rayStartParams: {}}, workerGroupSpecs: [{rayStartParams: {}}]}",
    }

    /// A queued resource has a head or worker group without `rayStartParams`.
    ///
    /// KubeRay does not need the field. But when Kueue's webhook suspends the resource, it also
    /// writes `null` there, and the API server refuses that. A resource that names its queue and is
    /// created suspended gets through, since the webhook has nothing to change.
    KUEUE_NEEDS_START_PARAMS = "kueue-needs-start-params", Scheduler, Warning {
        mirrors: "Kueue raycluster.RayClusterWebhook.Default",
        scope: Cluster,
        bad: "metadata: {labels: {kueue.x-k8s.io/queue-name: research}}",
        good: r"
metadata: {labels: {kueue.x-k8s.io/queue-name: research}}
spec:
  headGroupSpec: {rayStartParams: {}}
  workerGroupSpecs: [{rayStartParams: {}}]",
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    let mut objections = Objection::to_any(workload);
    let labels = workload.own_metadata().labels();
    let queue = labels.get(keys::KUEUE_QUEUE);
    // A label of unknown value still names a queue. Labels that cannot be read at all may not.
    let names_unknown_queue = queue.is_poisoned() && !labels.is_poisoned();
    if names_unknown_queue || !queue.text().is_empty() {
        objections.extend(Objection::to_queued(workload));
    }
    for objection in objections {
        report_objection(objection, report);
    }
}

pub(crate) fn report_objection(objection: Objection, report: &mut Report) -> &mut Finding {
    let rule = match objection.ending {
        Ending::Refused | Ending::Held => &REFUSED_BY_KUEUE,
        Ending::Spoilt => &KUEUE_NEEDS_START_PARAMS,
    };
    let finding = report.add(rule, objection.at, objection.message);
    if let Some((place, part)) = objection.related {
        finding.related(place, part);
    }
    finding.help(objection.help).fix(objection.fix)
}
