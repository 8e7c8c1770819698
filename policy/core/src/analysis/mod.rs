//! The whole chain, from text or from an object.

mod argo;
mod chain;
mod content;
mod document;
mod item;
mod objects;
mod pasted;
mod placeholders;

pub use content::Content;
pub use item::Item;

use self::chain::Outcome;
use self::document::Launcher;
use crate::finding::Finding;
use crate::render::Workload;
use crate::tree::{Node, Place};
use crate::yaml::limits::{Budget, FINDINGS, FINDINGS_IN_TEXT};
use crate::{Settings, schema, yaml};

/// What became of a text.
#[derive(Debug, Default)]
pub struct Analysis {
    /// The objects that were checked, and the documents that could not be read.
    pub items: Vec<Item>,
    /// How many objects were of other kinds.
    pub skipped: usize,
    /// What sort of text it is.
    pub content: Content,
    /// How many findings the items have.
    pub(crate) found: usize,
}

/// Checks and renders every Ray resource in a text. Bad input gives findings.
pub fn analyze(text: &str, settings: &Settings) -> Analysis {
    let launcher = Launcher {
        #[cfg(feature = "authoring")]
        run: crate::launcher::run,
    };
    analyze_with(Some(&launcher), text, settings).expect("with the launcher, every document is checked")
}

/// The same as [`analyze`], or `None` if the text holds a VM cluster file. A program that calls only this is linked
/// without the launcher.
#[cfg(feature = "authoring")]
pub fn analyze_kubernetes(text: &str, settings: &Settings) -> Option<Analysis> {
    analyze_with(None, text, settings)
}

fn analyze_with(launcher: Option<&Launcher>, text: &str, settings: &Settings) -> Option<Analysis> {
    let mut analysis = Analysis::default();
    let documents = yaml::read(text);
    if documents.is_empty() {
        analysis.items.push(document::nothing(settings));
    }
    let mut budget = Budget::new(text);
    for document in documents {
        document::check(launcher, text, document, settings, &mut budget, &mut analysis)?;
    }
    Some(analysis)
}

/// Checks and renders an object that has no text, such as one from an admission request.
/// `None` if it is of another kind. No templating tool runs on such an object, so a placeholder is a value like any other.
pub fn analyze_object(object: &serde_json::Value, settings: &Settings) -> Option<Item> {
    let object = Node::from_json(object, Place::root(None));
    let Outcome { workload, findings } = chain::run(schema::recognise(&object)?, &object, settings);
    Some(Item { workload, ..Item::new(&object, &object) }.with(findings, settings))
}

impl Analysis {
    fn add(&mut self, mut item: Item) {
        item.limit_findings(FINDINGS.min(FINDINGS_IN_TEXT.saturating_sub(self.found)));
        self.found += item.findings.len();
        self.items.push(item);
    }

    /// Every finding.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.items.iter().flat_map(|item| &item.findings)
    }

    /// Every VM cluster file.
    #[cfg(feature = "authoring")]
    pub fn vm_clusters(&self) -> impl Iterator<Item = &crate::launcher::VmCluster> {
        self.items.iter().filter_map(|item| item.vm_cluster.as_ref())
    }

    /// Every resource that could be rendered.
    pub fn workloads(&self) -> impl Iterator<Item = &Workload> {
        self.items.iter().filter_map(|item| item.workload.as_ref())
    }
}
