//! What Ray's v2 autoscaler does about a list of demands, in one round.

mod demands;
mod pool;
mod reasons;
mod round;
mod selector;

use std::collections::BTreeMap;

use demands::{Demand, DemandId};
pub(crate) use pool::Score;
use rayward_base::finding::quote;
use rayward_launcher::VmCluster;
use rayward_ray::{ConfigFault, ConfigProblem, NodeType};
pub(crate) use reasons::partial_replica;
pub(crate) use selector::Condition;
use serde::Serialize;

use crate::input::SideText;
use crate::json::by_name;
use crate::table::Table;
use crate::{Plan, PlannedCluster};

/// The answer to a list of demands.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Autoscale {
    /// The cluster that the demands were put to.
    pub cluster: String,
    /// The round in which the autoscaler hears of every fallback.
    #[serde(flatten)]
    pub round: Round,
    /// The round in which it hears only of each demand's first selector. `None` if no demand has a
    /// fallback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub primary_only: Option<Round>,
    /// The head's type, then each group's.
    #[serde(serialize_with = "by_name")]
    pub node_types: Vec<NodeType>,
    /// Whether the demands are the minimum replicas of a RayService, and not those of a file.
    #[serde(skip)]
    pub is_for_serve: bool,
}

/// One round of the autoscaler.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Round {
    /// The nodes to add, by group.
    pub launch: BTreeMap<String, i64>,
    /// The requests that get no node, by demand.
    pub infeasible: BTreeMap<String, i64>,
    /// Where each demand goes, in the order of the file.
    #[serde(serialize_with = "by_name")]
    pub demands: Vec<DemandFlow>,
}

/// Where the requests of one demand go.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct DemandFlow {
    /// The demand's name.
    #[serde(skip)]
    pub name: String,
    /// Its number of requests.
    pub count: i64,
    /// What each asks for.
    pub resources: BTreeMap<String, f64>,
    /// Its label selector and then its fallbacks, each as `key=value, key=value`. Empty if it has
    /// none.
    pub selectors: Vec<String>,
    /// The groups that take some.
    pub placed: Vec<Landing>,
    /// How many no group takes.
    pub infeasible: i64,
    /// For those: the nearest group, and what it lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// Requests of one demand on the nodes of one group.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Landing {
    /// The group.
    pub group: String,
    /// The number of requests.
    pub count: i64,
    /// Whether the nodes are added in this round, rather than running already.
    pub launched: bool,
    /// The index in `selectors` of the first that the nodes match. Above 0, it is a fallback.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<usize>,
}

/// A cluster as the autoscaler sees it.
struct ScaledCluster {
    name: String,
    /// The head's type comes first.
    types: Vec<NodeType>,
    /// How many nodes may be added in all.
    headroom: i64,
    cap: Cap,
}

/// What can keep a cluster from growing although a group is below its own maximum.
#[derive(Clone, Copy)]
enum Cap {
    AutoscalingOff,
    /// The top-level `max_workers` of a VM cluster file.
    MaxWorkers,
}

/// Puts the demands to the first cluster that autoscales, or else to the first of all.
pub(super) fn answer(clusters: &[PlannedCluster<'_>], text: &SideText<'_>, plan: &mut Plan) {
    let Some(demands) = demands::read(text) else {
        return;
    };
    let autoscaling = clusters
        .iter()
        .find(|cluster| cluster.ray_cluster.spec().autoscales());
    let Some(cluster) = autoscaling.or(clusters.first()) else {
        plan.failures
            .push("there is no cluster to put the demands to".to_owned());
        return;
    };
    let name = quote(&cluster.name);
    if clusters.len() > 1 {
        plan.notes
            .push(format!("the demands are put to {name} alone"));
    }

    let types = match cluster.ray.node_types() {
        Ok(types) => types.to_vec(),
        Err(faults) => {
            let mut causes: Vec<_> = faults.iter().map(describe).collect();
            // Then only values stand in the way that an earlier stage has reported.
            if causes.is_empty() {
                causes.push("the manifest has errors".to_owned());
            }
            for cause in causes {
                plan.failures
                    .push(format!("the autoscaler of {name} could not start: {cause}"));
            }
            return;
        }
    };
    let scaled = ScaledCluster {
        name: cluster.name.clone(),
        types,
        headroom: if autoscaling.is_some() { i64::MAX } else { 0 },
        cap: Cap::AutoscalingOff,
    };
    play_rounds(scaled, &demands, plan);
}

pub(super) fn answer_for_vms(cluster: &VmCluster, text: &SideText<'_>, plan: &mut Plan) {
    let Some(demands) = demands::read(text) else {
        return;
    };
    let types = match cluster.node_types() {
        Ok(types) => types,
        Err(cause) => {
            let name = quote(&cluster.name);
            plan.failures
                .push(format!("the demands cannot be put to {name}: {cause}"));
            return;
        }
    };
    // The head is among the running nodes, but is no worker.
    let running = types.iter().map(|node_type| node_type.running);
    let workers = running.fold(-1, i64::saturating_add);
    let headroom = match cluster.max_workers {
        Some(most) => most.saturating_sub(workers).max(0),
        None => i64::MAX,
    };
    plan.notes
        .push("only the resources that the node types write out are counted".to_owned());
    let scaled = ScaledCluster {
        name: cluster.name.clone(),
        types,
        headroom,
        cap: Cap::MaxWorkers,
    };
    play_rounds(scaled, &demands, plan);
}

fn play_rounds(cluster: ScaledCluster, demands: &Table<DemandId, Demand>, plan: &mut Plan) {
    let round = round::play(&cluster, demands);
    // A live cluster may send the autoscaler only the first selector of each demand.
    let mut primary_only = None;
    if demands.values().any(Demand::has_fallback) {
        let primaries = demands.map(Demand::without_fallback);
        primary_only = Some(round::play(&cluster, &primaries));
    }
    plan.notes
        .push("the demands meet idle nodes, in one round of Ray's v2 autoscaler".to_owned());
    for node_type in &cluster.types {
        let added = round.launch.get(&node_type.name).copied().unwrap_or(0);
        plan.notes.extend(partial_replica(node_type, added));
    }
    plan.autoscale = Some(Autoscale {
        cluster: cluster.name,
        round,
        primary_only,
        node_types: cluster.types,
        is_for_serve: false,
    });
}

fn describe(fault: &ConfigFault) -> String {
    let problem = match fault.problem {
        ConfigProblem::NoWorkerGroups => "is missing",
        ConfigProblem::NoCpu => "names no CPU",
        ConfigProblem::NotAnInteger => "is not a plain whole number",
        ConfigProblem::NotAQuantity => "is not a quantity",
        ConfigProblem::Negative => "is negative",
        ConfigProblem::CustomNotJson => "is not a JSON object inside a second pair of quotes",
        ConfigProblem::CustomNotWhole => "holds an amount that is not whole",
        ConfigProblem::LabelKey | ConfigProblem::LabelValue => "is not a valid Ray label",
        ConfigProblem::TpuTopology => "is not a TPU topology",
        ConfigProblem::Bounds => "is not between 0 and `maxReplicas`",
    };
    format!("{} {problem}", fault.place)
}
