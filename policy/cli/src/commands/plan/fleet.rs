//! The lines that lead a long plan: the workloads in trouble, and the sums with their cost.

use std::io::{self, Write};

use rayward_core::plan::{Cost, Fleet, FleetMember, FleetSum, Headline, MOST_LISTED, Plan, money};

use super::human::{INDENT, headline};
use super::sizes;
use crate::terminal::{self, Output};

/// Fewer workloads than this are taken in at a glance without a summary.
const FEWEST_SUMMED: usize = 3;

pub fn write(out: &mut Output, plan: &Plan) -> io::Result<()> {
    let fleet = &plan.fleet;
    let total = &fleet.total;
    let has_sums = total.workloads >= FEWEST_SUMMED || total.cost.is_some();
    let has_many_nodes = plan.nodes.as_ref().is_some_and(|it| it.len() > MOST_LISTED);
    if !has_sums && !has_many_nodes {
        return Ok(());
    }
    headline(out, &Headline::of_fleet(plan))?;
    write_troubles(out, fleet)?;
    if has_sums {
        write_sums(out, "NAMESPACE", &fleet.namespaces, fleet)?;
        write_sums(out, "QUEUE", &fleet.queues, fleet)?;
        write_costs(out, fleet)?;
    }
    writeln!(out)
}

fn write_troubles(out: &mut Output, fleet: &Fleet) -> io::Result<()> {
    let row = |member: &FleetMember| {
        let trouble = member.trouble.as_ref()?;
        let head = if trouble.has_head {
            ", the head too"
        } else {
            ""
        };
        Some(vec![
            member.name.clone(),
            member.namespace.clone(),
            format!("{}{head}", trouble.pods),
            trouble.reason.clone(),
        ])
    };
    let rows: Vec<_> = fleet.workloads.iter().filter_map(row).collect();
    if rows.is_empty() {
        return Ok(());
    }
    let headings = ["WORKLOAD", "NAMESPACE", "PODS HELD UP", "FIRST CAUSE"];
    terminal::table(out, INDENT, &headings, &rows)?;
    writeln!(out)
}

fn write_sums(out: &mut Output, by: &str, sums: &[FleetSum], fleet: &Fleet) -> io::Result<()> {
    if sums.is_empty() {
        return Ok(());
    }
    let resources = sizes::resources(&fleet.total.sizes);
    let mut headings = [by, "WORKLOADS", "PODS"].map(str::to_owned).to_vec();
    headings.extend(resources.iter().map(|name| name.to_uppercase()));
    headings.extend(fleet.total.cost.as_ref().map(|_| cost_heading(fleet)));

    let row = |name: &str, sum: &FleetSum| {
        let mut cells = sizes::row(name, &sum.sizes, &resources);
        let workloads = match sum.in_trouble {
            0 => sum.workloads.to_string(),
            troubled => format!("{}, {troubled} in trouble", sum.workloads),
        };
        cells.insert(1, workloads);
        cells.extend(sum.cost.as_ref().map(cost_range));
        cells
    };
    let mut rows: Vec<_> = sums.iter().map(|sum| row(&sum.name, sum)).collect();
    let covers_all = sums.iter().map(|sum| sum.workloads).sum::<usize>() == fleet.total.workloads;
    if sums.len() > 1 && covers_all {
        rows.push(row("total", &fleet.total));
    }
    let headings: Vec<_> = headings.iter().map(String::as_str).collect();
    terminal::table(out, INDENT, &headings, &rows)
}

fn write_costs(out: &mut Output, fleet: &Fleet) -> io::Result<()> {
    let row = |member: &FleetMember| {
        let cost = cost_range(member.cost.as_ref()?);
        Some(vec![member.name.clone(), cost])
    };
    let rows: Vec<_> = fleet.workloads.iter().filter_map(row).collect();
    // The cost of a single workload is its namespace's.
    if rows.len() < 2 {
        return Ok(());
    }
    writeln!(out)?;
    terminal::table(out, INDENT, &["WORKLOAD", &cost_heading(fleet)], &rows)
}

fn cost_heading(fleet: &Fleet) -> String {
    format!("{} PER HOUR", fleet.currency.as_deref().unwrap_or("COST"))
}

/// The three costs, or one if they are the same, and what they leave out.
fn cost_range(cost: &Cost) -> String {
    let mut text = money(Some(cost.min));
    if cost.max != Some(cost.min) {
        text += &format!(" / {} / {}", money(Some(cost.desired)), money(cost.max));
    }
    for resource in &cost.unpriced {
        text += &format!(" + {resource}");
    }
    text
}
