//! Texts as people write, save and break them: the reader, its limits, ignore comments and fixes.

mod batches;
mod broken;
mod fixes;
mod ignores;
mod kubectl;
mod limits;
mod releases;
mod saved;
mod signs;
mod templates;
mod usual;

use rayward_core::report::{Diagnostic, diagnostics};
use rayward_core::{Settings, analyze};

/// A RayCluster with no finding.
const SOUND: &str = include_str!("../../../../../tests/fixtures/sound-cluster.yaml");

/// The sound cluster with one part written differently.
#[track_caller]
fn with(old: &str, new: &str) -> String {
    assert!(SOUND.contains(old), "no {old:?} in the sound cluster");
    SOUND.replacen(old, new, 1)
}

/// The sound cluster with further lines in its worker's container, from line 31 on.
fn in_container(lines: &str) -> String {
    lines.lines().fold(SOUND.to_owned(), |text, line| {
        format!("{text}{:14}{line}\n", "")
    })
}

fn findings(text: &str) -> Vec<Diagnostic> {
    diagnostics(&analyze(text, &Settings::default()), text, "file")
}

/// Each finding as `line:column rule`.
fn found(text: &str) -> Vec<String> {
    findings(text)
        .iter()
        .map(|f| format!("{}:{} {}", f.region.line, f.region.column, f.rule))
        .collect()
}

/// Asserts that the text has this one finding, and that its message or help has these words.
#[track_caller]
fn assert_one(text: &str, finding: &str, words: &str) {
    assert_eq!(found(text), [finding], "{:#?}", findings(text));
    let Diagnostic { message, help, .. } = findings(text).remove(0);
    let said = format!("{message}; {}", help.unwrap_or_default());
    assert!(said.contains(words), "no {words:?} in {said:?}");
}
