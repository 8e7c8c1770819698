//! Which pending pods get a node that an autoscaler adds.
//!
//! `karpenter` and `listed` read each `pool`. `obstacles` says whether its nodes suit a Pod at all,
//! and `supply` how many it may still add. `misfit` is the part of the answer that `check` uses.
//!
//! Nothing here knows a cloud's instance types. So a refusal is certain, and a new node is only as
//! certain as the pool's own description.

mod karpenter;
mod labels;
mod listed;
mod misfit;
mod obstacles;
mod pool;
mod supply;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use rayward_base::finding::{list, quote};
use rayward_kuberay::model::PodSpec;
use serde::Serialize;

pub(crate) use self::listed::POOL_LIST;
pub use self::misfit::{Aim, Misfit, may_fit_a_node};
use self::obstacles::{Obstacle, Request};
use self::pool::Pool;
use self::supply::Supply;
use crate::Inventory;
use crate::placement::{Node, extended_resources};
use crate::rules::INVALID_POOLS;

/// What the node pools do for the pending pods of one group.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NewNodes {
    /// The pods that get a new node.
    pub pods: i64,
    /// The same by pool.
    pub pools: BTreeMap<String, PoolShare>,
    /// If no pool suits the pods, the one that comes nearest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest: Option<String>,
    /// Whether `pods` follows from the inputs alone, provided that the cloud has machines in stock.
    pub certain: bool,
    /// Why pods get no new node, and what is not known.
    pub reasons: Vec<String>,
}

/// What one pool adds for one group.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct PoolShare {
    /// The pods that it finds room for.
    pub pods: i64,
    /// The nodes that it adds for them, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<i64>,
}

/// The pods of one group that no existing node takes.
pub(crate) struct Pending<'a> {
    pub pod: PodSpec<'a>,
    pub pods: i64,
    /// Whether they keep each other off their nodes.
    pub is_one_per_node: bool,
    /// Whether an affinity or a spread makes it matter where other pods are.
    pub depends_on_other_pods: bool,
}

/// The node pools of a cluster, in the order in which they are tried.
pub struct Pools(Vec<Pool>);

impl Pools {
    /// The pools, unless one has an error.
    pub(crate) fn read(inventory: &Inventory<'_>) -> Option<Self> {
        let of_karpenter = inventory.node_pools.read(&INVALID_POOLS, karpenter::read);
        let lists = inventory.pool_lists.read(&INVALID_POOLS, listed::read);
        let mut pools = of_karpenter?;
        // Among equal weights, Karpenter starts from the end of the alphabet.
        pools.sort_by_cached_key(|pool| Reverse((pool.weight, pool.name.clone())));
        pools.extend(lists?.into_iter().flatten());
        Some(Self(pools))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Deals the groups out to the pools, in their order.
    pub(crate) fn add_nodes(
        &self,
        groups: &[Pending<'_>],
        nodes: &[Node],
        tolerates_resources: bool,
    ) -> Vec<NewNodes> {
        let supplies = self.0.iter().map(|pool| Supply::new(pool, nodes.iter()));
        let mut supplies: Vec<_> = supplies.collect();
        let mut answers = Vec::new();
        // For each pool, the groups that have asked it, and whether it ran out for one of them.
        let mut askers: HashMap<&str, (Vec<usize>, bool)> = HashMap::new();
        for (index, group) in groups.iter().enumerate() {
            let request = Request::new(group.pod, tolerates_resources);
            let mut suited = suited_supplies(&mut supplies, &request);
            if suited.is_empty() {
                answers.push(self.refusal(&request));
                continue;
            }
            let answer = deal_out(group, &request, &mut suited);
            for pool in suited.iter().map(|supply| supply.pool) {
                let (groups, ran_out) = askers.entry(&pool.name).or_default();
                groups.push(index);
                *ran_out |= answer.pods < group.pods;
            }
            answers.push(answer);
        }

        let mut rivals = HashSet::new();
        for (groups, ran_out) in askers.into_values() {
            if ran_out && groups.len() > 1 {
                rivals.extend(groups);
            }
        }
        for index in rivals {
            let answer: &mut NewNodes = &mut answers[index];
            answer.certain = false;
            let reason = "depends on the order: several groups compete for the limit of a pool";
            answer.reasons.push(reason.to_owned());
        }
        answers
    }

    /// The pool that comes nearest to a Pod, and the first thing in the way, unless it suits.
    fn nearest(&self, request: &Request<'_>) -> Option<(&Pool, Obstacle)> {
        let all = self.0.iter().map(|pool| (pool, request.obstacles(pool)));
        let (pool, obstacles) =
            all.min_by_key(|(pool, obstacles)| request.distance(pool, obstacles))?;
        Some((pool, obstacles.into_iter().next()?))
    }

    /// The answer for pods that no pool suits.
    fn refusal(&self, request: &Request<'_>) -> NewNodes {
        let mut answer = NewNodes {
            certain: true,
            ..NewNodes::default()
        };
        let Some((pool, obstacle)) = self.nearest(request) else {
            return answer;
        };
        answer.nearest = Some(pool.name.clone());
        answer.reasons.push(format!(
            "no pool suits it: the nearest, {}, {}",
            quote(&pool.name),
            obstacle.clause
        ));

        // No input shows whether the cluster adds tolerations, so say where that would help.
        let tolerant = Request::new(request.pod, true);
        if let Some(pool) = self.0.iter().find(|it| tolerant.obstacles(it).is_empty()) {
            answer.certain = false;
            answer.reasons.push(format!(
                "{} would suit it with ExtendedResourceToleration, which managed clusters have \
                 (setting `extendedResourceToleration`)",
                quote(&pool.name)
            ));
        }
        answer
    }
}

/// The pools that suit a Pod, in the order in which to try them.
fn suited_supplies<'s, 'p>(
    supplies: &'s mut [Supply<'p>],
    request: &Request<'_>,
) -> Vec<&'s mut Supply<'p>> {
    let mut suited: Vec<_> = supplies.iter_mut().collect();
    suited.retain(|supply| request.obstacles(supply.pool).is_empty());
    // Whether a pool's machines have a device is not known, but one that names it is the likelier.
    let devices: Vec<_> = extended_resources(request.pod).collect();
    suited.sort_by_key(|supply| !devices.iter().all(|device| supply.pool.mentions(device)));
    suited
}

fn deal_out(
    group: &Pending<'_>,
    request: &Request<'_>,
    suited: &mut [&mut Supply<'_>],
) -> NewNodes {
    let mut answer = NewNodes::default();
    let mut of_unknown_size = Vec::new();
    for supply in suited.iter_mut() {
        let waiting = group.pods - answer.pods;
        let share = supply.take(&request.resources, waiting, group.is_one_per_node);
        if share.pods == 0 {
            continue;
        }
        answer.pods += share.pods;
        answer.pools.insert(supply.pool.name.clone(), share);
        if supply.pool.allocatable.is_none() {
            of_unknown_size.push(&supply.pool.name);
        }
    }

    if answer.pods < group.pods {
        for supply in suited.iter() {
            let limit = supply.describe_limit(&request.resources);
            let name = quote(&supply.pool.name);
            answer.reasons.push(format!("the pool {name} {limit}"));
        }
    }
    let mut unknowns = Vec::new();
    if !of_unknown_size.is_empty() {
        unknowns.push(format!(
            "not known: whether {} can get machines with the pod's labels and room for {}",
            list(of_unknown_size, "and"),
            request.resources
        ));
    }
    if answer.pods > 0 && group.depends_on_other_pods {
        unknowns.push(
            "not known: whether new nodes come where its spread or pod affinity allows".to_owned(),
        );
    }
    answer.certain = unknowns.is_empty();
    answer.reasons.extend(unknowns);
    answer
}
