//! `--format human`.

use std::io::{self, Write};

use rayward_core::finding::{Severity, count};
use rayward_core::report::{Closing, snippet};

use crate::check::Run;
use crate::input::Skip;
use crate::terminal::{Output, style};

pub fn write(out: &mut Output, run: &Run) -> io::Result<()> {
    for file in &run.files {
        for finding in &file.findings {
            writeln!(out, "{}\n", snippet(finding, &file.text, out.is_styled()))?;
        }
    }
    summary(out, run)
}

/// The closing lines.
pub fn summary(out: &mut Output, run: &Run) -> io::Result<()> {
    let skipped_files = run.skipped.iter().map(|(skip, number)| count(number, noun(*skip))).collect();
    let closing =
        Closing { summary: run.summary(), findings: run.findings().collect(), assumed: run.assumed(), skipped_files };
    let style = match run.findings().map(|finding| finding.severity).max() {
        Some(Severity::Error) => style::ERROR,
        Some(Severity::Warning) => style::WARNING,
        Some(Severity::Info) | None => style::GOOD,
    };
    if let Some(verdict) = closing.verdict() {
        writeln!(out, "{}", out.paint(style, verdict))?;
    }
    let fixed = (run.fixed() > 0).then(|| format!("Made {}.", count(run.fixed(), "repair")));
    let hidden = (run.baselined > 0).then(|| format!("The baseline hides {}.", count(run.baselined, "finding")));
    let mut remarks = fixed.into_iter().chain(hidden).chain(closing.remarks());
    remarks.try_for_each(|remark| writeln!(out, "{}", out.paint(style::DIM, remark)))
}

fn noun(skip: Skip) -> &'static str {
    match skip {
        Skip::Unrelated => "unrelated file",
        Skip::Template => "unrendered template",
        Skip::Patch => "kustomize patch file",
        Skip::Excluded => "excluded file",
    }
}
