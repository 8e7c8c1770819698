//! The head's Service, the Serve Service, and the one that gives the hosts of a replica their
//! names.

use std::collections::BTreeMap;

use rayward_base::kube::Kind;
use rayward_base::settings::{Change, Release};
use rayward_base::tree::{Field, Node, Origin, Text, node};

use super::context::ClusterContext;
use super::object::{Owner, annotate, kuberay_labels, label};
use super::{keys, names};
use crate::model::{ClusterSpec, Service, View};

/// The port of Ray's dashboard, unless the user moves it.
pub(super) const DASHBOARD_PORT: i64 = 8265;
/// The port of Ray Serve's proxy, unless the user moves it.
pub(super) const SERVE_PORT: i64 = 8000;
/// The port on which each Ray node exports its metrics.
pub(super) const METRICS_PORT: i64 = 8080;

/// The ports of the head's Service, by name: the head container's or, if it lists none, Ray's usual
/// ones.
pub fn head_ports(spec: ClusterSpec<'_>) -> BTreeMap<Text, Node> {
    head_ports_named(spec, &|_| true)
}

fn head_ports_named(
    spec: ClusterSpec<'_>,
    is_wanted: &dyn Fn(&str) -> bool,
) -> BTreeMap<Text, Node> {
    let container = spec.head().ray_container();
    let mut ports = BTreeMap::new();
    for port in container.ports().iter() {
        let name = match port.name().node() {
            Some(given) => given.clone(),
            None => format!("{}-port", port.number().int().unwrap_or(0)).into(),
        };
        let key = Text::from(name.field().text());
        if is_wanted(&key) {
            let why = port.causes("KubeRay exposes each port of the head's Ray container");
            let exposed = node!({"name": name, "port": (port.number())});
            ports.insert(key, exposed.because(&why));
        }
    }
    let why = container.causes(
        "KubeRay exposes Ray's usual ports if the head's container lists none, and always \
         `metrics`",
    );
    let is_listed = container.ports().iter().len() > 0;
    for (name, number) in [
        ("client", 10001),
        ("dashboard", DASHBOARD_PORT),
        ("gcs-server", 6379),
        ("serve", SERVE_PORT),
        ("metrics", METRICS_PORT),
    ] {
        if (!is_listed || name == "metrics") && is_wanted(name) {
            let usual = || node!({"name": name, "port": number}).because(&why);
            ports.entry(Text::new_static(name)).or_insert_with(usual);
        }
    }
    ports
}

/// Those of them that carry Ray Serve's traffic.
pub fn serve_ports(spec: ClusterSpec<'_>, release: Release) -> Vec<Node> {
    let serves =
        |name: &str| name == "serve" || (name.starts_with("serve-") && release >= Release::V1_6);
    head_ports_named(spec, &serves).into_values().collect()
}

/// A Service made from the user's `headService` or `serveService`, which may be absent.
fn from_custom(
    custom: Service<'_>,
    name: Node,
    owner: Owner<'_>,
    context: &ClusterContext<'_>,
    why: &Origin,
) -> Node {
    let mut service = node!({
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": (*custom.metadata()),
        "spec": (*custom.spec()),
    });
    service.set_default("metadata", node!({}));
    service.set_default("spec", node!({}));
    let mut service = service.because(why);
    service.entry("metadata").set_default("name", name);
    service
        .entry("spec")
        .set_default("type", context.spec.head().service_type());
    owner.adopt(&mut service);
    service
}

/// The head's Service as far as the cluster and its parent agree on it.
fn head_base(context: &ClusterContext<'_>, owner: Owner<'_>) -> Node {
    let head = context.spec.head();
    let cluster = context.owner;
    let why = head.causes("KubeRay gives the head a Service");
    let mut service = from_custom(
        head.head_service(),
        context.head_service.clone(),
        owner,
        context,
        &why,
    );
    let spec = service.entry("spec");
    let mut selector = node!({
        (keys::CLUSTER): (cluster.metadata.name()),
        (keys::NODE_TYPE): "head",
        (keys::IDENTIFIER): (cluster.derive(names::identifier(cluster.name(), "head"))),
    });
    selector.overlay(kuberay_labels(&why).entries());
    spec.set("selector", selector.because(&why));
    let ports = spec.entry("ports");
    for mut port in head_ports(context.spec).into_values() {
        port.set("appProtocol", node!("tcp").because(&why));
        ports.push(port);
    }
    let is_internal = matches!(head.service_type().text(), "" | "ClusterIP");
    if head.head_service().is_absent()
        && is_internal
        && !context.target.operator().head_cluster_ip_service
    {
        let why = head
            .causes("The head's Service is headless, unless `headService` or `serviceType` is set");
        let headless = node!({"clusterIP": "None", "publishNotReadyAddresses": true});
        spec.overlay(headless.because(&why).entries());
    }
    service
}

pub(super) fn head(context: &ClusterContext<'_>) -> Node {
    let mut service = head_base(context, context.owner);
    let selector = service.entry("spec").entry("selector");
    // The head's template may override this label, and the Service must still find the Pod.
    let pod_labels = context.spec.head().template().metadata().labels();
    if let Some(app_name) = pod_labels.get(keys::APP_NAME).set() {
        selector.set(keys::APP_NAME, app_name);
    }
    let selector = selector.clone();
    label(&mut service, &selector);
    annotate(
        &mut service,
        &node!(context.spec.head_service_annotations()),
    );
    // KubeRay 1.3 shortens even a name that the user gave, though workers look for the whole one.
    let name = context.head_service.field();
    let short = names::short(name.text());
    if !context.has(Change::ValidatesNames) && short != name.text() {
        let why = name.causes("KubeRay shortens this name and starts it with a letter");
        service
            .entry("metadata")
            .set("name", node!(short).because(&why));
    }
    service
}

/// The copy by which a RayJob or RayService keeps one address while its clusters come and go.
pub(super) fn head_of_parent(context: &ClusterContext<'_>, parent: Owner<'_>) -> Node {
    let mut service = head_base(context, parent);
    let mut labels = parent.parent_labels();
    labels.set(keys::NODE_TYPE, parent.derive("head"));
    labels.set(
        keys::IDENTIFIER,
        parent.derive(names::identifier(parent.name(), "head")),
    );
    service
        .entry("metadata")
        .set("name", parent.service_name("head-svc", context.target));
    service.entry("metadata").set("labels", labels);
    service
}

/// The Service of the multi-host groups, if there are any.
pub(super) fn headless(context: &ClusterContext<'_>) -> Option<Node> {
    let group = context
        .spec
        .workers()
        .iter()
        .find(|group| group.hosts() > 1)?;
    let why = group
        .num_of_hosts()
        .causes("KubeRay gives the hosts of a replica DNS names through a headless Service");
    let cluster = context.owner.metadata.name();
    let suffix = if context.has(Change::ShortSuffixes) {
        "headless"
    } else {
        "headless-worker-svc"
    };
    let name = context.owner.service_name(suffix, context.target);
    let mut service = context.owner.object("v1", "Service", name, &why);
    label(
        &mut service,
        &node!({"ray.io/headless-worker-svc": cluster}),
    );
    let spec = node!({
        "type": "ClusterIP",
        "clusterIP": "None",
        "publishNotReadyAddresses": true,
        "selector": {(keys::CLUSTER): cluster, (keys::NODE_TYPE): "worker"},
    });
    service.set("spec", spec.because(&why));
    Some(service)
}

/// The Serve Service that `owner` asks for on behalf of `kind`, or `None` where KubeRay finds no
/// port for it.
pub(super) fn serve(
    context: &ClusterContext<'_>,
    owner: Owner<'_>,
    kind: Kind,
    custom: Service<'_>,
) -> Option<Node> {
    let ports = serve_ports(context.spec, context.target.release);
    if ports.is_empty() && custom.is_absent() {
        return None;
    }
    let why = custom.causes("KubeRay gives Ray Serve a Service");
    let name = owner.service_name("serve-svc", context.target);
    let mut service = from_custom(custom, name, owner, context, &why);
    label(&mut service, &Owner { kind, ..owner }.parent_labels());
    label(
        &mut service,
        &node!({(keys::SERVE): (owner.suffixed("serve"))}),
    );
    // Only the Pods of a RayService carry the `ray.io/serve` label.
    let is_serving = (kind == Kind::Service).then_some("true");
    let cluster = context.owner.metadata.name();
    let selector = node!({(keys::CLUSTER): cluster, (keys::SERVE): is_serving});
    let spec = service.entry("spec");
    spec.set("selector", selector.because(&why));
    if let Some(ports) = merge_serve_ports(ports, custom, context.target.release) {
        spec.set("ports", node!(ports).because(&why));
    }
    Some(service)
}

/// The ports of a Serve Service, from the head's and the user's. `None` if KubeRay leaves the
/// user's as they are.
fn merge_serve_ports(
    of_head: Vec<Node>,
    custom: Service<'_>,
    release: Release,
) -> Option<Vec<Node>> {
    let of_user = custom.spec().ports();
    if release < Release::V1_6 {
        // The head's port wins. Without one, the user's `serve` keeps just its name and number.
        if !of_head.is_empty() {
            return Some(of_head);
        }
        let serve = of_user
            .named("serve")
            .map(|port| node!({"name": (port.name()), "port": (port.port())}));
        return Some(serve.into_iter().collect());
    }
    if of_head.is_empty() {
        return None;
    }
    let prefer_users = |port: Node| match of_user.last_named(port.field().get("name").text()) {
        Some(users) => node!(*users),
        None => port,
    };
    Some(of_head.into_iter().map(prefer_users).collect())
}

/// Stands for the user's Service where the resource has no field for one. Findings about it are
/// placed at `cause`, which must not be a list.
pub(super) fn no_custom_service(cause: Field<'_>) -> Service<'_> {
    Service::over(cause.item(0))
}
