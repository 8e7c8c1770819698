//! `--format human`.

use std::io::{self, Write};

use rayward_core::finding::count;
use rayward_core::report::snippet;

use crate::check::{Run, Totals};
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

/// The closing lines: what was found, what was left out, and what was assumed.
pub fn summary(out: &mut Output, run: &Run) -> io::Result<()> {
    let totals = run.totals();
    if totals.checked > 0 {
        let (objects, files) = (count(totals.checked, "object"), count(totals.files, "file"));
        writeln!(out, "Checked {objects} in {files}: {}.", verdict(out, &totals))?;
    }
    for line in [fixable(run), baselined(run), skipped(run, &totals), assumed(run)].into_iter().flatten() {
        writeln!(out, "{}", out.paint(style::DIM, format_args!("{line}.")))?;
    }
    Ok(())
}

fn verdict(out: &Output, totals: &Totals) -> String {
    let kinds = [
        (totals.errors, "error", style::ERROR),
        (totals.warnings, "warning", style::WARNING),
        (totals.infos, "info", style::BOLD),
    ];
    let found = kinds.into_iter().filter(|(number, ..)| *number > 0);
    let found = joined(found.map(|(number, noun, style)| out.paint(style, count(number, noun))));
    found.unwrap_or_else(|| out.paint(style::GOOD, "no problems"))
}

fn fixable(run: &Run) -> Option<String> {
    let fixes =
        |safe| run.findings().filter(|finding| finding.fix.as_ref().is_some_and(|fix| fix.safe == safe)).count();
    match (fixes(true), fixes(false)) {
        (0, 0) => None,
        (safe, 0) => Some(format!("`--fix` repairs {safe}")),
        (0, guessed) => Some(format!("`--fix --unsafe-fixes` repairs {guessed}, by guessing what was meant")),
        (safe, guessed) => Some(format!("`--fix` repairs {safe}, and {guessed} more with `--unsafe-fixes`")),
    }
}

fn baselined(run: &Run) -> Option<String> {
    (run.baselined > 0).then(|| format!("The baseline hides {}", count(run.baselined, "finding")))
}

fn skipped(run: &Run, totals: &Totals) -> Option<String> {
    let files = run.skipped.iter().map(|(skip, number)| match skip {
        Skip::Unrelated => count(number, "unrelated file"),
        Skip::Template => count(number, "unrendered template"),
        Skip::Patch => count(number, "kustomize patch file"),
        Skip::Excluded => count(number, "excluded file"),
    });
    let objects = (totals.skipped > 0).then(|| count(totals.skipped, "other object"));
    joined(objects.into_iter().chain(files)).map(|parts| format!("Skipped {parts}"))
}

fn assumed(run: &Run) -> Option<String> {
    let assumed: Vec<_> = run.assumed().iter().map(ToString::to_string).collect();
    (!assumed.is_empty()).then(|| format!("Assumed {}", assumed.join("; ")))
}

fn joined(parts: impl Iterator<Item = String>) -> Option<String> {
    parts.reduce(|all, part| format!("{all}, {part}"))
}
