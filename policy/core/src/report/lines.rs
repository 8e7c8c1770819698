//! Byte offsets as lines and columns.

use serde::Serialize;

use crate::tree::Span;

/// A stretch of text. Lines and columns start at 1, columns count characters, and the end is exclusive.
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

/// The line starts of a text.
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    /// Indexes a text.
    pub fn new(text: &'a str) -> Self {
        Self { text, starts: std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect() }
    }

    /// The lines and columns of a span.
    pub fn region(&self, span: Span) -> Region {
        let ((line, column), (end_line, end_column)) = (self.position(span.start), self.position(span.end));
        Region { line, column, end_line, end_column, span }
    }

    fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.starts.partition_point(|start| *start <= offset);
        (line, self.text[self.starts[line - 1]..self.text.floor_char_boundary(offset)].chars().count() + 1)
    }
}
