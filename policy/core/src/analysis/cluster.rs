//! Reads a text that says what the cluster holds.

use rayward_index::Index;
use rayward_text::diagnostic::Placer;

use super::{Input, InputText, objects, read, secret_keys};
use crate::finding::Severity;
use crate::tree::{Lines, Node, Offset, Region};

/// What a text says of a cluster.
pub struct ClusterText {
    /// The root of each document.
    pub roots: Vec<Node>,
    /// The summaries of their objects.
    pub index: Index,
}

impl ClusterText {
    /// Each object, with the items of a `List` in its place.
    pub fn objects(&self) -> Vec<&Node> {
        let mut found = Vec::new();
        for root in &self.roots {
            objects::find(root, &mut found);
        }
        found
    }
}

/// The summaries of a text's objects, or its first error as `name:line:column: message`.
///
/// To pass over an object that cannot be read would hide the findings that need it.
pub fn summarise_cluster(text: InputText<'_>) -> Result<Index, String> {
    Ok(read_cluster(text, &Offset::default())?.index)
}

/// The same with the trees, for a text that may be a batch of a large file.
pub fn read_cluster(text: InputText<'_>, offset: &Offset) -> Result<ClusterText, String> {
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
    let index = reading.index(input);
    reading.entries.dedup_by_key(|entry| entry.document.index);
    let documents = reading.entries.iter().map(|entry| &entry.document);
    Ok(ClusterText {
        roots: documents.map(|document| document.root.clone()).collect(),
        index,
    })
}
