//! Where kubectl's YAML differs from the parser's YAML 1.2.
//!
//! What only kubectl accepts is masked with text of the same length, so that offsets hold, and parsed again.
//! What only the parser accepts is looked for afterwards.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::ErrorKind;

use super::fault::Fault;
use super::limits::Budget;
use super::parse::{self, Stop};
use super::tape::{Kind, Tape};
use super::{syntax, template};
use crate::tree::{Span, Style};

// Unassigned characters of two bytes each, which stand in for two characters of ASCII.
const OPEN_BRACES: &str = "\u{378}";
const CLOSE_BRACES: &str = "\u{379}";
const ESCAPED_APOSTROPHE: &str = "\u{380}";

/// How often a document of any size may be masked and parsed again. It keeps the work linear.
const RETRIES: usize = 32;

/// One document, and the copy of it that the parser sees.
pub(super) struct Source<'a> {
    /// The whole text.
    pub text: &'a str,
    pub span: Span,
    pub is_json: bool,
    masked: Cow<'a, str>,
}

/// The tape of a document that is known to be valid JSON.
pub(super) fn parse_json(text: &str, span: Span, budget: &mut Budget) -> Tape {
    Source { is_json: true, ..Source::new(text, span) }.parse(budget)
}

/// The tape of a YAML document. One that fails only for its `{{ placeholders }}` is read with them as scalars.
pub(super) fn parse_yaml(text: &str, span: Span, budget: &mut Budget) -> Tape {
    let document = &text[span.range()];
    let before = *budget;
    let mut tape = Source::new(text, span).parse(budget);
    if tape.fault.as_ref().is_some_and(Fault::is_syntax) || has_doubled_braces(&tape) {
        if let Some(fault) = template::whole_document(text, span) {
            return Tape { fault: Some(fault), ..Tape::default() };
        }
        if template::braces(document).next().is_some() {
            *budget = before;
            tape = Source::new(text, span).without_braces().parse(budget);
        }
    }
    if let Some((at, character)) = control_character(document) {
        tape.fault = Some(syntax::control_character(span.start + at, character));
    }
    tape
}

/// Whether `{{ x }}` was read as a map whose key is a map.
fn has_doubled_braces(tape: &Tape) -> bool {
    tape.tokens.array_windows().any(|[outer, inner]| {
        matches!((&outer.kind, &inner.kind), (Kind::Map, Kind::Map))
            && inner.style == Style::Flow
            && inner.span.start <= outer.span.start + 1
    })
}

fn control_character(document: &str) -> Option<(usize, char)> {
    if document.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t')) {
        return None;
    }
    let refused = |c: char| (c.is_control() && !"\t\n\r\u{85}".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}');
    document.char_indices().find(|(_, c)| refused(*c))
}

impl<'a> Source<'a> {
    fn new(text: &'a str, span: Span) -> Self {
        Self { text, span, is_json: false, masked: Cow::Borrowed(&text[span.range()]) }
    }

    fn without_braces(mut self) -> Self {
        for braces in template::braces(&self.text[self.span.range()]) {
            self.mask(braces.start..braces.start + 2, OPEN_BRACES);
            self.mask(braces.end - 2..braces.end, CLOSE_BRACES);
        }
        self
    }

    fn parse(mut self, budget: &mut Budget) -> Tape {
        let mut retries = RETRIES;
        loop {
            let mut left = *budget;
            let (tape, stop) = parse::record(&self, &mut left);
            let fault = match stop {
                Some(Stop::Syntax(error, at)) if retries > 0 && self.tolerate(error.kind(), at) => {
                    retries -= 1;
                    continue;
                }
                Some(Stop::Syntax(error, at)) => Some(syntax::explain(error.kind(), self.text, self.span, at)),
                Some(Stop::Refused(fault)) => Some(fault),
                None => None,
            };
            *budget = left;
            return Tape { fault, ..tape };
        }
    }

    /// Masks what the parser stopped at, if kubectl reads past it.
    fn tolerate(&mut self, error: &ErrorKind, at: usize) -> bool {
        let at = at - self.span.start;
        let rest = self.masked.get(at..).unwrap_or_default();
        match error {
            ErrorKind::CommentNotSeparated if rest.starts_with('#') => {
                let length = rest.find(['\r', '\n']).unwrap_or(rest.len());
                self.mask(at..at + length, &" ".repeat(length));
                true
            }
            ErrorKind::UnknownQuotedScalarEscape => {
                let found: Vec<_> = escapes(rest).filter(|(_, c)| *c == '\'').map(|(offset, _)| at + offset).collect();
                found.iter().for_each(|at| self.mask(*at..at + 2, ESCAPED_APOSTROPHE));
                !found.is_empty()
            }
            _ => false,
        }
    }

    fn mask(&mut self, range: Range<usize>, with: &str) {
        self.masked.to_mut().replace_range(range, with);
    }

    /// What the parser is to read.
    pub fn masked(&self) -> &str {
        &self.masked
    }

    /// A scalar as it was written.
    pub fn unmask<'t>(&self, scalar: &'t str) -> Cow<'t, str> {
        match self.masked {
            Cow::Borrowed(_) => scalar.into(),
            Cow::Owned(_) => {
                scalar.replace(OPEN_BRACES, "{{").replace(CLOSE_BRACES, "}}").replace(ESCAPED_APOSTROPHE, "'").into()
            }
        }
    }

    /// Whether a scalar that is still masked starts with `{{`.
    pub fn starts_placeholder(&self, scalar: &str) -> bool {
        matches!(self.masked, Cow::Owned(_)) && scalar.starts_with(OPEN_BRACES)
    }

    /// Refuses a scalar that only YAML 1.2 allows.
    pub fn check_scalar(&self, style: Style, span: Span, in_flow: bool) -> Result<(), Fault> {
        let written = &self.text[span.range()];
        let found = match style {
            _ if self.is_json => None,
            Style::DoubleQuoted if written.contains('\\') => escapes(written)
                .find(|(at, c)| *c == '/' || (*c == 'u' && is_surrogate(&written[at + 2..])))
                .map(|(at, _)| syntax::bad_escape(self.text, span.start + at)),
            Style::Plain if in_flow => written.find('?').map(|at| syntax::question_mark(span.start + at)),
            _ => None,
        };
        found.map_or(Ok(()), Err)
    }

    /// The first text after `end` that is neither a comment nor an end marker.
    pub fn content_after(&self, end: usize) -> Option<usize> {
        let mut at = end;
        self.text[end..self.span.end].split_inclusive('\n').find_map(|line| {
            let content = line.strip_prefix("...").unwrap_or(line).trim_start();
            at += line.len();
            (!content.is_empty() && !content.starts_with('#') && at - line.len() > end).then(|| at - content.len())
        })
    }
}

fn is_surrogate(digits: &str) -> bool {
    digits.get(..4).and_then(|digits| u32::from_str_radix(digits, 16).ok()).is_some_and(|c| char::from_u32(c).is_none())
}

/// The offset of each backslash in the double-quoted scalar that `text` starts with, and the character after it.
pub(super) fn escapes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut characters = text.char_indices().skip(1);
    std::iter::from_fn(move || {
        let (at, found) = characters.find(|(_, c)| matches!(c, '\\' | '"'))?;
        (found == '\\').then(|| Some((at, characters.next()?.1)))?
    })
}
