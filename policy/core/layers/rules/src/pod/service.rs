//! Services: their type, ports and traffic policies.

use foldhash::{HashSet, HashSetExt};
use rayward_base::finding::rules;
use rayward_base::kube::syntax::{dns_label, label_key};
use rayward_base::tree::Field;
use rayward_kuberay::model::{Service, ServicePort, ServiceSpec};

use super::changes::{KUBELET_PORT_ALLOWED, SAME_ZONE_OR_NODE};
use super::faults::{Check, Faults, field_name, is_empty};
use super::formats::{PORTS, PROTOCOLS};
use super::metadata::check_labels;
use super::ports::check_port_number_or_name;
use super::service_addresses;

rules! {
    /// A Service that KubeRay creates is not one that Kubernetes accepts.
    ///
    /// Many fields go with only one type of Service, such as `nodePort` and `loadBalancerClass`.
    /// Where there are several ports each needs a name, and KubeRay adds its own ports to those of
    /// a `headService`.
    INVALID_SERVICE = "invalid-service", Pod, Error {
        mirrors: "Kubernetes validation.ValidateServiceCreate",
        scope: Head,
        bad: "serviceType: Headless",
        good: "serviceType: ClusterIP",
    }

    /// Two ports of a Service have the same name or number.
    ///
    /// The head's Service gets each port of the head's Ray container as a TCP port, and 8080 unless
    /// one is named `metrics`. The ports of a `headService` are added to those; they do not replace
    /// them.
    DUPLICATE_SERVICE_PORT = "duplicate-service-port", Pod, Error {
        mirrors: "Kubernetes validation.ValidateServiceCreate",
        scope: Head,
        bad: r"
headService:
  spec:
    ports:
      - name: dashboard
        port: 80
        targetPort: 8265",
        good: r"
headService:
  spec:
    ports:
      - name: http
        port: 80
        targetPort: 8265",
    }

    /// A Service asks for a port of the nodes outside 30000 to 32767.
    ///
    /// The API server refuses the Service, unless its `--service-node-port-range` was changed.
    NODE_PORT_OUT_OF_RANGE = "node-port-out-of-range", Pod, Warning {
        mirrors: "Kubernetes storage.initNodePorts",
        scope: Head,
        bad: r"
headService:
  spec:
    type: NodePort
    ports:
      - name: http
        port: 80
        targetPort: 8265
        nodePort: 8265",
        good: r"
headService:
  spec:
    type: NodePort
    ports:
      - name: http
        port: 80
        targetPort: 8265
        nodePort: 30265",
    }
}

const TRAFFIC_POLICIES: &[&str] = &["Cluster", "Local"];
const KUBELET_PORT: i64 = 10250;
const TOPOLOGY_MODE: &str = "service.kubernetes.io/topology-mode";
const TOPOLOGY_HINTS: &str = "service.kubernetes.io/topology-aware-hints";

pub(super) fn check(service: Service, faults: &mut Faults) {
    let spec = service.spec();
    let check = &mut faults.under(&INVALID_SERVICE);
    check_labels(spec.selector(), check);
    check_ports(spec, check);
    check_routing(service, check);
    // What else is allowed depends on the type, so it cannot be told for an unknown one.
    let types = ["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"];
    if !spec.kind().is_absent() && !check.one_of(spec.kind(), &types) {
        return;
    }
    let kind = spec.kind().str().unwrap_or("ClusterIP");
    check_exposure(spec, kind, check);
    service_addresses::check(service, kind, check);
}

fn check_ports(spec: ServiceSpec, check: &mut Check) {
    let ports = spec.ports().iter();
    let may_have_none = spec.cluster_ip().text() == "None" || spec.kind().text() == "ExternalName";
    if is_empty(*spec.ports()) && !may_have_none {
        // Only a RayService's own `serveService` can end up without any.
        let resource = check.faults.workload.service();
        let own = resource.map(|resource| resource.spec().serve_service().spec().ports());
        check
            .refuse(own.unwrap_or(spec.ports()), "the Service has no ports")
            .help("add one here, or a port named `serve` to the head's Ray container");
    }
    for port in ports.clone() {
        if ports.len() > 1 && is_empty(port.name()) {
            check
                .refuse(
                    port.name(),
                    "the port has no name, which it needs beside the Service's other ports",
                )
                .help("add a `name`");
        }
        check.syntax(port.name(), dns_label);
        check.within(port.port(), PORTS);
        check.one_of(port.protocol(), PROTOCOLS);
        check.syntax(port.app_protocol(), label_key);
        // Zero and the empty name stand for `port`.
        if port.target_port().int() != Some(0) && !is_empty(port.target_port()) {
            check_port_number_or_name(port.target_port(), check);
        }
    }
    check_repeats(spec, &mut check.faults.under(&DUPLICATE_SERVICE_PORT));
}

fn check_repeats<'a>(spec: ServiceSpec<'a>, check: &mut Check) {
    let ports = spec
        .ports()
        .iter()
        .filter(|port| !port.protocol().is_poisoned());
    // One number may be used once for each protocol.
    let keyed = |port: ServicePort<'a>, number: Field<'a>| {
        let protocol = port.protocol().str().unwrap_or("TCP");
        ((protocol, number.int()), number)
    };
    check.unique("Service port name", ports.clone().map(ServicePort::name));
    // A port that repeats both name and number is one fault.
    let mut seen = HashSet::with_capacity(spec.ports().iter().len());
    let others = ports
        .clone()
        .filter(|port| seen.insert((port.name().text(), port.port().int())));
    check.distinct("Service port", others.map(|port| keyed(port, port.port())));
    check.distinct("node port", ports.map(|port| keyed(port, port.node_port())));
}

fn check_routing(service: Service, check: &mut Check) {
    let spec = service.spec();
    check.one_of(spec.internal_traffic_policy(), TRAFFIC_POLICIES);
    let distribution = spec.traffic_distribution();
    if check.one_of(
        distribution,
        &["PreferClose", "PreferSameZone", "PreferSameNode"],
    ) && distribution.text() != "PreferClose"
    {
        check.refuse_before(SAME_ZONE_OR_NODE, distribution, "write `PreferClose`");
    }
    check.one_of(spec.session_affinity(), &["None", "ClientIP"]);
    if spec.session_affinity().text() == "ClientIP" {
        check.within(
            spec.session_affinity_config().client_ip().timeout(),
            1..=86400,
        );
    }
    let [mode, hints] =
        [TOPOLOGY_MODE, TOPOLOGY_HINTS].map(|key| service.metadata().annotations().get(key));
    if mode.is_set() && mode.str() != hints.str() {
        check.conflict(hints, mode, "to differ from the topology mode");
    }
}

/// The fields that only some types of Service have.
fn check_exposure(spec: ServiceSpec, kind: &str, check: &mut Check) {
    let on_nodes = matches!(kind, "NodePort" | "LoadBalancer");
    let policy = spec.external_traffic_policy();
    let this_type = format!("in a Service of type `{kind}`");
    // Only a Service that can be reached from outside the cluster has a policy for such traffic.
    if on_nodes || (kind == "ClusterIP" && !is_empty(spec.external_ips())) {
        check.one_of(policy, TRAFFIC_POLICIES);
    } else {
        check.conflict(policy, spec.kind(), &this_type);
    }
    for port in spec.ports().iter().map(ServicePort::node_port) {
        if on_nodes {
            check_node_port(port, check);
        } else if kind == "ClusterIP" {
            check.conflict(port, spec.kind(), &this_type);
        }
    }
    if kind == "LoadBalancer" {
        check.syntax(spec.load_balancer_class(), label_key);
        check.before(KUBELET_PORT_ALLOWED, |check| {
            check_kubelet_port(spec, check)
        });
    } else {
        check.conflict(spec.load_balancer_class(), spec.kind(), &this_type);
        check.conflict(spec.allocate_node_ports(), spec.kind(), &this_type);
    }
    if kind == "LoadBalancer" && policy.text() == "Local" {
        check.within(spec.health_check_node_port(), PORTS);
        check_node_port(spec.health_check_node_port(), check);
    } else {
        let when = "without `type: LoadBalancer` and `externalTrafficPolicy: Local`";
        check.conflict(spec.health_check_node_port(), policy, when);
    }
}

fn check_kubelet_port(spec: ServiceSpec, check: &mut Check) {
    for port in spec.ports().iter().map(ServicePort::port) {
        if port.int() == Some(KUBELET_PORT) {
            let fault = format!("a load balancer may not have the kubelet's port, {KUBELET_PORT}");
            check.refuse(port, fault).help("choose another port");
        }
    }
}

fn check_node_port(port: Field, check: &mut Check) {
    if let Some(number) = port.int()
        && !(30000..=32767).contains(&number)
    {
        let fault = format!(
            "{} is {number}, outside the range that clusters allow by default",
            field_name(port)
        );
        check
            .faults
            .under(&NODE_PORT_OUT_OF_RANGE)
            .refuse(port, fault)
            .help("choose one from 30000 to 32767, or leave it out");
    }
}
