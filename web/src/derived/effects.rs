//! What applying the manifest does to what runs.

use std::cmp::Reverse;

use rayward_core::analysis::Item;
use rayward_core::diff::{self, Change, Diff, Fit, GroupChange, Options, Verdict};
use rayward_core::report::Diagnostic;

use super::Checked;
use crate::session::Doc;

/// The answer of `rayward diff`.
#[derive(Debug)]
pub struct Effects {
    /// Every resource of either side, the gravest first.
    pub resources: Vec<ResourceEffect>,
    /// The new faults outside Ray resources.
    pub findings: Vec<Diagnostic>,
    /// Why parts of what runs cannot be read.
    pub unreadable: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct ResourceEffect {
    pub change: Change,
    /// The groups in the order of the manifest, and then those that it no longer has.
    pub groups: Vec<GroupEffect>,
    /// Whether a second cluster gets nodes, if that can be told.
    pub fit: Option<Fit>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroupEffect {
    pub name: String,
    /// Its index in the manifest, where the head is 0.
    pub index: Option<usize>,
    pub pods: GroupChange,
}

pub(super) fn effects(checked: &Checked, now: i64) -> Effects {
    let old = checked.running().side();
    let new = checked.manifest.side();
    let options = Options {
        now: Some(now),
        is_upgrade: false,
    };
    let Diff {
        mut changes,
        findings,
        unreadable,
        ..
    } = diff::diff(&old, &new, options);
    changes.sort_by_key(|change| {
        let is_refused = change.verdict != Verdict::Applied;
        Reverse((is_refused, change.effect, !change.is_unchanged()))
    });
    let versions = diff::versions(&old, &new);
    let cluster = checked.side_input(Doc::Cluster);
    let cache = Some(checked.parse_cache.as_ref());
    let mut resources = Vec::new();
    for change in changes {
        let mut pairs = versions.iter();
        let pair = pairs.find(|(running, _)| change.is_about(running));
        let fit = pair.and_then(|(running, second)| {
            Fit::of(&change, running, second, cluster.as_slice(), cache)
        });
        let mut items = checked.manifest.items().map(|(_, item)| item);
        let groups = groups(&change, items.find(|item| change.is_about(item)));
        resources.push(ResourceEffect {
            change,
            groups,
            fit,
        });
    }
    Effects {
        resources,
        findings,
        unreadable,
    }
}

fn groups(change: &Change, item: Option<&Item>) -> Vec<GroupEffect> {
    let workload = item.and_then(|item| item.workload.as_ref());
    let in_manifest = workload.map_or(&[][..], |workload| &workload.groups);
    let mut groups = Vec::new();
    for (name, pods) in &change.groups {
        groups.push(GroupEffect {
            name: name.clone(),
            index: in_manifest.iter().position(|it| it.group().name() == name),
            pods: *pods,
        });
    }
    groups.sort_by_key(|group| group.index.unwrap_or(usize::MAX));
    groups
}
