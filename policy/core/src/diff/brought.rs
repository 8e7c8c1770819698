//! The errors and warnings that an edit brings, as against those that were there.

use std::collections::HashMap;

use super::Checked;
use super::pair::{Resource, is_resource};
use crate::analysis::{Content, Item};
use crate::finding::{Finding, Severity, Stage};
use crate::report::Diagnostic;
use crate::tree::{Step, Text};

/// What stays the same of a finding while lines and list items move.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    rule: &'static str,
    severity: Severity,
    group: Option<&'a str>,
    keys: Vec<&'a Text>,
}

/// The findings of the old version, each with how much it asked for.
#[derive(Default)]
struct Known<'a>(HashMap<Identity<'a>, Vec<Option<f64>>>);

impl<'a> Known<'a> {
    fn add(&mut self, item: &'a Item) {
        for finding in item.findings.iter().chain(&item.silenced) {
            let amounts = self.0.entry(identity(item, finding)).or_default();
            amounts.push(finding.amount);
        }
    }

    /// Crosses off an old finding that stands for this one. One that asks for more is new.
    fn take(&mut self, item: &'a Item, finding: &'a Finding) -> bool {
        let Some(amounts) = self.0.get_mut(&identity(item, finding)) else {
            return false;
        };
        let position = amounts.iter().position(|old| finding.amount <= *old);
        position.map(|index| amounts.swap_remove(index)).is_some()
    }

    fn brought_by(&mut self, text: Checked<'a>, item: &'a Item) -> Vec<Diagnostic> {
        item.diagnostics(text.source, |finding| {
            finding.severity > Severity::Info && !self.take(item, finding)
        })
    }
}

fn identity<'a>(item: &'a Item, finding: &'a Finding) -> Identity<'a> {
    let depth = item.object.origin.place.steps().len();
    let in_object = finding.place.steps().into_iter().skip(depth);
    let keys = in_object.filter_map(|step| match step {
        Step::Key(key) => Some(key),
        Step::Index(_) => None,
    });
    Identity {
        rule: finding.rule.name,
        severity: finding.severity,
        group: item.group_at(&finding.place),
        keys: keys.collect(),
    }
}

pub(super) fn in_resource(old: Option<Resource<'_>>, new: Resource<'_>) -> Vec<Diagnostic> {
    let mut known = Known::default();
    if let Some(old) = old {
        known.add(old.item);
    }
    known.brought_by(new.text, new.item)
}

pub(super) fn outside_resources(old: &[Checked<'_>], new: &[Checked<'_>]) -> Vec<Diagnostic> {
    let mut known = Known::default();
    for text in old {
        for item in text.analysis.items.iter().filter(|item| !is_resource(item)) {
            known.add(item);
        }
    }
    let mut brought = Vec::new();
    for &text in new {
        for item in text.analysis.items.iter().filter(|item| !is_resource(item)) {
            brought.extend(known.brought_by(text, item));
        }
    }
    brought
}

/// Why a resource's document is not YAML, if it is not. Its name or its namespace may then be lost.
pub(super) fn syntax_errors(resource: Resource<'_>) -> Vec<Diagnostic> {
    let Resource { text, item, .. } = resource;
    if item.workload.is_some() {
        return Vec::new();
    }
    item.diagnostics(text.source, is_fatal)
}

fn is_fatal(finding: &Finding) -> bool {
    finding.rule.stage == Stage::Yaml && finding.severity == Severity::Error
}

/// The errors of documents that are not even YAML, or that a tool could not make.
pub(super) fn unreadable(texts: &[Checked<'_>]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for text in texts
        .iter()
        .filter(|it| it.analysis.content != Content::Empty)
    {
        for item in &text.analysis.items {
            if !is_resource(item) && item.vm_cluster.is_none() && item.title().is_none() {
                errors.extend(item.diagnostics(text.source, is_fatal));
            }
        }
    }
    errors
}
