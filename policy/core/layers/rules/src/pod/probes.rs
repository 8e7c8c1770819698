//! Probes and lifecycle hooks.

use rayward_base::finding::rules;
use rayward_kuberay::model::{Container, PodSpec, Probe};

use super::changes::{LONE_STOP_SIGNAL_DROPPED, ZERO_SLEEP};
use super::faults::{Check, Faults, field_name};
use super::formats::only;
use super::ports::check_port_number_or_name;
use super::spec::Form;

rules! {
    /// A probe is not one that Kubernetes accepts.
    ///
    /// A probe has exactly one of `exec`, `httpGet`, `tcpSocket` and `grpc`. KubeRay does not
    /// complete a probe that holds only timings: it adds its own only where there is none. An init
    /// container may have probes only if it is a sidecar, with `restartPolicy: Always`.
    INVALID_PROBE = "invalid-probe", Pod, Error {
        mirrors: "Kubernetes validation.validateProbe",
        scope: Container,
        bad: r"
livenessProbe:
  periodSeconds: 30",
        good: r"
livenessProbe:
  periodSeconds: 30
  httpGet:
    path: /api/local_raylet_healthz
    port: 52365",
    }

    /// A `postStart` or `preStop` hook is not one that Kubernetes accepts.
    ///
    /// A hook has exactly one action, and may not sleep for longer than the Pod's grace period,
    /// which is 30 seconds unless `terminationGracePeriodSeconds` says otherwise.
    INVALID_LIFECYCLE_HOOK = "invalid-lifecycle-hook", Pod, Error {
        mirrors: "Kubernetes validation.validateLifecycle",
        scope: Container,
        bad: r"
lifecycle:
  preStop:
    sleep:
      seconds: 60",
        good: r"
lifecycle:
  preStop:
    sleep:
      seconds: 20",
    }
}

const DEFAULT_GRACE_SECONDS: i64 = 30;

pub(super) fn check(spec: PodSpec, form: Form, faults: &mut Faults) {
    let sidecars = spec
        .init_containers()
        .iter()
        .filter(|container| container.is_native_sidecar());
    for container in spec.containers().iter().chain(sidecars) {
        check_probes(container, &mut faults.under(&INVALID_PROBE));
        for hook in [
            container.lifecycle().post_start(),
            container.lifecycle().pre_stop(),
        ] {
            check_hook(hook, spec, form, &mut faults.under(&INVALID_LIFECYCLE_HOOK));
        }
    }
    for container in spec.init_containers().iter() {
        if !container.is_native_sidecar() {
            check_init_container(container, faults);
        }
    }
}

/// An init container that runs to its end may have neither probes nor hooks.
fn check_init_container(container: Container, faults: &mut Faults) {
    let when = "on an init container without `restartPolicy: Always`";
    let policy = container.restart_policy();
    for probe in [
        container.liveness_probe(),
        container.readiness_probe(),
        container.startup_probe(),
    ] {
        faults.under(&INVALID_PROBE).conflict(*probe, policy, when);
    }
    let lifecycle = container.lifecycle();
    let check = &mut faults.under(&INVALID_LIFECYCLE_HOOK);
    if lifecycle.stop_signal().is_absent() || lifecycle.entries().len() > 1 {
        check.conflict(*lifecycle, policy, when);
    } else {
        // A version that does not know `stopSignal` is left with an empty `lifecycle`.
        check.before(LONE_STOP_SIGNAL_DROPPED, |check| {
            check.conflict(*lifecycle, policy, when)
        });
    }
}

fn check_probes(container: Container, check: &mut Check) {
    let liveness = container.liveness_probe();
    let readiness = container.readiness_probe();
    let startup = container.startup_probe();
    for probe in [liveness, startup] {
        check.within(probe.success_threshold(), 1..=1);
        check.at_least(probe.grace_period(), 1);
    }
    if let Some(grace) = readiness.grace_period().set() {
        check
            .refuse(
                grace,
                format!("{} is not allowed in a readiness probe", field_name(grace)),
            )
            .help("remove it");
    }
    for probe in [liveness, readiness, startup] {
        if !probe.is_set() {
            continue;
        }
        check.exactly_one(
            *probe,
            &[
                *probe.exec(),
                *probe.http_get(),
                *probe.tcp_socket(),
                *probe.grpc(),
            ],
        );
        check_action(probe, check);
        for number in [
            probe.initial_delay(),
            probe.timeout(),
            probe.period(),
            probe.success_threshold(),
            probe.failure_threshold(),
        ] {
            check.at_least(number, 0);
        }
    }
}

fn check_hook(hook: Probe, spec: PodSpec, form: Form, check: &mut Check) {
    if !hook.is_set() {
        return;
    }
    check.exactly_one(
        *hook,
        &[
            *hook.exec(),
            *hook.http_get(),
            *hook.tcp_socket(),
            *hook.sleep(),
        ],
    );
    check_action(hook, check);
    let seconds = hook.sleep().seconds();
    check.at_least(seconds, 0);
    let grace = spec.grace_period().int().unwrap_or(DEFAULT_GRACE_SECONDS);
    // On a Pod, the API server turns a negative grace period into one second.
    let grace = if grace < 0 && form == Form::Pod {
        1
    } else {
        grace
    };
    if let Some(sleep) = seconds.int().filter(|sleep| *sleep > grace) {
        check
            .refuse(
                seconds,
                format!(
                    "the hook sleeps for {sleep} seconds, longer than the Pod's grace period of \
                     {grace}"
                ),
            )
            .related(spec.grace_period(), "the grace period is set here")
            .help("sleep less, or raise `terminationGracePeriodSeconds`");
    }
    check.before(ZERO_SLEEP, |check| check.at_least(seconds, 1));
}

fn check_action(probe: Probe, check: &mut Check) {
    if probe.exec().is_set() {
        check.filled(probe.exec().command());
    }
    for action in [probe.http_get(), probe.tcp_socket(), probe.grpc()] {
        check_port_number_or_name(action.port(), check);
    }
    check.one_of(probe.http_get().scheme(), &["HTTP", "HTTPS"]);
    for header in probe.http_get().headers().iter() {
        if !check.filled(header.name()) {
            continue;
        }
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-';
        // The message leaves the name out: what follows a colon in it may be a secret value.
        if let Err(fault) = only(header.name().text(), "letters, digits and `-`", is_allowed) {
            check.refuse(header.name(), format!("the name of a header {fault}"));
        }
    }
}
