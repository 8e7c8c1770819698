//! What a pool may still add before it reaches its limits.

use rayward_base::finding::{count, quote};
use rayward_base::kube::Quantity;

use super::PoolShare;
use super::pool::{NODES, Pool};
use crate::Amounts;
use crate::amounts::PODS;
use crate::placement::{Node, USUAL_PODS};

/// Room on new nodes is remembered for so many sets of equal nodes, which keeps the work linear.
const MOST_SPARE: usize = 64;

/// One pool while pods are dealt out.
pub(super) struct Supply<'a> {
    pub pool: &'a Pool,
    /// Its limits, less what it has and what the plan adds.
    left: Amounts,
    /// The room that is left on the nodes that the plan adds, where their size is known.
    spare: Vec<SpareNodes>,
}

/// New nodes that each have the same room left.
struct SpareNodes {
    count: i64,
    free: Amounts,
}

impl<'a> Supply<'a> {
    pub fn new<'n>(pool: &'a Pool, nodes: impl Iterator<Item = &'n Node>) -> Self {
        let mut supply = Self {
            pool,
            left: pool.limits.clone(),
            spare: Vec::new(),
        };
        if let Some(in_use) = &pool.in_use {
            supply.spend(in_use, 1);
        } else if !pool.limits.is_empty() {
            for node in nodes.filter(|node| pool.owns(node)) {
                supply.spend(&node.allocatable, 1);
                supply.spend(&one_node(), 1);
            }
        }
        supply
    }

    /// Finds room for as many of the pods as it can.
    pub fn take(&mut self, each: &Amounts, pods: i64, is_one_per_node: bool) -> PoolShare {
        match &self.pool.allocatable {
            Some(node) => self.pack(node, each, pods, is_one_per_node),
            None => self.take_within_limits(each, pods, is_one_per_node),
        }
    }

    /// The limit that leaves no room for one more such pod, as what follows the pool's name.
    pub fn describe_limit(&self, each: &Amounts) -> String {
        let resource = self.exhausted(each).unwrap_or(NODES);
        let limit = self.pool.limits.of(resource);
        if resource == NODES {
            return format!(
                "suits it, but may have only {}",
                count(limit.ceil(), "node")
            );
        }
        format!(
            "suits it, but its limit of {} for {} leaves {}",
            Amounts::readable(resource, limit),
            quote(resource),
            Amounts::readable(resource, self.left.of(resource).max(Quantity::default()))
        )
    }

    /// Without the size of a node, all that is known is that it has what its pods request.
    fn take_within_limits(
        &mut self,
        each: &Amounts,
        pods: i64,
        is_one_per_node: bool,
    ) -> PoolShare {
        let mut each = each.clone();
        if is_one_per_node {
            each.add(&one_node(), 1);
        }
        let pods = match self.exhausted(&each) {
            Some(_) => 0,
            None => pods.min(times_within(&each, &self.left)),
        };
        self.spend(&each, pods);
        PoolShare {
            pods,
            nodes: is_one_per_node.then_some(pods),
        }
    }

    /// A limit that rules out one more node for such a pod. Karpenter adds none at all while any
    /// limit is exceeded, and every node has some CPU and memory.
    fn exhausted(&self, each: &Amounts) -> Option<&str> {
        let is_exhausted = |(resource, left): &(&str, Quantity)| {
            let is_in_every_node = [NODES, "cpu", "memory"].contains(resource);
            *left < each.of(resource) || (is_in_every_node && left.is_zero())
        };
        self.left.iter().find(is_exhausted).map(|(name, _)| name)
    }

    /// Fills the nodes that earlier pods brought, and then new ones.
    fn pack(&mut self, node: &Amounts, each: &Amounts, pods: i64, is_alone: bool) -> PoolShare {
        let mut node = node.clone();
        if node.get(PODS).is_none() {
            node.add(&Amounts::default().with_pod(), USUAL_PODS);
        }
        let nodes_left = times_within(&one_node(), &self.left);
        if is_alone {
            // What keeps such pods apart may keep others away too, so they share with none.
            let nodes = pods.min(nodes_left);
            self.spend(&one_node(), nodes);
            return PoolShare {
                pods: nodes,
                nodes: Some(nodes),
            };
        }

        let mut waiting = pods;
        for nodes in std::mem::take(&mut self.spare) {
            waiting -= self.fill(nodes, each, waiting);
        }
        let per_node = times_within(each, &node).max(1);
        let wanted = waiting / per_node + i64::from(waiting % per_node > 0);
        let count = wanted.min(nodes_left);
        self.spend(&one_node(), count);
        waiting -= self.fill(SpareNodes { count, free: node }, each, waiting);
        let forgotten = self.spare.len().saturating_sub(MOST_SPARE);
        self.spare.drain(..forgotten);
        PoolShare {
            pods: pods - waiting,
            nodes: Some(count),
        }
    }

    /// Puts pods on some nodes, one node after another. Keeps the room that is left, and returns
    /// how many pods found a place.
    fn fill(&mut self, nodes: SpareNodes, each: &Amounts, pods: i64) -> i64 {
        let per_node = times_within(each, &nodes.free);
        let placed = pods.min(per_node.saturating_mul(nodes.count));
        let full = placed.checked_div(per_node).unwrap_or(0);
        let rest = placed - full * per_node;
        let partly_full = i64::from(rest > 0);
        let untouched = nodes.count - full - partly_full;
        for (count, pods_on_each) in [(full, per_node), (partly_full, rest), (untouched, 0)] {
            if count > 0 {
                let free = less(&nodes.free, each, pods_on_each);
                self.spare.push(SpareNodes { count, free });
            }
        }
        placed
    }

    fn spend(&mut self, amounts: &Amounts, times: i64) {
        self.left = less(&self.left, amounts, times);
    }
}

fn one_node() -> Amounts {
    [(NODES, Quantity::whole(1))].into_iter().collect()
}

/// The room without `times` times `taken`. A resource that it does not list stays unlimited.
fn less(room: &Amounts, taken: &Amounts, times: i64) -> Amounts {
    room.iter()
        .map(|(resource, amount)| (resource, amount + taken.of(resource) * -times))
        .collect()
}

/// How many times `each` goes into the resources that `room` lists.
fn times_within(each: &Amounts, room: &Amounts) -> i64 {
    let by_resource = room.iter().filter_map(|(resource, amount)| {
        let times = amount.nanos().checked_div(each.of(resource).nanos())?;
        Some(times.clamp(0, i64::MAX.into()) as i64)
    });
    by_resource.min().unwrap_or(i64::MAX)
}
