//! Checks the files that are applied together: those of one directory, or a stream on its own.
//!
//! No tree outlives its file, and no summary its directory.

use std::sync::Arc;

use anyhow::Result;

use super::file::{self, Options, Outcome};
use crate::host::{self, Host};
use crate::input::Input;
use crate::repository::written::{Answers, Share, by_directory};
use crate::terminal::Progress;

/// With fewer, every text with findings is kept, so that the report can count its repairs exactly.
const MANY_FILES: usize = 200;

/// The outcome of each file, in their order.
pub(super) fn check_all(
    host: &dyn Host,
    files: &[Input],
    options: Options<'_>,
) -> Vec<Result<Outcome>> {
    let progress = Progress::new(host, files.len());
    let units = by_directory(files);
    let results = host::map(host, &units, |positions| {
        let inputs: Vec<_> = positions.iter().map(|position| &files[*position]).collect();
        let mut outcomes = host::map(host, &inputs, |input| {
            let mut outcome = file::check(host, input, options, None);
            if files.len() > MANY_FILES
                && let Ok(outcome) = &mut outcome
                && let Ok(checked) = &mut outcome.verdict
            {
                checked.drop_unused_text(options);
            }
            progress.advance();
            outcome
        });
        check_together(host, &inputs, options, &mut outcomes);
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

/// Checks again each file for which the other files of the unit make a difference.
fn check_together(
    host: &dyn Host,
    inputs: &[&Input],
    options: Options<'_>,
    outcomes: &mut [Result<Outcome>],
) {
    let take_share = |outcome: &mut Result<Outcome>| match outcome {
        Ok(outcome) => std::mem::take(&mut outcome.share),
        Err(_) => Share::default(),
    };
    let shares = outcomes.iter_mut().map(take_share).collect();
    let Some(Answers { index, due }) = Answers::among(host, inputs, shares) else {
        return;
    };
    let unit = Arc::new(index);
    let second_outcomes = host::map(host, &due, |position| {
        let outcome = file::check(host, inputs[*position], options, Some(&unit))?;
        Ok(Outcome {
            share: Share::default(),
            ..outcome
        })
    });
    for (position, outcome) in due.into_iter().zip(second_outcomes) {
        outcomes[position] = outcome;
    }
    for outcome in outcomes.iter_mut().flatten() {
        if let Ok(checked) = &mut outcome.verdict
            && checked.has_fixes()
        {
            checked.unit = Some(unit.clone());
        }
    }
}
