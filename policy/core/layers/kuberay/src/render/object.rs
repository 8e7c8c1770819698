//! What every object that KubeRay creates has in common.

use rayward_base::kube::Kind;
use rayward_base::settings::{Change, Target};
use rayward_base::tree::{Field, Node, Origin, node};

use super::{keys, names};
use crate::model::{Group, Metadata};

/// The Ray resource that an object is made for.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub kind: Kind,
    pub metadata: Metadata<'a>,
}

impl<'a> Owner<'a> {
    pub fn name(self) -> &'a str {
        self.metadata.name().text()
    }

    pub fn label(self, key: &'a str) -> Field<'a> {
        self.metadata.labels().get(key)
    }

    pub fn annotation(self, key: &'a str) -> Field<'a> {
        self.metadata.annotations().get(key)
    }

    /// A name or label value that is made from the owner's name.
    pub fn derive(self, text: impl Into<Node>) -> Node {
        let name = self.metadata.name();
        let why = name.causes("KubeRay derives this from the resource's name");
        text.into().because(&why)
    }

    /// The owner's name with a suffix after a dash.
    pub fn suffixed(self, suffix: &str) -> Node {
        self.derive([self.name(), "-", suffix].concat())
    }

    /// The name of one of the owner's Services. Where KubeRay does not limit the owner's name, it
    /// shortens this one.
    pub fn service_name(self, suffix: &str, target: &Target) -> Node {
        if target.has(Change::ValidatesNames) {
            return self.suffixed(suffix);
        }
        self.derive(names::short(&format!("{}-{suffix}", self.name())))
    }

    /// A new object in the owner's namespace, which is deleted with the owner.
    pub fn object(self, api_version: &str, kind: &str, name: Node, why: &Origin) -> Node {
        let mut object =
            node!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}})
                .because(why);
        self.adopt(&mut object);
        object
    }

    /// Moves an object to the owner's namespace, and makes the owner its controller.
    pub fn adopt(self, object: &mut Node) {
        let reference = node!({
            "apiVersion": "ray.io/v1",
            "kind": (self.kind.name()),
            "name": (self.metadata.name()),
            "uid": (names::UID),
            "controller": true,
            "blockOwnerDeletion": true,
        });
        let metadata = object.entry("metadata");
        metadata.set("namespace", self.metadata.namespace());
        let why = self
            .metadata
            .name()
            .causes("KubeRay makes the resource the owner, so that this is deleted with it");
        let reference = reference.because(&why);
        if metadata.field().get("ownerReferences").is_absent() {
            metadata.set("ownerReferences", node!([reference]).because(&why));
        } else {
            metadata.entry("ownerReferences").push(reference);
        }
    }

    /// The labels that lead from a child back to this RayJob or RayService.
    pub fn parent_labels(self) -> Node {
        let name = self.metadata.name();
        let why = name.causes("KubeRay labels a child with the resource that it came from");
        node!({(keys::PARENT_NAME): name, (keys::PARENT_KIND): (self.kind.name())}).because(&why)
    }
}

/// The value of an optional field, or KubeRay's default for it.
pub(super) fn given_or(field: Field<'_>, default: impl Into<Node>) -> Node {
    match field.node() {
        Some(given) => given.clone(),
        None => default.into(),
    }
}

/// The labels by which KubeRay marks an object as its own.
pub(super) fn kuberay_labels(why: &Origin) -> Node {
    node!({(keys::APP_NAME): "kuberay", (keys::CREATED_BY): "kuberay-operator"}).because(why)
}

/// The value of `ray.io/group`. A worker's keeps the place of its `groupName`.
pub(super) fn group_label_value(group: Group<'_>) -> Node {
    if group.is_head() {
        node!(group.name())
    } else {
        node!(group.group_name())
    }
}

/// Sets each entry of `labels` on an object.
pub(super) fn label(object: &mut Node, labels: &Node) {
    overlay_metadata(object, "labels", labels);
}

/// Sets each entry of `annotations` on an object.
pub(super) fn annotate(object: &mut Node, annotations: &Node) {
    overlay_metadata(object, "annotations", annotations);
}

fn overlay_metadata(object: &mut Node, map: &str, entries: &Node) {
    if !entries.entries().is_empty() {
        object
            .entry("metadata")
            .entry(map)
            .overlay(entries.entries());
    }
}
