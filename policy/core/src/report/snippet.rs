//! A finding as a compiler would show it.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::{Diagnostic, Region};
use crate::finding::Severity;

/// A line that reaches further than this from a mark, as in minified JSON, is named but not shown.
const LONGEST_LINE: usize = 2000;
/// Marks at most this many bytes from the finding share its snippet.
const NEAR: usize = 4000;

/// Something to underline: a region's part on its first line.
struct Mark<'a> {
    region: Region,
    line: Range<usize>,
    label: Option<&'a str>,
}

/// The finding with the lines of `text` that it concerns. `styled` adds a terminal's colours.
pub fn snippet(diagnostic: &Diagnostic, text: &str, styled: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Info => Level::INFO,
    };
    let file = printable(&diagnostic.file);
    let mut group = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.rule));
    let Some(primary) = Mark::new(text, diagnostic.region, None) else {
        let Region { line, column, .. } = diagnostic.region;
        return finish(group.element(Origin::path(file).line(line).char_column(column)), diagnostic, styled);
    };
    let related = diagnostic.related.iter().filter_map(|note| Mark::new(text, note.region, Some(&note.message)));
    let (mut near, far): (Vec<_>, Vec<_>) =
        related.partition(|mark| mark.line.start.abs_diff(primary.line.start) <= NEAR);
    near.insert(0, primary);
    group = group.element(excerpt(text, &near).path(file.clone()));
    group = group.elements(far.chunks(1).map(|mark| excerpt(text, mark).path(file.clone())));
    finish(group, diagnostic, styled)
}

/// Text that is safe on one line of a terminal: control characters, and those that reorder text, are spelt out.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unsafe(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe
}

fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

fn finish<'a>(group: Group<'a>, diagnostic: &'a Diagnostic, styled: bool) -> String {
    let source = diagnostic.source.iter().map(|source| Level::NOTE.message(format!("from {}", printable(source))));
    let help = diagnostic.help.iter().map(|help| Level::HELP.message(printable(help)));
    let fix = diagnostic
        .fix
        .iter()
        .map(|fix| Level::HELP.with_name(if fix.safe { "fix" } else { "unsafe fix" }).message(printable(&fix.title)));
    let renderer = if styled { Renderer::styled() } else { Renderer::plain() };
    renderer.render(&[group.elements(source.chain(help).chain(fix))])
}

/// The lines of some marks, with those between them folded away.
fn excerpt<'a>(text: &'a str, marks: &[Mark<'a>]) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let start = marks.iter().map(|mark| mark.line.start).min().unwrap_or_default();
    let end = marks.iter().map(|mark| mark.line.end).max().unwrap_or_default();
    let first_line = marks.iter().map(|mark| mark.region.line).min().unwrap_or(1);
    let annotations = marks.iter().map(|mark| {
        let kind = if mark.label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        let span = mark.region.span;
        kind.span(span.start.min(mark.line.end) - start..span.end.min(mark.line.end) - start)
            .label(mark.label.map(printable))
    });
    // annotate-snippets defuses the C0 controls only. The others keep their length, so that the spans hold.
    let is_c1 = |c| ('\u{80}'..='\u{9f}').contains(&c);
    Snippet::source(text[start..end].replace(is_c1, "¿")).line_start(first_line).annotations(annotations)
}

impl<'a> Mark<'a> {
    fn new(text: &str, region: Region, label: Option<&'a str>) -> Option<Self> {
        let (before, after) = text.split_at_checked(region.span.start)?;
        let lead = before.bytes().rev().take(LONGEST_LINE).take_while(|byte| !b"\r\n".contains(byte)).count();
        let rest = after.bytes().take(LONGEST_LINE).take_while(|byte| !b"\r\n".contains(byte)).count();
        let line = before.len() - lead..before.len() + rest;
        (lead.max(rest) < LONGEST_LINE && !line.is_empty()).then_some(Self { region, line, label })
    }
}
