//! `--format human`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rayward_core::finding::{Severity, count};
use rayward_core::operator::Found;
use rayward_core::report::{Closing, assumed_chart};

use super::Shown;
use crate::check::Run;
use crate::host;
use crate::input::Skip;
use crate::terminal::{Output, Snippets, style};

/// So many snippets are drawn side by side, and then written.
const BATCH: usize = 1024;
/// So many paths are named in one line. The rest are counted.
const NAMED: usize = 5;

pub fn write(out: &mut Output, run: &Run, shown: Shown) -> io::Result<()> {
    let findings: Vec<_> = shown.of(run).collect();
    let snippets = Snippets::new(out);
    let host = out.host();
    for batch in findings.chunks(BATCH) {
        let of_files = batch.chunk_by(|(one, _), (other, _)| std::ptr::eq(*one, *other));
        let of_files: Vec<_> = of_files.collect();
        let drawn = host::map(host, &of_files, |of_file| {
            let text = of_file[0].0.text_again(host);
            host::map(host, of_file, |(_, finding)| snippets.draw(finding, &text))
        });
        for snippet in drawn.iter().flatten() {
            writeln!(out, "{snippet}\n")?;
        }
    }
    summary(out, run, shown)
}

/// The closing lines.
pub fn summary(out: &mut Output, run: &Run, shown: Shown) -> io::Result<()> {
    if shown == Shown::Failures {
        return Ok(());
    }
    let mut numbers = BTreeMap::<Skip, usize>::new();
    for skipped in &run.skipped {
        *numbers.entry(skipped.reason).or_default() += 1;
    }
    let skipped_files = numbers
        .into_iter()
        .map(|(skip, number)| count(number, noun(skip)))
        .collect();
    let closing = Closing {
        summary: run.summary(),
        findings: run.findings().collect(),
        assumed: run.assumed(),
        skipped_files,
        fix_trial: run.fix_trial,
    };
    let gravest = run.findings().map(|finding| finding.severity).max();
    let style = gravest.map_or(style::GOOD, style::of_severity);
    if let Some(verdict) = closing.verdict() {
        writeln!(out, "{}", out.paint(style, verdict))?;
    }
    let mut remarks = Vec::new();
    if shown == Shown::Usual && run.count(Severity::Info) > 0 {
        remarks.push("`--infos` lists the infos.".to_owned());
    }
    if run.fixed() > 0 {
        remarks.push(format!("Made {}.", count(run.fixed(), "repair")));
    }
    if run.baselined > 0 {
        remarks.push(format!(
            "The baseline hides {}.",
            count(run.baselined, "finding")
        ));
    }
    remarks.extend(closing.remarks());
    remarks.extend(run.found.iter().map(Found::remark));
    if !run.rival_operators.is_empty() {
        remarks.push(format!(
            "The operators at {} differ, so none was assumed; a rayward.yaml can name each.",
            first_few(&run.rival_operators)
        ));
    }
    let without_version = run.without_version();
    if !without_version.is_empty() {
        remarks.push(assumed_chart(&first_few(&without_version)));
    }
    remarks.extend(left_out(run));
    for remark in remarks {
        writeln!(out, "{}", out.paint(style::DIM, remark))?;
    }
    Ok(())
}

/// A line for each reason why files with signs of Ray were not checked, and one for where more of
/// them may be.
fn left_out(run: &Run) -> Vec<String> {
    let mut by_reason = BTreeMap::<Skip, Vec<String>>::new();
    for skipped in run.skipped_ray_files() {
        by_reason
            .entry(skipped.reason)
            .or_default()
            .push(skipped.file.clone());
    }
    let line = |(skip, files): (&Skip, &Vec<_>)| {
        format!("Not checked ({}): {}.", skip.cause(), first_few(files))
    };
    let mut lines: Vec<_> = by_reason.iter().map(line).collect();
    if !run.unsearched.is_empty() {
        lines.push(format!(
            "Not fully searched for Ray files: {}.",
            first_few(&run.unsearched)
        ));
    }
    lines
}

fn first_few(paths: &[String]) -> String {
    if paths.len() <= NAMED {
        return paths.join(", ");
    }
    format!(
        "{} and {} more",
        paths[..NAMED].join(", "),
        paths.len() - NAMED
    )
}

fn noun(skip: Skip) -> &'static str {
    match skip {
        Skip::Unrelated => "unrelated file",
        Skip::Template => "unrendered template",
        Skip::Patch => "kustomize patch file",
        Skip::Values => "chart values file",
        Skip::Excluded => "excluded file",
        Skip::Ignored => "ignored file",
        Skip::Linked => "linked file",
        Skip::Tools => "overlay or chart file",
        Skip::Cluster => "cluster file",
    }
}
