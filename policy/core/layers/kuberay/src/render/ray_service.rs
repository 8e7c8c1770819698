//! All that KubeRay makes of a RayService.

use rayward_base::kube::Kind;
use rayward_base::settings::{Gate, Target};
use rayward_base::tree::{Node, node};

use super::context::ClusterContext;
use super::object::{Owner, annotate};
use super::{Creation, Workload, child, keys, names, services};
use crate::model::{RayService, RayServiceSpec, View};

/// Whether the service moves traffic between clusters step by step, through a Gateway.
pub fn upgrades_incrementally(spec: RayServiceSpec<'_>, target: &Target) -> bool {
    spec.upgrade_strategy().kind().text() == "NewClusterWithIncrementalUpgrade"
        && target.is_on(Gate::IncrementalUpgrade)
}

impl Workload {
    pub(super) fn add_service(&mut self, node: &Node) {
        let service = RayService::of(node);
        let spec = service.spec();
        let owner = Owner {
            kind: Kind::Service,
            metadata: service.metadata(),
        };
        if !spec.cluster().is_set() {
            return;
        }
        self.postpone(spec.suspend().is_true(), "once the service is resumed");
        let mut cluster = child::cluster(owner, *spec.cluster(), &self.target);
        let stamps = node!({
            "ray.io/hash-without-replicas-and-workers-to-delete": (names::HASH),
            "ray.io/num-worker-groups": (spec.cluster().workers().iter().len().to_string()),
            (keys::KUBERAY_VERSION): (self.target.reported_version()),
        });
        let why = spec
            .cluster()
            .causes("KubeRay notes this to notice a later change");
        annotate(&mut cluster, &stamps.because(&why));
        let cluster = self.create_child(Kind::Cluster, cluster, *spec.cluster());
        self.add_cluster(cluster, |workload, context, creation| {
            if upgrades_incrementally(spec, context.target) {
                // The Gateway splits traffic between clusters, so each has its own Serve Service.
                let custom = services::no_custom_service(*spec.upgrade_strategy());
                let serve = services::serve(context, context.owner, Kind::Service, custom);
                workload.create(serve, creation);
                workload.add_gateway(owner, spec, context, creation);
            } else {
                let serve = services::serve(context, owner, Kind::Service, spec.serve_service());
                workload.create(serve, creation);
            }
            workload.create([services::head_of_parent(context, owner)], creation);
        });
    }

    /// The Gateway, unless the user has one, and the route from it to the cluster.
    fn add_gateway(
        &mut self,
        owner: Owner<'_>,
        spec: RayServiceSpec<'_>,
        context: &ClusterContext<'_>,
        creation: Creation,
    ) {
        let options = spec.upgrade_strategy().options();
        let why = options.causes("KubeRay shifts traffic between clusters through the Gateway API");
        let object = |kind: &str, spec: Node| {
            let mut object = owner.object(
                "gateway.networking.k8s.io/v1",
                kind,
                owner.suffixed(&kind.to_lowercase()),
                &why,
            );
            object.set("spec", spec.because(&why));
            object
        };
        let namespace = owner.metadata.namespace();
        let mut parent = node!(options.gateway_ref());
        if options.gateway_ref().is_absent() {
            let listener = node!({"name": "http", "protocol": "HTTP", "port": 80});
            let gateway = node!({
                "gatewayClassName": (options.gateway_class_name()),
                "listeners": [listener],
            });
            self.create([object("Gateway", gateway)], creation);
            parent = node!({"name": (owner.suffixed("gateway"))});
        }
        parent.set_default("namespace", namespace);
        let port = match context.spec.head().ray_container().ports().named("serve") {
            Some(port) => node!(port.number()),
            None => node!(services::SERVE_PORT),
        };
        let backend = node!({
            "name": (context.owner.suffixed("serve-svc")),
            "namespace": namespace,
            "port": port,
            "weight": 100,
        });
        let rule = node!({
            "matches": [{"path": {"type": "PathPrefix", "value": "/"}}],
            "backendRefs": [backend],
        });
        let route = object(
            "HTTPRoute",
            node!({"parentRefs": [parent], "rules": [rule]}),
        );
        self.create([route], creation);
    }
}
