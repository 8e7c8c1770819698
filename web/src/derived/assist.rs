//! The core's completion and hovers, as `Choices` and `Hover` of web/host/assist.ts.

use rayward_core::tree::Lines;
use rayward_core::{Analysis, assist};
use serde_json::{Value as Json, json};

use super::{Checked, Utf16Range};
use crate::session::Doc;

/// Answers about a position of a text, in JSON.
pub type Assist = fn(&Checked, &str, usize) -> String;

/// The offers at a position of `text`, which may be newer than the check.
pub fn complete(checked: &Checked, text: &str, at: usize) -> String {
    let lines = Lines::new(text);
    let offers = assist::complete(text, lines.byte_offset(at), &checked.manifest.settings);
    json!({"range": Utf16Range::new(&lines, offers.span), "options": offers.items}).to_string()
}

/// What stands at a position of `text`, or null. A text that has not been checked yet has no
/// hovers.
pub fn hover(checked: &Checked, text: &str, at: usize) -> String {
    let mut docs = [Doc::Manifest, Doc::Running].into_iter();
    let doc = docs.find(|doc| checked.session.text(*doc) == text);
    let Some(checked) = doc.and_then(|doc| checked.of(doc)) else {
        return Json::Null.to_string();
    };
    // The places of a made text's findings are not in this one.
    let written = checked.parts.iter().find(|it| it.source.trace().is_none());
    let nothing = Analysis::default();
    let analysis = written.map_or(&nothing, |part| &part.analysis);
    let lines = Lines::new(text);
    let Some(hover) = assist::hover(text, lines.byte_offset(at), analysis, &checked.settings)
    else {
        return Json::Null.to_string();
    };
    json!({"range": Utf16Range::new(&lines, hover.span), "text": hover.text}).to_string()
}
