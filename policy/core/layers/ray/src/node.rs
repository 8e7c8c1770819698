//! The Ray node that each Pod of one group becomes.
//!
//! `params`, `script` and `offer` each add their methods to [`RayNode`].

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rayward_base::settings::Release;
use rayward_base::tree::Field;
use rayward_kuberay::model::{Container, Group, RayVersion};
use rayward_kuberay::render::RayGroup;

use crate::{NodeType, Passed, Ray, Script, image};

/// What has been worked out about one group so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct NodeCache {
    pub image_version: OnceCell<Option<RayVersion>>,
    pub runs_generated_line: OnceCell<bool>,
    /// One for each of the group's final parameters, in their order.
    pub passed: OnceCell<Vec<Passed>>,
    pub setup_script: OnceCell<Option<Script>>,
    pub own_script: OnceCell<Option<Script>>,
    pub custom_resources: OnceCell<Option<BTreeMap<String, f64>>>,
    pub may_hold_device: OnceCell<bool>,
    pub is_offer_known: OnceCell<bool>,
}

/// What Ray makes of the Pods of the head or of one worker group.
#[derive(Clone, Copy, Debug)]
pub struct RayNode<'a> {
    /// Its cluster.
    pub ray: Ray<'a>,
    /// What KubeRay makes of the group.
    pub group: &'a RayGroup,
    /// The position of the group in the workload.
    pub(crate) index: usize,
    pub(crate) cache: &'a NodeCache,
}

impl<'a> RayNode<'a> {
    /// The group as the manifest has it.
    pub fn spec(self) -> Group<'a> {
        self.group.group()
    }

    /// Where Ray's `labels` or `resources` are declared, in words. Groups have fields of those
    /// names only from KubeRay 1.5.
    pub fn where_to_declare(self, name: &str) -> String {
        if self.has_own_fields() {
            format!("the group's `{name}`")
        } else {
            format!("the `{name}` of the group's `rayStartParams`")
        }
    }

    /// Whether the release has a group's `labels` and `resources`.
    pub fn has_own_fields(self) -> bool {
        self.ray.workload.target.release >= Release::V1_5
    }

    /// Whether this is the head.
    pub fn is_head(self) -> bool {
        self.index == 0
    }

    /// The Ray container as the manifest has it.
    pub fn container(self) -> Container<'a> {
        self.group.written_container()
    }

    /// The Ray container with all that KubeRay adds.
    pub fn rendered_container(self) -> Container<'a> {
        self.group.ray_container()
    }

    /// A final parameter of `ray start`, before the shell reads it.
    pub fn param(self, name: &'a str) -> Field<'a> {
        self.group.param(name)
    }

    /// The release of Ray that the group's own image names.
    pub fn image_version(self) -> Option<RayVersion> {
        let read = || image::ray_version(self.container());
        *self.cache.image_version.get_or_init(read)
    }

    /// The release of Ray that the node runs, by its image or else as the cluster does.
    pub fn version(self) -> Option<RayVersion> {
        self.image_version().or_else(|| self.ray.version())
    }

    /// The autoscaler's node type for the group, unless the autoscaler cannot read the cluster.
    pub fn node_type(self) -> Option<&'a NodeType> {
        self.ray.node_types().ok()?.get(self.index)
    }
}
