//! What applying one set of texts does to a cluster that runs another.

mod brought;
mod change;
mod cost;
mod fit;
mod outline;
mod pair;

use std::rc::Rc;

pub use rayward_update as update;
use rayward_update::{Circumstances, Version};
pub use rayward_update::{Effect, Fate, GroupChange, Impact, Side, Update, Verdict};
use serde::Serialize;

pub use self::change::{Cause, Change};
pub use self::cost::Costs;
pub use self::fit::{Fit, Room};
pub use self::outline::Gravity;
use self::pair::{Pair, Resource};
use crate::Analysis;
use crate::analysis::{Item, find_objects};
use crate::finding::Severity;
use crate::report::Diagnostic;
use crate::sources::Source;
use crate::tree::{Field, Node};

/// A written or made text with its analysis.
#[derive(Clone, Copy, Debug)]
pub struct Checked<'a> {
    /// The text. [`Source::written`] makes one of a plain file.
    pub source: &'a Rc<Source>,
    /// What [`crate::analyze`] made of it.
    pub analysis: &'a Analysis,
}

/// The answer of `rayward diff`.
#[derive(Debug, Default, Serialize)]
pub struct Diff {
    /// Each Ray resource of the new texts in their order, then those that only the old ones have.
    pub changes: Vec<Change>,
    /// The errors and warnings that the edit brings outside Ray resources: in a document that
    /// cannot be read, or a VM cluster file.
    pub findings: Vec<Diagnostic>,
    /// Why documents of the old texts cannot be read. What they hold is missing from the answer.
    pub unreadable: Vec<Diagnostic>,
}

/// What is known beside the texts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The time in seconds since 1970, which the deadlines and schedules of live objects are held
    /// against.
    pub now: Option<i64>,
    /// Whether the operator is upgraded too, from the version that the old texts were analysed
    /// under to that of the new ones. If not, the new ones' version holds for both.
    pub is_upgrade: bool,
}

/// Compares two sets of texts.
pub fn diff(old: &[Checked<'_>], new: &[Checked<'_>], options: Options) -> Diff {
    let dump = live_objects(old);
    let circumstances = Circumstances {
        dump: &dump,
        now: options.now,
        is_upgrade: options.is_upgrade,
        is_merged: false,
    };
    let pairs = pair::pair(old, new);
    let mut unreadable_old = brought::unreadable(old);
    let mut unreadable_new = brought::unreadable(new);
    // A broken document without a partner may be any resource that seems to be missing.
    for pair in &pairs {
        match *pair {
            Pair::Added(new) => unreadable_new.extend(brought::syntax_errors(new)),
            Pair::Removed(old) => unreadable_old.extend(brought::syntax_errors(old)),
            Pair::Edited { .. } => {}
        }
    }
    let mut changes = Vec::new();
    for pair in pairs {
        let change = match pair {
            Pair::Removed(old) if !brought::syntax_errors(old).is_empty() => continue,
            Pair::Edited { old, new } => {
                let update = update::edit(version(old.item), version(new.item), circumstances);
                Change::new(update, Some(old), new)
            }
            Pair::Added(new) => Change::new(update::create(version(new.item)), None, new),
            // It may well be in the document that cannot be read.
            Pair::Removed(old) if !unreadable_new.is_empty() => {
                let update = update::unreadable(version(old.item), circumstances);
                Change::of_old(update, old).because_of(&unreadable_new)
            }
            Pair::Removed(old) => {
                Change::of_old(update::delete(version(old.item), circumstances), old)
            }
        };
        changes.push(change);
    }
    Diff {
        changes,
        findings: brought::outside_resources(old, new),
        unreadable: unreadable_old,
    }
}

/// Each resource that both sets of texts hold, as its old and its new version.
pub fn versions<'a>(old: &[Checked<'a>], new: &[Checked<'a>]) -> Vec<(&'a Item, &'a Item)> {
    let both = |pair: Pair<'a>| match pair {
        Pair::Edited { old, new } => Some((old.item, new.item)),
        Pair::Added(_) | Pair::Removed(_) => None,
    };
    pair::pair(old, new).into_iter().filter_map(both).collect()
}

/// What an update does, given the stored object and the one that is about to take its place, as in
/// an admission request. A write that leaves spec, labels and annotations alone costs one
/// comparison, and gives `None`.
pub fn stored_update(old: &Item, new: &Item) -> Option<Update> {
    if editable_parts(old) == editable_parts(new) {
        return None;
    }
    let circumstances = Circumstances {
        is_merged: true,
        ..Circumstances::default()
    };
    Some(update::edit(version(old), version(new), circumstances))
}

impl Diff {
    /// Whether an edit is refused, or brings an error.
    pub fn has_errors(&self) -> bool {
        let is_error = |finding: &Diagnostic| finding.severity == Severity::Error;
        let is_faulty = |change: &Change| change.gravity() == Gravity::Refused;
        self.findings.iter().any(is_error) || self.changes.iter().any(is_faulty)
    }
}

fn editable_parts(item: &Item) -> [Option<&Node>; 3] {
    let object = item.object.field();
    let metadata = object.get("metadata");
    [
        object.get("spec"),
        metadata.get("labels"),
        metadata.get("annotations"),
    ]
    .map(Field::node)
}

fn version(item: &Item) -> Version<'_> {
    Version {
        object: &item.object,
        workload: item.workload.as_ref(),
        errors: &item.errors,
    }
}

/// The objects of the old texts that a Ray resource has made. An analysis keeps no Pods, so a text
/// with other kinds is read again, but only if there is a live resource at all.
fn live_objects(old: &[Checked<'_>]) -> Vec<Node> {
    if !Resource::all(old).any(|resource| update::is_live(&resource.item.object)) {
        return Vec::new();
    }
    let mut objects = Vec::new();
    for text in old {
        if text.analysis.skipped == 0 {
            objects.extend(text.analysis.items.iter().map(|item| &item.object));
            continue;
        }
        for tree in text.source.trees() {
            find_objects(&tree.root, &mut objects);
        }
    }
    objects.retain(|object| update::ray_owner(object).is_some());
    objects.into_iter().cloned().collect()
}
