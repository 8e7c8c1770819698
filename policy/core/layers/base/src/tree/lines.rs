//! Byte offsets as lines and columns, and as the UTF-16 units that editors count.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::Serialize;

use super::Span;

/// A stretch of text. Lines and columns start at 1, columns count characters, and the end is
/// exclusive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Region {
    /// The first line.
    pub line: usize,
    /// The first column.
    pub column: usize,
    /// The last line.
    pub end_line: usize,
    /// The column after the last.
    pub end_column: usize,
    /// The same stretch in bytes.
    #[serde(skip)]
    pub span: Span,
}

/// How many bytes lie between two running counts.
const STRIDE: usize = 256;

/// An index of a text that finds any position quickly, however long its line is.
pub struct Lines<'a> {
    text: &'a str,
    table: Rc<Table>,
}

/// Lets the owner of a text index it only once.
#[derive(Default)]
pub struct LinesCache(OnceCell<Rc<Table>>);

struct Table {
    /// Where each line starts. A byte order mark is not part of the first.
    starts: Vec<usize>,
    has_lone_cr: bool,
    /// How many characters start before each multiple of [`STRIDE`], unless each is one byte.
    character_counts: Option<Vec<usize>>,
    /// The same in UTF-16 units. Only editors ask for these.
    utf16_counts: OnceCell<Vec<usize>>,
}

impl LinesCache {
    /// The lines of a text, which must be the same at each call.
    pub fn lines_of<'a>(&self, text: &'a str) -> Lines<'a> {
        let table = self.0.get_or_init(|| Rc::new(Table::new(text))).clone();
        Lines { text, table }
    }
}

impl Table {
    fn new(text: &str) -> Self {
        let first = if text.starts_with('\u{feff}') {
            '\u{feff}'.len_utf8()
        } else {
            0
        };
        let bytes = text.as_bytes();
        let feeds = memchr::memchr_iter(b'\n', bytes);
        let mut starts = Vec::with_capacity(feeds.clone().count() + 1);
        starts.push(first);
        starts.extend(feeds.map(|at| at + 1));
        let without_returns = starts.len();
        let returns = memchr::memchr_iter(b'\r', bytes).map(|at| at + 1);
        starts.extend(returns.filter(|after| bytes.get(*after) != Some(&b'\n')));
        starts.sort_unstable();
        Self {
            has_lone_cr: starts.len() > without_returns,
            starts,
            character_counts: (!text.is_ascii()).then(|| running_counts(text, characters)),
            utf16_counts: OnceCell::new(),
        }
    }
}

impl<'a> Lines<'a> {
    /// Indexes a text.
    pub fn new(text: &'a str) -> Self {
        LinesCache::default().lines_of(text)
    }

    /// The text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Whether a carriage return alone ends any line.
    pub fn has_lone_cr(&self) -> bool {
        self.table.has_lone_cr
    }

    /// The lines and columns of a span.
    pub fn region(&self, span: Span) -> Region {
        let (line, column) = self.position(span.start);
        let (end_line, end_column) = self.position(span.end);
        Region {
            line,
            column,
            end_line,
            end_column,
            span,
        }
    }

    /// How many UTF-16 units stand before a byte, as a JavaScript string is indexed.
    pub fn utf16_offset(&self, offset: usize) -> usize {
        let offset = offset.min(self.text.len());
        self.utf16_counts()[offset / STRIDE] + utf16_units(self.since_last_count(offset))
    }

    /// The byte that has so many UTF-16 units before it. An offset between the halves of a
    /// surrogate pair is at the start of its character, and one beyond the text at its end.
    pub fn byte_offset(&self, utf16_offset: usize) -> usize {
        let counts = self.utf16_counts();
        let stride = counts.partition_point(|count| *count <= utf16_offset) - 1;
        // A character that straddles a stride is counted in the one where it starts.
        let start = self
            .text
            .ceil_char_boundary((stride * STRIDE).min(self.text.len()));
        let mut units = counts[stride];
        for (at, character) in self.text[start..].char_indices() {
            units += character.len_utf16();
            if units > utf16_offset {
                return start + at;
            }
        }
        self.text.len()
    }

    /// The line and the UTF-16 column of a byte, both from 0, as the Language Server Protocol
    /// counts them.
    pub fn utf16_position(&self, offset: usize) -> (usize, usize) {
        let line = self.table.starts[1..].partition_point(|start| *start <= offset);
        let line_start = self.utf16_offset(self.start_in_editor(line));
        (line, self.utf16_offset(offset) - line_start)
    }

    /// The reverse of [`Self::utf16_position`]. A position beyond its line, or beyond the text, is
    /// at the end of that.
    pub fn byte_at_utf16_position(&self, line: usize, column: usize) -> usize {
        if line >= self.table.starts.len() {
            return self.text.len();
        }
        let start = self.start_in_editor(line);
        let next_start = self
            .table
            .starts
            .get(line + 1)
            .copied()
            .unwrap_or(self.text.len());
        let content = self.text[start..next_start].trim_end_matches(['\r', '\n']);
        let offset = self.byte_offset(self.utf16_offset(start).saturating_add(column));
        offset.min(start + content.len())
    }

    /// Where a line starts for an editor, which counts a byte order mark if it sends one.
    fn start_in_editor(&self, line: usize) -> usize {
        if line == 0 {
            0
        } else {
            self.table.starts[line]
        }
    }

    /// The line and column of a byte, from 1.
    fn position(&self, offset: usize) -> (usize, usize) {
        let offset = offset.clamp(self.table.starts[0], self.text.len());
        let line = self.table.starts.partition_point(|start| *start <= offset);
        let line_start = self.characters_before(self.table.starts[line - 1]);
        (line, self.characters_before(offset) - line_start + 1)
    }

    fn characters_before(&self, offset: usize) -> usize {
        match &self.table.character_counts {
            Some(counts) => counts[offset / STRIDE] + characters(self.since_last_count(offset)),
            None => offset,
        }
    }

    fn utf16_counts(&self) -> &[usize] {
        self.table
            .utf16_counts
            .get_or_init(|| running_counts(self.text, utf16_units))
    }

    fn since_last_count(&self, offset: usize) -> &[u8] {
        &self.text.as_bytes()[offset - offset % STRIDE..offset]
    }
}

/// What `count` comes to before each multiple of [`STRIDE`], and for the whole text.
fn running_counts(text: &str, count: impl Fn(&[u8]) -> usize) -> Vec<usize> {
    let totals = text.as_bytes().chunks(STRIDE).scan(0, |total, chunk| {
        *total += count(chunk);
        Some(*total)
    });
    std::iter::once(0).chain(totals).collect()
}

/// How many characters start in these bytes of UTF-8.
fn characters(bytes: &[u8]) -> usize {
    bytes
        .iter()
        .filter(|byte| !(0x80..0xc0).contains(*byte))
        .count()
}

/// How many UTF-16 units those characters take. One of four bytes takes two.
fn utf16_units(bytes: &[u8]) -> usize {
    characters(bytes) + bytes.iter().filter(|byte| **byte >= 0xf0).count()
}
