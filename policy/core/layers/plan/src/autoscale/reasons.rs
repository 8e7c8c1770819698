//! Why the autoscaler leaves a demand unmet, in words.

use std::collections::BTreeMap;

use rayward_base::finding::{count, quote, suggest};
use rayward_ray::NodeType;

use super::demands::Demand;
use super::pool::{NODE_GROUP, most_nodes};
use super::selector::Condition;
use super::{Cap, ScaledCluster};

/// How near a node type comes to taking a demand.
struct Approach<'a> {
    node_type: &'a NodeType,
    is_head: bool,
    gaps: Vec<Gap>,
}

/// Something that a node lacks.
struct Gap {
    text: String,
    /// How much of what is wanted is missing, up to 1.
    share: f64,
}

impl Approach<'_> {
    /// Less is nearer.
    fn distance(&self) -> impl Ord + use<> {
        // A head without CPUs is not meant for work, however near it comes.
        let cpus = self.node_type.resources.get("CPU");
        let is_closed_head = self.is_head && cpus.is_none_or(|cpus| *cpus == 0);
        let missing: f64 = self.gaps.iter().map(|gap| gap.share).sum();
        let missing_millionths = (missing * 1e6) as u64;
        (
            is_closed_head,
            self.gaps.len(),
            missing_millionths,
            self.is_head,
        )
    }
}

/// The group that comes nearest to taking the demand, and what it lacks.
pub(super) fn infeasible(
    cluster: &ScaledCluster,
    demand: &Demand,
    launch: &BTreeMap<String, i64>,
) -> Option<String> {
    let types = cluster.types.iter().enumerate();
    let approaches = types.map(|(position, node_type)| Approach {
        node_type,
        is_head: position == 0,
        gaps: gaps(node_type, demand),
    });
    let nearest = approaches.min_by_key(Approach::distance)?;
    let node_type = nearest.node_type;
    let name = quote(&node_type.name);
    if !nearest.gaps.is_empty() {
        let gaps: Vec<_> = nearest.gaps.into_iter().map(|gap| gap.text).collect();
        return Some(format!(
            "the nearest group is {name}, which has {}",
            gaps.join(" and ")
        ));
    }
    if nearest.is_head && node_type.max_workers == 0 {
        return Some(format!("only the head, {name}, suits it, and that is full"));
    }

    let launched = launch.get(&node_type.name).copied().unwrap_or(0);
    let nodes = node_type.running.saturating_add(launched);
    if nodes < most_nodes(node_type, nearest.is_head) {
        let cause = match cluster.cap {
            Cap::AutoscalingOff => "`enableInTreeAutoscaling` is off",
            Cap::MaxWorkers => "the cluster is at its top-level `max_workers`",
        };
        return Some(format!("{name} suits it but cannot grow, since {cause}"));
    }
    Some(format!(
        "{name} suits it but is at its maximum of {}",
        count(nodes, "node")
    ))
}

/// The resources that a node lacks, and the labels that it lacks for the nearest selector.
fn gaps(node_type: &NodeType, demand: &Demand) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for (name, wanted) in &demand.resources {
        gaps.extend(resource_gap(node_type, name, *wanted));
    }
    let unmet_by_selector = demand.selectors().iter().map(|selector| {
        let conditions = selector.conditions.iter();
        let unmet = conditions.filter(|condition| !condition.holds(&node_type.labels));
        unmet.collect::<Vec<_>>()
    });
    for condition in unmet_by_selector.min_by_key(Vec::len).unwrap_or_default() {
        gaps.push(Gap {
            text: label_gap(node_type, condition),
            share: 1.0,
        });
    }
    gaps
}

fn resource_gap(node_type: &NodeType, name: &str, wanted: f64) -> Option<Gap> {
    let offered = &node_type.resources;
    let has = offered.get(name).map_or(0.0, |amount| *amount as f64);
    if wanted <= has {
        return None;
    }
    // Ray tells `GPU` from `gpu`, which is easy to overlook.
    let in_other_case = suggest(name, offered.keys().map(String::as_str))
        .filter(|near| *near != name && near.eq_ignore_ascii_case(name));
    let name = quote(name);
    let text = if has > 0.0 {
        format!("{has} of the {wanted} {name} that one request needs")
    } else if let Some(near) = in_other_case {
        format!("no {name}, only `{near}`")
    } else {
        format!("no {name}")
    };
    Some(Gap {
        text,
        share: 1.0 - has / wanted,
    })
}

fn label_gap(node_type: &NodeType, condition: &Condition) -> String {
    let wanted = quote(&condition.to_string());
    match node_type.labels.get(&condition.key) {
        Some(value) => format!("the value {} where {wanted} is wanted", quote(value)),
        None if condition.key == NODE_GROUP => {
            format!("no label for {wanted} until a node runs: add it to `labels`")
        }
        None => format!("no label for {wanted}"),
    }
}

/// The remark on a group that would grow by a part of a replica.
pub(crate) fn partial_replica(node_type: &NodeType, pods: i64) -> Option<String> {
    if pods.checked_rem(node_type.hosts)? == 0 {
        return None;
    }
    Some(format!(
        "{} grows in replicas of {} pods and the autoscaler rounds down, so wanting {} adds {}",
        quote(&node_type.name),
        node_type.hosts,
        count(pods, "pod"),
        count(pods / node_type.hosts, "replica"),
    ))
}
