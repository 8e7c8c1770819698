//! The lines that end a report for a person.

use std::collections::BTreeSet;

use super::{Assumed, Diagnostic, Summary};
use crate::Analysis;
use crate::finding::{Severity, count};
use crate::sources::chart;

/// What a run of one or more texts came to.
#[derive(Clone, Debug)]
pub struct Closing<'a> {
    /// Its counts.
    pub summary: Summary,
    /// Its findings.
    pub findings: Vec<&'a Diagnostic>,
    /// What it took for granted.
    pub assumed: BTreeSet<Assumed>,
    /// The files that it left out, as phrases such as "2 unrelated files".
    pub skipped_files: Vec<String>,
    /// What is known of the repairs that `--fix` would make.
    pub fix_trial: FixTrial,
}

/// `--fix` leaves out a fix that would bring a new error, and only running it tells which.
#[derive(Clone, Copy, Debug, Default)]
pub enum FixTrial {
    /// It was not run, so each fix that a finding offers is counted.
    #[default]
    NotRun,
    /// It would have taken too long, so that count is given as an upper bound.
    TooLarge,
    /// It made so many repairs.
    Made {
        /// With safe fixes alone.
        safe: usize,
        /// With the unsafe ones too.
        all: usize,
    },
}

impl FixTrial {
    /// To try the fixes of a text takes several checks of it. So that they never slow a run down
    /// much, they are tried only while the texts that have any are this small together.
    pub const MOST_BYTES: usize = 64 << 10;
}

/// The closing line about the releases for which nothing names a version of the chart.
pub fn assumed_chart(releases: &str) -> String {
    let newest = chart::Version::NEWEST;
    format!("Assumed the ray-cluster chart {newest}, as no version is named for {releases}.")
}

/// The closing lines for one text, each with its line end.
pub fn closing(analysis: &Analysis, findings: &[Diagnostic]) -> String {
    let closing = Closing {
        summary: Summary::new(analysis, findings),
        findings: findings.iter().collect(),
        assumed: Assumed::all(analysis),
        skipped_files: Vec::new(),
        fix_trial: FixTrial::NotRun,
    };
    closing
        .verdict()
        .into_iter()
        .chain(closing.remarks())
        .map(|line| line + "\n")
        .collect()
}

impl Closing<'_> {
    /// What was checked and found, unless nothing was checked.
    pub fn verdict(&self) -> Option<String> {
        if self.summary.checked == 0 {
            return None;
        }
        let mut counts = Vec::new();
        for severity in [Severity::Error, Severity::Warning, Severity::Info] {
            let number = self
                .findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count();
            if number > 0 {
                counts.push(count(number, severity.name()));
            }
        }
        let found = if counts.is_empty() {
            "no problems".into()
        } else {
            counts.join(", ")
        };
        let objects = count(self.summary.checked, "object");
        let files = count(self.summary.files, "file");
        Some(format!("Checked {objects} in {files}: {found}."))
    }

    /// What can be fixed, where to read on, what was left out, and what was assumed.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        [
            self.fix_remark(),
            self.explain_remark(),
            self.skipped_remark(),
            self.assumed_remark(),
        ]
        .into_iter()
        .flatten()
    }

    fn skipped_remark(&self) -> Option<String> {
        let mut skipped = Vec::new();
        if self.summary.skipped > 0 {
            skipped.push(count(self.summary.skipped, "other object"));
        }
        skipped.extend_from_slice(&self.skipped_files);
        if skipped.is_empty() {
            return None;
        }
        Some(format!("Skipped {}.", skipped.join(", ")))
    }

    fn assumed_remark(&self) -> Option<String> {
        if self.assumed.is_empty() {
            return None;
        }
        let assumed: Vec<_> = self.assumed.iter().map(Assumed::to_string).collect();
        Some(format!("Assumed {}.", assumed.join("; ")))
    }

    fn explain_remark(&self) -> Option<String> {
        // Of equals, `max_by_key` takes the last.
        let first_of_the_worst = self
            .findings
            .iter()
            .rev()
            .max_by_key(|finding| finding.severity)?;
        Some(format!(
            "`rayward explain {}` says more.",
            first_of_the_worst.rule
        ))
    }

    fn fix_remark(&self) -> Option<String> {
        // Repairing what Helm rendered would not repair the chart.
        let written = self
            .findings
            .iter()
            .filter(|finding| finding.source.is_none());
        let fixes = written.filter_map(|finding| finding.fix.as_ref());
        let mut safe = fixes.clone().filter(|fix| fix.safe).count();
        let mut guessed = fixes.count() - safe;
        let mut repairs = "repairs";
        match self.fix_trial {
            FixTrial::NotRun => {}
            FixTrial::TooLarge => repairs = "repairs up to",
            FixTrial::Made {
                safe: made_safely,
                all,
            } => {
                safe = safe.min(made_safely);
                guessed = guessed.min(all.saturating_sub(safe));
            }
        }
        match (safe, guessed) {
            (0, 0) => None,
            (safe, 0) => Some(format!("`--fix` {repairs} {safe}.")),
            (0, guessed) => Some(format!(
                "`--fix --unsafe-fixes` {repairs} {guessed}, by guessing what was meant."
            )),
            (safe, guessed) => Some(format!(
                "`--fix` {repairs} {safe}, and {guessed} more with `--unsafe-fixes`."
            )),
        }
    }
}
