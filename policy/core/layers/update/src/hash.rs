//! The part of a cluster's spec that KubeRay hashes to notice an edit.
//!
//! Two specs have one hash if Go writes them as the same JSON, so the trees are compared in place
//! of their hashes.

use foldhash::HashMap;
use rayward_base::kube::Kind;
use rayward_base::settings::{Release, Target};
use rayward_base::tree::{Node, Revision, Value, node};
use rayward_kuberay::model::{ClusterSpec, View};
use rayward_kuberay::schema::{ApiVersion, Form, Schema};

use crate::goal::Goal;
use crate::likeness::is_same;
use crate::releases::Behaviour;

/// What decides whether the cluster of a resource is replaced.
pub fn of_resource(goal: &Goal) -> Node {
    match (goal.workload.service(), &goal.cluster) {
        (Some(service), _) => of_service(service.spec().cluster(), goal.target()),
        (None, Some(cluster)) => cluster.hash().clone(),
        (None, None) => Node::default(),
    }
}

/// What decides whether `Recreate` replaces a RayCluster's Pods.
pub fn of_cluster(spec: ClusterSpec<'_>, target: &Target) -> Node {
    let mut hashed = hashed(spec, target);
    // The reconciler has filled these in by then.
    edit_groups(&mut hashed, |group| {
        group.set_default("rayStartParams", node!({}));
    });
    hashed
}

/// What decides whether a RayService needs another cluster.
pub fn of_service(spec: ClusterSpec<'_>, target: &Target) -> Node {
    let mut hashed = hashed(spec, target);
    if Behaviour::ServiceIgnoresSuspend.holds_for(target) {
        hashed.remove("suspend");
    }
    hashed
}

/// The part of such a hash that stands for each group, by the group's name.
pub fn by_group(hash: &Node) -> HashMap<&str, &Node> {
    let groups = ClusterSpec::of(hash).groups();
    groups
        .filter_map(|group| Some((group.name(), group.node()?)))
        .collect()
}

/// Whether `new` is `old` with more groups at its end, and no other edit.
pub fn only_appends_groups(old: &Node, new: &Node) -> bool {
    let old_groups = old.field().get("workerGroupSpecs").items().len();
    let new_groups = new.field().get("workerGroupSpecs").items();
    if new_groups.len() <= old_groups {
        return false;
    }
    let mut shortened = new.clone();
    if old_groups == 0 {
        shortened.remove("workerGroupSpecs");
    } else {
        let leading = Node::list(new_groups.take(old_groups).map(Node::from));
        shortened.set("workerGroupSpecs", leading);
    }
    is_same(&shortened, old)
}

fn hashed(spec: ClusterSpec<'_>, target: &Target) -> Node {
    let mut spec = node!(*spec);
    spec.remove("upgradeStrategy");
    let skips_tolerations = Behaviour::HashSkipsTolerations.holds_for(target);
    edit_groups(&mut spec, |group| {
        for key in ["replicas", "minReplicas", "maxReplicas", "scaleStrategy"] {
            group.remove(key);
        }
        if skips_tolerations {
            let pod = group.entry("template").entry("spec");
            pod.remove("tolerations");
            pod.remove("schedulingGates");
        }
    });
    let mut cluster = as_go_writes(Kind::Cluster, &node!({"spec": spec}), target.release);
    cluster.remove("spec").unwrap_or_default()
}

/// Edits the head and each worker group of a cluster's spec.
pub fn edit_groups(spec: &mut Node, mut edit: impl FnMut(&mut Node)) {
    edit(spec.entry("headGroupSpec"));
    edit_workers(spec, edit);
}

/// Edits each worker group of a cluster's spec.
pub fn edit_workers(spec: &mut Node, mut edit: impl FnMut(&mut Node)) {
    if !spec.field().get("workerGroupSpecs").has_content() {
        return;
    }
    for group in spec
        .entry("workerGroupSpecs")
        .items_mut()
        .into_iter()
        .flatten()
    {
        edit(group);
    }
}

/// A decoded resource without what Go cannot tell from an absent field. `resources: {}` goes, but
/// `securityContext: {}` stays, since that field is a pointer.
pub fn as_go_writes(kind: Kind, decoded: &Node, release: Release) -> Node {
    let schema = Schema::of(kind, ApiVersion::V1, release);
    let written = schema.and_then(|schema| without_zeros(decoded, schema));
    written.unwrap_or_else(|| decoded.clone())
}

/// `None` if the node has none.
fn without_zeros(node: &Node, schema: Schema) -> Option<Node> {
    match (schema.form(), &node.value) {
        (Form::List(_), Value::List(_)) => {
            let element = schema.element()?;
            node.with_items_revised(|item| without_zeros(item, element))
        }
        (Form::Object(_), Value::Map(_)) => struct_without_zeros(node, schema),
        _ => None,
    }
}

fn struct_without_zeros(node: &Node, schema: Schema) -> Option<Node> {
    let mut revision = Revision::of(node);
    for (index, (key, child)) in node.entries().iter().enumerate() {
        // Most values are strings that stay, whatever their field.
        if child.str().is_some_and(|text| !text.is_empty()) {
            continue;
        }
        let Some(property) = schema.field_of(key) else {
            continue;
        };
        let revised = without_zeros(child, schema.below(property));
        let is_dropped = match &revised.as_ref().unwrap_or(child).value {
            Value::Null => true,
            Value::Str(_) => !property.keeps_zero(),
            // Go writes an empty map as `{}` and an absent one as `null`.
            Value::Map(entries) => {
                let is_struct = matches!(property.shape.form, Form::Object(_));
                entries.is_empty() && is_struct && !property.keeps_zero()
            }
            _ => false,
        };
        if is_dropped {
            revision.remove(index);
        } else if let Some(revised) = revised {
            revision.replace(index, revised);
        }
    }
    revision.finish()
}
