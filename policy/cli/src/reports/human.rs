//! `--format human`.

use std::io::{self, Write};

use rayward_core::finding::{Severity, count};
use rayward_core::report::{Closing, snippet};

use crate::check::Run;
use crate::host;
use crate::input::Skip;
use crate::terminal::{Output, style};

/// So many snippets are drawn side by side, and then written.
const BATCH: usize = 1024;

pub fn write(out: &mut Output, run: &Run) -> io::Result<()> {
    let findings = run.files.iter().flat_map(|file| file.findings.iter().map(|finding| (finding, file.text.as_str())));
    let (host, styled) = (out.host(), out.is_styled());
    for batch in findings.collect::<Vec<_>>().chunks(BATCH) {
        let snippets = host::map(host, batch, |(finding, text)| snippet(finding, text, styled));
        snippets.iter().try_for_each(|snippet| writeln!(out, "{snippet}\n"))?;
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
