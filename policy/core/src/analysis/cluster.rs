//! Reads a text that says what the cluster holds.

use std::sync::Arc;

use rayward_index::{Index, Neighbour};
use rayward_text::diagnostic::Placer;
use rayward_text::yaml::Batch;

use super::{Input, InputText, read, secret_keys};
use crate::finding::Severity;
use crate::tree::{Lines, Offset, Region};

/// The summaries of a text's objects, or its first error as `name:line:column: message`.
///
/// To pass over an object that cannot be read would hide the findings that need it.
pub fn summarise_cluster(text: InputText<'_>) -> Result<Index, String> {
    summarise(text, &Offset::default())
}

/// The same for a batch of a large file.
pub fn summarise_cluster_batch(file: &Arc<str>, batch: &Batch) -> Result<Vec<Neighbour>, String> {
    let text = InputText {
        name: file,
        text: &batch.text,
        is_found: false,
    };
    Ok(summarise(text, &batch.offset)?.into_objects_of(file, batch.offset))
}

fn summarise(text: InputText<'_>, offset: &Offset) -> Result<Index, String> {
    let input = Input::Text(text);
    let mut reading = read::read(input);
    for entry in &mut reading.entries {
        let mut findings = entry.findings.iter_mut();
        let Some(error) = findings.find(|finding| finding.severity == Severity::Error) else {
            continue;
        };
        secret_keys::hide(error);
        let document = &entry.document;
        let placer = Placer::new(Lines::new(text.text), text.name);
        let placed = placer.place(error, document.index, &document.root);
        let Region { line, column, .. } = offset.region(placed.region);
        return Err(format!("{}:{line}:{column}: {}", text.name, placed.message));
    }
    Ok(reading.index(input))
}
