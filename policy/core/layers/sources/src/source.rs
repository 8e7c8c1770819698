//! Texts, and places in them.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

use rayward_base::finding::{Finding, Focus, Report, Rule};
use rayward_base::tree::{Lines, LinesCache, Node, Place, Span};
use rayward_text::diagnostic::underline;
use rayward_text::yaml;

use crate::trace::{Doubt, SameAs};
use crate::{Trace, Trail};

/// A text that somebody wrote, or one that was made from others.
pub struct Source {
    /// The path of a file. For a made text, what tells it from the others, such as `overlays/prod`.
    pub name: String,
    /// Its content.
    pub text: String,
    /// The faults that were met in making it, each with where it stands in what it was made from.
    /// Their places are in the document of that spot.
    pub faults: Vec<(Spot, Finding)>,
    trace: Option<Box<dyn Trace>>,
    doubt: Option<Doubt>,
    trees: OnceCell<Vec<Tree>>,
    lines: LinesCache,
}

/// One document of a source.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// Its number in the text, from 0.
    pub document: usize,
    /// Its content. YAML inside a string may stand in place of that string, as `yaml::nested` reads
    /// it.
    pub root: Node,
    /// Its comments, in order.
    pub comments: Rc<[Span]>,
}

/// A field of a source, whether or not anything is there.
#[derive(Clone, Debug)]
pub struct Spot {
    /// The text.
    pub source: Rc<Source>,
    /// The document.
    pub tree: Tree,
    /// The path from that document's root.
    pub place: Place,
    /// What to underline there.
    pub focus: Focus,
}

impl Source {
    /// A text that somebody wrote.
    pub fn written(name: impl Into<String>, text: impl Into<String>) -> Rc<Self> {
        Rc::new(Self {
            name: name.into(),
            text: text.into(),
            faults: Vec::new(),
            trace: None,
            doubt: None,
            trees: OnceCell::new(),
            lines: LinesCache::default(),
        })
    }

    /// A text that was made from others. It is empty if nothing could be made, and `faults` then
    /// says why.
    pub fn made(
        name: String,
        text: String,
        trace: impl Trace + 'static,
        faults: Vec<(Spot, Finding)>,
    ) -> Rc<Self> {
        Rc::new(Self {
            name,
            text,
            faults,
            trace: Some(Box::new(trace)),
            doubt: None,
            trees: OnceCell::new(),
            lines: LinesCache::default(),
        })
    }

    /// Its lines, which are found only once.
    pub fn lines(&self) -> Lines<'_> {
        self.lines.lines_of(&self.text)
    }

    /// The same text with further faults, and with a doubt in place of its own.
    pub(crate) fn amended(
        self: &Rc<Self>,
        faults: &[(Spot, Finding)],
        doubt: Option<Doubt>,
    ) -> Rc<Self> {
        Rc::new(Self {
            name: self.name.clone(),
            text: self.text.clone(),
            faults: [self.faults.as_slice(), faults].concat(),
            trace: Some(Box::new(SameAs(self.clone()))),
            doubt: doubt.or(self.doubt),
            trees: OnceCell::new(),
            lines: LinesCache::default(),
        })
    }

    /// Why an error of this text may be none in what is really applied.
    pub fn excuse_for(&self, finding: &Finding, trail: &Trail) -> Option<&'static str> {
        let doubt = self.doubt?;
        doubt.covers(finding, trail).then_some(doubt.reason)
    }

    /// The way back to what it was made from, unless somebody wrote it.
    pub fn trace(&self) -> Option<&dyn Trace> {
        self.trace.as_deref()
    }

    /// Its documents, as far as they can be read.
    pub fn trees(&self) -> &[Tree] {
        self.trees.get_or_init(|| {
            let tree = |document: yaml::Document| Tree {
                document: document.index,
                root: document.root,
                comments: document.comments.into(),
            };
            yaml::read(&self.text).into_iter().map(tree).collect()
        })
    }

    /// The value at a place of one of its documents.
    pub fn spot(self: &Rc<Self>, tree: &Tree, place: Place) -> Spot {
        Spot {
            source: self.clone(),
            tree: tree.clone(),
            place,
            focus: Focus::Value,
        }
    }

    /// The innermost field whose key or value holds a byte of the text.
    pub fn spot_at(self: &Rc<Self>, offset: usize) -> Option<Spot> {
        let holds = |node: &&Node| {
            node.origin.place.written().is_some_and(|written| {
                let start = written.key.unwrap_or(written.value).start;
                (start..=written.value.end).contains(&offset)
            })
        };
        let tree = self.trees().iter().find(|tree| holds(&&tree.root))?;
        let mut node = &tree.root;
        while let Some(child) = node.children().find(holds) {
            node = child;
        }
        Some(self.spot(tree, node.origin.place.clone()))
    }

    /// Its very start, for a fault that has no field.
    pub fn start(self: &Rc<Self>) -> Spot {
        Spot {
            focus: Focus::Text(Span::default()),
            ..self.spot(&Tree::default(), Place::root(None))
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl Spot {
    /// Another field of the same document.
    pub fn beside(&self, place: Place) -> Self {
        self.source.spot(&self.tree, place)
    }

    /// The same field, with its key underlined.
    #[must_use]
    pub fn on_key(mut self) -> Self {
        self.focus = Focus::Key;
        self
    }

    /// What is written there, if anything. That may be a null.
    pub fn node(&self) -> Option<&Node> {
        let (node, is_found) = self.tree.root.nearest(&self.place);
        is_found.then_some(node)
    }

    /// A finding that stands there, for [`Source::faults`].
    pub fn fault(&self, rule: &'static Rule, message: impl Into<String>) -> (Self, Finding) {
        let mut report = Report::default();
        let finding = report.add(rule, &self.place, message);
        (self.clone(), finding.focus(self.focus.clone()).clone())
    }

    /// The bytes that a report underlines for it.
    pub fn span(&self) -> Span {
        underline(&self.source.text, &self.tree.root, &self.place, &self.focus)
    }

    /// Whether both are in one document of one text.
    pub fn is_in_document_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.source, &other.source) && self.tree.document == other.tree.document
    }
}
