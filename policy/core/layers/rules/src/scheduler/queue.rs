//! The labels that choose a scheduler's queue.

use rayward_base::finding::{Fix, Patch, Report, list, quote, rules};
use rayward_base::kube::syntax;
use rayward_base::settings::Scheduler;
use rayward_base::tree::Field;
use rayward_kuberay::render::{Workload, keys};

use crate::Context;

rules! {
    /// A YuniKorn queue has dots in its name, but does not start with `root.`.
    ///
    /// YuniKorn takes such a name for one child of the root, finds none, and rejects the cluster or
    /// puts it in the default queue.
    UNQUALIFIED_QUEUE = "unqualified-queue", Scheduler, Warning {
        mirrors: "YuniKorn placement.providedRule",
        scope: Cluster,
        bad: "metadata: {labels: {yunikorn.apache.org/queue: org.ml}}",
        good: "metadata: {labels: {yunikorn.apache.org/queue: root.org.ml}}",
    }

    /// Under KAI, the resource names no queue.
    ///
    /// KubeRay hands the Pods to KAI all the same, and KAI puts them in `default-queue`. Its Helm
    /// chart creates that queue on a fresh install from KAI 0.10, with no quota of its own and no
    /// limit. Where it is absent, the Pods stay Pending.
    KAI_WITHOUT_QUEUE = "kai-without-queue", Scheduler, Info {
        mirrors: "KAI defaultgrouper.CalcPodGroupQueue",
        settings: "scheduler: kai-scheduler",
        scope: Cluster,
        bad: "metadata: {labels: {}}",
        good: "metadata: {labels: {kai.scheduler/queue: research}}",
    }

    /// A label is for another batch scheduler than the operator's.
    ///
    /// KubeRay uses the one scheduler that it was started with, and passes on only that one's
    /// labels.
    LABEL_FOR_OTHER_SCHEDULER = "label-for-other-scheduler", Scheduler, Warning {
        mirrors: "KubeRay batchscheduler.NewSchedulerManager",
        settings: "scheduler: none",
        scope: Cluster,
        bad: "metadata: {labels: {volcano.sh/queue-name: research}}",
        good: "metadata: {labels: {}}",
    }
}

/// Each label with the schedulers under which it is read: by KubeRay, or by KAI from the resource
/// itself.
const READERS: [(&str, &[Scheduler]); 7] = [
    (keys::YUNIKORN_QUEUE, &[Scheduler::YuniKorn]),
    (keys::YUNIKORN_APP_ID, &[Scheduler::YuniKorn]),
    (keys::VOLCANO_QUEUE, &[Scheduler::Volcano]),
    (keys::VOLCANO_TOPOLOGY_MODE, &[Scheduler::Volcano]),
    (keys::KAI_QUEUE, &[Scheduler::Kai]),
    (keys::PRIORITY_CLASS, &[Scheduler::Volcano, Scheduler::Kai]),
    (
        keys::GANG,
        &[
            Scheduler::YuniKorn,
            Scheduler::Plugins,
            Scheduler::Volcano,
            Scheduler::Kai,
        ],
    ),
];

/// The label from which KAI derives a queue when none is named.
const KAI_PROJECT: &str = "project";
/// The label of a Pod whose value KAI appends to that name.
const KAI_NODE_POOL: &str = "kai.scheduler/node-pool";

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    match workload.target.scheduler {
        Scheduler::YuniKorn => check_yunikorn_queues(workload, report),
        Scheduler::Kai => check_kai_queue(workload, report),
        _ => {}
    }
    check_labels_are_read(workload, report);
}

fn check_yunikorn_queues(workload: &Workload, report: &mut Report) {
    let own = workload.own_metadata().labels().get(keys::YUNIKORN_QUEUE);
    if !own.is_absent() {
        return check_yunikorn_queue(own, report);
    }
    // Without the resource's label, YuniKorn takes what each Pod says by itself.
    for group in &workload.groups {
        let pod = group.group().template().metadata();
        let [label, annotation] =
            [pod.labels(), pod.annotations()].map(|map| map.get(keys::YUNIKORN_QUEUE));
        check_yunikorn_queue(label.set().unwrap_or(annotation), report);
    }
}

fn check_yunikorn_queue(queue: Field<'_>, report: &mut Report) {
    if !queue.text().contains('.') || queue.text().starts_with("root.") {
        return;
    }
    // `Root.ml` needs only its case mended, and `team.ml` needs the root before it.
    let below_root = match queue.text().split_once('.') {
        Some((first, rest)) if first.eq_ignore_ascii_case("root") => rest,
        _ => queue.text(),
    };
    let full = format!("root.{below_root}");
    let is_valid = syntax::label_value(&full).is_ok();
    report
        .add(
            &UNQUALIFIED_QUEUE,
            queue,
            format!("YuniKorn finds no queue {}", quote(queue.text())),
        )
        .help(format!("write {}", quote(&full)))
        .fix(is_valid.then(|| {
            Fix::guess(
                "Start the name with `root.`",
                [Patch::Set(queue.place(), full.into())],
            )
        }));
}

fn check_kai_queue(workload: &Workload, report: &mut Report) {
    let Some(head) = workload.head() else { return };
    let own = workload.own_metadata();
    let pod = head.pod().metadata();
    // KAI reads no annotation for this, but `misplaced-metadata-key` reports one.
    let maps = [
        own.labels(),
        own.annotations(),
        pod.labels(),
        pod.annotations(),
    ];
    if maps.iter().any(|map| !map.get(keys::KAI_QUEUE).is_absent()) {
        return;
    }
    let own_project = own.labels().get(KAI_PROJECT).str();
    let pod_project = pod.labels().get(KAI_PROJECT).str();
    let queue = match own_project.or(pod_project) {
        Some(project) if !project.is_empty() => {
            let name = match pod.labels().get(KAI_NODE_POOL).str() {
                Some(pool) => format!("{project}-{pool}"),
                None => project.to_owned(),
            };
            format!("the one named after the `project` label, {}", quote(&name))
        }
        _ => "`default-queue`, which a fresh install has from KAI 0.10".to_owned(),
    };
    report
        .add(
            &KAI_WITHOUT_QUEUE,
            own.labels().get(keys::KAI_QUEUE),
            format!("no queue is named, so KAI uses {queue}"),
        )
        .help(format!(
            "to choose another, add the label `{}`",
            keys::KAI_QUEUE
        ));
}

fn check_labels_are_read(workload: &Workload, report: &mut Report) {
    let labels = workload.own_metadata().labels();
    let target = &workload.target;
    let is_known = target.settings.scheduler.is_some() || target.uses_was();
    // A scheduler that the Pods name by themselves may read the resource's labels.
    let sets_own = workload
        .groups
        .iter()
        .any(|group| group.group().template().spec().scheduler_name().is_set());
    if !is_known || (target.scheduler == Scheduler::None && sets_own) {
        return;
    }
    let cause = if target.uses_was() {
        "the gate `KubernetesWAS` rules out a batch scheduler".to_owned()
    } else {
        format!("the operator's scheduler is `{}`", target.scheduler)
    };
    for (key, readers) in READERS {
        let is_read =
            readers.contains(&target.scheduler) || (key == keys::GANG && target.uses_was());
        if is_read || !labels.get(key).is_set() {
            continue;
        }
        let readers = list(readers.iter().map(|reader| reader.name()), "or");
        report
            .add(
                &LABEL_FOR_OTHER_SCHEDULER,
                labels.get(key),
                format!("{cause}, so this label has no effect"),
            )
            .on_key()
            .help(format!("remove it, or run the operator with {readers}"));
    }
}
