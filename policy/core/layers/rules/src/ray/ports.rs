//! The ports that Ray listens on, against each other and against those that the Pod declares.

use rayward_base::finding::{Fix, Patch, Report, Severity, rules};
use rayward_base::tree::Field;
use rayward_kuberay::model::{Probe, Service, View};
use rayward_ray::RayNode;

use super::inside_pod::{host_of, is_loopback_address};
use super::listeners::{ALLOWED_PORTS, Listener, WorkerPorts, is_free, listeners};
use super::params;
use crate::Context;

rules! {
    /// Two parts of Ray are given the same port, or a port lies in the range kept for worker
    /// processes.
    ///
    /// `ray start` exits. The range is 10002 to 19999 unless `min-worker-port` and
    /// `max-worker-port` move it.
    RAY_PORT_CLASH = "ray-port-clash", Ray, Warning {
        mirrors: "Ray RayParams.update_pre_selected_port",
        scope: Head,
        bad: r#"rayStartParams: {object-manager-port: "12345"}"#,
        good: r#"rayStartParams: {object-manager-port: "8076"}"#,
    }

    /// The ports for worker processes are not a range within 1024 to 65535.
    ///
    /// `ray start` exits. The bound that is not set stays at 10002 or 19999.
    INVALID_WORKER_PORTS = "invalid-worker-ports", Ray, Warning {
        mirrors: "Ray RayParams._check_usage",
        scope: Worker,
        bad: r#"rayStartParams: {min-worker-port: "20000"}"#,
        good: r#"rayStartParams: {min-worker-port: "20000", max-worker-port: "20999"}"#,
    }

    /// Ray listens on one port while the container declares another under that name.
    ///
    /// A parameter moves only Ray, and a container port moves only the Service and what KubeRay and
    /// Prometheus connect to. They must change together.
    DECLARED_PORT_MISMATCH = "declared-port-mismatch", Ray, Warning {
        mirrors: "KubeRay common.getServicePorts",
        scope: Worker,
        bad: r#"rayStartParams: {metrics-export-port: "9090"}"#,
        good: r#"
rayStartParams:
  metrics-export-port: "9090"
template:
  spec:
    containers:
      - ports:
          - name: metrics
            containerPort: 9090
"#,
    }

    /// A probe asks the default port of Ray's agent or dashboard, which has moved or is only on the
    /// head.
    ///
    /// The probe never passes. KubeRay's own probes follow the parameters from release 1.6.
    PROBE_PORT_MISMATCH = "probe-port-mismatch", Ray, Warning {
        mirrors: "KubeRay common.initLivenessAndReadinessProbe",
        settings: "kuberay: '1.5'",
        scope: Worker,
        bad: r#"rayStartParams: {dashboard-agent-listen-port: "52000"}"#,
        good: "rayStartParams: {}",
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    for node in context.ray.started_nodes() {
        let worker_ports = WorkerPorts::of(node);
        check_worker_ports(node, worker_ports, report);
        let listeners: Vec<_> = listeners(node).collect();
        check_clashes(node, &listeners, worker_ports, report);
        for listener in listeners {
            check_declared(node, listener, report);
        }
        check_probes_of_head_servers(node, report);
        check_probes_of_moved_ports(node, report);
    }
    if let Some(head) = context.ray.head()
        && head.runs_generated_line()
    {
        check_gcs_behind_service(head, report);
    }
}

/// The bound of the worker ports that the user set.
fn moved_bound(node: RayNode<'_>) -> Field<'_> {
    let min = node.param("min-worker-port");
    if min.is_written() {
        return min;
    }
    node.param("max-worker-port")
}

fn check_worker_ports(node: RayNode<'_>, ports: WorkerPorts, report: &mut Report) {
    match ports {
        WorkerPorts::InvalidList => {
            let message = "`worker-port-list` is not a list of ports from 1024 to 65535, so `ray \
                           start` exits";
            report
                .add(
                    &INVALID_WORKER_PORTS,
                    node.param("worker-port-list"),
                    message,
                )
                .help("join ports by commas");
        }
        WorkerPorts::InvalidRange { min, max } => {
            let message =
                format!("the worker ports would run from {min} to {max}, so `ray start` exits");
            report
                .add(&INVALID_WORKER_PORTS, moved_bound(node), message)
                .help("set `min-worker-port` below `max-worker-port`, both from 1024 to 65535");
        }
        WorkerPorts::Range { .. } | WorkerPorts::NoRange => {}
    }
}

/// Whether a port is in `worker-port-list`, which may still have its quotes for the shell.
fn is_listed(list: Field<'_>, port: i64) -> bool {
    let mut items = list.text().split(',');
    items.any(|item| item.trim_matches([' ', '\'', '"']).parse() == Ok(port))
}

fn check_clashes(
    node: RayNode<'_>,
    listeners: &[Listener],
    worker_ports: WorkerPorts,
    report: &mut Report,
) {
    const OWN_PORT: &str = "give each a port of its own";

    // Defaults come first, so that a clash is reported at a port that the user wrote.
    let is_default = |listener: &Listener| !node.param(listener.flag).is_written();
    let (mut listeners, written): (Vec<_>, Vec<_>) =
        listeners.iter().copied().partition(is_default);
    listeners.extend(written);
    let list = node.param("worker-port-list");

    for (index, &Listener { flag, port, .. }) in listeners.iter().enumerate() {
        let field = node.param(flag);
        let must_be_allowed = matches!(flag, "ray-client-server-port" | "runtime-env-agent-port");
        if let Some(earlier) = listeners[..index].iter().find(|other| other.port == port) {
            let other = earlier.flag;
            let message = format!("`{flag}` and `{other}` are both {port}, so `ray start` exits");
            report.add(&RAY_PORT_CLASH, field, message).help(OWN_PORT);
        } else if list.is_set() && is_listed(list, port) {
            let message =
                format!("`{flag}` is {port}, which is a worker port too, so `ray start` exits");
            report.add(&RAY_PORT_CLASH, list, message).help(OWN_PORT);
        } else if must_be_allowed && !ALLOWED_PORTS.contains(&port) {
            let message = format!("`{flag}` is {port}, so `ray start` exits");
            report
                .add(&params::INVALID_START_PARAM, field, message)
                .at_most(Severity::Warning)
                .help("use 1024 to 65535");
        } else if let WorkerPorts::Range { min, max } = worker_ports
            && (min..=max).contains(&port)
        {
            let at = if field.is_written() {
                field
            } else {
                moved_bound(node)
            };
            let message = format!(
                "`{flag}` is {port}, among the worker ports {min} to {max}, so `ray start` exits"
            );
            report
                .add(&RAY_PORT_CLASH, at, message)
                .help("move the port or the range");
        }
    }
}

/// Compares a listener with the container port that stands for it.
fn check_declared(node: RayNode<'_>, listener: Listener, report: &mut Report) {
    let Listener { flag, port, .. } = listener;
    let (name, outcome) = match flag {
        "dashboard-port" if node.is_head() => (
            "dashboard",
            "nothing reaches the dashboard through the Service",
        ),
        "ray-client-server-port" if node.is_head() => {
            ("client", "no client connects through the Service")
        }
        "metrics-export-port" => ("metrics", "scrapes find nothing"),
        _ => return,
    };
    let written_ports = node.container().ports();
    let rendered = node.rendered_container().ports().named(name);
    let mut declared = rendered.and_then(|rendered| rendered.number().int());
    // A head that declares no port at all gets Ray's defaults in its Service.
    if !written_ports.has_content() {
        declared = declared.or(listener.default);
    }
    let Some(declared) = declared.filter(|declared| *declared != port) else {
        return;
    };
    let message =
        format!("Ray listens on {port}, but the port named `{name}` is {declared}, so {outcome}");
    let written = written_ports.named(name).map(|written| written.number());

    // The user moved only the container port, so Ray is to follow.
    if let Some(number) = written
        && !node.param(flag).is_written()
    {
        let help = format!("set `{flag}: \"{declared}\"` in `rayStartParams`, or declare {port}");
        let finding = report
            .add(&DECLARED_PORT_MISMATCH, number, message)
            .help(help);
        if is_free(node, declared) {
            let place = node.spec().params().place().key(flag);
            let follow = Patch::Set(place, declared.to_string().into());
            finding.fix(Fix::guess(format!("Move Ray to {declared}"), [follow]));
        }
        return;
    }

    let finding = report
        .add(&DECLARED_PORT_MISMATCH, node.param(flag), message)
        .related(written.unwrap_or(*written_ports), "the container's ports")
        .help(format!(
            "declare a container port named `{name}` with the number {port}"
        ));
    if let Some(number) = written {
        let follow = Patch::Set(number.place(), port.into());
        finding.fix(Fix::guess(format!("Declare {port}"), [follow]));
    } else if name == "client" {
        // A client names its port, and the head's Service is headless unless it is told otherwise.
        finding.at_most(Severity::Info);
    }
}

/// A headless Service passes every port. One with an address passes only those that it lists.
fn check_gcs_behind_service(head: RayNode<'_>, report: &mut Report) {
    let workload = head.ray.workload;
    let Some(service) = workload.objects_of("Service").next() else {
        return;
    };
    let Some(port) = head.number_or("port", 6379) else {
        return;
    };
    let service = Service::of(&service.node).spec();
    let is_headless = service.cluster_ip().str() == Some("None");
    let mut listed = service.ports().iter().map(|listed| listed.port().int());
    let may_list_port = listed.any(|number| number.is_none_or(|number| number == port));
    if is_headless || may_list_port || workload.workers().is_empty() {
        return;
    }
    let message = format!(
        "workers join the head on port {port}, which its Service does not pass, so none starts"
    );
    report
        .add(&DECLARED_PORT_MISMATCH, head.container().ports(), message)
        .related(head.param("port"), "the port of the GCS")
        .help(format!("declare the container port {port} on the head"));
}

fn probes(node: RayNode<'_>) -> [Probe<'_>; 3] {
    let container = node.rendered_container();
    [
        container.liveness_probe(),
        container.readiness_probe(),
        container.startup_probe(),
    ]
}

fn check_probes_of_head_servers(node: RayNode<'_>, report: &mut Report) {
    // On the host's network, a worker may share its ports with the head.
    if node.is_head() || node.group.pod().spec().host_network().is_true() {
        return;
    }
    for probe in probes(node).into_iter().filter(|probe| probe.is_set()) {
        for (port, server) in [(6379, "GCS"), (8265, "dashboard")] {
            if !probe_asks(probe, port) {
                continue;
            }
            let message = format!(
                "this asks port {port}, but only the head runs the {server}, so it never passes"
            );
            report
                .add(&PROBE_PORT_MISMATCH, probe, message)
                .help("remove it: KubeRay adds probes that suit a worker");
        }
    }
}

fn check_probes_of_moved_ports(node: RayNode<'_>, report: &mut Report) {
    for (flag, default) in [
        ("dashboard-agent-listen-port", 52365),
        ("dashboard-port", 8265),
    ] {
        let Some(port) = node.number(flag).filter(|port| *port != default) else {
            continue;
        };
        let Some(probe) = probes(node)
            .into_iter()
            .find(|probe| probe_asks(*probe, default))
        else {
            continue;
        };
        let message =
            format!("`{flag}` is {port}, but a probe asks {default}, so the Pod never turns ready");
        report
            .add(&PROBE_PORT_MISMATCH, node.param(flag), message)
            .related(probe, "the probe")
            .help(format!("write probes that ask {port}, or remove `{flag}`"));
    }
}

/// Whether a probe connects to this port of its own Pod.
pub(super) fn probe_asks(probe: Probe<'_>, port: i64) -> bool {
    let actions = [probe.http_get(), probe.tcp_socket()];
    if actions
        .iter()
        .any(|action| action.port().int() == Some(port))
    {
        return true;
    }
    let port = port.to_string();
    let words = probe.exec().command().items();
    words
        .filter(|word| word.text().contains(&port))
        .any(|word| {
            let is_break = |c: char| c.is_whitespace() || "'\";|&()=".contains(c);
            word.text().split(is_break).any(|address| {
                let after_host = address.split_once(&format!("{}:", host_of(address)));
                let named_port = after_host.and_then(|(_, rest)| rest.split('/').next());
                is_loopback_address(address) && named_port == Some(port.as_str())
            })
        })
}
