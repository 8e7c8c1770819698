//! Names a pasted lookalike character as the cause of the errors that it leads to.

use std::collections::{HashMap, HashSet};

use crate::finding::{Finding, Focus, Severity};
use crate::tree::{Node, Place};
use crate::yaml::lookalike::{self, LOOKALIKE_CHARACTER};

/// A value that is longer than any name is prose, in which such characters belong.
const LONGEST_NAME: usize = 253;

/// Adds the cause to each error on a key or name that holds such a character, in place of the reader's warning.
pub(super) fn blame(root: &Node, findings: &mut Vec<Finding>) {
    let mut explained = HashSet::new();
    let mut breaks_layout = false;
    let warnings = findings.iter().filter(|finding| finding.rule.name == LOOKALIKE_CHARACTER.name);
    let fixes: HashMap<_, _> =
        warnings.filter_map(|warning| Some((warning.place.clone(), warning.fix.clone()?))).collect();
    for error in findings.iter_mut().filter(|finding| finding.severity == Severity::Error) {
        let (node, found) = root.nearest(&error.place);
        let value = node.str().filter(|text| text.len() <= LONGEST_NAME && error.focus == Focus::Value);
        let key = error.place.last_key().filter(|_| !matches!(error.focus, Focus::Text(_)));
        let cause = key.and_then(lookalike::first).or_else(|| lookalike::first(value?));
        let Some(cause) = cause.filter(|_| found) else { continue };
        error.message = format!("{}; it holds {cause}", error.message);
        error.fix = fixes.get(&error.place).cloned().or(error.fix.take());
        breaks_layout |= key.is_some_and(|key| key.starts_with(char::is_whitespace));
        error.help(lookalike::TYPE_IT_AGAIN);
        explained.insert(error.place.clone());
    }
    let is_explained = |place: &Place| explained.contains(place);
    findings.retain(|finding| match finding.rule.name == LOOKALIKE_CHARACTER.name {
        true => !is_explained(&finding.place),
        // A key that only looks indented is missing from its map, and the other findings may come of that.
        false => !breaks_layout || is_explained(&finding.place),
    });
}
