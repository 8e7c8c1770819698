//! The objects that Ray resources have made, as a dump of a cluster lists them.

use foldhash::HashMap;
use rayward_base::kube::Kind;
use rayward_base::tree::{Field, Node, Place, node};
use rayward_kuberay::model::{Object, Pod, View};
use rayward_kuberay::render::keys;

use crate::goal::{kind_of, name_of};

/// What is read of the Pods, RayClusters and RayJobs that Ray resources own.
///
/// Each is held as JSON, which takes a tenth of the room of its tree, and can leave its thread.
#[derive(Debug, Default)]
pub struct Children(HashMap<String, Vec<Box<str>>>);

impl Children {
    /// Those among some objects. One that is being deleted no longer counts.
    pub fn among<'a>(objects: impl IntoIterator<Item = &'a Node>) -> Self {
        let mut children = Self::default();
        for object in objects {
            let metadata = Object::of(object).metadata();
            if let Some(owner) = Object::of(object).ray_owner()
                && metadata.get("deletionTimestamp").is_absent()
                && let Some(needed) = needed_of(object)
            {
                let key = key(kind_of(object), metadata.namespace().text(), owner);
                let siblings = children.0.entry(key).or_default();
                siblings.push(needed.to_json().into());
            }
        }
        children
    }

    /// Adds those of a later part of the dump.
    pub fn extend(&mut self, later: Self) {
        for (key, siblings) in later.0 {
            self.0.entry(key).or_default().extend(siblings);
        }
    }

    /// Those of one kind that an object owns, in the order of the dump.
    pub(crate) fn of(&self, owner: &Node, kind: &str) -> impl Iterator<Item = Node> + use<'_> {
        let namespace = Object::of(owner).metadata().namespace().text();
        let siblings = self
            .0
            .get(&key(kind, namespace, (kind_of(owner), name_of(owner))));
        siblings.into_iter().flatten().map(|json| {
            let json = json.parse().unwrap_or_default();
            Node::from_json(&json, Place::root(None))
        })
    }
}

fn key(kind: &str, namespace: &str, (owner_kind, owner_name): (&str, &str)) -> String {
    [kind, namespace, owner_kind, owner_name].join("/")
}

/// `None` for a kind that tells nothing of what runs.
fn needed_of(object: &Node) -> Option<Node> {
    let kind = kind_of(object);
    let mut metadata = Object::of(object).metadata().only(&["name", "namespace"]);
    let spec = match Kind::named(kind) {
        Some(Kind::Cluster) => node!(object.field().get("spec")),
        // A job of a schedule only leads to its cluster.
        Some(Kind::Job) => Node::default(),
        None if kind == "Pod" => {
            let pod = Pod::of(object);
            metadata.set("labels", pod.metadata().labels().only(&[keys::GROUP]));
            let annotations = pod.metadata().annotations();
            metadata.set("annotations", annotations.only(&[keys::RECREATE_HASH]));
            images_and_sizes(*pod.spec())
        }
        _ => return None,
    };
    Some(node!({"kind": kind, "metadata": metadata, "spec": spec}))
}

fn images_and_sizes(pod_spec: Field<'_>) -> Node {
    let mut needed = pod_spec.only(&["overhead", "resources"]);
    for list in ["containers", "initContainers"] {
        let containers = pod_spec.get(list).items();
        let containers = containers.map(|it| it.only(&["image", "resources", "restartPolicy"]));
        needed.set(list, Node::list(containers));
    }
    needed
}
