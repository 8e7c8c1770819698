//! The table of gangs and their queues.

use std::collections::BTreeSet;
use std::io::{self, Write};

use rayward_core::finding::{count, list};
use rayward_core::plan::{Amounts, Gang, Verdict};

use super::human::{INDENT, heading, remarks};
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
    let starting = gangs
        .iter()
        .filter(|gang| gang.verdict == Verdict::Starts)
        .count();
    let mut outcome = format!("{starting} of {} can start", gangs.len());
    let pod_sets = gangs
        .iter()
        .flat_map(|gang| &gang.kueue)
        .flat_map(|it| &it.pod_sets);
    let gated = pod_sets.fold(0, |sum: i64, set| sum.saturating_add(set.gated));
    if gated > 0 {
        outcome += &format!(", with no quota for {}", count(gated, "added pod"));
    }
    heading(
        out,
        "Queues",
        &outcome,
        starting == gangs.len() && gated == 0,
    )?;
    let rows: Vec<_> = gangs.iter().map(row).collect();
    terminal::table(out, INDENT, &HEADINGS, &rows)?;
    for gang in gangs {
        let mut lines = describe_flavors(gang);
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
    let mut verdict = gang.verdict.name().to_owned();
    if gang.kueue.as_ref().is_some_and(|answer| !answer.certain) {
        verdict += " (depends)";
    }
    vec![
        gang.name.clone(),
        gang.queue.as_deref().unwrap_or("none").to_owned(),
        verdict,
        needs,
        left,
        gang.short.join(", "),
    ]
}

/// One line for each choice of flavors, with the groups that have it.
fn describe_flavors(gang: &Gang) -> Vec<String> {
    let Some(answer) = &gang.kueue else {
        return Vec::new();
    };
    let mut choices: Vec<(BTreeSet<&String>, Vec<&String>)> = Vec::new();
    for set in &answer.pod_sets {
        let by_resource = answer.flavors.get(&set.name).into_iter().flatten();
        let flavors: BTreeSet<_> = by_resource.map(|(_, flavor)| flavor).collect();
        match choices.iter_mut().find(|(other, _)| *other == flavors) {
            Some((_, groups)) => groups.push(&set.name),
            None if flavors.is_empty() => {}
            None => choices.push((flavors, vec![&set.name])),
        }
    }
    let mut lines = Vec::new();
    for (flavors, groups) in choices {
        let noun = if flavors.len() == 1 {
            "flavor"
        } else {
            "flavors"
        };
        lines.push(format!(
            "{noun} {} for {}",
            list(flavors, "and"),
            list(groups, "and")
        ));
    }
    lines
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
