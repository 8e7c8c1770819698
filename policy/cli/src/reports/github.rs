//! `--format github`: the workflow commands that GitHub Actions shows as annotations.

use std::io::{self, Write};

use rayward_core::finding::Severity;
use rayward_core::report::{Diagnostic, Region};

use super::{Shown, full_message, human};
use crate::check::Run;
use crate::terminal::{Output, printable};

pub fn write(out: &mut Output, run: &Run, shown: Shown) -> io::Result<()> {
    // GitHub folds annotations away by itself, so the infos are in nobody's way.
    let shown = if shown == Shown::Usual {
        Shown::All
    } else {
        shown
    };
    for (_, finding) in shown.of(run) {
        writeln!(out, "{}", annotation(finding))?;
    }
    human::summary(out, run, shown)
}

fn annotation(finding: &Diagnostic) -> String {
    let command = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    let Region {
        line,
        column,
        end_line,
        end_column,
        ..
    } = finding.region;
    let file = printable(finding.file.trim_start_matches("./"));
    // GitHub takes columns only within one line, and its end is inclusive.
    let last = end_column.saturating_sub(1).max(column);
    let columns = if line == end_line {
        format!(",col={column},endColumn={last}")
    } else {
        String::new()
    };
    let place = format!(
        "file={},line={line},endLine={end_line}{columns}",
        escape_property(&file)
    );
    // The log shows only the message, so it names the place too.
    let message = escape_message(&format!(
        "{file}:{line}:{column}: {}",
        full_message(finding).join("\n")
    ));
    format!("::{command} title={},{place}::{message}", finding.rule)
}

/// The escapes of a workflow command's message.
fn escape_message(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}

/// In a property, `:` and `,` would end the value.
fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
