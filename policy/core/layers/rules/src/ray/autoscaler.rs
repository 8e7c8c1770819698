//! The autoscaler's container, and the Pods that it manages.

use rayward_base::finding::{Fix, Patch, Report, quote, rules};
use rayward_base::tree::Field;
use rayward_kuberay::model::ClusterSpec;
use rayward_ray::{Ray, RayNode, StartFlag};

use crate::Context;

rules! {
    /// The head's GCS is moved off port 6379, where the autoscaler looks for it.
    ///
    /// Workers follow the head's `port`, but KubeRay does not tell the autoscaler, which waits for
    /// ever.
    AUTOSCALER_WRONG_GCS_PORT = "autoscaler-wrong-gcs-port", Ray, Warning {
        mirrors: "Ray run_autoscaler.run_kuberay_autoscaler",
        scope: Spec,
        bad: "enableInTreeAutoscaling: true\nheadGroupSpec: {rayStartParams: {port: '6380'}}",
        good: "enableInTreeAutoscaling: true",
    }

    /// Workers restart in place under the first version of the autoscaler.
    ///
    /// That autoscaler expects a Pod to be one Ray node for life, and may never remove one that has
    /// restarted.
    AUTOSCALED_WORKER_RESTARTS = "autoscaled-worker-restarts", Ray, Warning {
        mirrors: "KubeRay RayClusterReconciler.rayClusterReconcile",
        scope: Spec,
        bad: r"
enableInTreeAutoscaling: true
autoscalerOptions:
  version: v1
workerGroupSpecs:
  - template:
      spec:
        restartPolicy: Always
",
        good: "enableInTreeAutoscaling: true\nautoscalerOptions: {version: v1}",
    }

    /// `autoscalerOptions.resources` asks for a device or for several CPUs, as if it sized the
    /// workers.
    ///
    /// It sizes the autoscaler's own container in the head Pod. That is one Python process, which
    /// uses neither.
    AUTOSCALER_SIZED_AS_WORKER = "autoscaler-sized-as-worker", Ray, Warning {
        mirrors: "KubeRay common.mergeAutoscalerOverrides",
        scope: Spec,
        bad: "enableInTreeAutoscaling: true\nautoscalerOptions: {resources: {limits: {nvidia.com/gpu: 1}}}",
        good: "enableInTreeAutoscaling: true\nautoscalerOptions: {resources: {limits: {cpu: 500m}}}",
    }

    /// The head Pod mounts no service account token, which the autoscaler needs.
    ///
    /// It reads and changes the RayCluster through the Kubernetes API, and crashes without one.
    AUTOSCALER_WITHOUT_TOKEN = "autoscaler-without-token", Ray, Warning {
        mirrors: "Ray node_provider.load_k8s_secrets",
        scope: Spec,
        bad: "enableInTreeAutoscaling: true\nheadGroupSpec: {template: {spec: {automountServiceAccountToken: false}}}",
        good: "enableInTreeAutoscaling: true",
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let (Some(cluster), Some(head)) = (context.workload.cluster(), context.ray.head()) else {
        return;
    };
    let spec = cluster.spec();
    if !spec.autoscales() {
        return;
    }
    check_gcs_port(spec, head, report);
    if runs_autoscaler_v1(context.ray, spec) {
        check_restart_policies(spec, report);
    }
    check_size(spec, report);
    check_token(spec, report);
}

fn check_gcs_port(spec: ClusterSpec<'_>, head: RayNode<'_>, report: &mut Report) {
    let Some((port, field)) = gcs_port(head) else {
        return;
    };
    // The user's own command may point the autoscaler elsewhere.
    let has_command = spec.autoscaler().container().words().next().is_some();
    if port == 6379 || has_command {
        return;
    }
    let message =
        format!("the GCS listens on {port}, but the autoscaler only tries 6379, so nothing scales");
    report
        .add(&AUTOSCALER_WRONG_GCS_PORT, field, message)
        .related(spec.enable_autoscaling(), "autoscaling is on")
        .help("keep the GCS on 6379");
}

/// The port that the head's `ray start` gives the GCS, and where that is written.
fn gcs_port(head: RayNode<'_>) -> Option<(i64, Field<'_>)> {
    let Some((script, command)) = head.own_ray_start() else {
        return Some((head.number("port")?, head.param("port")));
    };
    let port = StartFlag::named(command, "port")?.value?.parse().ok()?;
    Some((port, script.locate(&command.range).0))
}

fn runs_autoscaler_v1(ray: Ray<'_>, spec: ClusterSpec<'_>) -> bool {
    if let Some(version) = spec.autoscaler().version().str() {
        return version == "v1";
    }
    if let Some(switch) = spec
        .head()
        .ray_container()
        .variable("RAY_enable_autoscaler_v2")
    {
        let value = switch.value().text();
        return value == "0" || value.eq_ignore_ascii_case("false");
    }
    // From 2.47 Ray picks the second autoscaler by itself.
    ray.is_before(2, 47)
}

fn check_restart_policies(spec: ClusterSpec<'_>, report: &mut Report) {
    for group in spec.workers().iter() {
        let policy = group.template().spec().restart_policy();
        if !matches!(policy.text(), "Always" | "OnFailure") {
            continue;
        }
        let message = "autoscaler v1 may never remove a worker that has restarted";
        let never = Patch::Set(policy.place(), "Never".into());
        report
            .add(&AUTOSCALED_WORKER_RESTARTS, policy, message)
            .related(spec.autoscaler().version(), "the autoscaler's version")
            .help("write `Never`: KubeRay replaces a failed Pod")
            .fix(Fix::guess("Write `Never`", [never]));
    }
}

fn check_size(spec: ClusterSpec<'_>, report: &mut Report) {
    /// More than one Python process has any use for.
    const MOST_CPUS: i64 = 2;

    let resources = spec.autoscaler().resources();
    let exceeds = |field: Field<'_>, most| field.quantity().is_some_and(|has| has.ceil() > most);
    let mut limits = resources.limits().entries();
    let device = limits.find(|(name, limit)| name.contains('/') && exceeds(*limit, 0));
    let cpus = resources.request("cpu");
    let (name, field) = match device {
        Some(device) => device,
        None if exceeds(cpus, MOST_CPUS) => ("cpu", cpus),
        None => return,
    };
    let name = quote(name);
    let message = format!("this {name} goes to the autoscaler's own container, not to new workers");
    report
        .add(&AUTOSCALER_SIZED_AS_WORKER, field, message)
        .on_key()
        .help("size workers in their group's template");
}

fn check_token(spec: ClusterSpec<'_>, report: &mut Report) {
    let automount = spec.head().template().spec().automount_token();
    let mut mounts = spec.autoscaler().mounts().iter();
    let mounts_own_token = mounts.any(|mount| mount.path().text().contains("/run/secrets"));
    if automount.bool() != Some(false) || mounts_own_token {
        return;
    }
    let message = "without a token the autoscaler crashes, and no group scales";
    report
        .add(&AUTOSCALER_WITHOUT_TOKEN, automount, message)
        .related(spec.enable_autoscaling(), "autoscaling is on")
        .help("remove this from the head; workers may keep it");
}
