//! The answer for a terminal.

use std::io::{self, Write};

use rayward_core::diff::{Change, Costs};
use rayward_core::report::Diagnostic;

use super::FailOn;
use super::answer::{Answer, Resource, position};
use super::side::Side;
use crate::terminal::{self, Output, Snippets, printable, style};

const INDENT: &str = "  ";

pub fn write(out: &mut Output, answer: &Answer, old: &Side, new: &Side) -> io::Result<()> {
    for resource in answer.changed() {
        write_resource(out, resource)?;
        writeln!(out)?;
        write_findings(out, &resource.change.findings, new)?;
    }
    write_findings(out, &answer.findings, new)?;
    if !answer.unreadable.is_empty() {
        let heading = "Not all of the old side can be read, so what runs may look new:";
        writeln!(out, "{}", out.paint(style::WARNING, heading))?;
        write_findings(out, &answer.unreadable, old)?;
    }
    if let Some(costs) = &answer.cost {
        write_costs(out, costs)?;
    }
    for skipped in &answer.not_compared {
        let label = out.paint(style::WARNING, "not compared");
        let file = printable(&skipped.file);
        writeln!(out, "{label}: {file}: {}", skipped.reason)?;
    }
    for assumption in answer.assumptions() {
        let line = out.paint(style::DIM, format_args!("assumed: {assumption}"));
        writeln!(out, "{line}")?;
    }
    writeln!(out, "{}", answer.tally())
}

fn write_resource(out: &mut Output, resource: &Resource) -> io::Result<()> {
    let change = &resource.change;
    let tone = if resource.reaches(FailOn::Restart) {
        style::ERROR
    } else if resource.reaches(FailOn::Stale) {
        style::WARNING
    } else {
        style::GOOD
    };
    let title = out.paint(style::NAME, title(change));
    writeln!(out, "{title}: {}", out.paint(tone, &change.summary))?;

    write_groups(out, change)?;
    for (fate, titles) in change.objects_by_fate() {
        write_item(out, fate, &titles.join(", "))?;
    }
    for (heading, causes) in change.causes_by_heading() {
        writeln!(out, "{INDENT}{}:", out.paint(style::BOLD, heading))?;
        for cause in causes {
            let line = printable(&format!("{}: {}", position(cause), cause.message));
            writeln!(out, "{INDENT}{INDENT}{line}")?;
            if let Some(help) = &cause.help {
                writeln!(out, "{INDENT}{INDENT}{INDENT}help: {}", printable(help))?;
            }
        }
    }
    if change.has_peak() {
        write_item(out, "Peak", &change.peak.to_string())?;
    }
    if let Some(fit) = &resource.peak_fit {
        let tone = if fit.fits { style::GOOD } else { style::ERROR };
        writeln!(out, "{INDENT}{INDENT}{}", out.paint(tone, fit.sentence()))?;
        for reason in &fit.reasons {
            writeln!(out, "{INDENT}{INDENT}- {}", printable(reason))?;
        }
    }
    Ok(())
}

fn write_costs(out: &mut Output, costs: &Costs) -> io::Result<()> {
    writeln!(out, "{}:", out.paint(style::NAME, costs.title()))?;
    let headings = Costs::HEADINGS.map(str::to_uppercase);
    let headings = headings.each_ref().map(String::as_str);
    terminal::table(out, INDENT, &headings, &costs.rows())?;
    if let Some(gap) = costs.gap() {
        writeln!(out, "{INDENT}{}", out.paint(style::WARNING, gap))?;
    }
    writeln!(out)
}

fn title(change: &Change) -> String {
    match change.namespace.as_str() {
        "default" => change.object.clone(),
        namespace => format!("{} in namespace {namespace}", change.object),
    }
}

fn write_groups(out: &mut Output, change: &Change) -> io::Result<()> {
    if change.groups.is_empty() {
        return Ok(());
    }
    let mut rows = Vec::new();
    for (name, pods) in &change.groups {
        let mut row = vec![name.clone()];
        let counts = [pods.kept, pods.stale, pods.deleted, pods.created];
        row.extend(counts.map(|count| count.to_string()));
        rows.push(row);
    }
    let headings = ["GROUP", "KEPT", "STALE", "DELETED", "CREATED"];
    terminal::table(out, INDENT, &headings, &rows)
}

fn write_item(out: &mut Output, label: &str, text: &str) -> io::Result<()> {
    let label = out.paint(style::BOLD, label);
    writeln!(out, "{INDENT}{label}: {}", printable(text))
}

fn write_findings(out: &mut Output, findings: &[Diagnostic], side: &Side) -> io::Result<()> {
    let snippets = Snippets::new(out);
    for finding in findings {
        let text = side.written_text(&finding.file);
        writeln!(out, "{}\n", snippets.draw(finding, text))?;
    }
    Ok(())
}
