//! Values in a group that KubeRay replaces by its own.

use rayward_base::finding::{Finding, Fix, Patch, Report, Severity, quote, rules};
use rayward_base::tree::Field;
use rayward_kuberay::model::ClusterSpec;
use rayward_kuberay::render::{RayGroup, Workload, keys};

use crate::Context;

rules! {
    /// KubeRay replaces this value by its own.
    ///
    /// It always passes `--block`, sets the variables that tell a node its cluster and head, and
    /// chooses each Pod's namespace and, under a batch scheduler, its `schedulerName`. A group's
    /// `labels` replace its template's.
    OVERRIDDEN_BY_KUBERAY = "overridden-by-kuberay", Operator, Warning {
        mirrors: "KubeRay common.BuildPod",
        scope: Head,
        bad: r#"rayStartParams: {block: "false"}"#,
        good: "rayStartParams: {}",
    }

    /// A group sets a label that KubeRay or Ray sets by itself.
    ///
    /// KubeRay keeps its own `ray.io/cluster`, `ray.io/group` and `ray.io/node-type` on the Pod. In
    /// a group's `labels` they still become Ray labels, so the two disagree.
    RESERVED_LABEL = "reserved-label", Operator, Warning {
        mirrors: "KubeRay common.labelPod",
        scope: Worker,
        bad: "labels: {ray.io/group: large}",
        good: "labels: {size: large}",
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    let Some(spec) = workload.cluster().map(|cluster| cluster.spec()) else {
        return;
    };
    for group in &workload.groups {
        check_params(spec, group, report);
        check_variables(group, report);
        check_scheduler(workload, group, report);
        check_namespace(group, report);
        check_kuberay_labels(group, report);
        check_template_labels(group, report);
        check_ray_labels(group, report);
    }
}

/// Reports `field`, with the safe fix of removing it.
fn report_overridden<'r>(
    report: &'r mut Report,
    field: Field<'_>,
    message: String,
) -> &'r mut Finding {
    let remove = Fix::safe("Remove it", [Patch::Remove(field.place())]);
    report
        .add(&OVERRIDDEN_BY_KUBERAY, field, message)
        .help("remove it")
        .fix(remove)
}

fn check_params(spec: ClusterSpec<'_>, group: &RayGroup, report: &mut Report) {
    let has_autoscaler = spec.autoscales() && group.group().is_head();
    // KubeRay runs the autoscaler in a container of its own, in place of the head's monitor.
    let forced: &[&str] = if has_autoscaler {
        &["block", "no-monitor"]
    } else {
        &["block"]
    };
    for name in forced {
        let field = group.group().params().get(name);
        if field.is_set() && !field.says_true() {
            report_overridden(
                report,
                field,
                format!("KubeRay passes `--{name}` whatever this says"),
            );
        }
    }
}

/// Of several entries with one name, the last counts.
fn check_variables(group: &RayGroup, report: &mut Report) {
    let written = group.group().ray_container();
    if !written.env().has_content() {
        return;
    }
    let added = group
        .ray_container()
        .env()
        .iter()
        .filter(|entry| entry.reason().is_some());
    for theirs in added {
        let name = theirs.name().text();
        let Some(own) = written.variable(name) else {
            continue;
        };
        if own.value().is_set() && own.value().str() != theirs.value().str() {
            // KubeRay's entry then reads the cluster's label, which holds the user's value today.
            let is_same_in_effect = theirs.value_from().is_set()
                && group.pod().metadata().labels().get(keys::CLUSTER).str() == own.value().str();
            report
                .add(
                    &OVERRIDDEN_BY_KUBERAY,
                    own.name(),
                    format!(
                        "KubeRay sets {} after this entry, and its value wins",
                        quote(name)
                    ),
                )
                .at_most(if is_same_in_effect {
                    Severity::Info
                } else {
                    Severity::Warning
                })
                .help("remove the entry, or give your variable another name");
        }
    }
}

fn check_scheduler(workload: &Workload, group: &RayGroup, report: &mut Report) {
    let own = group.group().template().spec().scheduler_name();
    let real = group.pod().spec().scheduler_name();
    if !own.is_set() || own.str() == real.str() {
        return;
    }
    let message = format!(
        "KubeRay gives these Pods the scheduler {} instead",
        quote(real.text())
    );
    let Some(doubt) = workload.target.scheduler_doubt() else {
        report_overridden(report, own, message);
        return;
    };
    // Under an operator without that scheduler, this field is what places the Pods.
    report
        .add(&OVERRIDDEN_BY_KUBERAY, own, format!("{message} ({doubt})"))
        .help("remove it, or name the operator's scheduler with `--scheduler`");
}

fn check_namespace(group: &RayGroup, report: &mut Report) {
    let own = group.group().template().metadata().namespace();
    let real = group.pod().metadata().namespace();
    // If the resource names no namespace, the command line may give it this very one.
    if own.is_set() && own.str() != real.str() && real.is_written() {
        report_overridden(
            report,
            own,
            format!(
                "KubeRay gives these Pods the namespace {} instead",
                quote(real.text())
            ),
        );
    }
}

fn check_kuberay_labels(group: &RayGroup, report: &mut Report) {
    let spec = group.group();
    let real = group.pod().metadata().labels();
    // The group's own `labels` still reach Ray, so removing one of those would change something.
    for (own, reaches_ray) in [
        (spec.template().metadata().labels(), false),
        (spec.labels(), true),
    ] {
        for key in [keys::CLUSTER, keys::GROUP, keys::NODE_TYPE] {
            let field = own.get(key);
            let value = real.get(key).text();
            if field.is_set() && field.text() != value {
                let value = if key == keys::CLUSTER {
                    "the cluster's name".into()
                } else {
                    quote(value)
                };
                report
                    .add(
                        &RESERVED_LABEL,
                        field,
                        format!(
                            "KubeRay sets `{key}` to {value} on these Pods, whatever this says"
                        ),
                    )
                    .help("remove it, or use a key of your own")
                    .fix(
                        (!reaches_ray).then(|| {
                            Fix::guess("Remove the label", [Patch::Remove(field.place())])
                        }),
                    );
            }
        }
    }
}

/// Reports the template's labels that the group's own `labels` replace.
fn check_template_labels(group: &RayGroup, report: &mut Report) {
    let spec = group.group();
    let real = group.pod().metadata().labels();
    for (key, field) in spec.template().metadata().labels().entries() {
        let winner = spec.labels().get(key);
        if winner.is_set()
            && field.is_set()
            && winner.str() != field.str()
            && real.get(key).str() == winner.str()
        {
            let message = format!(
                "the group's `labels` win, so these Pods get {}",
                quote(winner.text())
            );
            report_overridden(report, field, message).related(winner, "this value is used");
        }
    }
}

/// Reports the group's labels that replace those which Ray gives each node.
fn check_ray_labels(group: &RayGroup, report: &mut Report) {
    let spec = group.group();
    // A node's ID is not known beforehand, so no value can be right for it.
    for (key, real) in [
        ("ray.io/node-id", None),
        ("ray.io/node-group", Some(spec.name())),
    ] {
        let field = spec.labels().get(key);
        if field.is_set() && field.str() != real {
            let message = format!(
                "this replaces Ray's own `{key}`, so selectors on it no longer find these nodes"
            );
            report
                .add(&RESERVED_LABEL, field, message)
                .help("use a key of your own");
        }
    }
}
