//! Turns Pods and Nodes into batches and numbers.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayward_base::kube::Quantity;
use rayward_kuberay::model::Pod;
use rayward_kuberay::render::keys::{HOST_INDEX, REPLICA_INDEX, REPLICA_NAME};

use super::barriers::{Eligibility, extended_resources};
use super::batch::Batch;
use super::constraints::TallyBuilder;
use super::matching::{PodIdentity, needs_namespace_labels, watched_labels};
use super::nodes::Node;
use super::occupancy::Occupancy;
use super::residents::Resident;
use super::{BatchId, GroupId, NodeId, ResourceId, ShapeId};
use crate::amounts::PODS;
use crate::table::{Id, Table};
use crate::{Amounts, PlannedCluster};

/// A group is split into this many batches at most, since their cost is quadratic.
const MOST_BATCHES: i64 = 512;
/// Far more than a node's address range holds. It keeps the work linear in the nodes.
const MOST_PODS_PER_NODE: i64 = 1 << 16;

/// All that stays the same while pods are placed.
pub(super) struct Problem<'a> {
    pub nodes: &'a Table<NodeId, Node>,
    /// The names of those that any planned pod requests, sorted.
    pub resources: Table<ResourceId, String>,
    /// In the order of creation.
    pub groups: Table<GroupId, Group<'a>>,
    pub batches: Table<BatchId, Batch>,
    pub identities: Table<BatchId, PodIdentity<'a>>,
    /// Why no count can be vouched for, if that is so.
    pub unknown: Option<Unknown>,
}

/// Something that the counts depend on, but that is not modelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unknown {
    /// A term selects namespaces by their labels.
    NamespaceLabels,
    /// A group needs more than [`MOST_BATCHES`].
    TooManyReplicas,
}

/// The head or a worker group of a planned cluster.
pub(super) struct Group<'a> {
    pub name: &'a str,
    pub pod: Pod<'a>,
    /// What one pod requests.
    pub requests: Amounts,
    pub pods: i64,
    pub batches: Vec<BatchId>,
    namespace: &'a str,
    hosts_per_replica: i64,
}

impl<'a> Problem<'a> {
    /// The problem, and what is on the nodes before any planned pod is placed.
    pub fn new(
        clusters: &'a [PlannedCluster<'a>],
        nodes: &'a Table<NodeId, Node>,
        residents: &[Resident<'a>],
        tolerates_resources: bool,
    ) -> (Self, Occupancy) {
        let groups: Table<GroupId, _> = clusters.iter().flat_map(groups_of).collect();
        let mut resources = BTreeSet::new();
        for group in groups.values() {
            resources.extend(group.requests.iter().map(|(name, _)| name.to_owned()));
        }

        let planned_pods = groups.values().map(|group| group.pod);
        let running_pods = residents.iter().map(|resident| resident.pod);
        let mut watched = HashSet::new();
        let mut unknown = None;
        for pod in planned_pods.chain(running_pods) {
            watched.extend(watched_labels(pod.spec()));
            if needs_namespace_labels(pod.spec()) {
                unknown = Some(Unknown::NamespaceLabels);
            }
        }

        let mut problem = Self {
            nodes,
            resources: resources.into_iter().collect(),
            groups,
            batches: Table::default(),
            identities: Table::default(),
            unknown,
        };
        let mut tallies = TallyBuilder::new(nodes);
        // However many groups there are, few differ in the nodes that they may use.
        let mut eligibilities = HashMap::new();
        let mut shapes = HashMap::new();
        for group in problem.groups.ids() {
            let pod = problem.groups[group].pod.spec();
            let signature = Eligibility::signature(pod);
            let eligibility = eligibilities
                .entry(signature.clone())
                .or_insert_with(|| Eligibility::new(pod, nodes, tolerates_resources));
            let new_shape = ShapeId::at(shapes.len());
            let key = (signature, problem.needs(group));
            let shape = *shapes.entry(key).or_insert(new_shape);
            problem.add_batches(group, shape, eligibility, &watched, &mut tallies);
        }
        let start = Occupancy {
            free: problem.free_resources(residents),
            tallies: tallies.finish(&mut problem.batches, &problem.identities, residents),
            placed: problem.batches.map(|_| BTreeMap::new()),
            pending: problem.batches.map(|batch| batch.pods),
        };
        (problem, start)
    }

    /// The running pods of each group.
    pub fn running(&self, occupancy: &Occupancy) -> Table<GroupId, i64> {
        self.groups.map(|group| {
            let pending = group.batches.iter().map(|batch| occupancy.pending[*batch]);
            group.pods - pending.sum::<i64>()
        })
    }

    /// Whether some node has a taint that is named after a resource which some pod requests.
    pub fn meets_resource_taints(&self) -> bool {
        let requested: HashSet<_> = self
            .groups
            .values()
            .flat_map(|group| extended_resources(group.pod.spec()))
            .collect();
        let mut taints = self.nodes.values().flat_map(|node| &node.taints);
        taints.any(|taint| requested.contains(taint.key.as_str()))
    }

    /// What one pod of a group takes.
    fn needs(&self, group: GroupId) -> Vec<(ResourceId, i64)> {
        let units = self.in_units(&self.groups[group].requests);
        let needs = units.iter().map(|(resource, need)| (resource, *need));
        needs.filter(|(_, need)| *need > 0).collect()
    }

    /// Splits a group into batches. `watched` holds the labels that any constraint looks at.
    fn add_batches(
        &mut self,
        id: GroupId,
        shape: ShapeId,
        eligibility: &Eligibility,
        watched: &HashSet<&str>,
        tallies: &mut TallyBuilder<'a>,
    ) {
        let group = &self.groups[id];
        let pod = group.pod.spec();
        let needs = self.needs(id);
        let template = PodIdentity::new(group.pod, group.namespace);
        let size = group.batch_size(&template, watched);
        let wanted_batches = group.pods / size;
        if wanted_batches > MOST_BATCHES {
            self.unknown = Some(Unknown::TooManyReplicas);
        }

        let mut added = Vec::new();
        for number in 0..wanted_batches.min(MOST_BATCHES) {
            let first_pod = number * size;
            let takes_the_rest = wanted_batches > MOST_BATCHES && number == MOST_BATCHES - 1;
            let mut batch = Batch {
                group: id,
                shape,
                pods: if takes_the_rest {
                    group.pods - first_pod
                } else {
                    size
                },
                needs: needs.clone(),
                barriers: eligibility.barriers.clone(),
                constraints: Vec::new(),
                counted_in: Vec::new(),
            };
            let identity = group.with_index_labels(template.clone(), id, first_pod);
            tallies.constrain(&mut batch, pod, &identity, &eligibility.scopes);
            added.push(self.batches.push(batch));
            self.identities.push(identity);
        }
        self.groups[id].batches = added;
    }

    /// What the running pods leave of each node.
    fn free_resources(&self, residents: &[Resident<'_>]) -> Table<NodeId, Table<ResourceId, i64>> {
        let mut free = self.nodes.map(|node| self.in_units(&node.allocatable));
        for resident in residents {
            for (resource, used) in self.in_units(&resident.requests).iter() {
                let left = &mut free[resident.node][resource];
                *left = left.saturating_sub(*used).max(0);
            }
        }
        free
    }

    fn in_units(&self, amounts: &Amounts) -> Table<ResourceId, i64> {
        self.resources.map(|name| units(name, amounts.of(name)))
    }
}

/// An amount as the scheduler counts it: CPU in thousandths, and the rest whole.
fn units(resource: &str, amount: Quantity) -> i64 {
    match resource {
        "cpu" => (amount * 1000).ceil(),
        PODS => amount.ceil().min(MOST_PODS_PER_NODE),
        _ => amount.ceil(),
    }
}

fn groups_of<'a>(cluster: &'a PlannedCluster<'a>) -> impl Iterator<Item = Group<'a>> {
    cluster.groups.iter().map(|set| Group {
        name: &set.name,
        pod: set.pod(),
        requests: Amounts::requested_by(set.pod().spec()).with_pod(),
        pods: set.count(),
        batches: Vec::new(),
        namespace: cluster.namespace,
        hosts_per_replica: set.hosts,
    })
}

impl<'a> Group<'a> {
    /// How many pods in a row agree in every label that a constraint looks at. KubeRay gives the
    /// pods of a group the same labels, but for those that number their replica and host.
    fn batch_size(&self, pod: &PodIdentity<'_>, watched: &HashSet<&str>) -> i64 {
        let matters = |label: &str| watched.contains(label) && pod.labels.contains_key(label);
        if matters(HOST_INDEX) {
            1
        } else if matters(REPLICA_NAME) || matters(REPLICA_INDEX) {
            self.hosts_per_replica
        } else {
            self.pods.max(1)
        }
    }

    /// Sets the index labels that the pod has to those of the group's pod at `position`.
    fn with_index_labels(
        &self,
        mut pod: PodIdentity<'a>,
        id: GroupId,
        position: i64,
    ) -> PodIdentity<'a> {
        let replica = position / self.hosts_per_replica;
        let host = position % self.hosts_per_replica;
        for (key, value) in [
            // Any name will do that no other replica has, in this group or another.
            (REPLICA_NAME, format!("{}-{replica}", id.position())),
            (REPLICA_INDEX, replica.to_string()),
            (HOST_INDEX, host.to_string()),
        ] {
            if let Some(label) = pod.labels.get_mut(key) {
                *label = value.into();
            }
        }
        pod
    }
}
