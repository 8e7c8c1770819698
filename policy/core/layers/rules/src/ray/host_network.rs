//! Groups that are on the host's network, and so share the ports of a node.

use foldhash::HashMap;
use rayward_base::finding::{Report, rules};
use rayward_base::tree::node;
use rayward_kuberay::model::PodSpec;
use rayward_ray::RayNode;

use super::listeners::listeners;
use crate::Context;

rules! {
    /// The head and a worker group are on the host's network, so no worker fits on the head's node.
    ///
    /// With `hostNetwork`, each container port is reserved on the node, also the `metrics` port
    /// that KubeRay adds to every Pod. However small the head is, it takes a node away from the
    /// workers, and one of them stays pending unless there is a node to spare.
    HEAD_TAKES_HOST_PORTS = "head-takes-host-ports", Scheduler, Warning {
        mirrors: "Kubernetes nodeports.Filter",
        scope: Spec,
        bad: r"
headGroupSpec:
  template:
    spec: {hostNetwork: true}
workerGroupSpecs:
  - template:
      spec: {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet}
",
        good: r"
headGroupSpec:
  template:
    spec: {hostNetwork: true, nodeSelector: {pool: system}}
workerGroupSpecs:
  - template:
      spec: {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet, nodeSelector: {pool: compute}}
",
    }

    /// Two groups on the host's network may share a node, but Ray listens on the same port in both.
    ///
    /// Kubernetes keeps Pods apart only by the ports that they declare. The second Pod's agent
    /// cannot listen, and its probes are answered by the first.
    HOST_NETWORK_PORT_CLASH = "host-network-port-clash", Ray, Warning {
        mirrors: "Ray dashboard.http_server_agent",
        scope: Spec,
        bad: r#"
headGroupSpec:
  rayStartParams: {metrics-export-port: "8081"}
  template:
    spec:
      hostNetwork: true
      containers: [{ports: [{name: metrics, containerPort: 8081}]}]
workerGroupSpecs:
  - template:
      spec: {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet}
"#,
        good: r#"
headGroupSpec:
  rayStartParams: {metrics-export-port: "8081", dashboard-agent-listen-port: "52366"}
  template:
    spec:
      hostNetwork: true
      containers: [{ports: [{name: metrics, containerPort: 8081}]}]
workerGroupSpecs:
  - template:
      spec: {hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet}
"#,
    }
}

/// A group on the host's network.
struct OnHost<'a> {
    node: RayNode<'a>,
    /// The ports that its containers declare, which Kubernetes reserves on the node.
    declared: Vec<i64>,
    /// The ports on which Ray listens, each with its flag.
    open: Vec<(&'static str, i64)>,
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let mut by_placement: HashMap<String, Vec<OnHost<'_>>> = HashMap::default();
    for node in context.ray.nodes() {
        let has_pods = node.is_head() || node.spec().most_pods() > 0;
        if !has_pods || !pod(node).host_network().is_true() {
            continue;
        }
        let Some(placement) = placement(pod(node)) else {
            continue;
        };
        let later = OnHost {
            node,
            declared: declared_ports(pod(node)).collect(),
            open: open_ports(node).collect(),
        };
        let alike = by_placement.entry(placement).or_default();
        for earlier in alike.iter() {
            if report_pair(earlier, &later, report) {
                break;
            }
        }
        // Only the first of two workers with the same ports is ever named.
        let is_twin = |other: &OnHost<'_>| {
            !other.node.is_head() && other.declared == later.declared && other.open == later.open
        };
        if !alike.iter().any(is_twin) {
            alike.push(later);
        }
    }
}

fn pod(node: RayNode<'_>) -> PodSpec<'_> {
    node.group.pod().spec()
}

/// What sends a Pod to its nodes. `None` if more than its ports may keep it apart from others.
fn placement(pod: PodSpec<'_>) -> Option<String> {
    let fields = node!([(pod.node_selector()), (pod.node_name()), (*pod.affinity())]);
    (!pod.affinity().pod_anti().has_content()).then(|| fields.to_json())
}

fn declared_ports(pod: PodSpec<'_>) -> impl Iterator<Item = i64> {
    let ports = pod.containers().iter().flat_map(|it| it.ports().iter());
    ports.filter_map(|port| port.number().int())
}

/// The ports on which Ray listens. A worker only keeps the head's ports free.
fn open_ports(node: RayNode<'_>) -> impl Iterator<Item = (&'static str, i64)> {
    let open = listeners(node).filter(move |it| node.is_head() || it.default.is_none());
    open.map(|listener| (listener.flag, listener.port))
}

/// Returns whether there was something to report.
fn report_pair(first: &OnHost<'_>, second: &OnHost<'_>, report: &mut Report) -> bool {
    let (earlier, later) = (first.node, second.node);
    let is_reserved = |port: &&i64| first.declared.contains(port);
    if let Some(port) = second.declared.iter().find(is_reserved) {
        // Workers, and a head with devices, are on the host's network to have a node each.
        let mut limits = earlier.container().resources().limits().entries();
        if !earlier.is_head() || limits.any(|(name, _)| name.contains('/')) {
            return false;
        }
        let message = format!(
            "these workers and the head both reserve the node's port {port}, so none of them can \
             run on the head's node"
        );
        report
            .add(&HEAD_TAKES_HOST_PORTS, pod(later).host_network(), message)
            .related(
                pod(earlier).host_network(),
                "the head is on the host's network too",
            )
            .help("send the head to other nodes with a `nodeSelector`, or remove `hostNetwork`");
        return true;
    }

    let is_open = |(_, port): &&(&str, i64)| first.open.iter().any(|(_, other)| other == port);
    let Some((flag, port)) = second.open.iter().find(is_open) else {
        return false;
    };
    let message = format!(
        "these workers may share a node with {}, and Ray listens on port {port} in both",
        earlier.spec().title()
    );
    report
        .add(&HOST_NETWORK_PORT_CLASH, pod(later).host_network(), message)
        .related(
            pod(earlier).host_network(),
            "this group is on the host's network too",
        )
        .help(format!(
            "give each group its own `{flag}`, or declare the port in both to keep them apart"
        ));
    true
}
