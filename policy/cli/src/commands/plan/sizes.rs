//! The table of a cluster's sizes, and the sum that makes its gang.

use std::io::{self, Write};

use rayward_core::finding::count;
use rayward_core::plan::{Amounts, ClusterSizes, GangSize, Size, Sizes};

use super::human::{INDENT, remarks};
use crate::terminal::{self, Output, style};

pub fn write(out: &mut Output, cluster: &ClusterSizes) -> io::Result<()> {
    let title = out.paint(
        style::NAME,
        format_args!("{} {}", cluster.kind, cluster.name),
    );
    writeln!(out, "{title}: requests at minimum / desired / maximum size")?;

    let resources = resources(&cluster.total);
    let upper_case: Vec<_> = resources.iter().map(|name| name.to_uppercase()).collect();
    let mut headings = vec!["GROUP", "PODS"];
    headings.extend(upper_case.iter().map(String::as_str));

    let mut rows = Vec::new();
    for group in &cluster.groups {
        rows.push(row(&group.name, &group.sizes, &resources));
    }
    rows.push(row("total", &cluster.total, &resources));
    terminal::table(out, INDENT, &headings, &rows)?;

    if let Some(gang) = &cluster.gang {
        let title = format!("gang for {}", gang.scheduler);
        remarks(out, &title, &terms_and_sum(gang))?;
    }
    writeln!(out)
}

/// The resources that get a column. CPU and memory come first.
pub fn resources(total: &Sizes) -> Vec<&str> {
    let requested = total.desired.resources.iter();
    let mut resources: Vec<_> = requested.map(|(name, _)| name).collect();
    resources.sort_by_key(|name| !["cpu", "memory"].contains(name));
    resources
}

pub fn row(name: &str, sizes: &Sizes, resources: &[&str]) -> Vec<String> {
    let mut cells = vec![name.to_owned(), range(sizes, |size| size.pods.to_string())];
    for resource in resources {
        if sizes.desired.resources.get(resource).is_some() {
            let amount = |size: &Size| Amounts::readable(resource, size.resources.of(resource));
            cells.push(range(sizes, amount));
        } else {
            cells.push("-".to_owned());
        }
    }
    cells
}

/// The three values, or one if they are the same.
fn range(sizes: &Sizes, value: impl Fn(&Size) -> String) -> String {
    let min = value(&sizes.min);
    let desired = value(&sizes.desired);
    let max = match &sizes.max {
        Some(max) => value(max),
        None => "no limit".to_owned(),
    };
    if min == max {
        min
    } else {
        format!("{min} / {desired} / {max}")
    }
}

fn terms_and_sum(gang: &GangSize) -> Vec<String> {
    let mut lines = Vec::new();
    for part in &gang.parts {
        lines.push(format!("{}: {} x ({})", part.name, part.pods, part.each));
    }
    let pods = count(gang.total.pods, "pod");
    lines.push(format!("in all: {pods} with {}", gang.total.resources));
    if let Some(cause) = &gang.ignored {
        lines.push(format!("the whole gang is ignored, since {cause}"));
    }
    lines
}
