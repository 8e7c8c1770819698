//! What kubectl reads although YAML 1.2 does not allow it.
//!
//! Such text is masked (see `source`), and the document is parsed again.

use granit_parser::ErrorKind;
use rayward_base::tree::{Span, Style};

use super::fault::Fault;
use super::limits::Budget;
use super::parse::{self, Stop};
use super::source::{ESCAPED_APOSTROPHE, LETTER, Source};
use super::tape::{Kind, Tape};
use super::{directives, strict, syntax, template, usual};

/// How often a document of any size may be masked and parsed again. It keeps the work linear.
const RETRIES: usize = 32;

/// The tape of a document that is known to be valid JSON.
pub(super) fn parse_json(text: &str, span: Span, budget: &mut Budget) -> Tape {
    parse_with_retries(Source::json(text, span), budget)
}

/// The tape of a YAML document. One that fails only for its `{{ placeholders }}` is read with them
/// as scalars.
pub(super) fn parse_yaml(text: &str, span: Span, budget: &mut Budget) -> Tape {
    if let Some(tape) = usual::tape(text, span, budget) {
        return tape;
    }
    let document = &text[span.range()];
    let before = *budget;
    let mut tape = parse_with_retries(Source::yaml(text, span), budget);
    if tape.fault.as_ref().is_some_and(Fault::is_syntax) || has_doubled_braces(&tape) {
        if template::braces(document).next().is_some() {
            *budget = before;
            tape = parse_with_retries(Source::yaml(text, span).without_braces(), budget);
        }
        if let Some(fault) = directives::unrendered(text, span, &tape) {
            return Tape {
                fault: Some(fault),
                ..Tape::default()
            };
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

/// The first character that YAML allows nowhere, and its offset.
fn control_character(document: &str) -> Option<(usize, char)> {
    // Most documents are printable ASCII. Unlike `all`, a fold can test many bytes at once.
    let is_printable = |byte: u8| matches!(byte, b' '..=b'~' | b'\n' | b'\r' | b'\t');
    if document
        .bytes()
        .fold(true, |all, byte| all & is_printable(byte))
    {
        return None;
    }
    let is_refused = |c: char| {
        (c.is_control() && !"\t\n\r\u{85}".contains(c)) || matches!(c, '\u{fffe}' | '\u{ffff}')
    };
    document.char_indices().find(|(_, c)| is_refused(*c))
}

/// Parses a source until nothing is left to mask. Only the last attempt is charged to the budget.
fn parse_with_retries(mut source: Source, budget: &mut Budget) -> Tape {
    let mut attempts = 0;
    loop {
        let mut budget_left = *budget;
        let (mut tape, stop) = parse::record(&source, &mut budget_left);
        attempts += 1;
        let may_retry = attempts <= RETRIES;
        match stop {
            Some(Stop::Syntax(error, at)) => {
                if may_retry && mask_if_tolerated(&mut source, error.kind(), at) {
                    continue;
                }
                tape.fault = Some(syntax::explain(error.kind(), source.text, source.span, at));
            }
            Some(Stop::Refused(fault)) if fault.is_syntax() => tape.fault = Some(fault),
            Some(Stop::Refused(fault)) => {
                tape = Tape {
                    fault: Some(fault),
                    ..Tape::default()
                };
                // Nothing is expanded of a document that is past a limit, so its aliases cost the
                // others nothing.
                if !budget_left.is_spent() {
                    budget_left = *budget;
                }
            }
            None if source.is_json => {}
            None => {
                if may_retry && mask_final_colons(&mut source, &tape) {
                    continue;
                }
                if let Some((index, fault)) = strict::first_fault(source.text, source.span, &tape) {
                    tape.last = index;
                    tape.fault = Some(fault);
                }
            }
        }
        *budget = budget_left;
        return tape;
    }
}

/// Masks what the parser stopped at, if kubectl reads past it. Returns whether it did.
fn mask_if_tolerated(source: &mut Source, error: &ErrorKind, at: usize) -> bool {
    let masks = masks_for(error, source.masked(), at - source.span.start);
    for mask in &masks {
        source.mask(mask.at, &mask.text);
    }
    !masks.is_empty()
}

/// What to write over the document from an offset on.
struct Mask {
    at: usize,
    text: String,
}

impl Mask {
    fn new(at: usize, text: &str) -> Self {
        Self {
            at,
            text: text.into(),
        }
    }

    fn spaces(at: usize, length: usize) -> Self {
        Self {
            at,
            text: " ".repeat(length),
        }
    }
}

/// The masks that get the parser past an error at `at`. There are none if kubectl stops there too.
fn masks_for(error: &ErrorKind, document: &str, at: usize) -> Vec<Mask> {
    let at = document.floor_char_boundary(at);
    let (before, rest) = document.split_at(at);
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    let above = before[..line_start].trim_end();
    // Inside brackets, tabs may indent.
    if syntax::blames_tab(error) && above.ends_with(['[', '{', ',']) {
        return tab_margin_masks(document, line_start);
    }
    match error {
        // A comment needs no space before it: `"a"# note`.
        ErrorKind::CommentNotSeparated if rest.starts_with('#') => {
            let comment_length = rest.find(['\r', '\n']).unwrap_or(rest.len());
            vec![Mask::spaces(at, comment_length)]
        }
        // kubectl reads nothing after `...`.
        ErrorKind::InvalidDocumentEnd => vec![Mask::spaces(at, rest.len())],
        // kubectl knows the escape `\'`.
        ErrorKind::UnknownQuotedScalarEscape => syntax::escapes(rest)
            .filter(|(_, escape)| *escape == '\'')
            .map(|(offset, _)| Mask::new(at + offset, ESCAPED_APOSTROPHE))
            .collect(),
        // A lone dash in brackets is a string: `[cat, -]`.
        ErrorKind::PlainScalarStartsWithDashFlowIndicator if rest.starts_with('-') => {
            vec![Mask::new(at, LETTER)]
        }
        // The header of a block scalar may stand right below its key. The mask joins the lines.
        ErrorKind::SimpleKeyExpected if rest.starts_with(['|', '>']) && above.ends_with(':') => {
            vec![Mask::spaces(above.len(), at - above.len())]
        }
        _ => Vec::new(),
    }
}

/// Spaces for the indentation of the lines from `line_start` on, up to the first without a tab.
fn tab_margin_masks(document: &str, mut line_start: usize) -> Vec<Mask> {
    let mut masks = Vec::new();
    for line in document[line_start..].split_inclusive('\n') {
        let margin = line.len() - line.trim_start_matches([' ', '\t']).len();
        if !line[..margin].contains('\t') {
            break;
        }
        masks.push(Mask::spaces(line_start, margin));
        line_start += line.len();
    }
    masks
}

/// Masks each colon between a plain scalar and a comma or closing bracket, and returns whether
/// there was one. To kubectl it is part of the scalar: `[a:]` holds the string `a:`.
fn mask_final_colons(source: &mut Source, tape: &Tape) -> bool {
    let mut found = false;
    for token in &tape.tokens {
        let is_plain_scalar = token.style == Style::Plain && matches!(token.kind, Kind::Scalar(_));
        if !is_plain_scalar || token.span.range().is_empty() {
            continue;
        }
        let end = token.span.end - source.span.start;
        if let [b':', b',' | b']' | b'}', ..] = source.masked().as_bytes()[end..] {
            source.mask(end, LETTER);
            found = true;
        }
    }
    found
}
