//! A Pod's spec: checks its own settings, and calls the checks of its parts.

use rayward_base::finding::rules;
use rayward_base::kube::syntax::{dns_subdomain, label_key};
use rayward_kuberay::model::{Pod, PodSpec};

use super::changes::{DEVICE_CLAIMS, POD_RESOURCES};
use super::faults::{Check, Faults};
use super::{
    affinity, annotations, containers, dns, mounts, pod_resources, ports, resource_claims,
    resources, restarts, security, spread, tolerations, volumes, windows,
};

rules! {
    /// A setting of the Pod as a whole has a value that Kubernetes does not accept.
    ///
    /// This covers its restart and preemption policies, its deadline, its gates, and the names of
    /// its service account, node, priority class and runtime class. Ephemeral containers can only
    /// be added to a running Pod.
    INVALID_POD_SETTING = "invalid-pod-setting", Pod, Error {
        mirrors: "Kubernetes validation.ValidatePodSpec",
        scope: Pod,
        bad: "restartPolicy: never",
        good: "restartPolicy: Never",
    }
}

/// What the API server takes a spec for. It fills in more of a Pod than of a Job's template, and
/// checks more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Pod,
    Template,
}

pub(super) fn check(pod: Pod, form: Form, faults: &mut Faults) {
    let spec = pod.spec();
    check_settings(spec, &mut faults.under(&INVALID_POD_SETTING));
    annotations::check(pod, form, faults);
    containers::check(spec, form, faults);
    restarts::check(spec, faults);
    ports::check(spec, form, faults);
    resources::check(spec, faults);
    faults.since(POD_RESOURCES, |faults| {
        pod_resources::check(spec, form, faults)
    });
    faults.since(DEVICE_CLAIMS, |faults| resource_claims::check(spec, faults));
    volumes::check(pod, form, faults);
    mounts::check(spec, faults);
    affinity::check(pod, form, faults);
    tolerations::check(spec, faults);
    spread::check(pod, form, faults);
    security::check(spec, faults);
    windows::check(spec, faults);
    dns::check(spec, faults);
}

fn check_settings(spec: PodSpec, check: &mut Check) {
    check.one_of(spec.restart_policy(), &["Always", "OnFailure", "Never"]);
    check.one_of(spec.preemption_policy(), &["PreemptLowerPriority", "Never"]);
    check.within(spec.active_deadline(), 1..=i32::MAX.into());
    // `serviceAccount` is the old name of `serviceAccountName`, and counts only without it.
    if spec.service_account_name().is_absent() {
        check.syntax(spec.service_account_alias(), dns_subdomain);
    }
    for name in [
        spec.service_account_name(),
        spec.node_name(),
        spec.runtime_class_name(),
    ] {
        check.syntax(name, dns_subdomain);
    }
    check_priority_class(spec, check.faults);
    for gate in spec.readiness_gates().iter() {
        check.required(gate.condition(), label_key);
    }
    for gate in spec.scheduling_gates().iter() {
        check.required(gate.name(), label_key);
    }
    if spec.scheduling_gates().has_content() {
        check.conflict(
            spec.node_name(),
            *spec.scheduling_gates(),
            "while the Pod has `schedulingGates`",
        );
    }
    if spec.ephemeral_containers().has_content() {
        check
            .refuse(
                spec.ephemeral_containers(),
                "`ephemeralContainers` can only be added to a Pod that is running",
            )
            .help("move them to `containers`, or use `kubectl debug`");
    }
}

/// A batch scheduler may take the class from a label of the resource.
fn check_priority_class(spec: PodSpec, faults: &mut Faults) {
    let class = spec.priority_class_name();
    if !class.is_set() {
        return;
    }
    let is_from_label = class
        .place()
        .parent()
        .is_some_and(|parent| parent.last_key() == Some("labels"));
    let doubt = if is_from_label {
        faults.workload.target.scheduler_doubt()
    } else {
        None
    };
    faults.doubting(doubt, |faults| {
        faults
            .under(&INVALID_POD_SETTING)
            .syntax(class, dns_subdomain)
    });
}
