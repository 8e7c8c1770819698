//! Where Serve's proxies listen, against the Service and the probes that KubeRay points at them.

use rayward_base::finding::{Fix, Patch, Report, rules};
use rayward_kuberay::model::{RayServiceSpec, ServeConfig, Service, View};
use rayward_kuberay::render::{RayGroup, Workload, keys};

use super::document::Document;
use super::inside_pod::is_loopback;
use crate::Context;

rules! {
    /// Serve runs no proxy where KubeRay sends traffic or probes.
    ///
    /// A RayService's workers are ready only while their own proxy answers, and its Service reaches
    /// the proxies by the Pods' addresses. Even with `EveryNode`, a worker has a proxy only while
    /// it has a replica.
    SERVE_PROXY_UNREACHABLE = "serve-proxy-unreachable", Ray, Warning {
        mirrors: "KubeRay common.initLivenessAndReadinessProbe",
        scope: Service,
        bad: r"
spec:
  serveConfigV2: |
    proxy_location: HeadOnly
    applications:
      - import_path: app:model
        deployments:
          - {name: Model, num_replicas: 2, ray_actor_options: {num_cpus: 4}}
",
        good: r"
spec:
  serveConfigV2: |
    proxy_location: EveryNode
    applications:
      - import_path: app:model
        deployments:
          - {name: Model, num_replicas: 2, ray_actor_options: {num_cpus: 4}}
",
    }

    /// Serve's proxy listens on another port than the container port named `serve`.
    ///
    /// The Service follows the head's port, and each worker's readiness probe follows that
    /// worker's. All are 8000 by default, and must change together with `http_options.port`. The
    /// gRPC proxy needs a port of its own, whose name starts with `serve-`.
    SERVE_PORT_MISMATCH = "serve-port-mismatch", Ray, Warning {
        mirrors: "KubeRay common.BuildServeService",
        scope: Service,
        bad: "spec:\n  serveConfigV2: |\n    http_options: {port: 9000}\n    applications: []",
        good: "spec:\n  serveConfigV2: |\n    http_options: {port: 8000}\n    applications: []",
    }
}

pub(super) const DEFAULT_HTTP_PORT: i64 = 8000;
const DEFAULT_GRPC_PORT: i64 = 9000;

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    let Some(spec) = workload.service().map(|service| service.spec()) else {
        return;
    };
    let Some(document) = Document::of(workload) else {
        return;
    };
    check_location(workload, spec, &document, report);
    check_host(&document, report);
    check_grpc_port(workload, &document, report);

    let port = match ServeConfig::of(document.root).http().port().set() {
        Some(field) => field.int(),
        None => Some(DEFAULT_HTTP_PORT),
    };
    let Some(port) = port else { return };
    for group in &workload.groups {
        check_http_port(spec, &document, group, port, report);
    }
}

/// Whether KubeRay's own readiness probe, which asks the proxy, is on this worker.
fn probes_proxy(group: &RayGroup) -> bool {
    !group.group().is_head() && group.ray_container().readiness_probe().reason().is_some()
}

fn check_location(
    workload: &Workload,
    spec: RayServiceSpec<'_>,
    document: &Document<'_>,
    report: &mut Report,
) {
    let location = ServeConfig::of(document.root).proxy_location();
    let excludes_head = spec.exclude_head().is_true();
    let outcome = match location.text() {
        "Disabled" => "the Service has nothing to send requests to",
        "HeadOnly" if excludes_head => "the Service, which leaves out the head, reaches none",
        "HeadOnly" if workload.groups.iter().any(probes_proxy) => {
            "no worker passes its readiness probe"
        }
        _ => return check_has_endpoints(spec, report),
    };
    let message = format!("workers run no proxy, so {outcome}");
    let finding = document
        .add(report, &SERVE_PROXY_UNREACHABLE, location, message)
        .help("write `EveryNode`, or give the workers a `readinessProbe` of your own");
    // Whoever switches the proxies off does not want more of them.
    if location.text() != "Disabled"
        && let Some(patch) = document.replace(location, "EveryNode".into())
    {
        finding.fix(Fix::guess("Write `EveryNode`", [patch]));
    }
}

fn check_has_endpoints(spec: RayServiceSpec<'_>, report: &mut Report) {
    if spec.exclude_head().is_true() && spec.cluster().workers().is_absent() {
        let message =
            "the head is left out and there are no workers, so the Service reaches no proxy";
        report
            .add(&SERVE_PROXY_UNREACHABLE, spec.exclude_head(), message)
            .help("remove this, or add a worker group");
    }
}

fn check_host(document: &Document<'_>, report: &mut Report) {
    let host = ServeConfig::of(document.root).http().host();
    if !is_loopback(host.text()) {
        return;
    }
    let message = "the proxies listen only inside their Pods, out of the Service's reach";
    let patch = document.replace(host, "0.0.0.0".into());
    document
        .add(report, &SERVE_PROXY_UNREACHABLE, host, message)
        .help("write `0.0.0.0`")
        .fix(patch.map(|patch| Fix::guess("Listen on `0.0.0.0`", [patch])));
}

fn check_grpc_port(workload: &Workload, document: &Document<'_>, report: &mut Report) {
    // Serve starts no gRPC proxy without servicers.
    let grpc = ServeConfig::of(document.root).grpc();
    if !grpc.servicers().has_content() {
        return;
    }
    let objects = workload.objects_of("Service");
    let mut services = objects.map(|object| Service::of(&object.node).spec());
    let Some(service) = services.find(|spec| spec.selector().get(keys::SERVE).is_set()) else {
        return;
    };
    let port = grpc.port().int().unwrap_or(DEFAULT_GRPC_PORT);
    for listed in service.ports().iter() {
        if listed.port().int() == Some(port) || listed.get("targetPort").int() == Some(port) {
            return;
        }
    }
    let message =
        format!("the gRPC proxy listens on {port}, which the Serve Service does not pass");
    let help = format!(
        "declare `{{name: serve-grpc, containerPort: {port}}}` on the head, with KubeRay 1.6 or \
         later"
    );
    let at = grpc.port().set().unwrap_or(*grpc);
    document
        .add(report, &SERVE_PORT_MISMATCH, at, message)
        .help(help);
}

/// Compares Serve's `port` with the one at which KubeRay expects the proxy of a group.
fn check_http_port(
    spec: RayServiceSpec<'_>,
    document: &Document<'_>,
    group: &RayGroup,
    port: i64,
    report: &mut Report,
) {
    const HELP: &str = "give `http_options.port` and the container port named `serve` of every \
                        group the same number";

    let ports = group.group().ray_container().ports();
    let written = ports.named("serve").map(|written| written.number());
    let expected = written.map_or(Some(DEFAULT_HTTP_PORT), |written| written.int());
    let Some(expected) = expected.filter(|expected| *expected != port) else {
        return;
    };
    let user = if group.group().is_head() {
        // The Service gets the default only from a head that declares no port at all, and gets
        // nothing from the head if it has ports of its own.
        let is_exposed = written.is_some() || ports.is_absent();
        if !is_exposed || !spec.serve_service().spec().ports().is_absent() {
            return;
        }
        "the Service sends requests to"
    } else if probes_proxy(group) {
        "the workers' readiness probe asks"
    } else {
        return;
    };

    let message = format!("Serve listens on {port}, but {user} {expected}");
    if let Some(written) = written {
        let follow = Patch::Set(written.place(), port.into());
        report
            .add(&SERVE_PORT_MISMATCH, written, message)
            .related(document.source, "Serve's port is set here")
            .help(HELP)
            .fix(Fix::guess(format!("Declare {port}"), [follow]));
    } else {
        let at = ServeConfig::of(document.root).http().port();
        document
            .add(report, &SERVE_PORT_MISMATCH, at, message)
            .related(ports, "no port here is named `serve`")
            .help(HELP);
    }
}
