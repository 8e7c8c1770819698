//! The table of a cluster's running and pending pods.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rayward_core::finding::count;
use rayward_core::plan::{ClusterPlacement, GroupPlacement};

use super::human::{INDENT, remarks, step_heading};
use crate::terminal::{self, Output};

/// More nodes or domains than this are summed up rather than listed.
pub const MOST_LISTED: usize = 6;
const HEADINGS: [&str; 5] = ["GROUP", "RUNNING", "PENDING", "COUNTS", "FOR EXAMPLE ON"];

pub fn write(out: &mut Output, cluster: &ClusterPlacement, beyond: &[String]) -> io::Result<()> {
    let sum = |pods: fn(&GroupPlacement) -> i64| {
        cluster.groups.iter().map(pods).fold(0, i64::saturating_add)
    };
    let running = sum(|group| group.running);
    let pending = sum(GroupPlacement::without_node);
    let on_new_nodes = sum(|group| group.pending - group.without_node());
    let is_certain = cluster.groups.iter().all(is_certain);
    let doubt = if is_certain { "" } else { " (depends)" };
    let title = format!("Placement of {}", cluster.name);
    let added = match on_new_nodes {
        0 => String::new(),
        pods => format!("{pods} on new nodes, "),
    };
    let outcome = format!("{running} running, {added}{pending} pending{doubt}");
    step_heading(out, &title, outcome, pending == 0 && is_certain, beyond)?;

    let mut headings = HEADINGS.to_vec();
    let mut rows: Vec<_> = cluster.groups.iter().map(row).collect();
    if on_new_nodes > 0 {
        headings.insert(2, "ON NEW NODES");
        for (row, group) in rows.iter_mut().zip(&cluster.groups) {
            row.insert(2, pods_by_pool(group));
        }
    }
    terminal::table(out, INDENT, &headings, &rows)?;
    for group in &cluster.groups {
        let mut lines = group.reasons.clone();
        lines.extend(
            group
                .new_nodes
                .iter()
                .flat_map(|added| added.reasons.clone()),
        );
        for (key, counts) in &group.domains {
            lines.push(format!("per `{key}`: {}", pods_by_name(counts, "domain")));
        }
        remarks(out, &group.name, &lines)?;
    }
    writeln!(out)
}

fn is_certain(group: &GroupPlacement) -> bool {
    group.certain && group.new_nodes.as_ref().is_none_or(|added| added.certain)
}

/// `4 in gpu (2 nodes), 1 in spot`.
fn pods_by_pool(group: &GroupPlacement) -> String {
    let mut parts = Vec::new();
    for (pool, share) in group.new_nodes.iter().flat_map(|added| &added.pools) {
        parts.push(match share.nodes {
            Some(nodes) if nodes > 0 => {
                format!("{} in {pool} ({})", share.pods, count(nodes, "node"))
            }
            _ => format!("{} in {pool}", share.pods),
        });
    }
    if parts.is_empty() {
        return "0".to_owned();
    }
    parts.join(", ")
}

fn row(group: &GroupPlacement) -> Vec<String> {
    let certainty = if is_certain(group) {
        "certain"
    } else {
        "depends"
    };
    vec![
        group.name.clone(),
        group.running.to_string(),
        group.without_node().to_string(),
        certainty.to_owned(),
        pods_by_name(&group.nodes, "node"),
    ]
}

/// `a: 1, b: 2`, or for a long list `40 nodes with 1 to 2 each`.
fn pods_by_name(counts: &BTreeMap<String, i64>, noun: &str) -> String {
    if counts.len() <= MOST_LISTED {
        let entries = counts.iter().map(|(name, pods)| format!("{name}: {pods}"));
        return entries.collect::<Vec<_>>().join(", ");
    }
    let fewest = counts.values().min().unwrap_or(&0);
    let most = counts.values().max().unwrap_or(&0);
    let each = if fewest == most {
        most.to_string()
    } else {
        format!("{fewest} to {most}")
    };
    format!("{} with {each} each", count(counts.len(), noun))
}
