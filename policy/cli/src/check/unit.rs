//! Checks the files that are applied together: those of one directory, or a stream on its own.
//!
//! No tree outlives its file, and no summary its directory.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use rayward_core::index::Index;
use rayward_core::report::FixTrial;

use super::file::{self, Checked, Options, Outcome};
use crate::host::{self, Host};
use crate::input::Input;
use crate::repository::written::{Answers, Share, by_directory};
use crate::terminal::Progress;

/// With fewer, every text with findings is kept until the end.
const MANY_FILES: usize = 200;

/// The outcome of each file, in their order.
pub(super) fn check_all(
    host: &dyn Host,
    files: &[Input],
    options: Options<'_>,
) -> Vec<Result<Outcome>> {
    let progress = Progress::new(host, files.len());
    let units = by_directory(files);
    let checker = Checker {
        host,
        options,
        drops_texts: files.len() > MANY_FILES && !options.will_repair,
        fixable_bytes: AtomicUsize::new(0),
    };
    let results = host::map(host, &units, |positions| {
        let inputs: Vec<_> = positions.iter().map(|position| &files[*position]).collect();
        let mut outcomes = host::map(host, &inputs, |input| {
            let outcome = checker.check(input, None);
            progress.advance();
            outcome
        });
        checker.check_together(&inputs, &mut outcomes);
        outcomes
    });
    let mut numbered: Vec<_> = units
        .iter()
        .flatten()
        .zip(results.into_iter().flatten())
        .collect();
    numbered.sort_by_cached_key(|(position, _)| **position);
    numbered.into_iter().map(|(_, result)| result).collect()
}

struct Checker<'a> {
    host: &'a dyn Host,
    options: Options<'a>,
    drops_texts: bool,
    /// The size of the files so far whose fixes would be tried among their neighbours.
    fixable_bytes: AtomicUsize,
}

impl Checker<'_> {
    fn check(&self, input: &Input, unit: Option<&Index>) -> Result<Outcome> {
        let mut outcome = file::check(self.host, input, self.options, unit)?;
        if self.drops_texts
            && let Ok(checked) = &mut outcome.verdict
        {
            checked.drop_text();
        }
        Ok(outcome)
    }

    /// Checks again each file for which the other files of the unit make a difference.
    fn check_together(&self, inputs: &[&Input], outcomes: &mut [Result<Outcome>]) {
        let take_share = |outcome: &mut Result<Outcome>| match outcome {
            Ok(outcome) => std::mem::take(&mut outcome.share),
            Err(_) => Share::default(),
        };
        let shares = outcomes.iter_mut().map(take_share).collect();
        let Some(Answers { index, due }) = Answers::among(self.host, inputs, shares) else {
            return;
        };
        let unit = Arc::new(index);
        let second_outcomes = host::map(self.host, &due, |position| {
            Ok(Outcome {
                share: Share::default(),
                ..self.check(inputs[*position], Some(&unit))?
            })
        });
        for (position, outcome) in due.into_iter().zip(second_outcomes) {
            outcomes[position] = outcome;
        }
        for outcome in outcomes.iter_mut().flatten() {
            if let Ok(checked) = &mut outcome.verdict
                && checked.has_fixes()
                && self.may_try_fixes(checked)
            {
                checked.unit = Some(unit.clone());
            }
        }
    }

    /// False once so much has fixes that the report will not count them.
    fn may_try_fixes(&self, file: &Checked) -> bool {
        let length = file.text_length();
        let before = self.fixable_bytes.fetch_add(length, Ordering::Relaxed);
        self.options.will_repair || before.saturating_add(length) <= FixTrial::MOST_BYTES
    }
}
