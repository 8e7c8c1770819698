//! Folds equal nodes into one entry, so that thousands of them can be shown in a few lines.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::{Amounts, NodeSummary, Plan};

/// Nodes with the same zone and taints, and sizes that read alike.
#[derive(Clone, Debug)]
pub struct EqualNodes<'a> {
    /// The nodes, of which there is at least one, in the order of the inputs.
    pub nodes: Vec<&'a NodeSummary>,
    /// What pods may request of all of them.
    pub allocatable: Amounts,
    /// What the pods that were there and the planned ones request of all of them.
    pub requested: Amounts,
    /// The planned pods on all of them.
    pub planned_pods: i64,
}

impl Plan {
    /// The nodes with the equal ones folded. Those with the most planned pods come first.
    pub fn folded_nodes(&self) -> Vec<EqualNodes<'_>> {
        let mut pods_by_node: HashMap<&str, i64> = HashMap::new();
        for group in self.placement.iter().flatten().flat_map(|it| &it.groups) {
            for (node, pods) in &group.nodes {
                *pods_by_node.entry(node).or_default() += pods;
            }
        }

        let mut folded: Vec<EqualNodes<'_>> = Vec::new();
        let mut positions = HashMap::new();
        for node in self.nodes.iter().flatten() {
            // Machines of one type differ by a few KiB, which the readable form rounds away.
            let key = (&node.zone, &node.taints, node.allocatable.to_string());
            let position = *positions.entry(key).or_insert(folded.len());
            if position == folded.len() {
                folded.push(EqualNodes {
                    nodes: Vec::new(),
                    allocatable: Amounts::default(),
                    requested: Amounts::default(),
                    planned_pods: 0,
                });
            }
            let equals = &mut folded[position];
            equals.nodes.push(node);
            equals.allocatable.add(&node.allocatable, 1);
            equals.requested.add(&node.requested, 1);
            equals.planned_pods += pods_by_node.get(node.name.as_str()).unwrap_or(&0);
        }
        folded.sort_by_key(|equals| Reverse((equals.planned_pods, equals.nodes.len())));
        folded
    }
}
