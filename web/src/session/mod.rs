//! What the user works on, and the forms in which it is kept.

pub mod format;
pub mod link;
mod title;

use std::collections::BTreeMap;
use std::rc::Rc;

use rayward_core::Settings;
use serde::{Deserialize, Serialize};

/// One of the texts of a session. The spellings are part of the stored format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Doc {
    #[default]
    Manifest,
    #[serde(rename = "oldObject")]
    Running,
    Cluster,
    Queues,
    Demands,
}

impl Doc {
    pub const ALL: [Self; 5] = [
        Self::Manifest,
        Self::Running,
        Self::Cluster,
        Self::Queues,
        Self::Demands,
    ];

    /// The side inputs of a plan.
    pub const PLAN: [Self; 3] = [Self::Cluster, Self::Queues, Self::Demands];

    pub fn title(self) -> &'static str {
        match self {
            Self::Manifest => "Manifest",
            Self::Running => "Running",
            Self::Cluster => "Cluster",
            Self::Queues => "Queues",
            Self::Demands => "Demands",
        }
    }

    /// What findings call it. That is also part of its key in IndexedDB.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Manifest => "manifest.yaml",
            Self::Running => "old.yaml",
            Self::Cluster => "cluster.yaml",
            Self::Queues => "queues.yaml",
            Self::Demands => "demands.yaml",
        }
    }

    /// The document that a finding's file stands for.
    pub fn named(file: &str) -> Self {
        let named = Self::ALL.into_iter().find(|doc| doc.file_name() == file);
        named.unwrap_or(Self::Manifest)
    }

    /// What to put into the document while it is empty.
    pub fn hint(self) -> &'static str {
        match self {
            Self::Manifest => "Paste Ray manifests, chart values or a file for ray up.",
            Self::Running => "Paste what runs now: the live object, or the text that made it.",
            Self::Cluster => {
                "Paste what kubectl get -o yaml prints: Nodes, Pods, quotas, Kueue's queues…"
            }
            Self::Queues => "Paste YuniKorn's queues.yaml, or its ConfigMap.",
            Self::Demands => "List the tasks and actors that your program asks for.",
        }
    }
}

/// What is known of a document beside its text. The spellings are part of the stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Details {
    /// The name of the file that it was opened from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_name: Option<String>,
    /// Whether that file's lines end in `\r\n`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub crlf: bool,
    /// The version of KubeRay's chart, if the text is values for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart_version: Option<String>,
}

/// The texts and the settings. Everything that the page shows is derived from them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Session {
    /// No text is empty, and lines end in `\n` alone, as they do in CodeMirror.
    documents: BTreeMap<Doc, Rc<str>>,
    /// None of these is the default.
    details: BTreeMap<Doc, Details>,
    /// What the user has called the draft.
    pub name: Option<String>,
    /// The name of the chart's release, in both the manifest and what runs.
    pub release_name: Option<String>,
    pub settings: Settings,
    /// What was typed into the settings box. While it has a fault, `settings` are the last ones
    /// that could be read.
    pub settings_text: Option<Rc<str>>,
}

/// With this, two `Rc`s of one session are equal without a look at its texts. Components compare
/// them at every key.
impl Eq for Session {}

impl Session {
    pub fn new<T: AsRef<str>>(
        documents: impl IntoIterator<Item = (Doc, T)>,
        settings: Settings,
    ) -> Self {
        let mut session = Self {
            settings,
            ..Self::default()
        };
        for (doc, text) in documents {
            session = session.with(doc, text.as_ref());
        }
        session
    }

    pub fn text(&self, doc: Doc) -> &str {
        self.get(doc).unwrap_or_default()
    }

    /// The text, unless it is empty.
    pub fn get(&self, doc: Doc) -> Option<&str> {
        self.documents.get(&doc).map(Rc::as_ref)
    }

    /// The text, to hold on to without a copy.
    pub fn shared(&self, doc: Doc) -> Rc<str> {
        self.documents.get(&doc).cloned().unwrap_or_default()
    }

    pub fn with(&self, doc: Doc, text: &str) -> Self {
        let mut changed = self.clone();
        if text.is_empty() {
            changed.documents.remove(&doc);
        } else {
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            changed.documents.insert(doc, text.into());
        }
        changed
    }

    pub fn configured(&self, settings: Settings, settings_text: Option<Rc<str>>) -> Self {
        Self {
            settings,
            settings_text,
            ..self.clone()
        }
    }

    pub fn details(&self, doc: Doc) -> Details {
        self.details.get(&doc).cloned().unwrap_or_default()
    }

    pub fn with_details(&self, doc: Doc, details: Details) -> Self {
        let mut changed = self.clone();
        if details == Details::default() {
            changed.details.remove(&doc);
        } else {
            changed.details.insert(doc, details);
        }
        changed
    }

    pub fn with_chart_version(&self, doc: Doc, chart_version: Option<String>) -> Self {
        let details = Details {
            chart_version,
            ..self.details(doc)
        };
        self.with_details(doc, details)
    }

    pub fn with_name(&self, name: Option<String>) -> Self {
        Self {
            name,
            ..self.clone()
        }
    }

    /// With a file in a document. [`Self::file`] gives it back.
    pub fn with_file(&self, doc: Doc, name: &str, content: &str) -> Self {
        let crlf_lines = content.matches("\r\n").count();
        let details = Details {
            file_name: Some(name.to_owned()),
            // Where line ends are mixed, the more common one wins.
            crlf: crlf_lines * 2 > content.matches('\n').count(),
            ..self.details(doc)
        };
        self.with(doc, content).with_details(doc, details)
    }

    /// The name and the content that a document is saved with.
    pub fn file(&self, doc: Doc) -> (String, String) {
        let details = self.details(doc);
        let line_end = if details.crlf { "\r\n" } else { "\n" };
        let name = details.file_name.unwrap_or_else(|| doc.file_name().into());
        (name, self.text(doc).replace('\n', line_end))
    }

    pub fn without_documents(&self) -> Self {
        Self {
            documents: BTreeMap::new(),
            ..self.clone()
        }
    }

    /// Whether anything is set, or typed into the settings box.
    pub fn has_settings(&self) -> bool {
        self.settings_text.is_some() || self.settings != Settings::default()
    }

    /// The bytes of all texts.
    pub fn size(&self) -> usize {
        self.documents.values().map(|text| text.len()).sum()
    }
}
