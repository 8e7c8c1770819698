//! The table of gangs and their queues.

use std::io::{self, Write};

use rayward_core::plan::{Amounts, Gang, Headline};

use super::human::{INDENT, headline, remarks};
use crate::terminal::{self, Output};

const HEADINGS: [&str; 6] = [
    "CLUSTER",
    "QUEUE",
    "VERDICT",
    "NEEDS",
    "QUEUE HAS LEFT",
    "SHORT OF",
];

pub fn write(out: &mut Output, gangs: &[Gang]) -> io::Result<()> {
    headline(out, &Headline::of_gangs(gangs))?;
    let rows: Vec<_> = gangs.iter().map(row).collect();
    terminal::table(out, INDENT, &HEADINGS, &rows)?;
    for gang in gangs {
        let mut lines = gang.describe_flavors();
        lines.extend_from_slice(&gang.reasons);
        remarks(out, &gang.name, &lines)?;
    }
    writeln!(out)
}

fn row(gang: &Gang) -> Vec<String> {
    // Kueue sizes only a workload that gets in line, and has no queue without limits.
    let is_unsized = gang.kueue.as_ref().is_some_and(|it| it.pod_sets.is_empty());
    let (mut needs, mut left) = (String::new(), String::new());
    if !is_unsized {
        needs = gang.needs.to_string();
        if gang.queue.is_some() {
            left = describe_left(&gang.left);
        }
    }
    vec![
        gang.name.clone(),
        gang.queue.as_deref().unwrap_or("none").to_owned(),
        gang.describe_verdict(),
        needs,
        left,
        gang.short.join(", "),
    ]
}

/// Unlike the usual form of amounts, this shows `pods`, which a queue can limit too.
fn describe_left(amounts: &Amounts) -> String {
    let parts: Vec<_> = amounts
        .iter()
        .map(|(name, left)| format!("{} {name}", Amounts::readable(name, left)))
        .collect();
    if parts.is_empty() {
        "no limit".to_owned()
    } else {
        parts.join(", ")
    }
}
