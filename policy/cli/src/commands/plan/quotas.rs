//! The tables of the Pods that a namespace admits, and of the groups that are at zero.

use std::io::{self, Write};

use rayward_core::plan::{
    ClusterFirstPods, ClusterQuota, FirstPod, GroupQuota, Headline, Plan, certainty,
};

use super::human::{INDENT, headline, remarks};
use crate::terminal::{self, Output};

const HEADINGS: [&str; 4] = ["GROUP", "CREATED", "REFUSED", "COUNTS"];

pub fn write(out: &mut Output, cluster: &ClusterQuota, plan: &Plan) -> io::Result<()> {
    headline(out, &Headline::of_quotas(cluster, plan))?;
    let rows: Vec<_> = cluster.groups.iter().map(row).collect();
    terminal::table(out, INDENT, &HEADINGS, &rows)?;
    for group in &cluster.groups {
        remarks(out, &group.name, &group.reasons)?;
    }
    writeln!(out)
}

fn row(group: &GroupQuota) -> Vec<String> {
    vec![
        group.name.clone(),
        group.created.to_string(),
        group.refused.to_string(),
        certainty(group.certain).to_owned(),
    ]
}

pub fn write_first_pods(out: &mut Output, cluster: &ClusterFirstPods) -> io::Result<()> {
    headline(out, &Headline::of_first_pods(cluster))?;
    let row = |group: &FirstPod| vec![group.name.clone(), group.describe().to_owned()];
    let rows: Vec<_> = cluster.groups.iter().map(row).collect();
    terminal::table(out, INDENT, &["GROUP", "FIRST POD"], &rows)?;
    for group in &cluster.groups {
        remarks(out, &group.name, &group.reasons)?;
    }
    writeln!(out)
}
