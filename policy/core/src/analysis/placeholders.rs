//! Gives a value that a templating tool should have replaced one finding, in place of those that it
//! causes.

use std::collections::HashSet;
use std::ops::Range;

use super::check::{Outcome, Stages};
use super::release;
use crate::finding::{Focus, Report, Severity, quote};
use crate::tree::{Node, Place, Value};
use crate::yaml::template::{FILL_IT_IN, UNRENDERED_PLACEHOLDER, placeholder};

/// Fields in which `$VAR` and `{{ x }}` are ordinary text, or mean something to a shell, to Ray or
/// to a driver.
const FREE_TEXT: [&str; 13] = [
    "annotations",
    "args",
    "command",
    "entrypoint",
    "httpHeaders",
    "managedFields",
    "options",
    "password",
    "rayStartParams",
    "runtimeEnvYAML",
    "serveConfigV2",
    "status",
    "volumeAttributes",
];

/// What to do about a variable.
const GIVE_IT: &str = "write the value, or if a tool fills it in, give it with `--var NAME=VALUE`";

/// Runs the stages. A placeholder that they refuse is an error and is poisoned; one that they let
/// pass is a warning.
pub(super) fn run(stages: Stages<'_>, object: &Node) -> Outcome {
    let mut outcome = release::run(stages, object);
    let mut found = Vec::new();
    object.visit(&mut |node| {
        if let Some(range) = unfilled(node) {
            found.push((node, range));
        }
    });
    if found.is_empty() {
        return outcome;
    }
    let places: HashSet<_> = found.iter().map(|(node, _)| &node.origin.place).collect();
    let refused: HashSet<Place> = outcome
        .findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error && places.contains(&finding.place))
        .map(|error| error.place.clone())
        .collect();
    // With the refused values poisoned, a second run reports nothing that follows from them.
    if !refused.is_empty() {
        let mut object = object.clone();
        poison(&mut object, &refused);
        outcome = release::run(stages, &object);
    }
    let mut report = Report::default();
    for (node, range) in found {
        let (severity, result) = if refused.contains(&node.origin.place) {
            (Severity::Error, "is refused as it stands")
        } else {
            (Severity::Warning, "is used as it stands")
        };
        // In a password, `$` may be just one more character.
        let name = if node.origin.place.is_secret() {
            "this placeholder".into()
        } else {
            quote(&node.field().text()[range.clone()])
        };
        let help = if node.field().text()[range.clone()].starts_with('$') {
            GIVE_IT
        } else {
            FILL_IT_IN
        };
        let message = format!("{name} was never filled in, and {result}");
        report
            .add(&UNRENDERED_PLACEHOLDER, node, message)
            .focus(Focus::Within(range))
            .help(help)
            .at_most(severity);
    }
    outcome
        .findings
        .retain(|finding| !places.contains(&finding.place));
    outcome.findings.splice(..0, report.finish());
    outcome
}

/// The first placeholder of a string, unless it is in a field that takes any text.
fn unfilled(node: &Node) -> Option<Range<usize>> {
    let range = placeholder(node.str()?)?;
    (!is_free_text(&node.origin.place)).then_some(range)
}

pub(super) fn is_free_text(place: &Place) -> bool {
    let keys: Vec<_> = place.ancestors().filter_map(Place::last_key).collect();
    // The keys run from the value up: `value` then `env` is a container's `env[].value`.
    keys.iter().any(|key| FREE_TEXT.contains(key))
        || matches!(keys[..], ["value", "env", ..] | [_, "metadata", "spec", ..])
}

fn poison(node: &mut Node, refused: &HashSet<Place>) {
    match node.value {
        Value::Str(_) if refused.contains(&node.origin.place) => node.value = Value::Poisoned,
        Value::List(_) => {
            for item in node.items_mut().into_iter().flatten() {
                poison(item, refused);
            }
        }
        Value::Map(_) => {
            for (_, value) in node.entries_mut().into_iter().flatten() {
                poison(value, refused);
            }
        }
        _ => {}
    }
}
