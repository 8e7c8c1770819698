//! What one version of a resource asks for.

use std::cell::OnceCell;
use std::rc::Rc;

use rayward_base::finding::Report;
use rayward_base::kube::Kind;
use rayward_base::settings::Target;
use rayward_base::tree::{Field, Node, node};
use rayward_kuberay::model::{Cluster, ClusterSpec, Object, View};
use rayward_kuberay::render::{Creation, Workload};
use rayward_kuberay::schema;

use crate::refusal::{Refusals, Refused};
use crate::{Version, hash, live};

/// A stored resource, rendered.
pub struct Goal {
    pub workload: Workload,
    pub refusals: Rc<Refusals>,
    /// Its RayCluster, be it the resource or its child.
    pub cluster: Option<Rc<ClusterGoal>>,
}

/// A RayCluster, rendered on its own. A child keeps this while its parent is edited.
pub struct ClusterGoal {
    pub workload: Workload,
    pub is_child: bool,
    pub refusals: Rc<Refusals>,
    hash: OnceCell<Node>,
}

impl Goal {
    pub fn new(workload: Workload, refusals: Rc<Refusals>) -> Self {
        let cluster = workload.cluster().map(|cluster| {
            let own = match workload.kind {
                Kind::Cluster => workload.clone(),
                _ => Workload::render(Kind::Cluster, node!(*cluster), workload.target.clone()),
            };
            Rc::new(ClusterGoal {
                workload: own,
                is_child: workload.kind != Kind::Cluster,
                refusals: refusals.clone(),
                hash: OnceCell::new(),
            })
        });
        Self {
            workload,
            refusals,
            cluster,
        }
    }

    /// The goal of a new version, or why the API server refuses it.
    pub fn admitted(version: Version<'_>) -> Result<Self, Refusals> {
        let refusals = Refusals::new(version.errors, version.workload);
        match version.workload {
            Some(workload) if !refusals.has(&Refused::Resource) => {
                Ok(Self::new(workload.clone(), Rc::new(refusals)))
            }
            _ => Err(refusals),
        }
    }

    /// The goal of an old version, unless it cannot have been stored. It is rendered under
    /// `target` if that is given, and else under its own.
    pub fn stored(version: Version<'_>, target: Option<&Target>) -> Option<Self> {
        let mut workload = version.workload?.clone();
        let refusals = Refusals::new(version.errors, version.workload);
        if refusals.has(&Refused::Resource) && !live::is_live(version.object) {
            return None;
        }
        // There is one operator, even if each version has its own settings or inferred release.
        if let Some(target) = target
            && (target.release != workload.target.release
                || target.settings != workload.target.settings)
        {
            let mut target = target.clone();
            target.scheduler = workload.target.scheduler;
            workload = Workload::render(workload.kind, workload.stored, target);
        }
        Some(Self::new(workload, Rc::new(refusals)))
    }

    pub fn kind(&self) -> Kind {
        self.workload.kind
    }

    pub fn target(&self) -> &Target {
        &self.workload.target
    }

    /// The goal of another resource of this kind, under the same operator.
    pub fn with_resource(&self, stored: Node) -> Self {
        let workload = Workload::render(self.kind(), stored, self.target().clone());
        Self::new(workload, self.refusals.clone())
    }

    /// What the resource's own reconciler makes beside the RayCluster, such as a submitter or a
    /// Serve Service.
    pub fn own_objects(&self) -> impl Iterator<Item = &Node> {
        let is_of_cluster = |object: &Node| {
            let mut of_cluster = self.cluster.iter().flat_map(|it| &it.workload.objects);
            kind_of(object) == Kind::Cluster.name()
                || of_cluster.any(|other| is_namesake(&other.node, object))
        };
        let objects = self.workload.objects.iter().map(|object| &object.node);
        objects.filter(move |object| !is_of_cluster(object))
    }
}

impl ClusterGoal {
    pub fn node(&self) -> &Node {
        &self.workload.decoded
    }

    pub fn spec(&self) -> ClusterSpec<'_> {
        Cluster::of(self.node()).spec()
    }

    pub fn target(&self) -> &Target {
        &self.workload.target
    }

    /// What decides whether `Recreate` replaces its Pods.
    pub fn hash(&self) -> &Node {
        self.hash
            .get_or_init(|| hash::of_cluster(self.spec(), self.target()))
    }

    pub fn is_suspended(&self) -> bool {
        self.spec().suspend().is_true() || self.spec().idle_suspend().is_true()
    }

    /// Whether KubeRay acts on it at all.
    pub fn is_reconciled(&self) -> bool {
        !self.workload.is_managed_elsewhere() && !self.is_invalid()
    }

    pub fn is_invalid(&self) -> bool {
        self.refusals.has(&Refused::Spec) || self.refusals.has(&Refused::ChildCluster)
    }

    /// Its objects other than Pods, in the order of creation.
    pub fn objects(&self) -> impl Iterator<Item = &Node> {
        let objects = self.workload.objects.iter();
        let due = objects.filter(|object| object.creation == Creation::Now);
        due.map(|object| &object.node)
    }

    /// The same cluster after `change` has edited it.
    pub fn edited(&self, change: impl FnOnce(&mut Node)) -> Rc<Self> {
        let mut node = self.workload.stored.clone();
        change(&mut node);
        self.render(node, self.target())
    }

    /// The same cluster with the spec that a dump shows.
    pub fn with_spec(&self, spec: Field<'_>) -> Rc<Self> {
        let mut node = self.workload.stored.clone();
        node.set("spec", spec);
        self.render(with_defaults(node, self.target()), self.target())
    }

    /// The same cluster under another operator.
    pub fn under(&self, target: &Target) -> Rc<Self> {
        self.render(with_defaults(self.workload.stored.clone(), target), target)
    }

    fn render(&self, node: Node, target: &Target) -> Rc<Self> {
        Rc::new(Self {
            workload: Workload::render(Kind::Cluster, node, target.clone()),
            is_child: self.is_child,
            refusals: self.refusals.clone(),
            hash: OnceCell::new(),
        })
    }
}

/// The API server fills in the defaults of its present CRD whenever a cluster is read.
fn with_defaults(cluster: Node, target: &Target) -> Node {
    schema::admit(Kind::Cluster, &cluster, target, &mut Report::default()).unwrap_or(cluster)
}

pub fn kind_of(object: &Node) -> &str {
    Object::of(object).kind().text()
}

pub fn name_of(object: &Node) -> &str {
    Object::of(object).metadata().name().text()
}

pub fn is_namesake(one: &Node, other: &Node) -> bool {
    kind_of(one) == kind_of(other) && name_of(one) == name_of(other)
}
