//! The table of a cluster's running and pending pods.

use std::io::{self, Write};

use rayward_core::plan::{ClusterPlacement, GroupPlacement, Headline, Plan, certainty};

use super::human::{INDENT, headline, remarks};
use crate::terminal::{self, Output};

const HEADINGS: [&str; 5] = ["GROUP", "RUNNING", "PENDING", "COUNTS", "FOR EXAMPLE ON"];

pub fn write(out: &mut Output, cluster: &ClusterPlacement, plan: &Plan) -> io::Result<()> {
    headline(out, &Headline::of_placement(cluster, plan))?;
    let mut headings = HEADINGS.to_vec();
    let mut rows: Vec<_> = cluster.groups.iter().map(row).collect();
    if cluster.on_new_nodes() > 0 {
        headings.insert(2, "ON NEW NODES");
        for (row, group) in rows.iter_mut().zip(&cluster.groups) {
            row.insert(2, group.describe_new_nodes());
        }
    }
    terminal::table(out, INDENT, &headings, &rows)?;
    for group in &cluster.groups {
        remarks(out, &group.name, &group.remarks())?;
    }
    writeln!(out)
}

fn row(group: &GroupPlacement) -> Vec<String> {
    vec![
        group.name.clone(),
        group.running.to_string(),
        group.without_node().to_string(),
        certainty(group.is_certain()).to_owned(),
        group.describe_nodes(),
    ]
}
