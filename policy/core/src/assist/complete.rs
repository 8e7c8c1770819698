//! What may be written at the cursor.

use rayward_text::shape::Type;
use serde::Serialize;

use super::cursor::Cursor;
use super::{Snippet, describe, embedded, keys, prose};
use crate::kube::Kind;
use crate::ray::flags::{FLAGS, Flag, Takes};
use crate::schema::{ApiVersion, Form, Schema};
use crate::tree::{Node, Span, Step};
use crate::{Settings, yaml};

/// The offers at one offset. The editor narrows them down by what is typed.
#[derive(Clone, Debug, Default)]
pub struct Completions {
    /// The word that each of them replaces.
    pub span: Span,
    /// Snippets and required fields come first.
    pub items: Vec<Completion>,
}

/// One offer.
#[derive(Clone, Debug, Serialize)]
pub struct Completion {
    /// What the list shows.
    pub label: String,
    /// What is written, as plain text. Further lines have their whole indentation.
    pub insert: String,
    /// A few words on its type.
    pub detail: String,
    /// What it means, in paragraphs with `code`.
    pub doc: String,
    /// What it is.
    pub kind: CompletionKind,
}

/// What an offer is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CompletionKind {
    /// A field of the schema.
    Field,
    /// One of a field's values.
    Value,
    /// A flag of `ray start`.
    Flag,
    /// A well-known label, annotation or resource.
    Label,
    /// Several lines.
    Snippet,
}

/// What may be written at a byte offset of a text. Outside Ray resources that is nothing.
pub fn complete(text: &str, offset: usize, settings: &Settings) -> Completions {
    let Some(cursor) = Cursor::at(text, offset, settings) else {
        return Completions::default();
    };
    fit(offers(text, &cursor), text, &cursor)
}

/// What the schema has for the cursor.
pub(super) fn offers(text: &str, cursor: &Cursor) -> Vec<Completion> {
    if let Some(shape) = embedded::shape_at(cursor) {
        return embedded::offers(text, cursor, shape);
    }
    let takes_keys = cursor.schema(0).is_none_or(|schema| {
        matches!(
            schema.form(),
            Form::Object(_) | Form::Map(_) | Form::List(_)
        )
    });
    if cursor.on_key && takes_keys {
        [snippets(text, cursor), key_offers(cursor)].concat()
    } else {
        values(cursor).iter().map(value_offer).collect()
    }
}

/// Fits offers to the text around the cursor.
pub(super) fn fit(mut items: Vec<Completion>, text: &str, cursor: &Cursor) -> Completions {
    let is_quoted = text[..cursor.word.start].ends_with(['"', '\'']);
    // Where the quotes or the colon are there already, only the word itself is replaced.
    if is_quoted || text[cursor.word.end..].starts_with(':') {
        items.retain(|item| item.kind != CompletionKind::Snippet);
        for item in &mut items {
            item.insert = item.label.clone();
        }
    }
    if text[cursor.document.range()].contains("\r\n") {
        for item in &mut items {
            item.insert = item.insert.replace('\n', "\r\n");
        }
    }
    Completions {
        span: cursor.word,
        items,
    }
}

fn key_offers(cursor: &Cursor) -> Vec<Completion> {
    let key = |kind, name: &str, detail: &str, doc: String| Completion {
        label: name.into(),
        insert: format!("{name}: "),
        detail: detail.replace('`', ""),
        doc,
        kind,
    };
    let keys_up = cursor.keys_up();
    let mut items: Vec<_> = match cursor.schema(0) {
        None if cursor.undecided => ["apiVersion", "kind"]
            .map(|name| key(CompletionKind::Field, name, "a string", String::new()))
            .into(),
        None => Vec::new(),
        Some(_) if keys_up.first() == Some(&"rayStartParams") => {
            let fits = |flag: &&Flag| !flag.head_only || keys_up.get(1) == Some(&"headGroupSpec");
            let offer = |flag: &Flag| {
                key(
                    CompletionKind::Flag,
                    flag.name,
                    &flag.takes.describe(),
                    describe::flag(flag),
                )
            };
            FLAGS.iter().filter(fits).map(offer).collect()
        }
        Some(schema) if matches!(schema.form(), Form::Map(_)) => keys::at(&keys_up)
            .map(|(name, doc)| key(CompletionKind::Label, name, "", doc.into()))
            .collect(),
        Some(schema) => field_offers(cursor, schema),
    };
    items.retain(|item| !cursor.siblings.contains(&item.label.as_str()));
    items
}

fn field_offers(cursor: &Cursor, schema: Schema) -> Vec<Completion> {
    let mut properties: Vec<_> = schema.fields().collect();
    properties.sort_by_key(|property| !property.is_required());
    let offers = properties.into_iter().map(|property| Completion {
        label: property.name().into(),
        insert: cursor.key_to_insert(property.name(), value_type(&property.shape.form)),
        detail: property.shape.form.describe().replace('`', ""),
        doc: describe::field(schema, property),
        kind: CompletionKind::Field,
    });
    offers.collect()
}

/// As much of a field's type as decides where its value starts.
pub(super) fn value_type(form: &Form) -> Type {
    match form {
        Form::List(_) => Type::List,
        Form::Object(_) | Form::Map(_) => Type::Map,
        _ => Type::Any,
    }
}

/// The values that the field at the cursor takes, where they can be listed.
fn values(cursor: &Cursor) -> Vec<Node> {
    let words = |words: &[&str]| words.iter().map(|word| Node::from(*word)).collect();
    match (&cursor.keys_up()[..], cursor.schema(0)) {
        (["kind"], schema) if schema.is_some() || cursor.undecided => {
            words(&Kind::ALL.map(Kind::name))
        }
        (["apiVersion"], schema) if schema.is_some() || cursor.undecided => {
            words(&[ApiVersion::V1.name()])
        }
        (_, None) => Vec::new(),
        ([flag, "rayStartParams", ..], _) => match Flag::named(flag).map(|flag| flag.takes) {
            Some(Takes::Switch | Takes::Boolean) => words(&["true", "false"]),
            Some(Takes::Choice(choices)) => words(choices),
            _ => Vec::new(),
        },
        // These name a node's label.
        (
            ["topologyKey", ..]
            | [
                "key",
                "matchExpressions",
                "nodeSelectorTerms" | "preference",
                ..,
            ],
            _,
        ) => keys::at(&["nodeSelector"])
            .map(|(name, _)| name.into())
            .collect(),
        (_, Some(schema)) if matches!(schema.form(), Form::Bool) => vec![true.into(), false.into()],
        (_, Some(schema)) if !schema.choices().is_empty() => words(schema.choices()),
        (keys, Some(_)) => words(
            cursor
                .schema(1)
                .zip(keys.first())
                .map_or(&[], |(parent, key)| prose::choices(parent, key)),
        ),
    }
}

pub(super) fn value_offer(value: &Node) -> Completion {
    let insert = yaml::write_flow(value);
    let label = value.str().map_or_else(|| insert.clone(), String::from);
    Completion {
        label,
        insert,
        detail: String::new(),
        doc: String::new(),
        kind: CompletionKind::Value,
    }
}

/// The snippets that can start at the cursor: as a new item of their list, or among a resource's
/// labels.
fn snippets(text: &str, cursor: &Cursor) -> Vec<Completion> {
    if cursor.in_flow || cursor.schema(0).is_none() {
        return Vec::new();
    }
    let starts_item =
        matches!(cursor.path.last(), Some(Step::Index(_))) && cursor.siblings.is_empty();
    // How far up the path the cluster's spec, the group or the resource lies.
    let (snippets, up): (&[Snippet], _) = match cursor.keys_up()[..] {
        ["workerGroupSpecs", ..] if starts_item => (&[Snippet::WorkerGroup, Snippet::GpuGroup], 2),
        ["topologySpreadConstraints", ..] if starts_item => (&[Snippet::Spread], 4),
        ["labels", "metadata"] => (&[Snippet::Gang], 2),
        _ => return Vec::new(),
    };
    // The half-typed word would keep the document from parsing.
    let without_word = [
        &text[cursor.document.start..cursor.word.start],
        &text[cursor.word.end..cursor.document.end],
    ]
    .concat();
    let root = yaml::read(&without_word)
        .into_iter()
        .next()
        .map(|document| document.root)
        .unwrap_or_default();
    let owner = root.nearest(&cursor.place(up)).0.field();
    let offer = |snippet: &Snippet| {
        let value = snippet.value(owner);
        if !value.field().has_content() {
            return None;
        }
        let lines = yaml::write(&value);
        Some(Completion {
            label: snippet.title().into(),
            insert: lines
                .trim_end()
                .replace('\n', &format!("\n{:width$}", "", width = cursor.column)),
            detail: "snippet".into(),
            doc: snippet.summary().into(),
            kind: CompletionKind::Snippet,
        })
    };
    snippets.iter().filter_map(offer).collect()
}
