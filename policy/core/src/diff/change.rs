//! The answer about one resource, with its causes at their lines.

use rayward_text::diagnostic::shortened;
use serde::Serialize;
use std::collections::BTreeMap;

use super::pair::Resource;
use super::{Effect, Fate, GroupChange, Impact, Side, Update, Verdict, brought, update};
use crate::plan::Amounts;
use crate::report::{Diagnostic, Region};
use crate::sources::{Spot, Trail, Tree};

/// What an edit does to one resource. [`Update`] describes the fields that it shares with this.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// `Kind/name`.
    pub object: String,
    /// Its namespace, also if it names none.
    pub namespace: String,
    /// Whether the edit is accepted.
    pub verdict: Verdict,
    /// The gravest thing that it does.
    pub effect: Effect,
    /// Both in one sentence.
    pub summary: String,
    /// The Pods of each group.
    pub groups: BTreeMap<String, GroupChange>,
    /// Whether a RayCluster is made.
    pub new_cluster: bool,
    /// The other children that change, or should have.
    pub objects: BTreeMap<String, Fate>,
    /// The most that the Ray Pods request at any one time.
    pub peak: Amounts,
    /// Whether any running Pod is deleted.
    pub deletes_pods: bool,
    /// Whether anything that the edit asks for does not reach what runs.
    pub leaves_stale: bool,
    /// What each edited field does, the gravest first.
    pub causes: Vec<Cause>,
    /// What was taken for granted, as sentences.
    pub assumptions: Vec<String>,
    /// The errors and warnings that the edit brings.
    pub findings: Vec<Diagnostic>,
    /// The position of the new text that holds it, if one does.
    #[serde(skip)]
    pub new_text: Option<usize>,
    /// The same among the old texts, if it is on both sides.
    #[serde(skip)]
    pub old_text: Option<usize>,
}

/// One edited or refused field, at the line that somebody wrote.
#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    /// What comes of it.
    pub impact: Impact,
    /// Which texts `file` is among: the old ones if the edit removes the field.
    pub side: Side,
    /// Its path in the document of the Ray resource.
    pub path: String,
    /// The written text that it comes from.
    pub file: String,
    /// Its place there.
    #[serde(flatten)]
    pub region: Region,
    /// What changes, and what follows.
    pub message: String,
    /// What would deliver the edit, or avoid the harm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
}

impl Change {
    pub(super) fn new(update: Update, old: Option<Resource<'_>>, new: Resource<'_>) -> Self {
        let resource_of = |side| match (side, old) {
            (Side::Old, Some(old)) => old,
            _ => new,
        };
        let causes = update.causes.iter();
        let causes = causes.map(|cause| Cause::new(cause, resource_of(cause.side)));
        Self {
            causes: causes.collect(),
            findings: brought::in_resource(old, new),
            new_text: Some(new.position),
            old_text: old.map(|old| old.position),
            ..Self::of_old(update, old.unwrap_or(new))
        }
    }

    /// For a resource that the new texts lack, and that has no causes in them.
    pub(super) fn of_old(update: Update, resource: Resource<'_>) -> Self {
        Self {
            object: shortened(&resource.title()),
            namespace: shortened(resource.namespace()),
            deletes_pods: update.deletes_pods(),
            leaves_stale: update.leaves_stale(),
            verdict: update.verdict,
            effect: update.effect,
            summary: update.summary,
            groups: update.groups,
            new_cluster: update.new_cluster,
            objects: update.objects,
            peak: update.peak.into_iter().collect(),
            causes: Vec::new(),
            assumptions: update.assumptions,
            findings: Vec::new(),
            new_text: None,
            old_text: None,
        }
    }

    /// Gives the first of the errors of unreadable documents as the cause.
    pub(super) fn because_of(mut self, errors: &[Diagnostic]) -> Self {
        self.causes.extend(errors.first().map(|error| Cause {
            impact: Impact::Refused,
            side: Side::New,
            path: error.path.clone(),
            file: error.file.clone(),
            region: error.region,
            message: error.message.clone(),
            help: error.help.clone(),
        }));
        self
    }
}

/// Where somebody wrote what a cause is about.
fn written_spot(cause: &update::Cause, resource: Resource<'_>) -> Spot {
    let item = resource.item;
    let tree = Tree {
        document: item.document,
        root: item.root.clone(),
        comments: item.comments.clone(),
    };
    Trail::from(resource.text.source.spot(&tree, cause.place.clone())).spot
}

impl Cause {
    fn new(cause: &update::Cause, resource: Resource<'_>) -> Self {
        let spot = written_spot(cause, resource);
        Self {
            impact: cause.impact,
            side: cause.side,
            path: shortened(&cause.place.to_string()),
            file: spot.source.name.clone(),
            region: spot.source.lines().region(spot.span()),
            message: cause.message.clone(),
            help: cause.help.clone(),
        }
    }
}
