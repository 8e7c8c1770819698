//! Applies fixes to a text until none is left, and leaves out each one that would bring a new
//! error.
//!
//! Fixes are applied in rounds. In a round every object gets one batch of fixes, and the text is
//! analysed again. An error that was not there before may have a fix of its own, as when a renamed
//! field then needs quotes. If one remains, the round is undone, and the fix at fault is barred.
//! Where it is not clear which that is, the batch is halved.

mod batch;
mod sources;
mod splices;

use std::collections::{HashMap, HashSet};

use self::batch::{Batch, hides_errors, written_places};
pub use self::sources::{Texts, fix_sources, fix_with_releases};
use self::splices::Splices;
use super::Diagnostic;
use crate::analysis::{InputText, Item, Surroundings, analyze_to_fix};
use crate::edit::{self, Editor};
use crate::finding::{Finding, Fix, Patch};
use crate::tree::{Lines, Place};
use crate::{Analysis, Settings, yaml};

/// One fix can bring another fault to light. This many rounds are far more than such a chain is
/// long.
const ROUNDS: usize = 100;
/// How many more fixes it may take until the value that a fix wrote is sound.
const FOLLOW_UPS: usize = 4;

/// Which fixes to apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fixes {
    /// Those that surely keep the author's intent.
    Safe,
    /// Also those that guess it.
    All,
}

/// Says whether a finding of an item may be repaired.
type Wanted<'a> = &'a dyn Fn(&Item, &Finding) -> bool;

/// A text after its fixes.
#[derive(Clone, Debug)]
pub struct Fixed {
    /// The text. Comments, layout and line ends are as they were.
    pub text: String,
    /// How many fixes were applied.
    pub applied: usize,
}

/// The text with every fix of the chosen sort applied, and those that only show once others are.
///
/// No fix brings a new error. One that was only hidden, as behind a syntax error or inside a
/// misspelt block, may show.
pub fn fix(text: &str, settings: &Settings, which: Fixes) -> Fixed {
    let input = InputText {
        text,
        ..InputText::default()
    };
    fix_only(input, settings.into(), which, &|_, _| true)
}

/// Like [`fix`] for a text among its neighbours. It leaves alone each finding that is not `wanted`,
/// such as one that a baseline hides.
pub fn fix_only(
    input: InputText<'_>,
    surroundings: Surroundings<'_>,
    which: Fixes,
    wanted: Wanted<'_>,
) -> Fixed {
    let mut fixer = Fixer::new(input, surroundings, which, wanted);
    let mut current = fixer.version(input.text.to_owned(), 0);
    let mut applied_at_last_retry = 0;
    for _ in 0..ROUNDS {
        match fixer.round(&current) {
            Round::Kept(next) => current = *next,
            Round::Undone => {}
            Round::Idle => {
                // A fix that was barred may do no harm after those that were made since.
                if fixer.restraints.is_empty() || current.applied == applied_at_last_retry {
                    break;
                }
                applied_at_last_retry = current.applied;
                fixer.restraints.clear();
            }
        }
    }
    current.into_fixed()
}

/// The text with the fix of just one of its findings, or `None` if that would bring a new error.
///
/// As in [`fix`], what the fix wrote may get further fixes, such as quotes. If `applied` is 1,
/// there were none, and the diagnostic's own edits give the same text.
pub fn fix_one(
    input: InputText<'_>,
    surroundings: Surroundings<'_>,
    diagnostic: &Diagnostic,
) -> Option<Fixed> {
    let repair = diagnostic.fix.as_ref()?;
    let which = if repair.safe { Fixes::Safe } else { Fixes::All };
    let mut fixer = Fixer::new(input, surroundings, which, &|_, _| true);
    let current = fixer.version(input.text.to_owned(), 0);
    let (item, finding) = find_finding(&current, diagnostic)?;
    let mut splices = Splices::new(&current.text);
    let fixed = splices.add(item, [finding], 1);
    let batches = HashMap::from([(object_id(item), Batch { item, fixed })]);
    match fixer.try_batches(&current, splices, &batches) {
        Round::Kept(next) => Some(next.into_fixed()),
        Round::Undone | Round::Idle => None,
    }
}

/// The finding that a diagnostic shows. One rule may report one path twice, so the edits decide.
fn find_finding<'v>(
    version: &'v Version,
    diagnostic: &Diagnostic,
) -> Option<(&'v Item, &'v Finding)> {
    let shown = &diagnostic.fix.as_ref()?.edits;
    let editor = Editor::new(&Lines::new(&version.text));
    let items = version.analysis.items.iter();
    for item in items.filter(|item| item.document == diagnostic.document) {
        for finding in item
            .findings
            .iter()
            .filter(|finding| finding.rule.name == diagnostic.rule)
        {
            let Some(fix) = &finding.fix else { continue };
            let Some(edits) = editor.edits(&item.root, &item.comments, fix) else {
                continue;
            };
            let own = edits
                .splices
                .iter()
                .map(|splice| (splice.span, &splice.text));
            if own.eq(shown.iter().map(|edit| (edit.region.span, &edit.text))) {
                return Some((item, finding));
            }
        }
    }
    None
}

/// The text with one fix applied to one of its items, if that can be done in this text.
pub fn patched(text: &str, item: &Item, fix: &Fix) -> Option<String> {
    Editor::new(&Lines::new(text))
        .edits(&item.root, &item.comments, fix)
        .map(|edits| edit::apply(text, &edits.splices))
}

/// The text after some number of fixes.
struct Version {
    text: String,
    analysis: Analysis,
    applied: usize,
}

impl Version {
    fn into_fixed(self) -> Fixed {
        Fixed {
            text: self.text,
            applied: self.applied,
        }
    }
}

enum Round {
    Kept(Box<Version>),
    Undone,
    /// There was nothing to apply.
    Idle,
}

/// Tells an object from the others in every version of a text: its document, and its place in that.
type ObjectId = (usize, Place);

fn object_id(item: &Item) -> ObjectId {
    (item.document, item.object.origin.place.clone())
}

struct Fixer<'a> {
    /// The text before any fix.
    input: InputText<'a>,
    surroundings: Surroundings<'a>,
    which: Fixes,
    wanted: Wanted<'a>,
    restraints: HashMap<ObjectId, Restraint>,
}

/// What the rounds that were undone have shown about one object.
#[derive(Default)]
struct Restraint {
    /// The rule and place of each finding whose fix brings an error.
    barred: HashSet<(&'static str, Place)>,
    /// The most fixes to try at once, while it is not known which of them does.
    batch_size: Option<usize>,
}

impl<'a> Fixer<'a> {
    fn new(
        input: InputText<'a>,
        surroundings: Surroundings<'a>,
        which: Fixes,
        wanted: Wanted<'a>,
    ) -> Self {
        Self {
            input,
            surroundings,
            which,
            wanted,
            restraints: HashMap::new(),
        }
    }

    fn version(&self, text: String, applied: usize) -> Version {
        let input = InputText {
            text: &text,
            ..self.input
        };
        Version {
            analysis: analyze_to_fix(input, self.surroundings),
            text,
            applied,
        }
    }

    fn round(&mut self, current: &Version) -> Round {
        // An edit of the syntax may split a document, and so change the id of each later object. It
        // goes first.
        let (mut splices, mut batches) = self.choose_batches(current, edits_syntax);
        if batches.is_empty() {
            (splices, batches) = self.choose_batches(current, |_| true);
        }
        self.try_batches(current, splices, &batches)
    }

    /// Applies the batches. If an object then has a new error, it is restrained, and the round is
    /// undone.
    fn try_batches(
        &mut self,
        current: &Version,
        splices: Splices<'_>,
        batches: &HashMap<ObjectId, Batch<'_>>,
    ) -> Round {
        let Some(next) = self.apply(current, splices) else {
            return Round::Idle;
        };
        let next = self.follow_up(next, batches);
        let mut has_new_errors = false;
        for item in &next.analysis.items {
            let Some(batch) = batches.get(&object_id(item)) else {
                continue;
            };
            let errors = batch.new_errors(item);
            if !errors.is_empty() {
                let restraint = self.restraints.entry(object_id(item)).or_default();
                restraint.tighten(&batch.fixed, &errors);
                has_new_errors = true;
            }
        }
        if has_new_errors {
            return Round::Undone;
        }
        Round::Kept(Box::new(next))
    }

    /// Applies the fixes of the errors that the batches have brought.
    fn follow_up(&self, mut version: Version, batches: &HashMap<ObjectId, Batch<'_>>) -> Version {
        for _ in 0..FOLLOW_UPS {
            let mut splices = Splices::new(&version.text);
            for item in &version.analysis.items {
                let Some(batch) = batches.get(&object_id(item)) else {
                    continue;
                };
                let mut errors = batch.new_errors(item);
                errors.retain(|error| self.may_fix(item, error));
                splices.add(item, errors, usize::MAX);
            }
            let Some(mended) = self.apply(&version, splices) else {
                break;
            };
            version = mended;
        }
        version
    }

    fn may_fix(&self, item: &Item, finding: &Finding) -> bool {
        let Some(fix) = &finding.fix else {
            return false;
        };
        (fix.safe || self.which == Fixes::All) && (self.wanted)(item, finding)
    }

    /// The next batch of each object, from the findings that are `due`, and the edits of them all.
    fn choose_batches<'v>(
        &self,
        version: &'v Version,
        due: fn(&Finding) -> bool,
    ) -> (Splices<'v>, HashMap<ObjectId, Batch<'v>>) {
        let mut splices = Splices::new(&version.text);
        let mut batches = HashMap::new();
        for item in &version.analysis.items {
            let fixed = self.add_next_batch(item, due, &mut splices);
            if !fixed.is_empty() {
                batches.insert(object_id(item), Batch { item, fixed });
            }
        }
        (splices, batches)
    }

    /// Adds the item's next batch to `splices`, and returns its findings.
    fn add_next_batch<'i>(
        &self,
        item: &'i Item,
        due: fn(&Finding) -> bool,
        splices: &mut Splices<'_>,
    ) -> Vec<&'i Finding> {
        let mut findings: Vec<_> = item
            .findings
            .iter()
            .filter(|finding| due(finding) && self.may_fix(item, finding))
            .collect();
        let mut most = usize::MAX;
        if let Some(restraint) = self.restraints.get(&object_id(item)) {
            findings.retain(|finding| !restraint.barred.contains(&rule_and_place(finding)));
            most = restraint.batch_size.unwrap_or(most);
        }
        // Of two fixes for the same text, the safe one wins.
        findings.sort_by_key(|finding| finding.fix.as_ref().is_some_and(|fix| !fix.safe));
        // The two sorts never share a batch, since only the first may uncover errors.
        let (hiding, others): (Vec<_>, Vec<_>) = findings
            .into_iter()
            .partition(|finding| hides_errors(finding));
        let fixed = splices.add(item, hiding, most);
        if !fixed.is_empty() {
            return fixed;
        }
        splices.add(item, others, most)
    }

    /// `None` if there is nothing to apply, or if the result could no longer be read.
    fn apply(&self, version: &Version, splices: Splices<'_>) -> Option<Version> {
        if splices.fixes == 0 {
            return None;
        }
        let text = edit::apply(&version.text, splices.by_start.values());
        if broken_documents(&text) > broken_documents(&version.text) {
            return None;
        }
        Some(self.version(text, version.applied + splices.fixes))
    }
}

impl Restraint {
    /// Keeps the next round from failing in the same way.
    fn tighten(&mut self, fixed: &[&Finding], errors: &[&Finding]) {
        let faulty_places: HashSet<_> = errors.iter().map(|error| &error.place).collect();
        let mut has_culprit = false;
        for finding in fixed {
            let wrote_fault = written_places(finding).any(|place| faulty_places.contains(&place));
            if wrote_fault || fixed.len() == 1 {
                self.barred.insert(rule_and_place(finding));
                has_culprit = true;
            }
        }
        self.batch_size = if has_culprit {
            None
        } else {
            Some(fixed.len() / 2)
        };
    }
}

fn rule_and_place(finding: &Finding) -> (&'static str, Place) {
    (finding.rule.name, finding.place.clone())
}

/// Whether the finding's fix changes how the text is read, rather than a value in it.
fn edits_syntax(finding: &Finding) -> bool {
    finding
        .fix
        .iter()
        .flat_map(|fix| &fix.patches)
        .any(|patch| matches!(patch, Patch::Text(..)))
}

fn broken_documents(text: &str) -> usize {
    yaml::read(text)
        .iter()
        .filter(|document| !document.complete)
        .count()
}
