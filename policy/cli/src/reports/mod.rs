//! The formats of `check`, one file each.

mod concise;
pub(crate) mod diff;
mod fingerprint;
mod github;
mod gitlab;
mod human;
pub mod json;
mod junit;
mod sarif;

use std::io;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC};
use rayward_core::finding::Severity;
use rayward_core::report::{Diagnostic, Region, renderings};

use crate::check::{Checked, Run};
use crate::terminal::{self, Output, printable};

/// The characters that the path of a URI spells with `%`.
pub(crate) const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    /// Snippets, as a compiler shows them
    Human,
    /// One line for each finding
    Concise,
    /// The findings and a summary, for scripts
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit XML, one test case per file or finding
    Junit,
    /// Annotations for GitHub Actions
    Github,
    /// A GitLab Code Quality report
    Gitlab,
}

/// Which findings a report for a person lists.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shown {
    /// Those that make the run fail, and no closing lines.
    Failures,
    /// Errors and warnings. Infos are counted.
    Usual,
    All,
}

impl Shown {
    fn of(self, run: &Run) -> impl Iterator<Item = (&Checked, &Diagnostic)> {
        run.findings_by_file()
            .filter(move |(file, finding)| match self {
                Self::Failures => run.is_failed_by(file, finding),
                Self::Usual => finding.severity > Severity::Info,
                Self::All => true,
            })
    }
}

impl Format {
    /// Whether the report ends with lines for a person.
    pub fn has_closing_lines(self) -> bool {
        matches!(self, Self::Human | Self::Concise | Self::Github)
    }

    /// Writes the report of a run. One that a program reads holds every finding.
    pub fn write(self, out: &mut Output, run: &Run, shown: Shown) -> io::Result<()> {
        match self {
            Self::Human => human::write(out, run, shown),
            Self::Concise => concise::write(out, run, shown),
            Self::Json => out.json(&json::report(run)),
            Self::Sarif => {
                if let Some(omission) = sarif::omission(run) {
                    terminal::note(out.host(), &omission);
                }
                out.json(&sarif::report(run))
            }
            Self::Junit => junit::write(out, run),
            Self::Github => github::write(out, run, shown),
            Self::Gitlab => out.json(&gitlab::report(run)),
        }
    }
}

/// The message after its object, then its places in other files, its help and its chart template,
/// one to a line, for a format that has only one text.
fn full_message(finding: &Diagnostic) -> Vec<String> {
    let mut lines = vec![match finding.full_object_name() {
        Some(object) => format!("{object}: {}", finding.message),
        None => finding.message.clone(),
    }];
    for note in &finding.related {
        if let Some(file) = &note.file {
            let Region { line, column, .. } = note.region;
            lines.push(format!("note: {file}:{line}:{column}: {}", note.message));
        }
    }
    lines.extend(finding.help.iter().map(|help| format!("help: {help}")));
    lines.extend(finding.source.iter().map(|source| format!("from {source}")));
    lines.extend(renderings(finding));
    lines.iter().map(|line| printable(line)).collect()
}
