//! The table of a service's deployments.

use std::io::{self, Write};

use rayward_core::plan::{DeploymentReplicas, Headline, ServiceGroups, ServiceReplicas};

use super::human::{INDENT, headline, remarks};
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
    headline(out, &Headline::of_service(service, groups))?;
    let rows: Vec<_> = deployments.iter().map(row).collect();
    terminal::table(out, INDENT, &HEADINGS, &rows)?;
    for deployment in deployments {
        remarks(out, &deployment.name, deployment.short.as_slice())?;
    }
    writeln!(out)
}

fn row(deployment: &DeploymentReplicas) -> Vec<String> {
    let strategy = deployment.describe_strategy();
    vec![
        deployment.name.clone(),
        deployment.describe_replicas(),
        deployment.replicas_that_fit.to_string(),
        deployment.describe_bundles(),
        strategy.unwrap_or_else(|| "-".to_owned()),
        describe_groups(deployment),
    ]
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
