//! A dump that is too large to hold, cut down to what a plan reads.
//!
//! Its form is a JSON text sequence (RFC 7464), one object to a record. No YAML starts as that does,
//! and two of them joined are one.

use std::collections::HashMap;

use rayward_base::tree::{Field, Node};
use serde_json::Value as Json;

use crate::inventory::{Inventory, each_object};

const RECORD_SEPARATOR: char = '\u{1e}';

const OF_POD_METADATA: [&str; 5] = [
    "name",
    "namespace",
    "labels",
    "creationTimestamp",
    "deletionTimestamp",
];
const OF_POD_SPEC: [&str; 9] = [
    "nodeName",
    "containers",
    "initContainers",
    "overhead",
    "resources",
    "affinity",
    "hostNetwork",
    "priorityClassName",
    "activeDeadlineSeconds",
];
const OF_CONTAINER: [&str; 3] = ["resources", "ports", "restartPolicy"];

/// What a plan reads of the objects in some documents, as a text that it takes like any other.
pub fn condense(roots: &[Node]) -> String {
    let mut condensed = String::from(RECORD_SEPARATOR);
    let mut sorter = Inventory::default();
    let mut has_other = false;
    for root in roots {
        each_object(root.field(), "", &mut |kind, object| {
            let mut kept = if sorter.objects_for(kind, object).is_some() {
                needed_of(kind, object)
            } else if std::mem::replace(&mut has_other, true) {
                return;
            } else {
                // One is enough for an input of Nodes or Pods to be refused.
                object.only(&["apiVersion"])
            };
            if !kind.is_empty() {
                kept.set("kind", kind);
            }
            condensed.push(RECORD_SEPARATOR);
            condensed += &kept.to_json();
        });
    }
    condensed
}

/// Whether [`condense`] made a text.
pub fn is_condensed(text: &str) -> bool {
    text.starts_with(RECORD_SEPARATOR)
}

fn needed_of(kind: &str, object: Field<'_>) -> Node {
    if kind == "Pod" {
        return needed_of_pod(object);
    }
    let mut kept = object.node().cloned().unwrap_or_default();
    if let Some(metadata) = object.get("metadata").node() {
        let mut metadata = metadata.clone();
        metadata.remove("managedFields");
        kept.set("metadata", metadata);
    }
    match kind {
        "Node" => {
            kept.entry("metadata").remove("annotations");
            let status = object.get("status").only(&["allocatable", "capacity"]);
            kept.set("status", status);
        }
        // It holds a copy of each Pod template.
        "Workload" => drop(kept.entry("spec").remove("podSets")),
        _ => {}
    }
    kept
}

fn needed_of_pod(pod: Field<'_>) -> Node {
    let mut spec = pod.get("spec").only(&OF_POD_SPEC);
    for list in ["containers", "initContainers"] {
        if let Some(containers) = pod.get("spec").get(list).set() {
            let containers = containers.items().map(|each| each.only(&OF_CONTAINER));
            spec.set(list, Node::list(containers));
        }
    }
    let mut kept = Node::default();
    kept.set("metadata", pod.get("metadata").only(&OF_POD_METADATA));
    kept.set("spec", spec);
    kept.set("status", pod.get("status").only(&["phase"]));
    kept
}

/// Each record of a condensed text with its object. `None` for any other text.
pub(super) fn objects(text: &str) -> Option<impl Iterator<Item = (&str, Node)>> {
    let records = text.strip_prefix(RECORD_SEPARATOR)?.split(RECORD_SEPARATOR);
    let mut shared = SharedParts::default();
    let records = records.filter(|record| !record.is_empty());
    Some(records.map(move |record| {
        let json: Json = serde_json::from_str(record).unwrap_or_default();
        let mut object = Node::from(&json);
        shared.share_parts_of(&mut object);
        (record, object)
    }))
}

/// The Pods of one owner differ in little but their names, so equal parts are held once.
#[derive(Default)]
struct SharedParts(HashMap<String, Node>);

impl SharedParts {
    /// Past this many, a dump has too few equal parts for the table to pay.
    const MOST: usize = 50_000;

    fn share_parts_of(&mut self, object: &mut Node) {
        for (key, part) in object.entries_mut().into_iter().flatten() {
            if key == "status" {
                self.share(part);
                continue;
            }
            for (_, inner) in part.entries_mut().into_iter().flatten() {
                if inner.str().is_none() {
                    self.share(inner);
                }
            }
            // An edited list keeps room to grow.
            if let Some(entries) = part.entries_mut() {
                entries.shrink_to_fit();
            }
        }
    }

    fn share(&mut self, part: &mut Node) {
        let json = part.to_json();
        match self.0.get(&json) {
            Some(equal) => *part = equal.clone(),
            None if self.0.len() < Self::MOST => drop(self.0.insert(json, part.clone())),
            None => {}
        }
    }
}
