//! The task groups that KubeRay describes to YuniKorn, and the placeholders that YuniKorn makes of
//! them.

use std::collections::HashSet;

use rayward_base::finding::{Fix, Focus, Patch, Report, Severity, count, quote, rules};
use rayward_base::kube::{Kind, syntax};
use rayward_base::settings::Scheduler;
use rayward_base::tree::Field;
use rayward_kuberay::model::{ClusterSpec, Group, Metadata, TaskGroup, View};
use rayward_kuberay::render::{Workload, keys};
use rayward_text::yaml;

use super::gang;
use crate::Context;

rules! {
    /// A task group has no members, so YuniKorn discards the whole gang.
    ///
    /// KubeRay sizes each task group by `minReplicas`, which is 0 by default. With one such group,
    /// all Pods are scheduled one by one, and a cluster that is too large for its queue starts in
    /// part.
    GANG_VOIDED = "gang-voided", Scheduler, Warning {
        mirrors: "YuniKorn utils.GetTaskGroupsFromAnnotation",
        scope: Cluster,
        bad: r#"
metadata:
  labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}
spec:
  workerGroupSpecs:
    - minReplicas: 0
"#,
        good: r#"
metadata:
  labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}
spec:
  workerGroupSpecs:
    - minReplicas: 2
"#,
    }

    /// The gang holds another number of a group's Pods than KubeRay creates.
    ///
    /// A task group has `minReplicas` members, whatever `replicas` and `suspend` say. Further
    /// workers are scheduled one by one, and the placeholders of a suspended group hold quota for
    /// nothing.
    GANG_COUNT_MISMATCH = "gang-count-mismatch", Scheduler, Warning {
        mirrors: "KubeRay yunikorn.newTaskGroupsFromRayClusterSpec",
        scope: Cluster,
        bad: r#"
metadata:
  labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}
spec:
  workerGroupSpecs:
    - {replicas: 4, minReplicas: 2}
"#,
        good: r#"
metadata:
  labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}
spec:
  workerGroupSpecs:
    - {replicas: 4, minReplicas: 4}
"#,
    }

    /// The application's ID or a group's name makes the names of YuniKorn's placeholders invalid.
    ///
    /// YuniKorn copies both into a Pod's name unchanged. When it cannot create the placeholders, it
    /// schedules the Pods one by one.
    INVALID_PLACEHOLDER_NAME = "invalid-placeholder-name", Scheduler, Warning {
        mirrors: "YuniKorn utils.GeneratePlaceholderName",
        scope: Cluster,
        bad: r#"metadata: {labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: My_App}}"#,
        good: r#"metadata: {labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: my-app}}"#,
    }

    /// Several clusters will share one YuniKorn application, of which only the first gets a gang.
    ///
    /// The first Pod of an application fixes its queue and gang. Without an ID, all clusters of a
    /// namespace are one application. A RayService or RayCronJob passes its ID to each cluster that
    /// it makes.
    SHARED_APPLICATION_ID = "shared-application-id", Scheduler, Warning {
        mirrors: "YuniKorn utils.GetApplicationIDFromPod",
        settings: "scheduler: yunikorn",
        scope: Cluster,
        bad: r#"metadata: {labels: {ray.io/gang-scheduling-enabled: "true"}}"#,
        good: r#"metadata: {labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}}"#,
    }

    /// A spread constraint has no say in where a YuniKorn gang's Pods go.
    ///
    /// KubeRay does not copy it to the task group, and each Pod takes the node of its placeholder.
    /// All of them may land on one node.
    GANG_DEFEATS_SPREAD = "gang-defeats-spread", Scheduler, Warning {
        mirrors: "KubeRay yunikorn.newTaskGroupsFromRayClusterSpec",
        scope: Cluster,
        bad: r#"
metadata:
  labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}
spec:
  workerGroupSpecs:
    - template:
        spec:
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {ray.io/group: workers}}
"#,
        good: r#"metadata: {labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}}"#,
    }

    /// Your own `task-groups` annotation is unreadable, or leaves out a group.
    ///
    /// KubeRay copies it unchecked, and puts each Pod in the task group that has its group's name.
    /// The head's is `headgroup`.
    INVALID_TASK_GROUPS = "invalid-task-groups", Scheduler, Warning {
        mirrors: "YuniKorn utils.GetTaskGroupsFromAnnotation",
        scope: Cluster,
        bad: r#"
metadata:
  labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}
  annotations:
    yunikorn.apache.org/task-groups: |
      [{"name": "head", "minMember": 1, "minResource": {"cpu": "2"}},
       {"name": "workers", "minMember": 2, "minResource": {"cpu": "4"}}]
"#,
        good: r#"
metadata:
  labels: {ray.io/gang-scheduling-enabled: "true", yunikorn.apache.org/app-id: demo}
  annotations:
    yunikorn.apache.org/task-groups: |
      [{"name": "headgroup", "minMember": 1, "minResource": {"cpu": "2"}},
       {"name": "workers", "minMember": 2, "minResource": {"cpu": "4"}}]
"#,
    }
}

/// How many characters of an application's ID YuniKorn keeps in the name of a placeholder.
pub(crate) const APP_ID_KEPT: usize = 28;
/// The same for the name of a task group.
pub(crate) const GROUP_NAME_KEPT: usize = 20;

/// Whether the first `kept` characters of `text` can be part of a placeholder's name, which is
/// `tg-<application ID>-<task group>-<random>`.
pub(crate) fn fits_placeholder_name(text: &str, kept: usize) -> bool {
    let part: String = text.chars().take(kept).collect();
    syntax::dns_subdomain(&format!("tg-{part}-x")).is_ok()
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    let Some(spec) = workload.cluster().map(|cluster| cluster.spec()) else {
        return;
    };
    let metadata = workload.own_metadata();
    let label = metadata.labels().get(keys::GANG);
    if workload.target.scheduler != Scheduler::YuniKorn || !label.is_set() || gang::says_off(label)
    {
        return;
    }
    check_application_id(workload, label, report);
    if !gang::is_generated(workload) {
        return check_own_task_groups(spec, metadata.annotations().get(keys::TASK_GROUPS), report);
    }
    let mut is_voided = false;
    for group in spec.workers().iter() {
        if group.min_replicas().int() == Some(0) {
            report_voided(spec, group, label, report);
            is_voided = true;
        }
    }
    // The other faults are those of a gang, and there is none.
    if is_voided {
        return;
    }
    for group in spec.workers().iter() {
        check_placeholder_name(workload, group.group_name(), GROUP_NAME_KEPT, report);
        check_members(spec, group, report);
        if let Some(spread) = group.template().spec().spread().set()
            && spread.has_content()
        {
            report
                .add(
                    &GANG_DEFEATS_SPREAD,
                    spread,
                    "the gang's placeholders ignore this, and the Pods take their nodes",
                )
                .related(label, "the gang is switched on here")
                .help(
                    "use `podAntiAffinity`, or write your own `task-groups` annotation with the \
                     constraint",
                );
        }
    }
}

/// Whether a Pod names its application by itself, in any of the places where YuniKorn looks.
fn names_application(pod: Metadata<'_>) -> bool {
    let places = [
        pod.labels().get("applicationId"),
        pod.labels().get(keys::YUNIKORN_APP_ID),
        pod.annotations().get(keys::YUNIKORN_APP_ID),
    ];
    places.iter().any(|field| !field.is_absent())
}

fn check_application_id(workload: &Workload, label: Field<'_>, report: &mut Report) {
    let id = workload.own_metadata().labels().get(keys::YUNIKORN_APP_ID);
    let head_has_id = workload
        .head()
        .is_some_and(|head| names_application(head.pod().metadata()));
    if id.is_absent() && !head_has_id {
        report
            .add(
                &SHARED_APPLICATION_ID,
                label,
                "without an application ID, only the namespace's first cluster gets a gang",
            )
            .related(id, "no ID is set")
            .help(format!(
                "add the label `{}` with a value that no other cluster has",
                keys::YUNIKORN_APP_ID
            ));
    } else if id.is_set() && matches!(workload.kind, Kind::Service | Kind::CronJob) {
        report
            .add(
                &SHARED_APPLICATION_ID,
                id,
                "a cluster that starts while the one before still runs gets no gang",
            )
            .at_most(Severity::Info)
            .help("leave room in the queue for two clusters");
    }
    check_placeholder_name(workload, id, APP_ID_KEPT, report);
}

fn check_placeholder_name(workload: &Workload, field: Field<'_>, kept: usize, report: &mut Report) {
    if !fits_placeholder_name(field.text(), kept) {
        let mended = field.text().to_lowercase().replace(['_', '.'], "-");
        // The old name may be selected elsewhere, and the new one may be taken.
        let uses = |name: &str| {
            workload
                .stored
                .descendants()
                .filter(|node| node.str() == Some(name))
                .count()
        };
        let is_free = uses(field.text()) == 1 && uses(&mended) == 0;
        let message = format!(
            "{} cannot be part of a placeholder's name, so there is no gang",
            quote(field.text())
        );
        report
            .add(&INVALID_PLACEHOLDER_NAME, field, message)
            .help("use lower-case letters, digits and `-`")
            .fix(is_free.then(|| {
                Fix::guess(
                    format!("Write {}", quote(&mended)),
                    [Patch::Set(field.place(), mended.into())],
                )
            }));
    }
}

fn report_voided(spec: ClusterSpec<'_>, group: Group<'_>, label: Field<'_>, report: &mut Report) {
    let replicas = group.desired_replicas();
    // A group that autoscales is meant to shrink to nothing, and a minimum would keep its machines
    // running.
    let is_fixed_size = replicas > 0 && !spec.autoscales();
    let raise = Patch::Set(group.min_replicas().place(), replicas.into());
    let message = format!(
        "`minReplicas` of {} is 0, so YuniKorn discards the whole gang",
        group.title()
    );
    report
        .add(
            &GANG_VOIDED,
            group.min_replicas(),
            message + " and schedules the Pods one by one",
        )
        .related(label, "the gang is switched on here")
        .help("give every group a `minReplicas` of at least 1")
        .fix(
            is_fixed_size.then(|| Fix::guess(format!("Set `minReplicas` to {replicas}"), [raise])),
        );
}

fn check_members(spec: ClusterSpec<'_>, group: Group<'_>, report: &mut Report) {
    let Some(min) = group.min_replicas().int() else {
        return;
    };
    let created = group.desired_replicas();
    let held = count(min, "replica");
    if group.suspend().is_true() {
        report
            .add(
                &GANG_COUNT_MISMATCH,
                group.suspend(),
                format!("the gang still waits for {held} of this suspended group"),
            )
            .help("remove the group while it is not needed");
    } else if created > min && !spec.autoscales() {
        let message = format!(
            "the gang holds only {held} of these {created}, so the cluster may start in part"
        );
        let raise = Patch::Set(group.min_replicas().place(), created.into());
        report
            .add(&GANG_COUNT_MISMATCH, group.min_replicas(), message)
            .related(group.replicas(), "KubeRay creates this many")
            .help("set `minReplicas` to `replicas`")
            .fix(Fix::guess(
                format!("Set `minReplicas` to {created}"),
                [raise],
            ));
    }
}

fn check_own_task_groups(spec: ClusterSpec<'_>, source: Field<'_>, report: &mut Report) {
    let mut refuse = |focus, fault: &str| {
        report
            .add(&INVALID_TASK_GROUPS, source, fault)
            .focus(focus)
            .help("write a JSON list with a `name`, `minMember` and `minResource` for each group");
    };
    let list = match yaml::embedded_json(source.text()) {
        Ok(list) => list,
        Err(fault) => {
            return refuse(
                Focus::Within(fault.range),
                "this is not JSON, so there is no gang",
            );
        }
    };
    let groups = list.field().items().map(TaskGroup::over);
    let is_complete = |group: &TaskGroup<'_>| {
        group.name().is_set()
            && group.min_resource().is_set()
            && group.min_member().int().is_some_and(|n| n > 0)
    };
    if let Some(group) = groups.clone().find(|group| !is_complete(group)) {
        return refuse(
            yaml::within(group),
            "this task group lacks a name, members or resources, so there is no gang",
        );
    }
    let mut amounts = groups
        .clone()
        .flat_map(|group| group.min_resource().entries());
    if let Some((_, amount)) = amounts.find(|(_, amount)| amount.quantity().is_none()) {
        return refuse(
            yaml::within(amount),
            "this is no quantity, so there is no gang",
        );
    }
    let names: HashSet<_> = groups.map(|group| group.name().text()).collect();
    if let Some(group) = spec
        .groups()
        .find(|group| group.desired_replicas() > 0 && !names.contains(group.name()))
    {
        refuse(
            Focus::Value,
            &format!(
                "no task group is named {}, so those Pods are not in the gang",
                quote(group.name())
            ),
        );
    }
}
