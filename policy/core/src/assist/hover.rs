//! What stands at an offset.

use super::cursor::Cursor;
use super::{describe, embedded, keys};
use crate::catalog::page;
use crate::ray::flags::Flag;
use crate::report::underline;
use crate::schema::Form;
use crate::tree::{Node, Place, Span};
use crate::{Analysis, Settings};

/// An explanation of a stretch of text.
#[derive(Clone, Debug)]
pub struct Hover {
    /// The text that it is about.
    pub span: Span,
    /// Paragraphs with `code`. They hold nothing of the user's text.
    pub text: String,
}

/// Explains the key at a byte offset, and the rules of the findings there. `analysis` is that of
/// `text`.
pub fn hover(text: &str, offset: usize, analysis: &Analysis, settings: &Settings) -> Option<Hover> {
    let mut hover = hover_on_key(text, offset, settings);
    for item in &analysis.items {
        for finding in &item.findings {
            let span = underline(text, &item.root, &finding.place, &finding.focus);
            if !holds(span, offset) {
                continue;
            }
            let description = page::description(finding.rule);
            let paragraph = format!("`{}`: {}", finding.rule.name, description.trim_end());
            match &mut hover {
                None => {
                    hover = Some(Hover {
                        span,
                        text: paragraph,
                    })
                }
                // A rule with several findings here is explained once.
                Some(hover) if hover.text.contains(&paragraph) => {}
                Some(hover) => hover.text = format!("{}\n\n{paragraph}", hover.text),
            }
        }
    }
    hover
}

fn hover_on_key(text: &str, offset: usize, settings: &Settings) -> Option<Hover> {
    let cursor = Cursor::at(text, offset, settings).filter(|cursor| cursor.on_key)?;
    Some(Hover {
        span: cursor.word,
        text: explain_key(&cursor, &text[cursor.word.range()])?,
    })
}

pub(super) fn explain_key(cursor: &Cursor, key: &str) -> Option<String> {
    if let Some(shape) = embedded::shape_at(cursor) {
        return shape.entry(key).map(embedded::explain);
    }
    let schema = cursor.schema(0)?;
    let keys_up = cursor.keys_up();
    match schema.form() {
        Form::Map(_) if keys_up.first() == Some(&"rayStartParams") => {
            Flag::named(key).map(describe::flag)
        }
        Form::Map(_) => keys::at(&keys_up)
            .find(|(name, _)| *name == key)
            .map(|(_, meaning)| meaning.into()),
        _ => schema
            .field(key)
            .map(|property| describe::field(schema, property)),
    }
}

/// The index of the item whose text holds a byte offset, and the innermost place there.
pub fn place_at(analysis: &Analysis, offset: usize) -> Option<(usize, Place)> {
    let covers = |node: &&Node| {
        let written = node.origin.place.written();
        written.is_some_and(|written| {
            written
                .key
                .into_iter()
                .chain([written.value])
                .any(|span| holds(span, offset))
        })
    };
    let (index, item) = analysis
        .items
        .iter()
        .enumerate()
        .find(|(_, item)| covers(&&item.object))?;
    let innermost =
        std::iter::successors(Some(&item.object), |node| node.children().find(covers)).last()?;
    Some((index, innermost.origin.place.clone()))
}

/// Whether a cursor at `offset` touches the span.
fn holds(span: Span, offset: usize) -> bool {
    (span.start..=span.end).contains(&offset)
}
