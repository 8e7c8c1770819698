//! Deployments and groups as plain numbers.

use std::cell::Cell;
use std::collections::BTreeMap;

use rayward_base::tree::Field;
use rayward_ray::serve::{Bundle, Deployment, Strategy};
use rayward_ray::{Label, Ray, RayNode};

use crate::autoscale::Condition;
use crate::table::{Id, Table, ids};

/// Ray counts resources in steps of 0.0001.
const STEPS: f64 = 10_000.0;
/// What a Pod is taken to offer where the manifest does not settle it.
pub(super) const UNKNOWN: i64 = i64::MAX;
/// How many times a bundle is tried on a Pod before packing gives up. Real configs need thousands.
const MOST_TRIALS: usize = 3_000_000;

ids! {
    /// A deployment, in the order of the config.
    DeploymentId,
    /// The head, or a worker group.
    GroupId,
    /// A group's running Pods, or its new ones.
    HostId,
    /// Something that a replica uses up on a Pod.
    ResourceId,
}

/// A number of replicas of one deployment.
pub(super) type Wanted = (DeploymentId, i64);
/// Amounts in Ray's steps, all above zero.
pub(super) type Amounts = Vec<(ResourceId, i64)>;

pub(super) struct Problem<'a> {
    pub resources: Table<ResourceId, Resource>,
    pub groups: Table<GroupId, Group<'a>>,
    pub hosts: Table<HostId, Host>,
    pub requests: Table<DeploymentId, Request<'a>>,
    trials_left: Cell<usize>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Resource {
    Named(String),
    /// The places that `max_replicas_per_node` gives one deployment on each Pod.
    Places(DeploymentId),
}

pub(super) struct Group<'a> {
    pub node: RayNode<'a>,
    /// The Pods that KubeRay starts by itself.
    pub running: i64,
    pub most: i64,
}

/// A Pod of one group. Of a new one, the autoscaler knows only what the group declares.
pub(super) struct Host {
    pub group: GroupId,
    pub is_new: bool,
    pub offers: Table<ResourceId, i64>,
}

/// What one deployment asks for.
pub(super) struct Request<'a> {
    pub deployment: &'a Deployment<'a>,
    /// In the order in which the autoscaler tries them.
    pub needs: Vec<Need<'a>>,
}

/// What must be on one Pod: a bundle, or all those of a `STRICT_PACK`.
pub(super) struct Need<'a> {
    pub bundles: &'a [Bundle<'a>],
    /// The position of the first among the bundles of a replica.
    pub first_bundle: i64,
    pub per_replica: i64,
    pub amounts: Amounts,
    /// The position of the first selector that each host meets.
    pub selector: Table<HostId, Option<usize>>,
}

impl<'a> Problem<'a> {
    /// `None` if the groups are not known.
    pub fn new(ray: Ray<'a>, deployments: &'a [Deployment<'a>]) -> Option<Self> {
        if ray.workload.cluster()?.spec().workers().is_poisoned() {
            return None;
        }
        let mut problem = Self {
            resources: resources(ray, deployments),
            groups: ray.nodes().map(Group::new).collect(),
            hosts: Table::default(),
            requests: Table::default(),
            trials_left: Cell::new(MOST_TRIALS),
        };
        for (id, group) in problem.groups.iter() {
            for is_new in [false, true] {
                let offer = |resource: &Resource| match resource {
                    Resource::Named(name) => offer(group.node, name, is_new),
                    Resource::Places(id) => deployments[id.position()].most_per_pod.unwrap_or(0),
                };
                problem.hosts.push(Host {
                    group: id,
                    is_new,
                    offers: problem.resources.map(offer),
                });
            }
        }
        for deployment in deployments {
            let needs = problem.needs(DeploymentId::at(problem.requests.len()), deployment);
            problem.requests.push(Request { deployment, needs });
        }
        Some(problem)
    }

    fn needs(&self, id: DeploymentId, deployment: &'a Deployment<'a>) -> Vec<Need<'a>> {
        let bundles = deployment.bundles.as_slice();
        let is_strict_pack = deployment.strategy == Some(Strategy::StrictPack);
        let mut needs = Vec::new();
        let mut first_bundle = 0_i64;
        for together in bundles.chunks(if is_strict_pack {
            bundles.len().max(1)
        } else {
            1
        }) {
            let per_replica = if is_strict_pack {
                1
            } else {
                together[0].copies
            };
            let mut amounts = BTreeMap::new();
            for bundle in together {
                for amount in &bundle.amounts {
                    let resource = Resource::Named(amount.resource.clone());
                    let steps = in_steps(amount.value).saturating_mul(bundle.copies / per_replica);
                    let sum: &mut i64 = amounts.entry(self.id_of(&resource)).or_default();
                    *sum = sum.saturating_add(steps);
                }
            }
            if deployment.most_per_pod.is_some() && first_bundle == 0 {
                amounts.insert(self.id_of(&Resource::Places(id)), 1);
            }
            let selector = |host: &Host| {
                let mut met = together
                    .iter()
                    .map(|bundle| self.selector_met(host, bundle));
                met.try_fold(0, |latest, position| Some(position?.max(latest)))
            };
            needs.push(Need {
                bundles: together,
                first_bundle,
                per_replica,
                amounts: amounts
                    .into_iter()
                    .filter(|(_, steps)| *steps > 0)
                    .collect(),
                selector: self.hosts.map(selector),
            });
            first_bundle = first_bundle.saturating_add(per_replica);
        }
        needs.sort_by_key(|need| std::cmp::Reverse(need.size()));
        needs
    }

    fn id_of(&self, resource: &Resource) -> ResourceId {
        let sorted = self.resources.values().as_slice();
        ResourceId::at(sorted.partition_point(|other| other < resource))
    }

    fn selector_met(&self, host: &Host, bundle: &Bundle<'_>) -> Option<usize> {
        if bundle.selectors.is_empty() {
            return Some(0);
        }
        let node = self.groups[host.group].node;
        let is_met = |selector: &Field<'_>| unmet_label(node, host.is_new, *selector).is_none();
        bundle.selectors.iter().position(is_met)
    }

    /// The name of a resource, unless it is none of Ray's.
    pub fn name(&self, resource: ResourceId) -> Option<&str> {
        match &self.resources[resource] {
            Resource::Named(name) => Some(name),
            Resource::Places(_) => None,
        }
    }

    /// Whether an empty Pod can take one such need.
    pub fn suits(&self, host: HostId, need: &Need<'_>) -> bool {
        need.selector[host].is_some() && times(&need.amounts, &self.hosts[host].offers) > 0
    }

    /// The Pods of each host, if so many of each group run and the others are new.
    pub fn pods(&self, running: &Table<GroupId, i64>) -> Table<HostId, i64> {
        self.hosts.map(|host| {
            if host.is_new {
                (self.groups[host.group].most - running[host.group]).max(0)
            } else {
                running[host.group]
            }
        })
    }

    /// A group that could grow, and whose Pods suit the need only once they run.
    pub fn hiding_group(&self, need: &Need<'_>) -> Option<GroupId> {
        self.groups.iter().find_map(|(id, group)| {
            let is_hidden = self.suits(id.host(false), need) && !self.suits(id.host(true), need);
            (is_hidden && group.most > group.running).then_some(id)
        })
    }

    /// Counts some trials, unless there have been too many.
    pub fn spend(&self, trials: usize) -> Option<()> {
        let left = self.trials_left.get().saturating_sub(trials);
        self.trials_left.set(left);
        (left > 0).then_some(())
    }

    /// Whether a packing may have stopped short.
    pub fn has_given_up(&self) -> bool {
        self.trials_left.get() == 0
    }
}

impl GroupId {
    pub fn host(self, is_new: bool) -> HostId {
        HostId::at(self.position() * 2 + usize::from(is_new))
    }
}

impl<'a> Group<'a> {
    fn new(node: RayNode<'a>) -> Self {
        let (running, most) = match node.most_pods() {
            Some(most) => (node.spec().desired_pods().max(0), most),
            None => (i32::MAX.into(), 0),
        };
        Self {
            node,
            running,
            most: most.max(running),
        }
    }
}

impl Need<'_> {
    /// The autoscaler tries larger needs first.
    fn size(&self) -> (usize, usize, i64) {
        let selector = self.bundles[0].selectors.first();
        let steps = self.amounts.iter().map(|(_, steps)| *steps);
        (
            selector.map_or(0, |selector| selector.entries().len()),
            self.amounts.len(),
            steps.fold(0, i64::saturating_add),
        )
    }
}

/// All that a deployment asks for or a group declares, sorted.
fn resources(ray: Ray<'_>, deployments: &[Deployment<'_>]) -> Table<ResourceId, Resource> {
    let types = ray.node_types().unwrap_or_default();
    let declared = types.iter().flat_map(|group| group.resources.keys());
    let bundles = deployments
        .iter()
        .flat_map(|deployment| &deployment.bundles);
    let amounts = bundles.flat_map(|bundle| &bundle.amounts);
    let names = amounts.map(|amount| &amount.resource).chain(declared);
    let mut resources: Vec<_> = names.cloned().map(Resource::Named).collect();
    for (position, deployment) in deployments.iter().enumerate() {
        if deployment.most_per_pod.is_some() {
            resources.push(Resource::Places(DeploymentId::at(position)));
        }
    }
    resources.sort_unstable();
    resources.dedup();
    resources.into_iter().collect()
}

fn offer(node: RayNode<'_>, resource: &str, is_new: bool) -> i64 {
    if is_new && let Some(declared) = node.node_type() {
        let amount = declared.resources.get(resource);
        if amount.is_none_or(|amount| *amount == 0) {
            return 0;
        }
    }
    node.offered(resource).map_or(UNKNOWN, in_steps)
}

/// The key of the first entry of a selector that a Pod is known not to meet.
pub(super) fn unmet_label<'a>(
    node: RayNode<'_>,
    is_new: bool,
    selector: Field<'a>,
) -> Option<&'a str> {
    let is_unmet = |(key, wanted): &(&str, Field<'_>)| {
        // What Ray refuses as a selector is another fault.
        let Some(condition) = wanted.str().and_then(|text| Condition::parse(key, text)) else {
            return false;
        };
        if is_new && let Some(declared) = node.labels_heeded_by_autoscaler() {
            return !condition.holds(declared);
        }
        match node.label(key) {
            Label::Is(value) => !condition.admits(Some(&value)),
            Label::Missing => !condition.admits(None),
            Label::Unknown => false,
        }
    };
    selector.entries().find(is_unmet).map(|(key, _)| key)
}

fn in_steps(amount: f64) -> i64 {
    // The small addition keeps 0.29 from becoming 2899 steps.
    (amount * STEPS + 1e-6) as i64
}

/// An amount as the user would write it.
pub(super) fn from_steps(steps: i128) -> f64 {
    steps as f64 / STEPS
}

/// How many times the amounts fit into what is free.
pub(super) fn times(amounts: &Amounts, free: &Table<ResourceId, i64>) -> i64 {
    let fits = amounts
        .iter()
        .map(|&(resource, steps)| match free[resource] {
            UNKNOWN => i64::MAX,
            free => free / steps,
        });
    fits.min().unwrap_or(i64::MAX)
}

/// The largest number up to `most` that passes a test which all smaller ones pass too. 0 needs
/// no test.
pub(super) fn largest(most: i64, mut passes: impl FnMut(i64) -> bool) -> i64 {
    if most <= 0 || passes(most) {
        return most.max(0);
    }
    let (mut passing, mut failing) = (0, most);
    while failing - passing > 1 {
        let middle = passing + (failing - passing) / 2;
        if passes(middle) {
            passing = middle;
        } else {
            failing = middle;
        }
    }
    passing
}
