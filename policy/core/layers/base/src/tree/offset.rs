//! From the places in a batch to those in the large text that it was cut from.

use super::Region;

/// What comes before a batch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Offset {
    /// Whole lines.
    pub lines: usize,
    /// Characters on its first line, as in minified JSON.
    pub columns: usize,
    /// Whole documents.
    pub documents: usize,
    /// Items of the `List` that it goes on with.
    pub items: usize,
    /// The lines at its start that repeat the head of that `List`.
    pub head_lines: usize,
}

impl Offset {
    /// Whether a region lies in the repeated head.
    pub fn is_in_head(&self, region: Region) -> bool {
        region.line <= self.head_lines
    }

    /// The region in the whole text. Its bytes stay those of the batch.
    pub fn region(&self, region: Region) -> Region {
        let (line, column) = self.position(region.line, region.column);
        let (end_line, end_column) = self.position(region.end_line, region.end_column);
        Region {
            line,
            column,
            end_line,
            end_column,
            span: region.span,
        }
    }

    fn position(&self, line: usize, column: usize) -> (usize, usize) {
        match line.saturating_sub(self.head_lines) {
            0 | 1 => (self.lines + 1, self.columns + column),
            own => (self.lines + own, column),
        }
    }

    /// The path in the whole `List`.
    pub fn path(&self, path: &str) -> String {
        let in_item = || {
            let (index, rest) = path.strip_prefix("items[")?.split_once(']')?;
            let index = self.items + index.parse::<usize>().ok()?;
            Some(format!("items[{index}]{rest}"))
        };
        in_item().unwrap_or_else(|| path.to_owned())
    }
}
