//! A resource together with all that KubeRay makes of it.

use std::sync::OnceLock;

use rayward_base::kube::Kind;
use rayward_base::settings::{Change, Target};
use rayward_base::tree::{Field, Node, Value};
use rayward_text::yaml::{Embedded, Unreadable};

use super::keys;
use crate::model::{
    Cluster, ClusterSpec, Container, CronJob, Group, Job, Metadata, Object, Pod, RayService, View,
};

/// The doubt about a resource that KubeRay leaves to another controller.
pub const MANAGED_ELSEWHERE: &str = "unless the controller in `managedBy` does otherwise";

/// When KubeRay creates an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Creation {
    /// As soon as the resource is applied, or at a RayCronJob's next tick.
    Now,
    /// Only after a change. The text says which, in a form that suits
    /// [`rayward_base::finding::Finding::doubt`].
    Later(&'static str),
}

impl Creation {
    /// Puts a creation off for `reason` if the object `waits`. An earlier reason is kept.
    pub(super) fn later_if(self, waits: bool, reason: &'static str) -> Self {
        if self == Self::Now && waits {
            Self::Later(reason)
        } else {
            self
        }
    }

    /// Why a fault in such an object may never take effect.
    pub fn doubt(self) -> Option<&'static str> {
        match self {
            Self::Now => None,
            Self::Later(reason) => Some(reason),
        }
    }
}

/// An object other than a Ray Pod, as KubeRay would send it.
#[derive(Clone, Debug)]
pub struct Rendered {
    /// The object.
    pub node: Node,
    /// When it is created.
    pub creation: Creation,
}

/// The Pods of the head or of one worker group.
#[derive(Clone, Debug)]
pub struct RayGroup {
    /// The group in the cluster's spec.
    pub spec: Node,
    /// Its first Pod, as KubeRay would send it. The others differ only in their index labels.
    pub pod: Node,
    /// The parameters of `ray start` once KubeRay has added its own: a map sorted by name.
    pub params: Node,
    /// The generated `ray start` line.
    pub ray_start: String,
    /// Whether the container runs that line. If not, it is only in the variable
    /// `KUBERAY_GEN_RAY_START_CMD`.
    pub runs_ray_start: bool,
    /// The Pods that the group gets once the cluster runs.
    pub count: i64,
    /// When the first of them is created.
    pub creation: Creation,
    /// The index of its first replica, which is 0 unless an earlier group has the same name.
    pub(super) first_replica: i64,
    /// The group's Ray container, unless it is absent. Most rules start from there.
    pub(super) written_container: Option<Node>,
}

impl RayGroup {
    /// The group as the manifest has it.
    pub fn group(&self) -> Group<'_> {
        Group::of(&self.spec)
    }

    /// The rendered Pod.
    pub fn pod(&self) -> Pod<'_> {
        Pod::of(&self.pod)
    }

    /// The rendered Ray container.
    pub fn ray_container(&self) -> Container<'_> {
        self.pod().ray_container()
    }

    /// The Ray container as the manifest has it.
    pub fn written_container(&self) -> Container<'_> {
        match &self.written_container {
            Some(container) => Container::of(container),
            None => self.group().ray_container(),
        }
    }

    /// A final parameter of `ray start`. Its place is in the manifest's `rayStartParams` if the
    /// user wrote it.
    pub fn param<'a>(&'a self, name: &'a str) -> Field<'a> {
        self.params.field().get(name)
    }

    /// Its Pod number `index`, from 0.
    pub fn nth(&self, index: i64) -> Node {
        let mut pod = self.pod.clone();
        let hosts = self.group().hosts().max(1);
        let labels = self.pod().metadata().labels();
        for (key, number) in [
            (keys::REPLICA_INDEX, self.first_replica + index / hosts),
            (keys::HOST_INDEX, index % hosts),
        ] {
            // Only a label that KubeRay added has a reason. One that the user wrote stays as it is.
            if labels.get(key).reason().is_some() {
                pod.entry("metadata").entry("labels").entry(key).value =
                    Value::Str(number.to_string().into());
            }
        }
        pod
    }
}

/// What the rules, the plan and the front ends look at.
#[derive(Clone, Debug)]
pub struct Workload {
    /// The kind that the user wrote.
    pub kind: Kind,
    /// The cluster that it is checked against.
    pub target: Target,
    /// The resource as the API server stores it, which is what Ray's autoscaler reads.
    pub stored: Node,
    /// The resource as KubeRay reads it, through its Go types.
    pub decoded: Node,
    /// When KubeRay starts on it: later for a job or service that is suspended, or that another
    /// controller manages.
    pub creation: Creation,
    /// The Ray Pods: the head's, then each worker group's. Empty without a cluster of its own.
    pub groups: Vec<RayGroup>,
    /// Everything else, in the order of creation.
    pub objects: Vec<Rendered>,
    /// Whether decoding has dropped a field that the API server would give back to a child.
    pub(super) has_lost_field: bool,
    /// The RayJob: the resource itself, or a RayCronJob's child.
    pub(super) job: Option<Node>,
    /// The RayCluster: the resource itself, or the child of a job or service.
    pub(super) cluster: Option<Node>,
    /// What [`Self::embedded`] has read.
    pub(super) embedded: OnceLock<Result<Embedded, Unreadable>>,
}

impl Workload {
    /// The metadata of the resource that the user wrote.
    pub fn metadata(&self) -> Metadata<'_> {
        Object::of(&self.decoded).metadata()
    }

    /// The metadata that the cluster is or inherits, as the user wrote it: for a RayCronJob, its
    /// template's.
    pub fn own_metadata(&self) -> Metadata<'_> {
        match self.cron_job() {
            Some(cron_job) => cron_job.spec().template().metadata(),
            None => self.metadata(),
        }
    }

    /// The RayCluster, be it the resource or its child. A child's fields are placed at the parent's
    /// lines.
    pub fn cluster(&self) -> Option<Cluster<'_>> {
        self.cluster.as_ref().map(Cluster::of)
    }

    /// The cluster's spec and annotations. KubeRay validates a RayJob's even when a selector makes
    /// it unused.
    pub fn cluster_spec(&self) -> Option<(ClusterSpec<'_>, Field<'_>)> {
        let (spec, metadata) = match (self.cluster(), self.job()) {
            (Some(cluster), _) => (cluster.spec(), cluster.metadata()),
            (None, Some(job)) => (job.spec().cluster(), job.metadata()),
            (None, None) => return None,
        };
        spec.is_set().then(|| (spec, metadata.annotations()))
    }

    /// Why KubeRay may never validate [`Self::cluster_spec`]: 1.3 does so only on a RayCluster that
    /// exists.
    pub fn cluster_validation_doubt(&self) -> Option<&'static str> {
        if self.kind == Kind::Cluster || self.target.has(Change::ValidatesChildCluster) {
            return None;
        }
        match self.cluster {
            Some(_) => self.creation.doubt(),
            None => Some("from KubeRay 1.4 on"),
        }
    }

    /// Whether `managedBy` hands the resource to another controller, so that KubeRay does not even
    /// validate it.
    pub fn is_managed_elsewhere(&self) -> bool {
        is_managed_elsewhere(self.decoded.field().get("spec").get("managedBy"))
    }

    /// Puts off all that follows if it `waits` for `reason`, and returns when that is created.
    pub(super) fn postpone(&mut self, waits: bool, reason: &'static str) -> Creation {
        self.creation = self.creation.later_if(waits, reason);
        self.creation
    }

    /// Adds objects, in the order of their creation.
    pub(super) fn create(&mut self, objects: impl IntoIterator<Item = Node>, creation: Creation) {
        self.objects
            .extend(objects.into_iter().map(|node| Rendered { node, creation }));
    }

    /// The RayJob, be it the resource or a RayCronJob's child.
    pub fn job(&self) -> Option<Job<'_>> {
        self.job.as_ref().map(Job::of)
    }

    /// The resource, if it is a RayService.
    pub fn service(&self) -> Option<RayService<'_>> {
        (self.kind == Kind::Service).then(|| RayService::of(&self.decoded))
    }

    /// The resource, if it is a RayCronJob.
    pub fn cron_job(&self) -> Option<CronJob<'_>> {
        (self.kind == Kind::CronJob).then(|| CronJob::of(&self.decoded))
    }

    /// A job's `runtimeEnvYAML` or a service's `serveConfigV2`, with the document in it.
    pub fn embedded(&self) -> Option<(Field<'_>, &Result<Embedded, Unreadable>)> {
        let source = match self.job() {
            Some(job) => job.spec().runtime_env(),
            None => self.service()?.spec().serve_config(),
        };
        let text = source.str()?;
        Some((source, self.embedded.get_or_init(|| Embedded::read(text))))
    }

    /// The head's Pod.
    pub fn head(&self) -> Option<&RayGroup> {
        self.groups.first()
    }

    /// The Pods of each worker group.
    pub fn workers(&self) -> &[RayGroup] {
        self.groups.get(1..).unwrap_or_default()
    }

    /// The objects of one Kubernetes kind.
    pub fn objects_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Rendered> {
        self.objects
            .iter()
            .filter(move |object| Object::of(&object.node).kind().str() == Some(kind))
    }

    /// The items of `render`: one Pod per group, also for a group now at zero, after the other
    /// objects.
    pub fn items(&self) -> impl Iterator<Item = Node> {
        let objects = self.objects.iter().map(|object| object.node.clone());
        objects.chain(self.groups.iter().map(|group| group.pod.clone()))
    }

    /// The items of `render --all`: exactly what would be created now. There may be billions; they
    /// come lazily.
    pub fn all_items(&self) -> impl Iterator<Item = Node> {
        let objects = self
            .objects
            .iter()
            .filter(|object| object.creation == Creation::Now);
        let groups = self
            .groups
            .iter()
            .filter(|group| group.creation == Creation::Now);
        let pods = groups.flat_map(|group| (0..group.count).map(|index| group.nth(index)));
        objects.map(|object| object.node.clone()).chain(pods)
    }
}

pub(super) fn is_managed_elsewhere(managed_by: Field<'_>) -> bool {
    managed_by
        .str()
        .is_some_and(|controller| controller != "ray.io/kuberay-operator")
}
