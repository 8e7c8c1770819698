//! Which pods kube-scheduler's filters give a node, and whether any tie or order could change that.
//!
//! `nodes` and `residents` read the side inputs. `problem` turns them and the rendered Pods into
//! numbers: batches of equal pods, the `barriers` that bar them from nodes for good, and
//! `constraints` that read a `tally` of other pods. `occupancy` is what changes as pods are placed.
//!
//! `fill` predicts one outcome. `bounds` tries to prove it the only one, and `search` settles small
//! cases that are left open by trying every order. What stays pending goes to the node pools.
//!
//! Groups and nodes may each number thousands, so nothing looks at every node for every group: such
//! work is done once for each shape of pod.

mod barriers;
mod batch;
mod bounds;
mod constraints;
mod fill;
mod folding;
mod matching;
mod nodes;
mod occupancy;
mod problem;
mod ranking;
mod reasons;
mod residents;
mod search;
mod set_index;
mod tally;

use std::collections::BTreeMap;

use rayward_base::settings::Settings;
use rayward_kuberay::model::PodSpec;
use serde::Serialize;

use self::barriers::Eligibility;
pub(crate) use self::barriers::{extended_resources, hard_spreads, pod_tolerates, tolerates};
use self::batch::Constraint;
pub use self::folding::EqualNodes;
pub(crate) use self::nodes::{HOSTNAME, Node, Taint, USUAL_PODS, ZONE, read_taints};
use self::occupancy::Occupancy;
use self::problem::{Group, Problem};
use self::reasons::{PendingPod, Surveys};
use self::residents::Resident;
use self::search::Certainty;
use crate::inventory::Objects;
use crate::json::by_name;
use crate::pools::Pending;
use crate::table::{Table, ids};
use crate::{Amounts, Inventory, NewNodes, Plan, PlannedCluster, Pools, Step, Stop};

ids! {
    /// A node, in the order of the inputs.
    NodeId,
    /// A group of any planned cluster, in the order of creation.
    GroupId,
    /// A batch of equal pods, in the order of creation.
    BatchId,
    /// The batches that need the same resources, and are barred from the same nodes.
    ShapeId,
    /// A resource that some planned pod requests.
    ResourceId,
    /// A count of certain pods in each domain.
    TallyId,
    /// A domain of one topology: the nodes with the same value of its label, such as one zone.
    DomainId,
}

/// The placement of one cluster. In JSON it is the object of its groups.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct ClusterPlacement {
    /// The cluster's name.
    #[serde(skip)]
    pub name: String,
    /// The head, then each worker group.
    #[serde(serialize_with = "by_name")]
    pub groups: Vec<GroupPlacement>,
}

/// The placement of one group, if pods are taken in the order in which KubeRay creates them.
#[derive(Clone, Debug, Serialize)]
pub struct GroupPlacement {
    /// The group's name.
    #[serde(skip)]
    pub name: String,
    /// The pods that get a node.
    pub running: i64,
    /// The pods that do not.
    pub pending: i64,
    /// The running pods by node. Where there is room to spare, this is one layout of several.
    pub nodes: BTreeMap<String, i64>,
    /// For each key that the group must spread over, the pods that its constraint counts in each
    /// domain.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub domains: BTreeMap<String, BTreeMap<String, i64>>,
    /// Whether `running` and `pending` hold for every order of the pods and every choice among
    /// nodes.
    pub certain: bool,
    /// Why pods are pending, and what the counts depend on.
    pub reasons: Vec<String>,
    /// What the node pools do for the pending pods, if there are both.
    #[serde(rename = "newNodes", skip_serializing_if = "Option::is_none")]
    pub new_nodes: Option<NewNodes>,
}

impl ClusterPlacement {
    /// Whether the counts of every group are certain.
    pub fn is_certain(&self) -> bool {
        self.groups.iter().all(GroupPlacement::is_certain)
    }

    /// The pods that get a new node from a pool.
    pub fn on_new_nodes(&self) -> i64 {
        let added = self.groups.iter().flat_map(|group| &group.new_nodes);
        added.map(|added| added.pods).fold(0, i64::saturating_add)
    }
}

impl GroupPlacement {
    /// Whether what both the nodes and the pools do is certain.
    pub fn is_certain(&self) -> bool {
        self.certain && self.new_nodes.as_ref().is_none_or(|added| added.certain)
    }

    /// The pods that get neither one of the nodes nor a new one.
    pub fn without_node(&self) -> i64 {
        self.pending - self.new_nodes.as_ref().map_or(0, |added| added.pods)
    }

    /// Why those get none, without what the counts depend on. What the pools say comes first.
    pub fn causes(&self) -> impl Iterator<Item = &String> {
        let of_pools = self
            .new_nodes
            .iter()
            .flat_map(|added| added.reasons.first());
        of_pools.chain(self.reasons.iter().skip(usize::from(!self.certain)))
    }
}

/// A node once the pods are placed.
#[derive(Clone, Debug, Serialize)]
pub struct NodeSummary {
    /// Its name.
    #[serde(skip)]
    pub name: String,
    /// Its `topology.kubernetes.io/zone`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    /// The taints that keep pods away, as `key=value:effect`.
    pub taints: Vec<String>,
    /// What pods may request of it.
    pub allocatable: Amounts,
    /// What the pods that were there and the planned ones request.
    pub requested: Amounts,
}

pub(super) fn answer(
    clusters: &mut [PlannedCluster<'_>],
    inventory: &Inventory<'_>,
    settings: &Settings,
    plan: &mut Plan,
) {
    let nodes = nodes::read(&inventory.nodes, &mut plan.notes);
    let pods = residents::read(&inventory.pods);
    let pools = Pools::read(inventory);
    let (Some(nodes), Some(pods), Some(pools)) = (nodes, pods, pools) else {
        return;
    };
    if !inventory.nodes.is_given {
        plan.notes
            .push("no Nodes are given, so every pod is taken to need a new one".to_owned());
    } else if !inventory.pods.is_given {
        plan.notes
            .push("the nodes are assumed empty, since no list of running pods is given".to_owned());
    }
    let residents = residents::on_nodes(&pods, &nodes, clusters, &mut plan.notes);

    let tolerates = settings.extended_resource_toleration;
    let (problem, start) = Problem::new(clusters, &nodes, &residents, tolerates);
    let predicted = fill::predict(&problem, &start);
    let mut surveys = Surveys::default();
    let mut groups = Table::<GroupId, _>::default();
    for (id, certainty) in search::certainties(&problem, &start, &predicted).iter() {
        let group = &problem.groups[id];
        let mut placement = summarize(&problem, &predicted, group, *certainty);
        if let Some(batch) = first_pending(group, &predicted) {
            let pod = PendingPod {
                problem: &problem,
                occupancy: &predicted,
                batch,
            };
            placement
                .reasons
                .extend(pod.reasons(&mut surveys, pools.is_empty()));
        }
        groups.push(placement);
    }

    // No input shows whether the cluster adds tolerations, so say where that would change a count.
    if problem.meets_resource_taints() {
        let (other, start) = Problem::new(clusters, &nodes, &residents, !tolerates);
        for (id, running) in other.running(&fill::predict(&other, &start)).iter() {
            if *running != groups[id].running {
                let remark = reasons::other_toleration(tolerates, *running);
                groups[id].reasons.push(remark);
            }
        }
    }

    if !pools.is_empty() {
        add_nodes(&pools, &problem, &predicted, tolerates, &mut groups);
    }
    plan.nodes = Some(summarize_nodes(&problem, &predicted, &residents));

    let mut groups = groups.into_values().into_iter();
    let mut placement = Vec::new();
    for cluster in clusters {
        let groups: Vec<_> = groups.by_ref().take(cluster.groups.len()).collect();
        for (set, group) in cluster.groups.iter_mut().zip(&groups) {
            let cause = group
                .causes()
                .next()
                .map_or("no node takes it", String::as_str);
            set.stop(group.without_node(), Stop::new(Step::Nodes, cause));
        }
        placement.push(ClusterPlacement {
            name: cluster.name.clone(),
            groups,
        });
        plan.notes.extend(reasons::other_scheduler(cluster));
    }
    plan.placement = Some(placement);
}

/// Whether one of the nodes would take a Pod if nothing ran there. `None` if one has an error.
pub(crate) fn fits_an_empty_node(pod: PodSpec<'_>, objects: &Objects<'_>) -> Option<bool> {
    let nodes = nodes::read(objects, &mut Vec::new())?;
    let barriers = Eligibility::new(pod, &nodes, true).barriers;
    let requests = Amounts::requested_by(pod);
    let has_room = |node: &Node| {
        requests
            .iter()
            .all(|(name, need)| need <= node.allocatable.of(name))
    };
    Some(
        nodes
            .iter()
            .any(|(id, node)| barriers[id].is_none() && has_room(node)),
    )
}

fn first_pending(group: &Group<'_>, occupancy: &Occupancy) -> Option<BatchId> {
    let mut batches = group.batches.iter().copied();
    batches.find(|batch| occupancy.pending[*batch] > 0)
}

/// Hands the pending pods to the node pools.
fn add_nodes(
    pools: &Pools,
    problem: &Problem<'_>,
    occupancy: &Occupancy,
    tolerates_resources: bool,
    groups: &mut Table<GroupId, GroupPlacement>,
) {
    // A host port's topology has no key.
    let closes_one_node = |constraint: &Constraint| {
        let key = &occupancy.tallies[constraint.tally].topology.key;
        constraint.is_exclusion() && ["", HOSTNAME].contains(&key.as_str())
    };
    let mut ids = Vec::new();
    let mut pending = Vec::new();
    for (id, group) in problem.groups.iter() {
        let Some(batch) = first_pending(group, occupancy) else {
            continue;
        };
        let batch = &problem.batches[batch];
        let constraints = || batch.constraints.iter();
        let is_one_per_node =
            constraints().any(|it| closes_one_node(it) && batch.excludes_itself(*it));
        ids.push(id);
        pending.push(Pending {
            pod: group.pod.spec(),
            pods: groups[id].pending,
            is_one_per_node,
            depends_on_other_pods: !constraints().all(|it| is_one_per_node && closes_one_node(it)),
        });
    }
    let nodes = problem.nodes.values().as_slice();
    for (id, added) in ids
        .into_iter()
        .zip(pools.add_nodes(&pending, nodes, tolerates_resources))
    {
        groups[id].new_nodes = Some(added);
    }
}

fn summarize(
    problem: &Problem<'_>,
    occupancy: &Occupancy,
    group: &Group<'_>,
    certainty: Certainty,
) -> GroupPlacement {
    let mut nodes = BTreeMap::new();
    for &batch in &group.batches {
        for (node, pods) in &occupancy.placed[batch] {
            *nodes.entry(problem.nodes[*node].name.clone()).or_default() += pods;
        }
    }
    let running = nodes.values().sum();

    // Each batch has tallies of its own. Those of a pending one explain the most.
    let mut domains = BTreeMap::new();
    if let Some(batch) = first_pending(group, occupancy).or(group.batches.first().copied()) {
        for tally in problem.batches[batch].spread_tallies() {
            let tally = &occupancy.tallies[tally];
            let counts = tally
                .domains()
                .map(|domain| (tally.topology.names[domain].clone(), tally.count(domain)));
            domains.insert(tally.topology.key.clone(), counts.collect());
        }
    }
    GroupPlacement {
        name: group.name.to_owned(),
        running,
        pending: group.pods - running,
        nodes,
        domains,
        certain: certainty == Certainty::Certain,
        reasons: reasons::doubt(certainty).into_iter().collect(),
        new_nodes: None,
    }
}

fn summarize_nodes(
    problem: &Problem<'_>,
    occupancy: &Occupancy,
    residents: &[Resident<'_>],
) -> Vec<NodeSummary> {
    let mut nodes = problem.nodes.map(Node::summary);
    for resident in residents {
        nodes[resident.node].requested.add(&resident.requests, 1);
    }
    for (id, batch) in problem.batches.iter() {
        let requests = &problem.groups[batch.group].requests;
        for (node, pods) in &occupancy.placed[id] {
            nodes[*node].requested.add(requests, *pods);
        }
    }
    nodes.into_values()
}
