//! Ready-made parts of a manifest.

use crate::finding::{Fix, Patch};
use crate::model::{ClusterSpec, Group, Metadata, Object, View};
use crate::render::Workload;
use crate::tree::{Field, Node, node};

/// The label of a node that names its zone.
const ZONE: &str = "topology.kubernetes.io/zone";

/// A ready-made part of a manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Snippet {
    /// A worker group with the head's image.
    WorkerGroup,
    /// The same with a GPU.
    GpuGroup,
    /// A constraint that spreads a group over zones.
    Spread,
    /// YuniKorn's labels for a gang.
    Gang,
}

impl Snippet {
    /// Every snippet.
    pub const ALL: [Self; 4] = [Self::WorkerGroup, Self::GpuGroup, Self::Spread, Self::Gang];

    /// Its name in a menu.
    pub const fn title(self) -> &'static str {
        match self {
            Self::WorkerGroup => "Worker group",
            Self::GpuGroup => "GPU group",
            Self::Spread => "Spread constraint",
            Self::Gang => "Gang",
        }
    }

    /// What it adds, as one sentence.
    pub const fn summary(self) -> &'static str {
        match self {
            Self::WorkerGroup => "A worker group that runs the head's image.",
            Self::GpuGroup => {
                "A worker group with one GPU for each pod, which tolerates the taint of GPU nodes."
            }
            Self::Spread => "Spreads this group's pods evenly over zones.",
            Self::Gang => "The labels that make YuniKorn start all pods together or none.",
        }
    }

    /// The patches that add it to a resource. A constraint goes to the group with this index, where
    /// 0 is the head. `None` if it is there already, or has no place.
    pub fn fix(self, workload: &Workload, group: usize) -> Option<Fix> {
        let cluster = workload.cluster()?.spec();
        let append = |list: Field, owner| {
            vec![Patch::Set(
                list.place().index(list.items().len()),
                self.value(owner),
            )]
        };
        let patches = match self {
            Self::WorkerGroup | Self::GpuGroup => append(*cluster.workers(), *cluster),
            Self::Spread => {
                let group = cluster.groups().nth(group)?;
                let constraints = group.template().spec().spread();
                if constraints
                    .iter()
                    .any(|it| it.topology_key().text() == ZONE)
                {
                    return None;
                }
                append(*constraints, *group)
            }
            Self::Gang => {
                let labels = workload.metadata().labels().place();
                gang(workload.metadata())
                    .entries()
                    .iter()
                    .map(|(key, value)| Patch::Set(labels.key(key), value.clone()))
                    .collect()
            }
        };
        Some(Fix::safe(self.title(), patches))
    }

    /// Its value, to fit its owner: a cluster's spec for a group, a group for a constraint, a
    /// resource for a gang.
    pub(super) fn value(self, owner: Field) -> Node {
        match self {
            Self::WorkerGroup => group(
                ClusterSpec::over(owner),
                "workers",
                node!({"cpu": "4", "memory": "16Gi"}),
                None,
            ),
            Self::GpuGroup => {
                let toleration =
                    node!({"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"});
                let tolerations = node!([toleration]);
                let limits = node!({"cpu": "8", "memory": "32Gi", "nvidia.com/gpu": 1});
                group(ClusterSpec::over(owner), "gpu", limits, Some(tolerations))
            }
            Self::Spread => node!({
                "maxSkew": 1,
                "topologyKey": ZONE,
                "whenUnsatisfiable": "ScheduleAnyway",
                "labelSelector": {"matchLabels": {"ray.io/group": (Group::over(owner).name())}},
                "matchLabelKeys": ["ray.io/cluster"],
            }),
            Self::Gang => gang(Object::over(owner).metadata()),
        }
    }
}

/// A group with a name that is still free, and the head's image.
fn group(cluster: ClusterSpec, stem: &str, limits: Node, tolerations: Option<Node>) -> Node {
    let mut names =
        std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
    let name = names.find(|name| cluster.groups().all(|group| group.name() != name));
    let image = cluster
        .head()
        .ray_container()
        .image()
        .str()
        .unwrap_or("rayproject/ray:latest");
    let container = node!({"name": "worker", "image": image, "resources": {"limits": limits}});
    let template = node!({"spec": {"containers": [container], "tolerations": tolerations}});
    node!({
        "groupName": name,
        "replicas": 1,
        "minReplicas": 1,
        "maxReplicas": 4,
        "template": template,
    })
}

/// Those of YuniKorn's labels that a resource lacks.
fn gang(metadata: Metadata) -> Node {
    let labels = [
        ("ray.io/gang-scheduling-enabled", "true"),
        (
            "yunikorn.apache.org/app-id",
            metadata.name().str().unwrap_or("ray"),
        ),
        ("yunikorn.apache.org/queue", "root.default"),
    ];
    let missing = labels
        .into_iter()
        .filter(|(key, _)| metadata.labels().get(key).is_absent());
    Node::map(missing.map(|(key, value)| (key.into(), value.into())))
}
