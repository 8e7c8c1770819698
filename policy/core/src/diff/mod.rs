//! What applying one set of texts does to a cluster that runs another.

mod brought;
mod change;
mod cost;
mod fit;
mod outline;
mod pair;

use std::rc::Rc;

pub use rayward_update as update;
pub use rayward_update::{Children, Effect, Fate, GroupChange, Impact, Side, Update, Verdict};
use rayward_update::{Circumstances, Version};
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
    /// The same for the new texts, in which a resource that seems to be missing may well be.
    #[serde(skip)]
    pub unreadable_new: Vec<Diagnostic>,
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

impl Options {
    fn circumstances(self, children: &Children) -> Circumstances<'_> {
        Circumstances {
            children: Some(children),
            now: self.now,
            is_upgrade: self.is_upgrade,
            is_merged: false,
        }
    }
}

/// Compares two sets of texts.
pub fn diff(old: &[Checked<'_>], new: &[Checked<'_>], options: Options) -> Diff {
    diff_with_children(old, new, &children_in(old), options)
}

/// The same where the old texts are only a part of a live dump, which has these `children` in all.
pub fn diff_with_children(
    old: &[Checked<'_>],
    new: &[Checked<'_>],
    children: &Children,
    options: Options,
) -> Diff {
    let circumstances = options.circumstances(children);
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
            Pair::Removed(old) => removal(old, circumstances, &unreadable_new),
        };
        changes.push(change);
    }
    Diff {
        changes,
        findings: brought::outside_resources(old, new),
        unreadable: unreadable_old,
        unreadable_new,
    }
}

/// What becomes of the resources in a further part of that dump, of which the new texts hold none.
/// `unreadable_new` is that of the [`Diff`] of the other parts.
pub fn removals(
    old: Checked<'_>,
    children: &Children,
    options: Options,
    unreadable_new: &[Diagnostic],
) -> Vec<Change> {
    let circumstances = options.circumstances(children);
    let old = [old];
    let removed = Resource::all(&old).filter(|resource| !resource.is_child());
    removed
        .map(|resource| removal(resource, circumstances, unreadable_new))
        .collect()
}

fn removal(
    old: Resource<'_>,
    circumstances: Circumstances<'_>,
    unreadable_new: &[Diagnostic],
) -> Change {
    if unreadable_new.is_empty() {
        return Change::of_old(update::delete(version(old.item), circumstances), old);
    }
    let update = update::unreadable(version(old.item), circumstances);
    Change::of_old(update, old).because_of(unreadable_new)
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
fn children_in(old: &[Checked<'_>]) -> Children {
    if !Resource::all(old).any(|resource| update::is_live(&resource.item.object)) {
        return Children::default();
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
    Children::among(objects)
}
