//! Groups that are on the host's network, and so share the ports of a node.

use rayward_base::finding::{Report, rules};
use rayward_base::tree::Field;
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

pub(super) fn check(context: &Context, report: &mut Report) {
    let on_host = context.ray.nodes().filter(|node| {
        let has_pods = node.is_head() || node.spec().most_pods() > 0;
        has_pods && pod(*node).host_network().is_true()
    });
    for (index, later) in on_host.clone().enumerate() {
        for earlier in on_host.clone().take(index) {
            if may_meet(pod(earlier), pod(later)) && report_pair(earlier, later, report) {
                break;
            }
        }
    }
}

fn pod(node: RayNode<'_>) -> PodSpec<'_> {
    node.group.pod().spec()
}

/// Whether two Pods are sent to the same nodes, and nothing but their ports would keep them apart.
fn may_meet(one: PodSpec<'_>, other: PodSpec<'_>) -> bool {
    one.node_selector().node() == other.node_selector().node()
        && one.node_name().node() == other.node_name().node()
        && Field::node(*one.affinity()) == Field::node(*other.affinity())
        && !one.affinity().pod_anti().has_content()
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
fn report_pair(earlier: RayNode<'_>, later: RayNode<'_>, report: &mut Report) -> bool {
    let is_reserved = |port: &i64| declared_ports(pod(earlier)).any(|other| other == *port);
    if let Some(port) = declared_ports(pod(later)).find(is_reserved) {
        // Workers, and a head with devices, are on the host's network to have a node each.
        let limits = earlier.container().resources().limits();
        let has_devices = limits.entries().any(|(name, _)| name.contains('/'));
        if !earlier.is_head() || has_devices {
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

    let is_open = |(_, port): &(&str, i64)| open_ports(earlier).any(|(_, other)| other == *port);
    let Some((flag, port)) = open_ports(later).find(is_open) else {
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
