//! The first two steps: from an input to its objects, and from those to their index.

use std::collections::HashMap;
use std::rc::Rc;

use rayward_index::{Index, Neighbour};
use serde_json::Value as Json;

use super::{Content, Input, argo, has_signs_of_ray, identify, objects, separator};
use crate::finding::{Finding, Report, Severity};
use crate::ignore::Comments;
use crate::kube::Kind;
use crate::tree::{Lines, Node, Place, Span};
use crate::yaml::limits::Budget;
use crate::yaml::template::UNRENDERED_TEMPLATE;
use crate::yaml::{self, NOT_A_MANIFEST};
use crate::{catalog, launcher};

/// What an input holds.
#[derive(Default)]
pub(super) struct Reading {
    pub entries: Vec<Entry>,
    pub content: Content,
    has_template: bool,
    has_variables: bool,
}

/// An object, or a document that could not be read.
pub(super) struct Entry {
    pub document: Rc<Document>,
    /// The document's root, or a part of it such as an item of a `List`.
    pub object: Node,
    pub sort: Sort,
    /// What reading it has found.
    pub findings: Vec<Finding>,
    /// Its position in the index of its text, if it is there.
    pub position: Option<usize>,
}

/// What an entry is to the checks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sort {
    Resource(Kind),
    VmCluster,
    /// An object of another kind.
    Other,
    Unreadable,
}

/// What the entries of one document share.
#[derive(Default)]
pub(super) struct Document {
    /// Its number in the text, from 0.
    pub index: usize,
    pub root: Node,
    pub comments: Rc<[Span]>,
    pub ignores: Comments,
    /// The chart's file that `helm template` names above it.
    pub template: Option<String>,
}

pub(super) fn read(input: Input<'_>) -> Reading {
    read_with(input, false)
}

/// The same for an input that may have variables that are yet to be filled in.
pub(super) fn read_with(input: Input<'_>, has_variables: bool) -> Reading {
    let mut reading = Reading {
        has_variables,
        ..Reading::default()
    };
    match input {
        Input::Object(json) => reading.add_json(json),
        Input::Text(text) => reading.add_text(text.text),
        // A chart may well make nothing, as when its one resource is switched off.
        Input::Made(source) if source.text.trim().is_empty() => {}
        Input::Made(source) => reading.add_text(&source.text),
    }
    reading
}

impl Reading {
    /// Summarises each object, and notes its position.
    pub fn index(&mut self, input: Input<'_>) -> Index {
        let mut index = Index::default();
        let Some(text) = input.text() else {
            return index;
        };
        let file = text.name.into();
        let lines = Lines::new(text.text);
        for entry in self
            .entries
            .iter_mut()
            .filter(|entry| entry.sort != Sort::Unreadable)
        {
            entry.position =
                Neighbour::new(&entry.object, &file, &lines).map(|summary| index.add(summary));
        }
        index
    }

    fn add_json(&mut self, json: &Json) {
        let object = Node::from_json(json, Place::root(None));
        let document = Rc::new(Document {
            root: object.clone(),
            ..Document::default()
        });
        match identify::recognise(&object) {
            Some(kind) => self.add(
                &document,
                &object,
                Sort::Resource(kind),
                Vec::new(),
                Content::Ray,
            ),
            None => self.add(
                &document,
                &object,
                Sort::Other,
                Vec::new(),
                Content::Unrelated,
            ),
        }
    }

    fn add_text(&mut self, text: &str) {
        let mut documents = read_documents(text);
        if self.has_variables {
            super::variables::reread(text, &mut documents);
        }
        if documents.is_empty() {
            self.add(
                &Rc::default(),
                &Node::default(),
                Sort::Unreadable,
                nothing_to_check(),
                Content::Empty,
            );
        }
        // The manifests that the documents hold as strings share one limit.
        let mut budget = Budget::new(text);
        for document in documents {
            self.add_document(text, document, &mut budget);
        }
    }

    fn add_document(&mut self, text: &str, mut read: yaml::Document, budget: &mut Budget) {
        let in_strings = if read.complete {
            argo::unfold(text, &mut read, budget)
        } else {
            Vec::new()
        };
        let document = Rc::new(Document {
            index: read.index,
            ignores: Comments::read(
                text,
                &read.root,
                &read.comments,
                catalog::find,
                &mut read.report,
            ),
            template: helm_template(text, &read.comments),
            comments: read.comments.into(),
            root: read.root,
        });
        let mut findings = read.report.finish();
        findings.extend(in_strings);

        if !read.complete {
            return self.add_unreadable(&document, &text[read.span.range()], findings);
        }
        if launcher::recognise(&document.root) {
            return self.add(
                &document,
                &document.root,
                Sort::VmCluster,
                findings,
                Content::Ray,
            );
        }
        let loses_ray = separator::check(text, read.span, &mut findings);
        if loses_ray {
            self.content = Content::Ray;
        }
        let mut objects = Vec::new();
        objects::find(&document.root, &mut objects);
        for (object, findings) in objects.iter().zip(share_out(findings, &objects)) {
            self.add_object(&document, object, findings);
        }
    }

    fn add_unreadable(&mut self, document: &Rc<Document>, text: &str, findings: Vec<Finding>) {
        let is_template = findings
            .iter()
            .any(|finding| finding.is(&UNRENDERED_TEMPLATE));
        let content = match has_signs_of_ray(text) {
            false => Content::Unrelated,
            true if is_template => Content::Template,
            true => Content::Ray,
        };
        // One finding says all that there is to say about a template.
        if is_template && self.has_template {
            self.content = self.content.max(content);
            return;
        }
        self.has_template |= is_template;
        self.add(
            document,
            &document.root,
            Sort::Unreadable,
            findings,
            content,
        );
    }

    fn add_object(&mut self, document: &Rc<Document>, object: &Node, mut findings: Vec<Finding>) {
        if let Some(kind) = identify::recognise(object) {
            return self.add(
                document,
                object,
                Sort::Resource(kind),
                findings,
                Content::Ray,
            );
        }
        // Of an object of another kind, only what kubectl refuses is reported.
        findings.retain(|finding| finding.severity == Severity::Error);
        let mut report = Report::default();
        let has_signs = identify::report_signs(object, &mut report);
        if !has_signs && findings.is_empty() {
            identify::report_non_object(&document.root, &mut report);
        }
        findings.extend(report.finish());
        let content = if has_signs {
            Content::Ray
        } else {
            Content::Unrelated
        };
        self.add(document, object, Sort::Other, findings, content);
    }

    fn add(
        &mut self,
        document: &Rc<Document>,
        object: &Node,
        sort: Sort,
        findings: Vec<Finding>,
        content: Content,
    ) {
        self.entries.push(Entry {
            document: document.clone(),
            object: object.clone(),
            sort,
            findings,
            position: None,
        });
        self.content = self.content.max(content);
    }
}

/// The documents of a text, whose findings name the program that will read each.
fn read_documents(text: &str) -> Vec<yaml::Document> {
    let mut documents = yaml::read(text);
    // Only its tree tells a VM cluster file from a manifest, so one with findings is read twice.
    let names_wrong_tool = |document: &yaml::Document| {
        document.complete && !document.report.is_empty() && launcher::recognise(&document.root)
    };
    if !documents.iter().any(names_wrong_tool) {
        return documents;
    }
    let for_ray_up = yaml::read_for(text, yaml::Tool::RayUp);
    for (document, reread) in documents.iter_mut().zip(for_ray_up) {
        if names_wrong_tool(document) {
            *document = reread;
        }
    }
    documents
}

fn nothing_to_check() -> Vec<Finding> {
    let mut report = Report::default();
    report
        .add(
            &NOT_A_MANIFEST,
            Place::root(None),
            "there is nothing to check: the text is empty, or holds only comments",
        )
        .help("if it came through a pipe, see whether the command before it failed");
    report.finish()
}

/// The reader's findings, for each object those inside it. The first object also gets those outside
/// all of them.
fn share_out(findings: Vec<Finding>, objects: &[&Node]) -> Vec<Vec<Finding>> {
    if objects.len() <= 1 {
        return vec![findings];
    }
    let owners: HashMap<_, _> = objects
        .iter()
        .map(|object| &object.origin.place)
        .zip(0..)
        .collect();
    let mut shares = vec![Vec::new(); objects.len()];
    for finding in findings {
        let owner = finding
            .place
            .ancestors()
            .find_map(|place| owners.get(place).copied());
        shares[owner.unwrap_or(0)].push(finding);
    }
    shares
}

fn helm_template(text: &str, comments: &[Span]) -> Option<String> {
    let first = &text[comments.first()?.range()];
    Some(first.strip_prefix("# Source: ")?.trim().to_owned())
}
