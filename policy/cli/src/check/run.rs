//! The results of all files.

use std::collections::{BTreeMap, BTreeSet};

use rayward_core::finding::Severity;
use rayward_core::report::{Assumed, Diagnostic, Summary};

use super::file::{self, Checked, Options};
use crate::host::{self, Host};
use crate::input::{Inputs, Skip};
use crate::terminal::{self, Progress};

/// One run of `check`.
#[derive(Default)]
pub struct Run {
    pub(crate) files: Vec<Checked>,
    /// How many files were skipped, for each reason.
    pub(crate) skipped: BTreeMap<Skip, usize>,
    /// How many findings the baseline hid.
    pub(crate) baselined: usize,
    /// The files that could not be read or written, each with the cause.
    pub(crate) failures: Vec<String>,
}

impl From<Checked> for Run {
    fn from(file: Checked) -> Self {
        Self { files: vec![file], ..Self::default() }
    }
}

impl Run {
    /// Checks every file. Notes and failures go to standard error, in the order of the files.
    pub(crate) fn new(host: &dyn Host, inputs: Inputs, options: Options) -> Self {
        let progress = Progress::new(host, inputs.files.len());
        let outcomes = host::map(host, &inputs.files, |input| {
            let outcome = file::check(host, input, options);
            progress.advance();
            outcome
        });
        drop(progress);
        let mut run = Self::default();
        for outcome in inputs.failures.into_iter().map(Err).chain(outcomes) {
            match outcome {
                Err(failure) => {
                    terminal::complain(host, &failure);
                    run.failures.push(format!("{failure:#}"));
                }
                Ok(outcome) => {
                    outcome.note.inspect(|note| terminal::note(host, note));
                    match outcome.verdict {
                        Ok(file) => run.files.push(file),
                        Err(skip) => *run.skipped.entry(skip).or_default() += 1,
                    }
                }
            }
        }
        run
    }

    /// Every finding, by file and then by line.
    pub(crate) fn findings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.files.iter().flat_map(|file| &file.findings)
    }

    pub(crate) fn assumed(&self) -> BTreeSet<Assumed> {
        self.files.iter().flat_map(|file| &file.assumed).copied().collect()
    }

    pub(crate) fn fixed(&self) -> usize {
        self.files.iter().map(|file| file.fixed).sum()
    }

    pub(crate) fn summary(&self) -> Summary {
        let count = |severity| self.findings().filter(|finding| finding.severity == severity).count();
        Summary {
            files: self.files.len(),
            checked: self.files.iter().map(|file| file.objects).sum(),
            skipped: self.files.iter().map(|file| file.others).sum(),
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
        }
    }
}
