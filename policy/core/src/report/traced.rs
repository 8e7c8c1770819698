//! The findings of a made text, at the lines of the written ones.

use rayward_text::diagnostic::{Placer, shortened};

use super::secret::Secrets;
use super::{Diagnostic, Edit, Lines, Note, Repair};
use crate::analysis::Traced;
use crate::edit::Editor;
use crate::finding::{Finding, Fix};
use crate::sources::Spot;

/// The finding where its trail ends. Its `path` stays that in the Ray resource. Its object is left
/// for the caller to add.
pub(super) fn place(finding: &Finding, traced: &Traced) -> Diagnostic {
    let spot = &traced.trail.spot;
    let moved = Finding {
        place: spot.place.clone(),
        focus: spot.focus.clone(),
        related: Vec::new(),
        // Those in the made text are among `traced.related`. Those that remain are of `--cluster`.
        related_elsewhere: (finding.related_elsewhere.iter())
            .filter(|other| *other.place.file != *traced.made)
            .cloned()
            .collect(),
        fix: traced.fix.clone(),
        ..finding.clone()
    };
    let placer = Placer::new(spot.source.lines(), &spot.source.name);
    let mut diagnostic = placer.place(&moved, spot.tree.document, &spot.tree.root);
    diagnostic.path = shortened(&finding.place.to_string());
    diagnostic.related.extend(
        traced
            .related
            .iter()
            .map(|(other, message)| note(other, message, spot)),
    );
    diagnostic.fix = traced
        .fix
        .as_ref()
        .and_then(|fix| repair(&moved, fix, spot, placer.lines()));
    diagnostic.rendered_by = vec![traced.made.clone()];
    if !traced.trail.remarks.is_empty() {
        diagnostic.message += &format!(" ({})", traced.trail.remarks.join("; "));
    }
    diagnostic
}

/// The line that names the overlays and releases in which a finding shows, unless that is only its
/// own file.
pub fn renderings(diagnostic: &Diagnostic) -> Option<String> {
    const NAMED: usize = 8;
    let names = &diagnostic.rendered_by;
    if names.iter().all(|name| *name == diagnostic.file) {
        return None;
    }
    let mut line = format!("rendered by {}", names[..names.len().min(NAMED)].join(", "));
    if names.len() > NAMED {
        line += &format!(" and {} more", names.len() - NAMED);
    }
    Some(line)
}

fn note(spot: &Spot, message: &str, of_finding: &Spot) -> Note {
    let source = &spot.source;
    Note {
        file: (source.name != of_finding.source.name).then(|| source.name.clone()),
        path: shortened(&spot.place.to_string()),
        region: source.lines().region(spot.span()),
        message: message.to_owned(),
    }
}

fn repair(finding: &Finding, fix: &Fix, spot: &Spot, lines: &Lines<'_>) -> Option<Repair> {
    let Spot { source, tree, .. } = spot;
    let splices = Editor::new(lines)
        .edits(&tree.root, &tree.comments, fix)?
        .splices;
    let edits: Vec<_> = splices
        .into_iter()
        .map(|splice| Edit {
            region: lines.region(splice.span),
            text: splice.text,
        })
        .collect();
    let may_hold_secret = Secrets::new(&tree.root, &source.text).are_in(finding, &edits);
    Some(Repair {
        title: fix.title.clone(),
        safe: fix.safe,
        edits,
        may_hold_secret,
    })
}
