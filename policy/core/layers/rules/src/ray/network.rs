//! Whether the parts of a cluster can reach each other.

use rayward_base::finding::{Fix, Patch, Report, Severity, quote, rules};
use rayward_base::kube::Kind;
use rayward_ray::{Passed, RayNode, StartFlag};

use super::inside_pod::{host_of, is_loopback, is_loopback_address};
use super::ports;
use super::script::add_in_script;
use crate::Context;

rules! {
    /// The dashboard is off, or listens only inside the head Pod, although something needs it.
    ///
    /// KubeRay submits jobs, deploys Serve applications and reads their status through the
    /// dashboard. Before Ray 2.53 the head's probes ask it too. A `ray start` of your own needs
    /// `--dashboard-host=0.0.0.0`, which KubeRay adds only to the line that it writes.
    DASHBOARD_UNREACHABLE = "dashboard-unreachable", Ray, Warning {
        mirrors: "KubeRay utils.FetchHeadServiceURL",
        scope: Job,
        bad: "spec: {rayClusterSpec: {headGroupSpec: {rayStartParams: {dashboard-host: 127.0.0.1}}}}",
        good: "spec: {rayClusterSpec: {headGroupSpec: {rayStartParams: {dashboard-host: 0.0.0.0}}}}",
    }

    /// A worker uses the node's resolver, which does not know the head Service.
    ///
    /// `hostNetwork` switches cluster DNS off unless `dnsPolicy` is `ClusterFirstWithHostNet`. The
    /// worker then waits for the head for ever.
    WORKER_WITHOUT_CLUSTER_DNS = "worker-without-cluster-dns", Ray, Warning {
        mirrors: "KubeRay common.DefaultWorkerPodTemplate",
        scope: Pod,
        bad: "hostNetwork: true",
        good: "hostNetwork: true\ndnsPolicy: ClusterFirstWithHostNet",
    }

    /// A worker is told to join the head at an address that means its own Pod.
    ///
    /// It never joins. KubeRay gives workers the head's address by itself.
    LOOPBACK_NODE_ADDRESS = "loopback-node-address", Ray, Warning {
        mirrors: "KubeRay common.setMissingRayStartParams",
        scope: Worker,
        bad: "rayStartParams: {address: 'localhost:6379'}",
        good: "rayStartParams: {}",
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let Some(head) = context.ray.head() else {
        return;
    };
    if head.runs_generated_line() {
        check_dashboard(head, report);
    } else {
        check_own_dashboard(head, report);
    }
    for worker in context.ray.workers() {
        check_cluster_dns(worker, report);
        if worker.runs_generated_line() {
            check_head_address(worker, report);
        } else {
            check_own_head_address(worker, report);
        }
    }
}

/// What KubeRay fails to do for this kind of resource when it cannot reach the dashboard.
fn failure_without_dashboard(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Cluster => None,
        Kind::Job | Kind::CronJob => Some("KubeRay cannot run or follow the job"),
        Kind::Service => Some("KubeRay cannot deploy the applications"),
    }
}

/// The value that `ray start` gets for a parameter, once the shell has removed its quotes.
fn passed_text<'a>(node: RayNode<'a>, name: &str) -> &'a str {
    match node.passed(name) {
        Passed::Value(text) => text,
        _ => "",
    }
}

/// Whether `ray start` reads this value of a flag as false.
fn is_off(value: &str) -> bool {
    let words = ["0", "f", "false", "n", "no", "off"];
    words.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Whether the Pod has a sidecar, which may be a proxy in front of the dashboard.
fn has_sidecar(node: RayNode<'_>) -> bool {
    let pod = node.spec().template().spec();
    let containers = pod
        .containers()
        .iter()
        .filter(|container| container.is_written());
    containers.count() != 1
        || pod
            .init_containers()
            .iter()
            .any(|init| init.is_native_sidecar())
}

fn check_own_dashboard(head: RayNode<'_>, report: &mut Report) {
    let Some(failure) = failure_without_dashboard(head.ray.workload.kind) else {
        return;
    };
    let Some((script, ray_start)) = head.own_ray_start() else {
        return;
    };
    let value = |name| StartFlag::named(ray_start, name).and_then(|flag| flag.value);
    // A variable or a substitution may hold any flag.
    let may_hide_flags = ray_start
        .words
        .iter()
        .any(|word| word.starts_with(['$', '`']));
    let is_local = value("dashboard-host").map_or(!may_hide_flags, is_loopback);
    let (fault, help) = if value("include-dashboard").is_some_and(is_off) {
        ("is switched off", "remove `--include-dashboard`")
    } else if is_local && !has_sidecar(head) {
        (
            "listens only inside the head Pod",
            "pass `--dashboard-host=0.0.0.0`",
        )
    } else {
        return;
    };
    let message = format!("the dashboard {fault}, so {failure}");
    add_in_script(
        report,
        &DASHBOARD_UNREACHABLE,
        script,
        &ray_start.range,
        message,
    )
    .help(help);
}

fn check_dashboard(head: RayNode<'_>, report: &mut Report) {
    if is_off(passed_text(head, "include-dashboard")) {
        check_without_dashboard(head, report);
    } else {
        check_dashboard_host(head, report);
    }
}

fn check_without_dashboard(head: RayNode<'_>, report: &mut Report) {
    let port = head.number_or("dashboard-port", 8265).unwrap_or_default();
    let is_probed = ports::probe_asks(head.rendered_container().liveness_probe(), port);
    let outcome = match failure_without_dashboard(head.ray.workload.kind) {
        Some(failure) => failure,
        None if is_probed => "the head's probes fail and it is restarted",
        None => return,
    };
    let message = format!("the dashboard is switched off, so {outcome}");
    report
        .add(
            &DASHBOARD_UNREACHABLE,
            head.param("include-dashboard"),
            message,
        )
        .help("remove `include-dashboard`");
}

fn check_dashboard_host(head: RayNode<'_>, report: &mut Report) {
    let host = head.param("dashboard-host");
    if !is_loopback(passed_text(head, "dashboard-host")) || has_sidecar(head) {
        return;
    }
    let failure = failure_without_dashboard(head.ray.workload.kind);
    let outcome = failure.unwrap_or("it is reached only by port forwarding");
    let message = format!("the dashboard listens only inside the head Pod, so {outcome}");
    let finding = report
        .add(&DASHBOARD_UNREACHABLE, host, message)
        .help("write `0.0.0.0`, which is KubeRay's default");
    if failure.is_some() {
        let open = Patch::Set(host.place(), "0.0.0.0".into());
        finding.fix(Fix::guess("Listen on `0.0.0.0`", [open]));
    } else {
        // Where nothing needs the dashboard, it was closed on purpose: whoever reaches it can run
        // code.
        finding.at_most(Severity::Info);
    }
}

fn check_cluster_dns(worker: RayNode<'_>, report: &mut Report) {
    // An address of the user's own may need no cluster DNS, unless it is the name of a Service.
    let address = worker.param("address");
    let host = host_of(address.text());
    let names_service = host.ends_with(".svc") || host.ends_with(".svc.cluster.local");
    if address.is_written() && !names_service {
        return;
    }
    let pod = worker.spec().template().spec();
    let is_on_host = pod.host_network().is_true();
    let cause = match pod.dns_policy().text() {
        "Default" => pod.dns_policy(),
        // On the host's network, Kubernetes takes `ClusterFirst` for `Default`.
        "" | "ClusterFirst" if is_on_host => pod.host_network(),
        _ => return,
    };
    let policy = if is_on_host {
        "ClusterFirstWithHostNet"
    } else {
        "ClusterFirst"
    };
    let message = "these workers use the node's resolver, so they cannot look up the head Service \
                   and never start";
    let set = Patch::Set(pod.dns_policy().place(), policy.into());
    report
        .add(&WORKER_WITHOUT_CLUSTER_DNS, cause, message)
        .related(pod.dns_policy(), "the DNS policy")
        .help(format!("set `dnsPolicy: {policy}`"))
        .fix(Fix::guess(format!("Set `dnsPolicy: {policy}`"), [set]));
}

/// The message for an address at which a worker finds only itself. `auto` is no such address: Ray
/// then reads `RAY_ADDRESS`.
fn describe_loopback(worker: RayNode<'_>, address: &str) -> Option<String> {
    // A sidecar, or the node itself, may pass the connection on.
    let is_on_host = worker.spec().template().spec().host_network().is_true();
    if !is_loopback_address(address) || is_on_host || has_sidecar(worker) {
        return None;
    }
    let host = quote(host_of(address));
    Some(format!(
        "at {host} a worker looks for the head in its own Pod"
    ))
}

fn check_own_head_address(worker: RayNode<'_>, report: &mut Report) {
    if let Some((script, ray_start)) = worker.own_ray_start()
        && let Some(address) = StartFlag::named(ray_start, "address").and_then(|flag| flag.value)
        && let Some(message) = describe_loopback(worker, address)
    {
        add_in_script(
            report,
            &LOOPBACK_NODE_ADDRESS,
            script,
            &ray_start.range,
            message,
        )
        .help("pass `--address=$RAY_ADDRESS`, which KubeRay sets");
    }
}

fn check_head_address(worker: RayNode<'_>, report: &mut Report) {
    let field = worker.param("address");
    let Some(message) = describe_loopback(worker, passed_text(worker, "address")) else {
        return;
    };
    report
        .add(&LOOPBACK_NODE_ADDRESS, field, message)
        .help("remove `address`: KubeRay fills in the head Service")
        .fix(Fix::guess(
            "Remove `address`",
            [Patch::Remove(field.place())],
        ));
}
