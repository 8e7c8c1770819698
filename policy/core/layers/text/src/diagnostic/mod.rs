//! Findings with their lines: the shape in which every front end shows them.

mod underline;

use std::ops::Range;

use rayward_base::finding::{Finding, Focus, Severity, Stage};
use rayward_base::tree::{Lines, Node, Offset, Region};
use serde::Serialize;

pub use self::underline::underline;

/// The most bytes of a name or a path, which every finding of an object repeats.
const LONGEST_NAME: usize = 2000;

/// A finding, placed in its text.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnostic {
    /// The rule's name.
    pub rule: &'static str,
    /// How much it matters.
    pub severity: Severity,
    /// Where it bites.
    pub stage: Stage,
    /// The name of the text.
    pub file: String,
    /// The chart's file that the document came from, if `helm template` names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The overlays and chart releases in which the fault shows, if the file is one that they are
    /// made from.
    #[serde(rename = "renderedBy", skip_serializing_if = "Vec::is_empty")]
    pub rendered_by: Vec<String>,
    /// The number of the document, from 0.
    pub document: usize,
    /// `Kind/name` of the object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// The namespace that the object names, if it names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The name of the group that it is in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// The path from the root of the document.
    pub path: String,
    /// What to underline.
    #[serde(flatten)]
    pub region: Region,
    /// What is wrong, and what will happen.
    pub message: String,
    /// What to write instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The other fields that the fault depends on.
    pub related: Vec<Note>,
    /// The repair, if it is clear and can be made in this text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<Repair>,
    /// How much the object asks for, if the fault is that it asks for too much.
    #[serde(skip)]
    pub amount: Option<f64>,
}

/// Looks up the lines of findings in one text.
pub struct Placer<'a> {
    file: &'a str,
    lines: Lines<'a>,
}

impl<'a> Placer<'a> {
    /// For the lines of a text that reports call `file`.
    pub fn new(lines: Lines<'a>, file: &'a str) -> Self {
        Self { file, lines }
    }

    /// The lines of the text.
    pub fn lines(&self) -> &Lines<'a> {
        &self.lines
    }

    /// A finding in the document with this number and root. Its object and its fix are left for the
    /// caller to add.
    pub fn place(&self, finding: &Finding, document: usize, root: &Node) -> Diagnostic {
        let region = |place, focus| {
            self.lines
                .region(underline(self.lines.text(), root, place, focus))
        };
        let related = finding.related.iter().map(|other| Note {
            file: None,
            path: shortened(&other.place.to_string()),
            region: region(&other.place, &Focus::Value),
            message: other.message.clone(),
        });
        let elsewhere = finding.related_elsewhere.iter().map(|other| Note {
            file: (*other.place.file != *self.file).then(|| other.place.file.to_string()),
            path: shortened(&other.place.path),
            region: other.place.region,
            message: other.message.clone(),
        });
        Diagnostic {
            rule: finding.rule.name,
            severity: finding.severity,
            stage: finding.rule.stage,
            file: self.file.to_owned(),
            source: None,
            rendered_by: Vec::new(),
            document,
            object: None,
            namespace: None,
            group: None,
            path: shortened(&finding.place.to_string()),
            region: region(&finding.place, &finding.focus),
            message: finding.message.clone(),
            help: finding.help.clone(),
            related: related.chain(elsewhere).collect(),
            fix: None,
            amount: finding.amount,
        }
    }
}

/// A name or path, cut to what a finding may repeat.
pub fn shortened(name: &str) -> String {
    name[..name.floor_char_boundary(LONGEST_NAME)].to_owned()
}

impl Diagnostic {
    /// Moves a finding of a batch to its place in the whole `file`. The batch's text is kept from
    /// the byte `kept_at` of some other text on.
    pub fn move_to(&mut self, file: &str, offset: &Offset, kept_at: usize) {
        let moved = |region: Region| {
            let Range { start, end } = region.span.range();
            Region {
                span: (kept_at + start..kept_at + end).into(),
                ..offset.region(region)
            }
        };
        self.file = file.to_owned();
        self.document += offset.documents;
        self.path = offset.path(&self.path);
        self.region = moved(self.region);
        for note in self.related.iter_mut().filter(|note| note.file.is_none()) {
            note.path = offset.path(&note.path);
            note.region = moved(note.region);
        }
        for edit in self.fix.iter_mut().flat_map(|fix| &mut fix.edits) {
            edit.region = moved(edit.region);
        }
    }

    /// The object with its namespace, as far as it names them: `RayCluster/demo in namespace ml`.
    pub fn full_object_name(&self) -> Option<String> {
        let Some(namespace) = &self.namespace else {
            return self.object.clone();
        };
        Some(format!(
            "{} in namespace {namespace}",
            self.object.as_deref().unwrap_or("an object")
        ))
    }
}

/// A related place.
#[derive(Clone, Debug, Serialize)]
pub struct Note {
    /// Its file, if that is not the finding's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its path.
    pub path: String,
    /// Its text, or that of its nearest parent if it is absent.
    #[serde(flatten)]
    pub region: Region,
    /// What is there.
    pub message: String,
}

/// A fix as edits to the text.
#[derive(Clone, Debug, Serialize)]
pub struct Repair {
    /// What it does.
    pub title: String,
    /// Whether it surely keeps the author's intent.
    pub safe: bool,
    /// Replacements in the original text, in order, none overlapping.
    pub edits: Vec<Edit>,
    /// Whether the edits may repeat an env value, a runtime environment, a password or a script.
    #[serde(skip)]
    pub may_hold_secret: bool,
}

/// One replacement.
#[derive(Clone, Debug, Serialize)]
pub struct Edit {
    /// The text to replace.
    #[serde(flatten)]
    pub region: Region,
    /// What takes its place.
    pub text: String,
}
