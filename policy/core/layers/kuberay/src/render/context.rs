//! The facts about a cluster that its objects share.

use rayward_base::kube::Kind;
use rayward_base::settings::{Change, Release, Target};
use rayward_base::tree::{Node, Origin, node};

use super::object::{Owner, label};
use super::{Features, keys};
use crate::model::{Cluster, ClusterSpec};

/// A RayCluster being rendered.
pub(super) struct ClusterContext<'a> {
    pub owner: Owner<'a>,
    pub spec: ClusterSpec<'a>,
    pub target: &'a Target,
    pub features: Features,
    /// The name of the head's Service.
    pub head_service: Node,
    /// That Service's full DNS name.
    pub head_host: String,
}

impl<'a> ClusterContext<'a> {
    pub fn new(cluster: Cluster<'a>, target: &'a Target) -> Self {
        let owner = Owner {
            kind: Kind::Cluster,
            metadata: cluster.metadata(),
        };
        let spec = cluster.spec();
        let own_name = spec.head().head_service().metadata().name();
        let head_service = if own_name.text().is_empty() {
            owner.service_name("head-svc", target)
        } else {
            node!(own_name)
        };
        let head_host = service_host(head_service.field().text(), owner, target);
        let features = Features::of(spec, owner.metadata.annotations(), target);
        Self {
            owner,
            spec,
            target,
            features,
            head_service,
            head_host,
        }
    }

    /// Whether the target runs this KubeRay release or a later one.
    pub fn since(&self, release: Release) -> bool {
        self.target.release >= release
    }

    /// Whether the operator is new enough to have `change`.
    pub fn has(&self, change: Change) -> bool {
        self.target.has(change)
    }

    /// The kind that the cluster's labels say it was made for.
    pub fn made_for(&self) -> Kind {
        match Kind::named(self.owner.label(keys::PARENT_KIND).text()) {
            Some(parent @ (Kind::Job | Kind::Service)) => parent,
            _ => Kind::Cluster,
        }
    }

    /// A new object of this cluster, labelled with its name.
    pub fn object(&self, api_version: &str, kind: &str, name: Node, why: &Origin) -> Node {
        let mut object = self.owner.object(api_version, kind, name, why);
        label(
            &mut object,
            &node!({(keys::CLUSTER): (self.owner.metadata.name())}),
        );
        object
    }

    /// The port of the GCS, as written.
    pub fn head_port(&self) -> &'a str {
        let port = self.spec.head().params().get("port");
        port.str().unwrap_or("6379")
    }
}

/// The full DNS name of a Service in the owner's namespace.
pub(super) fn service_host(service: &str, owner: Owner<'_>, target: &Target) -> String {
    let namespace = owner.metadata.namespace().text();
    let domain = &target.operator().cluster_domain;
    [service, ".", namespace, ".svc.", domain].concat()
}
