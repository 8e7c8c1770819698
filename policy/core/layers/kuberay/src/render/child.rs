//! The Ray resources that KubeRay makes for other Ray resources.

use rayward_base::finding::Report;
use rayward_base::kube::Kind;
use rayward_base::settings::{Change, Target};
use rayward_base::tree::{Field, Node, node};

use super::object::{Owner, annotate, label};
use super::{Workload, names};
use crate::schema::{self, Extent};

/// The RayCluster of a job or service, which inherits its labels and annotations.
pub(super) fn cluster(parent: Owner<'_>, spec: Field<'_>, target: &Target) -> Node {
    let name = if target.has(Change::ShortSuffixes) {
        parent.suffixed(names::SUFFIX)
    } else {
        parent.suffixed(&format!("raycluster-{}", names::SUFFIX))
    };
    let why = spec.causes("KubeRay makes a RayCluster from this spec");
    let mut cluster = parent.object("ray.io/v1", Kind::Cluster.name(), name, &why);
    // A label or annotation that is missing on the child would be written on the parent.
    cluster
        .entry("metadata")
        .origin
        .clone_from(&node!(*parent.metadata).origin);
    label(&mut cluster, &node!(parent.metadata.labels()));
    label(&mut cluster, &parent.parent_labels());
    annotate(&mut cluster, &node!(parent.metadata.annotations()));
    cluster.set("spec", spec);
    cluster
}

impl Workload {
    /// Creates a child, and returns it as its own reconciler reads it: with the API server's
    /// defaults once more. `source` is the part of this resource that its spec was made from.
    pub(super) fn create_child(&mut self, kind: Kind, child: Node, source: Field<'_>) -> Node {
        let specs = child.get("spec").zip(source.node());
        let is_copy = specs.is_some_and(|(spec, source)| spec.shares_content_with(source));
        let extent = if is_copy && !self.has_lost_field {
            Extent::WithoutPodTemplates
        } else {
            Extent::Whole
        };
        // The parent's findings cover the spec, and the rules of stage `pod` the child's metadata.
        let stored =
            schema::admit_within(extent, kind, &child, &self.target, &mut Report::default());
        let decoded = schema::decode(
            extent,
            kind,
            stored.as_ref().unwrap_or(&child),
            self.target.release,
        );
        self.create([child], self.creation);
        decoded.resource
    }
}
