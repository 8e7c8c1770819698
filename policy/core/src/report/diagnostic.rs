//! The findings of an analysis, with their lines, objects and edits.

use rayward_text::diagnostic::{Placer, shortened};
use serde::Serialize;

use super::secret::Secrets;
use super::{Diagnostic, Edit, Lines, Repair, traced};
use crate::Analysis;
use crate::analysis::Item;
use crate::edit::{Editor, Splice};
use crate::finding::{Finding, Severity};
use crate::sources::Source;

/// The counts of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    /// Texts read.
    pub files: usize,
    /// Objects checked.
    pub checked: usize,
    /// Objects of other kinds.
    pub skipped: usize,
    /// Findings that are errors.
    pub errors: usize,
    /// Findings that are warnings.
    pub warnings: usize,
}

impl Summary {
    /// The counts of one text, of whose findings `shown` are reported.
    pub fn new(analysis: &Analysis, shown: &[Diagnostic]) -> Self {
        let count = |severity| {
            shown
                .iter()
                .filter(|diagnostic| diagnostic.severity == severity)
                .count()
        };

        Self {
            files: 1,
            checked: analysis.items.len(),
            skipped: analysis.skipped,
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
        }
    }
}

/// The findings of the text that `analysis` was made from, in the order of that text.
/// Those of a made text stand in the files that it was made from.
pub fn diagnostics(analysis: &Analysis, text: &str, file: &str) -> Vec<Diagnostic> {
    if analysis.findings().next().is_none() {
        return Vec::new();
    }
    let placer = Placer::new(Lines::new(text), file);
    place(&analysis.items, &placer, |_| true)
}

impl Item {
    /// The same for those findings of one item that are to be shown.
    pub fn diagnostics<'a>(
        &'a self,
        source: &Source,
        is_shown: impl FnMut(&'a Finding) -> bool,
    ) -> Vec<Diagnostic> {
        if self.findings.is_empty() {
            return Vec::new();
        }
        let placer = Placer::new(source.lines(), &source.name);
        place(std::slice::from_ref(self), &placer, is_shown)
    }
}

fn place<'a>(
    items: &'a [Item],
    placer: &Placer<'_>,
    mut is_shown: impl FnMut(&'a Finding) -> bool,
) -> Vec<Diagnostic> {
    let text = placer.lines().text();
    let editor = Editor::new(placer.lines());
    let repair = |item: &Item, finding: &Finding, secrets: &Secrets| {
        let fix = finding.fix.as_ref()?;
        let edit = |splice: Splice| Edit {
            region: placer.lines().region(splice.span),
            text: splice.text,
        };
        let edits: Vec<_> = editor
            .edits(&item.root, &item.comments, fix)?
            .splices
            .into_iter()
            .map(edit)
            .collect();
        let may_hold_secret = secrets.are_in(finding, &edits);
        Some(Repair {
            title: fix.title.clone(),
            safe: fix.safe,
            edits,
            may_hold_secret,
        })
    };
    let mut all = Vec::new();
    for item in items {
        let secrets = Secrets::new(&item.object, text);
        for (number, finding) in item.findings.iter().enumerate() {
            if !is_shown(finding) {
                continue;
            }
            let placed = match item.traces.get(number) {
                Some(traced) => traced::place(finding, traced),
                None => Diagnostic {
                    source: item.source.as_deref().map(shortened),
                    fix: repair(item, finding, &secrets),
                    ..placer.place(finding, item.document, &item.root)
                },
            };
            all.push(Diagnostic {
                object: item.title().as_deref().map(shortened),
                namespace: item.namespace().map(shortened),
                group: item.group_at(&finding.place).map(shortened),
                ..placed
            });
        }
    }
    all.sort_by(|one, other| (&one.file, one.region.span).cmp(&(&other.file, other.region.span)));
    all
}
