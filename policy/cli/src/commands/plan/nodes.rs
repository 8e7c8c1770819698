//! The table of many nodes, with the equal ones folded.

use std::io::{self, Write};

use rayward_core::finding::count;
use rayward_core::plan::{Amounts, EqualNodes, MOST_LISTED, Plan};

use super::human::{INDENT, heading};
use crate::terminal::{self, Output};

const MOST_ROWS: usize = 12;
const HEADINGS: [&str; 6] = [
    "NODES",
    "ZONE",
    "EACH HAS",
    "REQUESTED",
    "PLANNED PODS",
    "TAINTS",
];

/// Few nodes need no table, since the placement names them.
pub fn write(out: &mut Output, plan: &Plan) -> io::Result<()> {
    let nodes = plan.nodes.as_ref().map_or(0, Vec::len);
    if nodes <= MOST_LISTED {
        return Ok(());
    }
    let folded = plan.folded_nodes();
    let outcome = format!("{nodes} of {}", count(folded.len(), "kind"));
    heading(out, "Nodes", &outcome, true)?;
    let rows: Vec<_> = folded.iter().take(MOST_ROWS).map(row).collect();
    terminal::table(out, INDENT, &HEADINGS, &rows)?;
    if folded.len() > MOST_ROWS {
        let rest = count(folded.len() - MOST_ROWS, "more kind");
        writeln!(out, "{INDENT}and {rest}, which `--format json` lists")?;
    }
    writeln!(out)
}

fn row(equals: &EqualNodes<'_>) -> Vec<String> {
    let first = equals.nodes[0];
    let mut has = Vec::new();
    let mut requested = Vec::new();
    for (resource, each) in first.allocatable.iter() {
        let used = equals.requested.of(resource);
        // Real nodes list much that no pod asks for, such as sizes of huge pages.
        let matters = ["cpu", "memory"].contains(&resource) || resource.contains('/');
        if !matters || each.is_zero() {
            continue;
        }
        let percent = 100.0 * used.to_f64() / equals.allocatable.of(resource).to_f64();
        has.push(format!("{} {resource}", Amounts::readable(resource, each)));
        requested.push(format!("{percent:.0}%"));
    }
    vec![
        equals.name(),
        first.zone.clone().unwrap_or_else(|| "-".to_owned()),
        has.join(", "),
        requested.join(", "),
        equals.planned_pods.to_string(),
        first.taints.join(", "),
    ]
}
