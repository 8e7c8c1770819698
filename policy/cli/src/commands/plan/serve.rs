//! The table of a service's deployments.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rayward_core::finding::count;
use rayward_core::plan::{DeploymentReplicas, ServiceGroups, ServiceReplicas};

use super::human::{INDENT, heading, remarks};
use crate::terminal::{self, Output};

const HEADINGS: [&str; 6] = [
    "DEPLOYMENT",
    "REPLICAS",
    "FIT",
    "EACH RESERVES",
    "STRATEGY",
    "FOR EXAMPLE ON",
];

pub fn write(
    out: &mut Output,
    service: &ServiceReplicas,
    groups: &ServiceGroups,
) -> io::Result<()> {
    let deployments = &service.deployments;
    let unfit = deployments.iter().filter(|each| !each.fits).count();
    let mut outcome = if unfit == 0 {
        "every minimum fits".to_owned()
    } else {
        format!(
            "{unfit} of {} cannot start in full",
            count(deployments.len(), "deployment")
        )
    };
    let grown = groups.groups.iter().filter(|group| group.added > 0);
    let growth: Vec<_> = grown
        .map(|group| format!("{} +{}", group.name, group.added))
        .collect();
    if !growth.is_empty() {
        outcome += &format!("; the autoscaler adds {}", growth.join(", "));
    }
    heading(
        out,
        &format!("Serve on {}", service.name),
        &outcome,
        unfit == 0,
    )?;

    let rows: Vec<_> = deployments.iter().map(row).collect();
    terminal::table(out, INDENT, &HEADINGS, &rows)?;
    for deployment in deployments {
        remarks(out, &deployment.name, deployment.short.as_slice())?;
    }
    writeln!(out)
}

fn row(deployment: &DeploymentReplicas) -> Vec<String> {
    let (min, max) = (deployment.min_replicas, deployment.max_replicas);
    let replicas = if min == max {
        min.to_string()
    } else {
        format!("{min} to {max}")
    };
    let mut strategy = deployment.strategy.unwrap_or("-").to_owned();
    if let Some(size) = deployment.gang_size {
        strategy += &format!(", {size} replicas at a time");
    }
    vec![
        deployment.name.clone(),
        replicas,
        deployment.replicas_that_fit.to_string(),
        describe_bundles(deployment),
        strategy,
        describe_groups(deployment),
    ]
}

/// For example, `(1 CPU, 1 GPU) + 3 x (1 GPU)`.
fn describe_bundles(deployment: &DeploymentReplicas) -> String {
    let mut parts = Vec::new();
    for run in deployment.bundles.chunk_by(|one, other| one == other) {
        let amounts = describe_amounts(&run[0]);
        parts.push(match run.len() {
            1 => format!("({amounts})"),
            copies => format!("{copies} x ({amounts})"),
        });
    }
    let unlisted = deployment.bundle_count - deployment.bundles.len() as i64;
    if unlisted > 0 {
        parts.push(format!("{unlisted} more"));
    }
    parts.join(" + ")
}

fn describe_amounts(bundle: &BTreeMap<String, f64>) -> String {
    let amounts = bundle.iter().map(|(name, amount)| {
        // The amount of a type of accelerator means nothing.
        match name.strip_prefix("accelerator_type:") {
            Some(accelerator) => format!("on {accelerator}"),
            None => format!("{amount} {name}"),
        }
    });
    amounts.collect::<Vec<_>>().join(", ")
}

fn describe_groups(deployment: &DeploymentReplicas) -> String {
    let mut groups: Vec<_> = deployment
        .layout
        .iter()
        .map(|place| place.group.as_str())
        .collect();
    groups.sort_unstable();
    groups.dedup();
    groups.join(", ")
}
