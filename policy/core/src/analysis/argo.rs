//! Reads the manifests that an Argo workflow holds as strings.

use super::has_signs_of_ray;
use crate::finding::Finding;
use crate::model::{Object, View};
use crate::tree::{Field, Node, Place, Step};
use crate::yaml::limits::Budget;
use crate::yaml::template::UNRENDERED_PLACEHOLDER;
use crate::yaml::{self, Document};

/// The `resource.manifest` of each step of a workflow that sends a whole object. Other kinds have
/// none.
pub(super) fn manifests(object: &Node) -> impl Iterator<Item = Field<'_>> {
    let header = Object::of(object);
    let mut spec = object.field().get("spec");
    if header.kind().text() == "CronWorkflow" {
        spec = spec.get("workflowSpec");
    }
    let is_argo = header.api_version().text().starts_with("argoproj.io/");
    spec.get("templates").items().filter_map(move |template| {
        let resource = template.get("resource");
        // Other actions, such as `patch` and `delete`, take only a part of an object.
        let sends_whole = matches!(
            resource.get("action").text(),
            "create" | "apply" | "replace"
        );
        if !is_argo || !sends_whole {
            return None;
        }
        Some(resource.get("manifest"))
    })
}

/// Puts a tree in place of each manifest of a Ray resource, and returns what the reader found in
/// them.
pub(super) fn unfold(text: &str, document: &mut Document, budget: &mut Budget) -> Vec<Finding> {
    let of_ray = manifests(&document.root).filter(|manifest| has_signs_of_ray(manifest.text()));
    let strings: Vec<Node> = of_ray.map(Node::from).collect();
    let mut findings = Vec::new();
    for string in strings {
        let Some(inner) = yaml::nested(text, &string, budget) else {
            continue;
        };
        // What Argo's own `{{ }}` expressions will make of a manifest that cannot be read is
        // unknown.
        if inner.complete || !string.field().text().contains("{{") {
            findings.extend(inner.report.finish());
        }
        if inner.complete
            && let Some(node) = node_at(&mut document.root, &string.origin.place)
        {
            *node = inner.root;
            document.comments.extend(inner.comments);
        }
    }
    document.comments.sort_unstable();
    findings
}

/// Whether a finding is about a placeholder that Argo fills in before it sends the manifest.
pub(super) fn fills_in(finding: &Finding) -> bool {
    let in_manifest = |place: &Place| {
        place.last_key() == Some("manifest")
            && place.parent().and_then(Place::last_key) == Some("resource")
    };
    finding.is(&UNRENDERED_PLACEHOLDER) && finding.place.ancestors().any(in_manifest)
}

fn node_at<'a>(root: &'a mut Node, place: &Place) -> Option<&'a mut Node> {
    place
        .steps()
        .into_iter()
        .try_fold(root, |node, step| match step {
            Step::Key(key) => Some(node.entry(key)),
            Step::Index(index) => node.item_mut(*index),
        })
}
