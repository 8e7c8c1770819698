//! Reads a side input, and reports its faults with their lines.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use rayward_base::finding::{Finding, Focus, Locate, Report, Rule, Severity, list, quote};
use rayward_base::kube::Quantity;
use rayward_base::settings::Settings;
use rayward_base::tree::{Field, Lines, Node, Place, Value};
use rayward_text::diagnostic::{Diagnostic, Placer, underline};
use rayward_text::shape::{Type, unknown_keys};
use rayward_text::yaml;

use crate::{Amounts, condensed};

/// A side input.
#[derive(Clone, Copy, Debug)]
pub struct Input<'a> {
    /// What its findings call it, such as the path of its file.
    pub name: &'a str,
    /// YAML or JSON.
    pub text: &'a str,
}

/// The trees of the latest text of each name, for a caller that plans again after every edit.
#[derive(Debug, Default)]
pub struct ParseCache(RefCell<HashMap<String, (String, Vec<Parsed>)>>);

impl ParseCache {
    fn parse(&self, input: Input<'_>) -> Vec<Parsed> {
        let mut by_name = self.0.borrow_mut();
        if let Some((text, documents)) = by_name.get(input.name)
            && text == input.text
        {
            return documents.clone();
        }
        let documents = Parsed::all(input.text);
        by_name.insert(input.name.into(), (input.text.into(), documents.clone()));
        documents
    }
}

/// A side input as trees, with the faults that have been found in it so far.
pub(super) struct SideText<'a> {
    input: Input<'a>,
    documents: Vec<Document<'a>>,
    has_lines: bool,
}

impl<'a> SideText<'a> {
    pub fn parse(input: Input<'a>) -> Self {
        Self::parse_with(input, None)
    }

    pub fn parse_with(input: Input<'a>, cache: Option<&ParseCache>) -> Self {
        if let Some(objects) = condensed::objects(input.text) {
            // Each record counts as a text, since they may come from dumps that overlap.
            return Self::without_lines(objects);
        }
        let parsed = match cache {
            Some(cache) => cache.parse(input),
            None => Parsed::all(input.text),
        };
        Self {
            input,
            documents: Document::all(input.text, parsed),
            has_lines: true,
        }
    }

    /// Objects that were read before.
    pub fn of_objects(objects: impl Iterator<Item = Node>) -> Self {
        Self::without_lines(objects.map(|object| ("", object)))
    }

    fn without_lines(objects: impl Iterator<Item = (&'a str, Node)>) -> Self {
        let document = |(index, (text, root))| Document {
            text,
            index,
            root,
            is_readable: true,
            findings: RefCell::default(),
        };
        Self {
            input: Input { name: "", text: "" },
            documents: objects.enumerate().map(document).collect(),
            has_lines: false,
        }
    }

    /// Whether its faults can be shown at their lines. Otherwise [`Self::errors`] gives them.
    pub fn has_lines(&self) -> bool {
        self.has_lines
    }

    /// Whether every document is YAML. The reader has reported those that are not.
    pub fn is_readable(&self) -> bool {
        self.documents.iter().all(|document| document.is_readable)
    }

    /// The root of each readable document.
    pub fn roots(&self) -> impl Iterator<Item = Located<'_>> {
        self.documents.iter().filter_map(Document::root)
    }

    /// Hands each document to `reader`. True if nothing in the text is refused.
    pub fn read(
        &self,
        rule: &'static Rule,
        mut reader: impl FnMut(Field<'_>, &mut Form<'_>),
    ) -> bool {
        let mut is_sound = self.is_readable();
        for root in self.roots() {
            is_sound &= root.read(rule, &mut reader).is_some();
        }
        is_sound
    }

    /// The errors of objects without a text, each with the object's name.
    pub fn errors(&self) -> Vec<String> {
        let mut errors = Vec::new();
        for document in &self.documents {
            let object = document.root.field();
            if let Some(first) = document.findings.take().first() {
                let name = quote(object.get("metadata").get("name").text());
                let kind = object.get("kind").text();
                errors.push(format!("in the {kind} {name}, {}", first.message));
            }
        }
        errors
    }

    /// The faults in the order of their lines.
    pub fn diagnostics(&self, settings: &Settings) -> Vec<Diagnostic> {
        let placer = Placer::new(Lines::new(self.input.text), self.input.name);
        let mut diagnostics = Vec::new();
        for document in &self.documents {
            for finding in document.findings.take() {
                // An error leaves a question without an answer, which no setting may hide.
                let graded = if finding.severity == Severity::Error {
                    Some(finding)
                } else {
                    settings.grade(finding)
                };
                if let Some(finding) = graded {
                    diagnostics.push(placer.place(&finding, document.index, &document.root));
                }
            }
        }
        // Several steps may read one object.
        let mut seen = HashSet::new();
        diagnostics.retain(|it| seen.insert((it.region.span.range(), it.message.clone())));
        diagnostics.sort_by_key(|diagnostic| diagnostic.region.span);
        diagnostics
    }
}

/// A document as the YAML reader leaves it.
#[derive(Clone, Debug)]
struct Parsed {
    index: usize,
    root: Node,
    is_readable: bool,
    findings: Vec<Finding>,
}

impl Parsed {
    /// The documents of a text. An empty text has one null, so that a reader gets to refuse it.
    fn all(text: &str) -> Vec<Self> {
        let mut documents = yaml::read(text);
        if documents.is_empty() {
            documents.push(yaml::Document {
                root: Node::new(Value::Null, Place::root(None)),
                readable: true,
                ..Default::default()
            });
        }
        documents.into_iter().map(Self::new).collect()
    }

    fn new(document: yaml::Document) -> Self {
        // The reader's remarks on a readable text are about what kubectl would send, and nobody
        // applies a side input.
        let findings = if document.readable {
            Vec::new()
        } else {
            document.report.finish()
        };
        Self {
            index: document.index,
            root: document.root,
            is_readable: document.readable,
            findings,
        }
    }
}

/// A document of a side input.
struct Document<'a> {
    /// The whole text that it is in.
    text: &'a str,
    index: usize,
    root: Node,
    is_readable: bool,
    /// The objects of one `List` go to different readers, which all report here.
    findings: RefCell<Vec<Finding>>,
}

impl<'a> Document<'a> {
    fn all(text: &'a str, parsed: Vec<Parsed>) -> Vec<Self> {
        let document = |parsed: Parsed| Self {
            text,
            index: parsed.index,
            root: parsed.root,
            is_readable: parsed.is_readable,
            findings: parsed.findings.into(),
        };
        parsed.into_iter().map(document).collect()
    }

    fn root(&self) -> Option<Located<'_>> {
        self.is_readable.then(|| Located {
            document: self,
            field: self.root.field(),
        })
    }
}

/// A value of a side input, with the document in which its faults are reported.
#[derive(Clone, Copy)]
pub(super) struct Located<'a> {
    document: &'a Document<'a>,
    pub field: Field<'a>,
}

impl<'a> Located<'a> {
    /// Another value of the same document.
    pub fn at(self, field: Field<'a>) -> Self {
        Self { field, ..self }
    }

    /// Whether both are in the same side input.
    pub fn shares_text_with(self, other: Self) -> bool {
        std::ptr::eq(self.document.text, other.document.text)
    }

    /// What `reader` makes of the value, unless it refuses something under `rule`.
    pub fn read<T>(
        self,
        rule: &'static Rule,
        reader: impl FnOnce(Field<'a>, &mut Form<'_>) -> T,
    ) -> Option<T> {
        let mut form = Form {
            text: self.document.text,
            rule,
            report: Report::default(),
        };
        let value = reader(self.field, &mut form);
        let findings = form.report.finish();
        let is_sound = findings
            .iter()
            .all(|finding| finding.severity < Severity::Error);
        self.document.findings.borrow_mut().extend(findings);
        is_sound.then_some(value)
    }
}

/// Takes values of an expected type out of one document, and reports those of another.
pub(super) struct Form<'a> {
    text: &'a str,
    rule: &'static Rule,
    /// For findings of other rules than the input's own.
    pub report: Report,
}

impl Form<'_> {
    /// Reports a fault that makes the input useless.
    pub fn refuse(&mut self, at: impl Locate, message: impl Into<String>) -> &mut Finding {
        self.report.add(self.rule, at, message)
    }

    /// The items of a list that may be absent.
    pub fn items<'f>(&mut self, field: Field<'f>) -> Vec<Field<'f>> {
        self.expect_type(field, Type::List);
        field.items().collect()
    }

    /// The entries of a map that may be absent.
    pub fn entries<'f>(&mut self, field: Field<'f>) -> Vec<(&'f str, Field<'f>)> {
        self.expect_type(field, Type::Map);
        field.entries().collect()
    }

    /// Refuses anything but a map of these keys. True if it is one.
    pub fn allow_only(&mut self, field: Field<'_>, keys: &[&str]) -> bool {
        self.expect_type(field, Type::Map);
        let mut is_valid = field.node().is_none_or(|node| Type::Map.admits(node));
        for key in unknown_keys(field, keys.iter().copied()) {
            let help = key
                .suggestion()
                .unwrap_or_else(|| format!("the fields here are {}", list(keys, "and")));
            self.refuse(key.field(), format!("unknown field {}", quote(key.name)))
                .on_key()
                .help(help);
            is_valid = false;
        }
        is_valid
    }

    /// Refuses a field that is set to a value of another type.
    fn expect_type(&mut self, field: Field<'_>, wanted: Type) {
        self.expect(field, wanted.describe(), |node| {
            wanted.admits(node).then_some(())
        });
    }

    /// A scalar as it is spelt, so that `no` and `1.10` stay what they are.
    pub fn text(&mut self, field: Field<'_>) -> Option<String> {
        let text = self.text;
        self.expect(field, "a single value", |node| match &node.value {
            Value::Str(string) => Some(string.to_string()),
            Value::List(_) | Value::Map(_) => None,
            _ => match node.origin.place.written() {
                Some(written) => text.get(written.value.range()).map(str::to_owned),
                None => Some(node.to_json()),
            },
        })
    }

    /// A map of quantities that may be absent.
    pub fn amounts(&mut self, map: Field<'_>) -> Amounts {
        let mut amounts = Vec::new();
        for (name, field) in self.entries(map) {
            let Some(text) = self.text(field) else {
                continue;
            };
            let parsed = Quantity::parse(&text).filter(|amount| !amount.is_negative());
            let what = "a quantity, such as `8`, `7910m` or `32Gi`";
            if let Some(amount) = self.expect(field, what, |_| parsed) {
                amounts.push((name, amount));
            }
        }
        amounts.into_iter().collect()
    }

    /// A whole number that is not negative.
    pub fn count(&mut self, field: Field<'_>) -> Option<i64> {
        self.expect(field, Type::Count.describe(), |node| {
            node.field().int().filter(|number| *number >= 0)
        })
    }

    /// A boolean that is false when absent.
    pub fn flag(&mut self, field: Field<'_>) -> bool {
        self.expect(field, Type::Boolean.describe(), |node| node.field().bool())
            .unwrap_or(false)
    }

    /// What `convert` makes of a field that is set. If that is nothing, the field is refused.
    pub fn expect<T>(
        &mut self,
        field: Field<'_>,
        what: &str,
        convert: impl FnOnce(&Node) -> Option<T>,
    ) -> Option<T> {
        let value = convert(field.set()?.node()?);
        if value.is_none() {
            let name = field
                .place()
                .last_key()
                .map_or_else(|| "this".to_owned(), quote);
            self.refuse(field, format!("{name} must be {what}"));
        }
        value
    }

    /// Reads the YAML inside a string. Its findings are placed within that string.
    pub fn embedded(&mut self, field: Field<'_>, mut reader: impl FnMut(Field<'_>, &mut Form<'_>)) {
        for document in Document::all(field.text(), Parsed::all(field.text())) {
            if let Some(root) = document.root() {
                root.read(self.rule, &mut reader);
            }
            for inner in document.findings.take() {
                let span = underline(field.text(), &document.root, &inner.place, &inner.focus);
                let outer = self
                    .report
                    .add(inner.rule, field, inner.message)
                    .focus(Focus::Within(span.range()));
                outer.help = inner.help;
            }
        }
    }
}
