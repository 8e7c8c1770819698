//! Cuts a text into documents. kubectl does so by lines, before any YAML is parsed.

use rayward_base::tree::Span;
use serde::de::IgnoredAny;

/// A stretch of text that kubectl reads on its own.
#[derive(Clone, Copy, Debug)]
pub(super) enum Piece {
    Yaml(Span),
    Json(Span),
    /// A line that starts with `---` and goes on.
    BadSeparator(Span),
}

/// Where the content starts: after the byte order mark, if there is one.
pub(super) fn content_start(text: &str) -> usize {
    text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len()
}

/// The pieces of a text: JSON values for as long as there are any, then YAML.
pub(super) fn pieces(text: &str) -> impl Iterator<Item = Piece> {
    Pieces {
        text,
        at: content_start(text),
        expects_json: true,
        bad_separator: None,
    }
}

struct Pieces<'a> {
    text: &'a str,
    /// Where the next piece starts.
    at: usize,
    /// Whether every piece so far was JSON.
    expects_json: bool,
    /// The bad separator that ended the last piece, and is the next one.
    bad_separator: Option<Span>,
}

impl Iterator for Pieces<'_> {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        if self.expects_json {
            if let Some(span) = json_object(self.text, self.at) {
                self.at = span.end;
                return Some(Piece::Json(span));
            }
            self.expects_json = false;
            if self.at > content_start(self.text) {
                self.skip_gap_after_json();
            }
        }
        if let Some(span) = self.bad_separator.take() {
            return Some(Piece::BadSeparator(span));
        }
        self.next_yaml()
    }
}

impl Pieces<'_> {
    /// Skips white space and one `---`, which would otherwise count as an empty document.
    fn skip_gap_after_json(&mut self) {
        self.at = self.text.len() - self.text[self.at..].trim_start().len();
        if let Some(line) = separator_at(self.text, self.at)
            && is_bare(line)
        {
            self.at += line.len();
        }
    }

    /// The text up to the next separator, or to the end.
    fn next_yaml(&mut self) -> Option<Piece> {
        let start = self.at;
        if start >= self.text.len() {
            return None;
        }
        let Some((end, separator)) = next_separator(self.text, start) else {
            self.at = self.text.len();
            return Some(Piece::Yaml((start..self.at).into()));
        };
        self.at = end + separator.len();
        if !is_bare(separator) {
            self.bad_separator = Some((end..end + separator.trim_end().len()).into());
        }
        Some(Piece::Yaml((start..end).into()))
    }
}

/// The valid JSON object that is the next thing after `at`, if there is one.
fn json_object(text: &str, at: usize) -> Option<Span> {
    let rest = text[at..].trim_start();
    if !rest.starts_with('{') {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let start = text.len() - rest.len();
    Some((start..start + values.byte_offset()).into())
}

/// The first line from `from` on that starts with `---`, and its offset.
fn next_separator(text: &str, from: usize) -> Option<(usize, &str)> {
    let at = if text[from..].starts_with("---") {
        from
    } else {
        from + memchr::memmem::find(&text.as_bytes()[from..], b"\n---")? + 1
    };
    Some((at, separator_at(text, at)?))
}

/// The line at `at` with its line break, if it starts with `---`.
fn separator_at(text: &str, at: usize) -> Option<&str> {
    let rest = &text[at..];
    if !rest.starts_with("---") {
        return None;
    }
    rest.split_inclusive('\n').next()
}

/// Whether at most a comment follows the `---`. kubectl refuses anything else there.
fn is_bare(separator: &str) -> bool {
    matches!(
        separator["---".len()..].trim().chars().next(),
        None | Some('#')
    )
}
