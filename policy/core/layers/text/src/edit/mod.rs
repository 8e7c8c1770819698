//! Turns the patches of a fix into edits of the text that keep its comments, layout and line ends.
//!
//! Where that cannot be done with certainty, as in text that an alias shares, there are no edits at
//! all.
//!
//! `changes` groups the patches by node. `dispatch` hands each change to `scalar`, `block` or
//! `flow`, which record their splices in a `writer`. A function here that returns `Option<()>`
//! gives `None` if its edit cannot be made, which drops the whole fix.

mod block;
mod changes;
mod dispatch;
mod flow;
mod layout;
mod quoting;
mod scalar;
mod splice;
mod writer;

use rayward_base::finding::Fix;
use rayward_base::tree::{Lines, Node, Place, Span};

use self::changes::Changes;
use self::layout::Layout;
pub use self::splice::{Splice, apply};

/// What a fix does to a text.
#[derive(Debug)]
pub struct Edits {
    /// In order, none overlapping.
    pub splices: Vec<Splice>,
    /// The places that it creates. Two fixes that create the same one cannot be applied together.
    pub creates: Vec<Place>,
}

/// Makes edits for the fixes of one text.
pub struct Editor<'a> {
    text: &'a str,
    uses_crlf: bool,
    /// Whether a carriage return alone ends a line, as on no system of today. Such a text is left
    /// as it is.
    has_lone_cr: bool,
}

impl<'a> Editor<'a> {
    /// For the fixes of the text that has these lines.
    pub fn new(lines: &Lines<'a>) -> Self {
        let text = lines.text();
        let uses_crlf = text
            .split_inclusive('\n')
            .next()
            .is_some_and(|line| line.ends_with("\r\n"));
        Self {
            text,
            uses_crlf,
            has_lone_cr: lines.has_lone_cr(),
        }
    }

    /// The edits for a fix in the document with this root and these comments, if all of its patches
    /// can be made.
    pub fn edits(&self, root: &Node, comments: &[Span], fix: &Fix) -> Option<Edits> {
        if self.has_lone_cr {
            return None;
        }
        let layout = Layout {
            text: self.text,
            root,
            comments,
        };
        let changes = Changes::of(root, &fix.patches)?;
        let mut splices = dispatch::splices(layout, &changes)?;
        if self.uses_crlf {
            for splice in &mut splices {
                splice.text = splice.text.replace('\n', "\r\n");
            }
        }
        splices.retain(|splice| self.is_changed_by(splice));
        splices.sort_by_key(|splice| splice.span);
        let overlap = splices
            .array_windows()
            .any(|[first, second]| first.span.end > second.span.start);
        if overlap || splices.is_empty() {
            return None;
        }
        Some(Edits {
            splices,
            creates: changes.creates,
        })
    }

    fn is_changed_by(&self, splice: &Splice) -> bool {
        self.text
            .get(splice.span.range())
            .is_some_and(|old| old != splice.text)
    }
}
