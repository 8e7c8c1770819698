//! What Ray makes of the Pods that KubeRay starts.
//!
//! [`Ray`] answers for a workload, and [`RayNode`] for one of its groups. Whatever takes parsing is
//! worked out when it is first asked for, and then kept in the workload's [`RayCache`].

pub mod accelerators;
pub mod image;
mod node;
mod node_types;
mod offer;
mod params;
pub mod schemas;
mod script;
pub mod serve;
pub mod shell;
pub mod tpu;

use std::cell::OnceCell;

pub use node::RayNode;
pub use node_types::{ConfigFault, ConfigProblem, NodeType};
pub use offer::Label;
pub use params::{GENERATED_LINE, Passed, parse_integer};
pub use rayward_base::ray::flags;
use rayward_kuberay::model::RayVersion;
use rayward_kuberay::render::Workload;
pub use script::{Script, StartFlag, wrapper_length};

use crate::node::NodeCache;

/// What has been worked out about one workload so far. It starts empty.
#[derive(Clone, Debug, Default)]
pub struct RayCache {
    version: OnceCell<Option<RayVersion>>,
    node_types: OnceCell<Result<Vec<NodeType>, Vec<ConfigFault>>>,
    /// One for each of the workload's groups, in their order.
    nodes: OnceCell<Vec<NodeCache>>,
}

/// What Ray makes of one workload.
#[derive(Clone, Copy, Debug)]
pub struct Ray<'a> {
    /// The resource, and the objects that KubeRay makes of it.
    pub workload: &'a Workload,
    cache: &'a RayCache,
}

impl<'a> Ray<'a> {
    /// Looks at a workload. The cache must not have served another one.
    pub fn new(workload: &'a Workload, cache: &'a RayCache) -> Self {
        Self { workload, cache }
    }

    /// The release of Ray that the cluster runs, by the head's image or else by `rayVersion`.
    pub fn version(self) -> Option<RayVersion> {
        *self.cache.version.get_or_init(|| {
            let spec = self.workload.cluster()?.spec();
            image::ray_version(spec.head().ray_container()).or_else(|| spec.version())
        })
    }

    /// Whether the cluster is known to run a Ray before `major.minor`.
    pub fn is_before(self, major: u64, minor: u64) -> bool {
        self.version()
            .is_some_and(|version| version < RayVersion(major, minor, 0))
    }

    /// The head's node, then each worker group's. There are none without a cluster of its own.
    pub fn nodes(self) -> impl Iterator<Item = RayNode<'a>> + Clone {
        let groups = &self.workload.groups;
        let empty_caches = || vec![NodeCache::default(); groups.len()];
        let caches = self.cache.nodes.get_or_init(empty_caches);
        groups
            .iter()
            .enumerate()
            .map(move |(index, group)| RayNode {
                ray: self,
                group,
                index,
                cache: &caches[index],
            })
    }

    /// The head's node.
    pub fn head(self) -> Option<RayNode<'a>> {
        self.nodes().next()
    }

    /// The node of each worker group.
    pub fn workers(self) -> impl Iterator<Item = RayNode<'a>> + Clone {
        self.nodes().skip(1)
    }

    /// The nodes that run the `ray start` line which KubeRay generated.
    pub fn started_nodes(self) -> impl Iterator<Item = RayNode<'a>> + Clone {
        self.nodes().filter(|node| node.runs_generated_line())
    }

    /// The autoscaler's node type for each of [`Self::nodes`], whether or not autoscaling is on.
    ///
    /// The list of faults is empty if there is no cluster, or if only poisoned values stand in the
    /// way.
    pub fn node_types(self) -> Result<&'a [NodeType], &'a [ConfigFault]> {
        let derive = || node_types::derive(self.workload);
        match self.cache.node_types.get_or_init(derive) {
            Ok(types) => Ok(types),
            Err(faults) => Err(faults),
        }
    }
}
