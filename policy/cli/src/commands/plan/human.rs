//! The plan as short tables, one part after another.

use std::io::{self, Write};

use rayward_core::plan::{Headline, Plan};

use super::{autoscale, fleet, gangs, nodes, placement, quotas, serve, sizes};
use crate::terminal::{Output, printable, style};

pub const INDENT: &str = "  ";

pub fn write(out: &mut Output, plan: &Plan) -> io::Result<()> {
    fleet::write(out, plan)?;
    for cluster in &plan.sizes {
        sizes::write(out, cluster)?;
    }
    for (service, groups) in plan.serve.iter().zip(&plan.serve_groups) {
        serve::write(out, service, groups)?;
    }
    if let Some(gangs) = &plan.gangs {
        gangs::write(out, gangs)?;
    }
    for cluster in plan.quotas.iter().flatten() {
        quotas::write(out, cluster, plan)?;
    }
    for cluster in plan.placement.iter().flatten() {
        placement::write(out, cluster, plan)?;
    }
    nodes::write(out, plan)?;
    // Serve's own table has told what the autoscaler does about its replicas.
    if let Some(answer) = &plan.autoscale
        && !answer.is_for_serve
    {
        autoscale::write(out, answer)?;
    }
    for cluster in &plan.first_pods {
        quotas::write_first_pods(out, cluster)?;
    }
    for note in &plan.notes {
        let line = out.paint(style::DIM, format_args!("note: {note}"));
        writeln!(out, "{line}")?;
    }
    Ok(())
}

/// The line that opens a part: what it is about, and how it ends.
pub fn heading(out: &mut Output, title: &str, outcome: &str, is_good: bool) -> io::Result<()> {
    let outcome = out.paint(if is_good { style::GOOD } else { style::WARNING }, outcome);
    writeln!(out, "{}: {outcome}", out.paint(style::NAME, title))
}

/// The same in the core's words.
pub fn headline(out: &mut Output, line: &Headline) -> io::Result<()> {
    heading(out, &line.title, &line.outcome, line.is_good)
}

/// Remarks on one row of the table above.
pub fn remarks(out: &mut Output, row: &str, remarks: &[String]) -> io::Result<()> {
    if remarks.is_empty() {
        return Ok(());
    }
    let title = out.paint(style::BOLD, format_args!("{row}:"));
    writeln!(out, "{INDENT}{title}")?;
    for remark in remarks {
        writeln!(out, "{INDENT}{INDENT}- {}", printable(remark))?;
    }
    Ok(())
}
