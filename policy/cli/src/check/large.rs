//! Checks a file that is too large to hold as trees.
//!
//! Its batches are like the files of a directory: each is checked alone, and again if another has
//! an answer to its questions.

use std::sync::Arc;

use anyhow::Result;
use rayward_core::analysis::{Content, InputText};
use rayward_core::analyze;
use rayward_core::finding::{Severity, count};
use rayward_core::index::{Index, Neighbour, Questions};
use rayward_core::report::Diagnostic;
use rayward_core::yaml::limits::FINDINGS_IN_TEXT;
use rayward_core::yaml::{Batch, Cutter};

use super::file::{Checked, Options, Outcome, has_releases};
use crate::host::{self, Host};
use crate::input::{BATCHES_AT_ONCE, Input, Large, Packed, Skip, batch_name};
use crate::repository::written::Share;

/// So much text is kept for the lines of findings. Later findings give only their place.
const KEPT_BYTES: usize = 32 << 20;

/// What a check of one batch gives. Its places are still those of the batch.
struct Part {
    checked: Checked,
    content: Content,
    objects: Vec<Neighbour>,
    questions: Questions,
}

/// A batch that may have to be checked again, with what it gave the first time.
struct Waiting {
    packed: Packed,
    checked: Checked,
    questions: Questions,
}

struct Checker<'a> {
    input: &'a Input,
    options: Options<'a>,
    name: Arc<str>,
}

/// Checks a large file among the objects of its `unit`, which has its own too, or alone.
pub(super) fn check(
    host: &dyn Host,
    file: Large<'_>,
    input: &Input,
    options: Options<'_>,
    unit: Option<&Index>,
) -> Result<Outcome> {
    let checker = Checker {
        input,
        options,
        name: input.name().into(),
    };
    let mut content = Content::default();
    let mut index = Index::default();
    let mut waiting = Vec::new();
    let mut room = Room::default();
    let check_first = |batch: &Batch| (checker.check(batch, unit), Packed::new(batch));
    file.for_each(
        Cutter::default(),
        check_first,
        |_, (mut part, mut packed)| {
            content = content.max(part.content);
            index.extend(part.objects);
            room.take(&mut part.checked.findings);
            if part.questions.is_empty() && part.checked.findings.is_empty() {
                packed.forget_text();
            }
            waiting.push(Waiting {
                packed,
                checked: part.checked,
                questions: part.questions,
            });
            Ok(())
        },
    )?;
    if unit.is_none() {
        checker.check_together(host, &mut waiting, &index, &mut room);
    }

    let mut questions = Questions::default();
    for batch in &mut waiting {
        questions.extend(&std::mem::take(&mut batch.questions));
    }
    let share = Share::new(index.into_objects(), &questions);
    let outcome = match content {
        Content::Template if checker.is_found() => Outcome::skipped(input, Skip::Template),
        Content::Empty | Content::Unrelated if checker.is_found() => {
            Outcome::skipped(input, Skip::Unrelated)
        }
        _ => checker.join(waiting, &room),
    };
    Ok(Outcome { share, ..outcome })
}

impl Checker<'_> {
    fn is_found(&self) -> bool {
        self.options.is_found(self.input)
    }

    fn check(&self, batch: &Batch, unit: Option<&Index>) -> Part {
        let name = batch_name(&self.name, &batch.offset);
        let text = InputText {
            name: &name,
            text: &batch.text,
            is_found: self.is_found(),
        };
        let surroundings = self.input.surroundings(unit);
        let analysis = analyze(text, surroundings);
        let mut content = analysis.content;
        let mut checked = if self.input.is_stream && has_releases(text.text, self.options.chart) {
            content = Content::Ray;
            Checked::with_releases(text, surroundings, self.options.chart)
        } else {
            Checked::new(&name, text.text, &analysis)
        };
        checked.text = String::new();
        // The first batch of a `List` has reported what is wrong with its head.
        let is_repeated = |finding: &Diagnostic| {
            batch.offset.is_in_head(finding.region) && finding.region.span.end > 0
        };
        checked.findings.retain(|finding| !is_repeated(finding));
        checked.findings.shrink_to_fit();

        let questions = analysis.questions.condensed();
        let objects = analysis.index.into_objects_of(&self.name, batch.offset);
        Part {
            checked,
            content,
            objects,
            questions,
        }
    }

    /// Checks again each batch for which the others make a difference.
    fn check_together(&self, host: &dyn Host, all: &mut [Waiting], index: &Index, room: &mut Room) {
        for some in all.chunks_mut(BATCHES_AT_ONCE) {
            let again = host::map(host, some, |waiting| {
                let name = batch_name(&self.name, &waiting.packed.offset);
                let is_due = waiting.questions.are_answered_in(index, &name);
                is_due.then(|| self.check(&waiting.packed.batch(), Some(index)).checked)
            });
            for (waiting, checked) in some.iter_mut().zip(again) {
                if let Some(mut checked) = checked {
                    room.give_back(&waiting.checked.findings);
                    room.take(&mut checked.findings);
                    waiting.checked = checked;
                }
            }
        }
    }

    fn join(&self, batches: Vec<Waiting>, room: &Room) -> Outcome {
        let mut whole = Checked {
            is_found: self.is_found(),
            is_text_partial: true,
            ..Checked::part(self.input.clone())
        };
        for waiting in batches {
            let is_kept = whole.text.len() < KEPT_BYTES && !waiting.checked.findings.is_empty();
            // Bytes beyond the kept text have no lines to show.
            let kept_at = if is_kept {
                whole.text.len()
            } else {
                usize::MAX / 2
            };
            if is_kept {
                whole.text += &waiting.packed.batch().text;
                whole.text.push('\n');
            }
            let Waiting {
                checked, packed, ..
            } = waiting;
            for mut finding in checked.findings {
                finding.move_to(&self.name, &packed.offset, kept_at);
                whole.findings.push(finding);
            }
            whole.objects += checked.objects;
            whole.others += checked.others;
            whole.assumed.extend(checked.assumed);
        }
        let note = if whole.objects == 0 && whole.findings.is_empty() {
            Some(format!("{} holds no Ray resource", self.name))
        } else {
            room.remark(&self.name)
        };
        Outcome {
            note,
            ..Outcome::checked(whole)
        }
    }
}

/// How many findings of each severity are kept, so that infos never crowd out an error.
#[derive(Default)]
struct Room {
    kept: [usize; 3],
    has_overflowed: [bool; 3],
}

impl Room {
    /// Drops the findings for which there is none.
    fn take(&mut self, findings: &mut Vec<Diagnostic>) {
        findings.retain(|finding| {
            let level = finding.severity as usize;
            let has_room = self.kept[level] < FINDINGS_IN_TEXT;
            self.kept[level] += usize::from(has_room);
            self.has_overflowed[level] |= !has_room;
            has_room
        });
        findings.shrink_to_fit();
    }

    fn give_back(&mut self, findings: &[Diagnostic]) {
        for finding in findings {
            self.kept[finding.severity as usize] -= 1;
        }
    }

    fn remark(&self, file: &str) -> Option<String> {
        let mut gravest_first = [Severity::Error, Severity::Warning, Severity::Info].into_iter();
        let severity = gravest_first.find(|it| self.has_overflowed[*it as usize])?;
        let most = count(FINDINGS_IN_TEXT, severity.name());
        Some(format!(
            "{file} has more than {most}, and the later ones are left out"
        ))
    }
}
