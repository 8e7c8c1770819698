//! `--format concise`: one line for each finding, in the form that editors jump to.

use std::io::{self, Write};

use rayward_core::report::Region;

use super::{Shown, human};
use crate::check::Run;
use crate::terminal::{Output, printable, style};

pub fn write(out: &mut Output, run: &Run, shown: Shown) -> io::Result<()> {
    for (_, finding) in shown.of(run) {
        let Region { line, column, .. } = finding.region;
        let place = printable(&format!("{}:{line}:{column}:", finding.file));
        let title = format!("{}[{}]", finding.severity.name(), finding.rule);
        let title = out.paint(style::of_severity(finding.severity), title);
        writeln!(out, "{place} {title}: {}", printable(&finding.message))?;
    }
    human::summary(out, run, shown)
}
