//! What `kubectl apply` and the API server make of a manifest for a resource that exists.

use rayward_base::finding::quote;
use rayward_base::kube::Kind;
use rayward_base::tree::{Field, Node, Place, Value, node};
use rayward_kuberay::model::{Object, View};

use crate::assumptions::{self, Assumptions};
use crate::goal::Goal;
use crate::likeness::LAST_APPLIED;
use crate::refusal::{Refusal, Refusals, Refused};
use crate::{Circumstances, Version, hash, live};

/// The resource as it is stored after the edit, or why the API server refuses that.
pub fn apply(
    old_object: &Node,
    old: &Goal,
    new: Version<'_>,
    circumstances: Circumstances<'_>,
    assumptions: &mut Assumptions,
) -> Result<Goal, Refusals> {
    let mut goal = Goal::admitted(new)?;
    let mut refusals = Vec::new();
    if live::is_live(old_object) && !circumstances.is_merged {
        let mut merged = goal.workload.stored.clone();
        // A manifest without a namespace has been paired with the live object in its own.
        (merged.entry("metadata")).set("namespace", old.workload.metadata().namespace());
        let metadata = Object::of(old_object).metadata();
        if let Some(manager) = server_side_manager(*metadata) {
            refusals = share_replicas(&mut merged, old_object, manager);
        } else if let Some(last_applied) = last_applied(metadata.annotations()) {
            keep_fields_of_others(&mut merged, &old.workload.stored, &last_applied);
        } else {
            assumptions.add(assumptions::REPLACES_LIVE_FIELDS);
        }
        goal = goal.with_resource(merged);
    }
    let stored = goal.workload.stored.field();
    find_immutable_changes(old.workload.stored.field(), stored, &mut refusals);
    if refusals.is_empty() {
        Ok(goal)
    } else {
        Err(Refusals(refusals))
    }
}

fn last_applied(annotations: Field<'_>) -> Option<Node> {
    let json: serde_json::Value = annotations.get(LAST_APPLIED).str()?.parse().ok()?;
    Some(Node::from_json(&json, Place::default()))
}

/// A client-side apply removes only what it has set before. So a field that somebody else has
/// written stays, such as Kueue's `suspend`. A list is replaced as a whole.
fn keep_fields_of_others(new: &mut Node, live: &Node, last_applied: &Node) {
    let nothing = Node::default();
    for (key, value) in live.entries() {
        let applied = last_applied.get(key);
        let field = new.field().get(key);
        let is_only_default = field.is_absent() || field.reason().is_some();
        if is_only_default && applied.is_none() {
            new.set(key, value);
        } else if field.is_set() && matches!(value.value, Value::Map(_)) {
            keep_fields_of_others(new.entry(key), value, applied.unwrap_or(&nothing));
        }
    }
}

/// The entry of `managedFields` that tells of a server-side apply.
fn server_side_manager(metadata: Field<'_>) -> Option<Field<'_>> {
    metadata.get("managedFields").items().find(|entry| {
        entry.get("operation").text() == "Apply" && entry.get("fieldsV1").get("f:spec").is_set()
    })
}

/// A server-side apply leaves a RayCluster's `replicas` to whoever has scaled it, if the manifest
/// has none. Returns the conflicts, where the manifest has another number.
fn share_replicas(new: &mut Node, live: &Node, manager: Field<'_>) -> Vec<Refusal> {
    // Argo CD, Flux and Terraform take a field by force, and kubectl does not.
    let reports_conflicts = manager.get("manager").text() == "kubectl";
    let live_groups = live.field().get("spec").get("workerGroupSpecs");
    let mut conflicts = Vec::new();
    hash::edit_workers(new.entry("spec"), |group| {
        let name = group.field().get("groupName").text().to_owned();
        let namesake = (live_groups.items()).find(|it| it.get("groupName").text() == name);
        let Some(scaled) = namesake.map(|it| it.get("replicas")) else {
            return;
        };
        if !is_scaled_by_another(live, &name) {
            return;
        }
        let replicas = group.field().get("replicas");
        if !replicas.is_written() {
            group.set("replicas", scaled);
        } else if reports_conflicts && replicas.int() != scaled.int() {
            conflicts.push(Refusal {
                refused: Refused::Resource,
                place: replicas.place(),
                message: format!(
                    "another manager has scaled group {}, so a server-side apply conflicts",
                    quote(&name)
                ),
                help: Some("leave `replicas` out".into()),
            });
        }
    });
    conflicts
}

/// Up to KubeRay 1.7 the list of groups has one owner, so this never holds there.
fn is_scaled_by_another(live: &Node, group: &str) -> bool {
    let key = format!("k:{}", node!({"groupName": group}).to_json());
    let mut entries = live.field().get("metadata").get("managedFields").items();
    entries.any(|entry| {
        let groups = entry
            .get("fieldsV1")
            .get("f:spec")
            .get("f:workerGroupSpecs");
        entry.get("operation").text() == "Update" && groups.get(&key).get("f:replicas").is_set()
    })
}

/// The CRDs' rules compare a field only if both versions have it, so it can be added or removed.
fn find_immutable_changes(old: Field<'_>, new: Field<'_>, refusals: &mut Vec<Refusal>) {
    if !old.is_set() || !new.is_set() {
        return;
    }
    fn immutable(spec: Field<'_>) -> [(&'static str, Field<'_>); 2] {
        let backend = spec.get("gcsFaultToleranceOptions").get("backend");
        [("managedBy", spec.get("managedBy")), ("backend", backend)]
    }
    for ((key, old), (_, new)) in immutable(old).into_iter().zip(immutable(new)) {
        if old.is_set() && new.is_set() && old.text() != new.text() {
            refusals.push(Refusal {
                refused: Refused::Resource,
                place: new.place(),
                message: format!("`{key}` cannot be changed once it is set"),
                help: Some("delete the resource, and create it again".into()),
            });
        }
    }
    for key in Kind::WAY_TO_CLUSTER {
        find_immutable_changes(old.get(key), new.get(key), refusals);
    }
}
