//! Characters that web pages and word processors put in place of ASCII.

use std::ops::Range;

#[cfg(feature = "authoring")]
use super::surprises::cluster_with;
use crate::finding::{Fix, Focus, Patch, Report, rules};
use crate::tree::{Place, Span};

rules! {
    /// A key or value without quotes holds a character that only looks like a space, a quote or a dash.
    ///
    /// Web pages and word processors put in non-breaking spaces, smart quotes and long dashes. YAML takes them for
    /// letters: a smart quote does not quote, and a non-breaking space neither indents nor separates.
    LOOKALIKE_CHARACTER = "lookalike-character", Yaml, Warning {
        mirrors: "go-yaml yaml_parser_scan_plain_scalar",
        scope: File,
        bad: cluster_with!("            env:\n              - name: STAGE\n                value: “test”"),
        good: cluster_with!("            env:\n              - name: STAGE\n                value: \"test\""),
    }
}

/// What to do about such a character.
pub(crate) const TYPE_IT_AGAIN: &str = "type it again; web pages and word processors put such characters in";

/// The name of a character that looks like ASCII but is not, and what it stands for.
fn meaning(character: char) -> Option<(&'static str, &'static str)> {
    match character {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => Some(("a non-breaking space", " ")),
        '\u{2002}'..='\u{200a}' | '\u{3000}' => Some(("a typographic space", " ")),
        '\u{200b}' | '\u{2060}' | '\u{feff}' => Some(("an invisible character", "")),
        '“' | '”' | '„' => Some(("a smart quote", "\"")),
        '‘' | '’' => Some(("a smart quote", "'")),
        '–' | '—' | '\u{2011}' | '−' => Some(("a typographic dash", "-")),
        _ => None,
    }
}

/// The first such character that is `wanted` at its offset, and its name with its code.
pub(super) fn find(text: &str, wanted: impl Fn(usize, char) -> bool) -> Option<(Range<usize>, String)> {
    let (at, character, (name, _)) =
        text.char_indices().filter(|(at, c)| wanted(*at, *c)).find_map(|(at, c)| Some((at, c, meaning(c)?)))?;
    Some((at..at + character.len_utf8(), format!("{name} (U+{:04X})", u32::from(character))))
}

/// The name of the first such character in a text.
pub(crate) fn first(text: &str) -> Option<String> {
    find(text, |_, _| true).map(|(_, name)| name)
}

/// The fix that writes ASCII in place of each such character in a stretch of text.
pub(super) fn retype(text: &str, span: Span) -> Fix {
    let plain =
        text[span.range()].chars().map(|c| meaning(c).map_or_else(|| c.into(), |(_, plain)| String::from(plain)));
    Fix::guess("Use plain characters", [Patch::Text(span, plain.collect())])
}

/// Warns of a key or value without quotes that starts with such a character, or holds one that cannot be seen.
pub(super) fn check(text: &str, scalar: Span, place: &Place, report: &mut Report) {
    let written = &text[scalar.range()];
    let misleads = |at, character| at == 0 || meaning(character).is_some_and(|(_, plain)| plain.trim().is_empty());
    if let Some((range, name)) = (!written.is_ascii()).then(|| find(written, misleads)).flatten() {
        report
            .add(&LOOKALIKE_CHARACTER, place, format!("{name} is read as part of the text here"))
            .focus(Focus::Text((scalar.start + range.start..scalar.start + range.end).into()))
            .help(TYPE_IT_AGAIN)
            .fix(place.written().is_none_or(|written| !written.shared).then(|| retype(text, scalar)));
    }
}
