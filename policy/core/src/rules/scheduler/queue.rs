//! The labels that choose a scheduler's queue.

use crate::finding::{Fix, Patch, Report, list, quote, rules};
use crate::model::Metadata;
use crate::render::{Workload, keys};
use crate::settings::Scheduler;

rules! {
    /// A YuniKorn queue has dots in its name, but does not start with `root.`.
    ///
    /// YuniKorn takes such a name for one child of the root, finds none, and rejects the cluster or puts it in the
    /// default queue.
    UNQUALIFIED_QUEUE = "unqualified-queue", Scheduler, Warning {
        mirrors: "YuniKorn placement.providedRule",
        scope: Cluster,
        bad: "metadata: {labels: {yunikorn.apache.org/queue: org.ml}}",
        good: "metadata: {labels: {yunikorn.apache.org/queue: root.org.ml}}",
    }

    /// Under KAI, the resource names no queue.
    ///
    /// KubeRay hands the Pods to KAI all the same. They stay Pending, unless KAI has a default queue for them.
    KAI_WITHOUT_QUEUE = "kai-without-queue", Scheduler, Warning {
        mirrors: "KubeRay kaischeduler.AddMetadataToChildResource",
        settings: "scheduler: kai-scheduler",
        scope: Cluster,
        bad: "metadata: {labels: {}}",
        good: "metadata: {labels: {kai.scheduler/queue: research}}",
    }

    /// A label is for another batch scheduler than the operator's.
    ///
    /// KubeRay uses the one scheduler that it was started with, and passes on only that one's labels.
    LABEL_FOR_OTHER_SCHEDULER = "label-for-other-scheduler", Scheduler, Warning {
        mirrors: "KubeRay batchscheduler.NewSchedulerManager",
        settings: "scheduler: none",
        scope: Cluster,
        bad: "metadata: {labels: {volcano.sh/queue-name: research}}",
        good: "metadata: {labels: {}}",
    }
}

/// Each label with the schedulers for which KubeRay reads it.
const READERS: [(&str, &[Scheduler]); 5] = [
    (keys::YUNIKORN_QUEUE, &[Scheduler::YuniKorn]),
    (keys::VOLCANO_QUEUE, &[Scheduler::Volcano]),
    (keys::KAI_QUEUE, &[Scheduler::Kai]),
    (keys::PRIORITY_CLASS, &[Scheduler::Volcano]),
    (keys::GANG, &[Scheduler::YuniKorn, Scheduler::Plugins, Scheduler::Volcano, Scheduler::Kai]),
];

pub(super) fn check(workload: &Workload, report: &mut Report) {
    let (labels, scheduler) = (workload.own_metadata().labels(), workload.target.scheduler);
    let queue = labels.get(keys::YUNIKORN_QUEUE);
    if scheduler == Scheduler::YuniKorn && queue.text().contains('.') && !queue.text().starts_with("root.") {
        let below = queue.text().split_once('.').filter(|(first, _)| first.eq_ignore_ascii_case("root"));
        let full = format!("root.{}", below.map_or(queue.text(), |(_, rest)| rest));
        report
            .add(&UNQUALIFIED_QUEUE, queue, format!("YuniKorn finds no queue {}", quote(queue.text())))
            .help(format!("write {}", quote(&full)))
            .fix(Fix::guess("Start the name with `root.`", [Patch::Set(queue.place(), full.into())]));
    }
    let names_queue = |metadata: Metadata<'_>| {
        [metadata.labels(), metadata.annotations()].iter().any(|map| !map.get(keys::KAI_QUEUE).is_absent())
    };
    if scheduler == Scheduler::Kai
        && !names_queue(workload.own_metadata())
        && workload.head().is_some_and(|head| !names_queue(head.pod().metadata()))
    {
        report
            .add(&KAI_WITHOUT_QUEUE, labels.get(keys::KAI_QUEUE), "no queue is named, so KAI leaves the Pods Pending")
            .help(format!("add the label `{}`", keys::KAI_QUEUE));
    }
    let sets_own = workload.groups.iter().any(|group| group.group().template().spec().scheduler_name().is_set());
    if workload.target.settings.scheduler.is_none() || (scheduler == Scheduler::None && sets_own) {
        return;
    }
    for (key, readers) in
        READERS.iter().filter(|(key, readers)| labels.get(key).is_set() && !readers.contains(&scheduler))
    {
        let readers = list(readers.iter().map(|reader| reader.name()), "or");
        report
            .add(
                &LABEL_FOR_OTHER_SCHEDULER,
                labels.get(key),
                format!("the operator's scheduler is `{scheduler}`, so this label has no effect"),
            )
            .on_key()
            .help(format!("remove it, or run the operator with {readers}"));
    }
}
