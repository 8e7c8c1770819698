//! Gathers the text edits of as many fixes as can be made at once.

use std::collections::{BTreeMap, HashSet};

use crate::analysis::Item;
use crate::edit::{Editor, Splice};
use crate::finding::Finding;
use crate::tree::Lines;

/// The edits of fixes that do not touch each other.
pub(super) struct Splices<'a> {
    editor: Editor<'a>,
    /// By where each starts, and then by the order in which they were added.
    pub by_start: BTreeMap<(usize, usize), Splice>,
    /// How many fixes they make up.
    pub fixes: usize,
}

impl<'a> Splices<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            editor: Editor::new(&Lines::new(text)),
            by_start: BTreeMap::new(),
            fixes: 0,
        }
    }

    /// Adds up to `most` fixes of the item's `findings`, and returns the findings whose fix it
    /// took.
    pub fn add<'i>(
        &mut self,
        item: &Item,
        findings: impl IntoIterator<Item = &'i Finding>,
        most: usize,
    ) -> Vec<&'i Finding> {
        let mut taken = Vec::new();
        let mut created = HashSet::new();
        for finding in findings {
            if taken.len() == most {
                break;
            }
            let Some(fix) = &finding.fix else { continue };
            let Some(edits) = self.editor.edits(&item.root, &item.comments, fix) else {
                continue;
            };
            let touches = edits.splices.iter().any(|splice| self.touches(splice));
            // Two fixes that each create one missing map would write its key twice.
            if touches || edits.creates.iter().any(|place| created.contains(place)) {
                continue;
            }
            created.extend(edits.creates);
            for splice in edits.splices {
                self.by_start
                    .insert((splice.span.start, self.by_start.len()), splice);
            }
            taken.push(finding);
        }
        self.fixes += taken.len();
        taken
    }

    fn touches(&self, splice: &Splice) -> bool {
        let before = self.by_start.range(..(splice.span.end + 1, 0)).next_back();
        before.is_some_and(|(_, other)| other.span.end >= splice.span.start)
    }
}
