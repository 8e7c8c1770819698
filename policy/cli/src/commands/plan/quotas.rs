//! The tables of the Pods that a namespace admits, and of the groups that are at zero.

use std::io::{self, Write};

use rayward_core::finding::count;
use rayward_core::plan::{ClusterFirstPods, ClusterQuota, FirstPod, GroupQuota};

use super::human::{INDENT, heading, remarks, step_heading};
use crate::terminal::{self, Output};

const HEADINGS: [&str; 4] = ["GROUP", "CREATED", "REFUSED", "COUNTS"];

pub fn write(out: &mut Output, cluster: &ClusterQuota, beyond: &[String]) -> io::Result<()> {
    let sum =
        |pods: fn(&GroupQuota) -> i64| cluster.groups.iter().map(pods).fold(0, i64::saturating_add);
    let created = sum(|group| group.created);
    let refused = sum(|group| group.refused);
    let is_certain = cluster.groups.iter().all(|group| group.certain);
    let mut outcome = format!("{created} created, {refused} refused");
    if !is_certain {
        outcome += " (depends)";
    }
    if !cluster.refused_objects.is_empty() {
        let objects = count(cluster.refused_objects.len(), "other object");
        outcome += &format!("; {objects} refused");
    }
    let title = format!("Quotas of {}", cluster.name);
    step_heading(out, &title, outcome, cluster.fits() && is_certain, beyond)?;

    let rows: Vec<_> = cluster.groups.iter().map(row).collect();
    terminal::table(out, INDENT, &HEADINGS, &rows)?;
    for group in &cluster.groups {
        remarks(out, &group.name, &group.reasons)?;
    }
    writeln!(out)
}

fn row(group: &GroupQuota) -> Vec<String> {
    let certainty = if group.certain { "certain" } else { "depends" };
    vec![
        group.name.clone(),
        group.created.to_string(),
        group.refused.to_string(),
        certainty.to_owned(),
    ]
}

pub fn write_first_pods(out: &mut Output, cluster: &ClusterFirstPods) -> io::Result<()> {
    let starting = cluster.groups.iter().filter(|group| group.starts).count();
    let all = cluster.groups.len();
    let title = format!("Groups at zero in {}", cluster.name);
    let outcome = format!("{starting} of {all} could get a first pod");
    heading(out, &title, &outcome, starting == all)?;

    let row = |group: &FirstPod| {
        let verdict = if group.starts { "runs" } else { "does not run" };
        vec![group.name.clone(), verdict.to_owned()]
    };
    let rows: Vec<_> = cluster.groups.iter().map(row).collect();
    terminal::table(out, INDENT, &["GROUP", "FIRST POD"], &rows)?;
    for group in &cluster.groups {
        remarks(out, &group.name, &group.reasons)?;
    }
    writeln!(out)
}
