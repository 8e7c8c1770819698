//! What is said of one gang, group, deployment or kind of node.

use std::collections::{BTreeMap, BTreeSet};

use rayward_base::finding::{count, list};

use super::MOST_LISTED;
use crate::{DeploymentReplicas, EqualNodes, FirstPod, Gang, GroupPlacement};

impl Gang {
    /// The verdict, and whether it could be another.
    pub fn describe_verdict(&self) -> String {
        let doubt = if self.is_certain() { "" } else { " (depends)" };
        format!("{}{doubt}", self.verdict.name())
    }

    /// One line for each choice of flavors, with the groups that have it.
    pub fn describe_flavors(&self) -> Vec<String> {
        let Some(answer) = &self.kueue else {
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
}

impl GroupPlacement {
    /// The running pods by node.
    pub fn describe_nodes(&self) -> String {
        pods_by_name(&self.nodes, "node")
    }

    /// For example, `4 in gpu (2 nodes), 1 in spot`.
    pub fn describe_new_nodes(&self) -> String {
        let mut parts = Vec::new();
        for (pool, share) in self.new_nodes.iter().flat_map(|added| &added.pools) {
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

    /// What the nodes and the pools say of it, and how it is spread.
    pub fn remarks(&self) -> Vec<String> {
        let mut lines = self.reasons.clone();
        if let Some(added) = &self.new_nodes {
            lines.extend_from_slice(&added.reasons);
        }
        for (key, counts) in &self.domains {
            lines.push(format!("per `{key}`: {}", pods_by_name(counts, "domain")));
        }
        lines
    }
}

/// `a: 1, b: 2`, or for a long list `40 nodes with 1 to 2 each`.
fn pods_by_name(counts: &BTreeMap<String, i64>, noun: &str) -> String {
    if counts.len() <= MOST_LISTED {
        let entries = counts.iter().map(|(name, pods)| format!("{name}: {pods}"));
        return entries.collect::<Vec<_>>().join(", ");
    }
    let fewest = *counts.values().min().unwrap_or(&0);
    let most = *counts.values().max().unwrap_or(&0);
    let each = range(fewest, most);
    format!("{} with {each} each", count(counts.len(), noun))
}

fn range(fewest: i64, most: i64) -> String {
    if fewest == most {
        return most.to_string();
    }
    format!("{fewest} to {most}")
}

impl EqualNodes<'_> {
    /// The first one's name, and how many more there are.
    pub fn name(&self) -> String {
        let first = &self.nodes[0].name;
        match self.nodes.len() {
            1 => first.clone(),
            nodes => format!("{first} and {} more", nodes - 1),
        }
    }
}

impl FirstPod {
    /// What the first Pod does.
    pub const fn describe(&self) -> &'static str {
        if self.starts { "runs" } else { "does not run" }
    }
}

impl DeploymentReplicas {
    /// For example, `3 to 8`.
    pub fn describe_replicas(&self) -> String {
        range(self.min_replicas, self.max_replicas)
    }

    /// For example, `(1 CPU, 1 GPU) + 3 x (1 GPU)`.
    pub fn describe_bundles(&self) -> String {
        let mut parts = Vec::new();
        for run in self.bundles.chunk_by(|one, other| one == other) {
            let amounts = describe_amounts(&run[0]);
            parts.push(match run.len() {
                1 => format!("({amounts})"),
                copies => format!("{copies} x ({amounts})"),
            });
        }
        let unlisted = self.bundle_count - self.bundles.len() as i64;
        if unlisted > 0 {
            parts.push(format!("{unlisted} more"));
        }
        parts.join(" + ")
    }

    /// How bundles and replicas are held together, if they are.
    pub fn describe_strategy(&self) -> Option<String> {
        let gang = self
            .gang_size
            .map(|size| format!("{size} replicas at a time"));
        match (self.strategy, gang) {
            (Some(strategy), Some(gang)) => Some(format!("{strategy}, {gang}")),
            (Some(strategy), None) => Some(strategy.to_owned()),
            (None, gang) => gang,
        }
    }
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
