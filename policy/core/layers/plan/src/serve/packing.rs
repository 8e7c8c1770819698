//! One way to place replicas: that of Ray's autoscaler, which takes a placement group at a time,
//! fills the Pods that there are, and then adds those that score best.
//!
//! Equal Pods are a batch, and all but the first replicas of a deployment are placed at once, so
//! that large numbers cost nothing.

use std::cmp::Reverse;
use std::rc::Rc;

use rayward_ray::serve::Strategy;

use super::problem::{
    DeploymentId, GroupId, HostId, Problem, Request, ResourceId, UNKNOWN, Wanted, from_steps,
    largest, times,
};
use crate::autoscale::Score;
use crate::table::Table;

/// How many placement groups are placed one by one, over all deployments.
const MOST_SINGLES: i64 = 256;
/// How often Pods may start and show what they have.
const MOST_ROUNDS: usize = 16;

/// Where the replicas went.
pub(super) struct Packing {
    /// The replicas that have a place.
    pub placed: Table<DeploymentId, i64>,
    /// The Pods of each group, with those that were added.
    pub pods: Table<GroupId, i64>,
    /// In the order in which they were made.
    pub takes: Vec<Take>,
}

/// Needs of one kind on some Pods in a row.
pub(super) struct Take {
    pub deployment: DeploymentId,
    /// The position among the deployment's needs.
    pub need: usize,
    pub host: HostId,
    /// The position of the first Pod in its group.
    pub first_pod: i64,
    pub pods: i64,
    pub per_pod: i64,
    /// Whether it stands for many placement groups, so that no bundle has a Pod of its own.
    pub is_bulk: bool,
}

impl Packing {
    /// Whether all these replicas have a place.
    pub fn holds(&self, problem: &Problem<'_>, wanted: &[Wanted]) -> bool {
        wanted.iter().all(|&(id, replicas)| {
            // What is left over after whole gangs never starts, and needs no place.
            replicas - self.placed[id] < problem.requests[id].deployment.gang_size
        })
    }
}

/// Places as many of the replicas as it can.
///
/// A Pod that was added for one replica may turn out to have what another waits for, so this goes
/// on until the autoscaler adds no more.
pub(super) fn pack(problem: &Problem<'_>, wanted: &[Wanted]) -> Packing {
    let mut running = problem.groups.map(|group| group.running);
    let mut packing = pack_once(problem, &running, wanted);
    for _ in 1..MOST_ROUNDS {
        if packing.holds(problem, wanted) || packing.pods == running {
            break;
        }
        running = packing.pods;
        packing = pack_once(problem, &running, wanted);
    }
    packing
}

fn pack_once(problem: &Problem<'_>, running: &Table<GroupId, i64>, wanted: &[Wanted]) -> Packing {
    let mut in_order = wanted.to_vec();
    in_order.sort_by_key(|&(id, _)| Reverse(urgency(&problem.requests[id])));
    let most_singles = (MOST_SINGLES / wanted.len().max(1) as i64).max(1);

    let mut cluster = Cluster::new(problem, running);
    let mut placed = problem.requests.map(|_| 0);
    let mut takes = Vec::new();
    for (id, replicas) in in_order {
        let gang_size = problem.requests[id].deployment.gang_size;
        let mut waiting = replicas / gang_size;
        let mut singles = 0;
        while waiting > 0 {
            let mut gangs = 1;
            if singles == most_singles {
                gangs = largest(waiting, |gangs| cluster.with(id, gangs).is_some());
                // Those that do not fit now never will.
                waiting = gangs;
            }
            if gangs == 0 {
                break;
            }
            let Some((filled, taken)) = cluster.with(id, gangs) else {
                break;
            };
            cluster = filled;
            takes.extend(taken);
            placed[id] += gangs * gang_size;
            waiting -= gangs;
            singles += 1;
        }
    }

    let mut pods = problem.groups.map(|_| 0);
    for batch in cluster.batches.iter().filter(|batch| batch.is_started) {
        pods[problem.hosts[batch.host].group] += batch.pods;
    }
    Packing {
        placed,
        pods,
        takes,
    }
}

/// The autoscaler starts with the strict placement groups, and among equals with the largest.
fn urgency(request: &Request<'_>) -> (bool, i64) {
    let deployment = request.deployment;
    let is_strict = matches!(
        deployment.strategy,
        Some(Strategy::StrictPack | Strategy::StrictSpread)
    );
    let bundles = deployment.bundle_count();
    (is_strict, bundles.saturating_mul(deployment.gang_size))
}

/// Pods in a row that have the same room left.
#[derive(Clone)]
struct Batch {
    host: HostId,
    first_pod: i64,
    pods: i64,
    /// False for Pods that the autoscaler has not asked for yet.
    is_started: bool,
    /// Each placement group copies all batches, and changes few.
    free: Rc<Table<ResourceId, i64>>,
}

/// What one Pod of a batch would take.
struct Trial {
    /// How many of each need.
    counts: Vec<i64>,
    free: Table<ResourceId, i64>,
    /// Higher wins. A Pod is added only for what no other takes.
    rank: (bool, Score),
}

struct Cluster<'a> {
    problem: &'a Problem<'a>,
    batches: Vec<Batch>,
}

impl<'a> Cluster<'a> {
    fn new(problem: &'a Problem<'a>, running: &Table<GroupId, i64>) -> Self {
        let pods = problem.pods(running);
        let batches = problem.hosts.iter().map(|(id, host)| Batch {
            host: id,
            first_pod: if host.is_new { running[host.group] } else { 0 },
            pods: pods[id],
            is_started: !host.is_new,
            free: Rc::new(host.offers.clone()),
        });
        Self {
            problem,
            batches: batches.filter(|batch| batch.pods > 0).collect(),
        }
    }

    /// The cluster with some more placement groups on it, if all of them fit.
    fn with(&self, id: DeploymentId, gangs: i64) -> Option<(Self, Vec<Take>)> {
        let request = &self.problem.requests[id];
        let replicas = gangs.checked_mul(request.deployment.gang_size)?;
        let counts = request
            .needs
            .iter()
            .map(|need| need.per_replica.checked_mul(replicas));
        let mut waiting: Vec<i64> = counts.collect::<Option<_>>()?;
        // A Pod can have one bundle of each `STRICT_SPREAD`.
        let is_spread = request.deployment.strategy == Some(Strategy::StrictSpread);
        let room = if is_spread { gangs } else { i64::MAX };

        self.problem.spend(1)?;
        let mut untouched = self.batches.clone();
        let mut filled = Vec::new();
        let mut takes = Vec::new();
        while waiting.iter().any(|count| *count > 0) {
            self.problem.spend(untouched.len() * waiting.len())?;
            let trials = untouched
                .iter()
                .enumerate()
                .filter_map(|(position, batch)| {
                    Some((position, self.trial(batch, request, &waiting, room)?))
                });
            let (position, trial) = trials.reduce(|best, next| {
                if next.1.rank > best.1.rank {
                    next
                } else {
                    best
                }
            })?;

            // Each Pod of the batch takes the same, for as long as that much waits.
            let batch = &mut untouched[position];
            let repeats = waiting.iter().zip(&trial.counts);
            let repeats = repeats.filter_map(|(waiting, count)| waiting.checked_div(*count));
            let pods = repeats.fold(batch.pods, i64::min);
            for (need, &per_pod) in trial.counts.iter().enumerate() {
                if per_pod > 0 {
                    waiting[need] -= per_pod * pods;
                    takes.push(Take {
                        deployment: id,
                        need,
                        host: batch.host,
                        first_pod: batch.first_pod,
                        pods,
                        per_pod,
                        is_bulk: gangs > 1,
                    });
                }
            }
            filled.push(Batch {
                host: batch.host,
                first_pod: batch.first_pod,
                pods,
                is_started: true,
                free: Rc::new(trial.free),
            });
            batch.first_pod += pods;
            batch.pods -= pods;
            if batch.pods == 0 {
                untouched.remove(position);
            }
        }
        filled.extend(untouched);
        let cluster = Self {
            problem: self.problem,
            batches: filled,
        };
        Some((cluster, takes))
    }

    /// What one Pod would take, up to `room` needs. `None` if that is nothing.
    fn trial(
        &self,
        batch: &Batch,
        request: &Request<'_>,
        waiting: &[i64],
        mut room: i64,
    ) -> Option<Trial> {
        // Most Pods are full, which is quick to see.
        let mut needs = request.needs.iter();
        needs.find(|need| times(&need.amounts, &batch.free) > 0)?;

        let mut free = Table::clone(&batch.free);
        let mut counts = vec![0; waiting.len()];
        let mut label_rank = None;
        for (position, need) in request.needs.iter().enumerate() {
            let count = times(&need.amounts, &free).min(waiting[position]).min(room);
            let Some(selector) = need.selector[batch.host] else {
                continue;
            };
            if count == 0 {
                continue;
            }
            for &(resource, steps) in &need.amounts {
                if free[resource] != UNKNOWN {
                    free[resource] -= steps * count;
                }
            }
            counts[position] = count;
            room -= count;
            label_rank.get_or_insert(need.bundles[0].selectors.len().saturating_sub(selector));
        }
        let score = self.score(batch.host, &free, label_rank?);
        Some(Trial {
            counts,
            free,
            rank: (batch.is_started, score),
        })
    }

    fn score(&self, host: HostId, free: &Table<ResourceId, i64>, label_rank: usize) -> Score {
        let host = &self.problem.hosts[host];
        let mut uses = Vec::new();
        let mut resources_used = 0;
        let mut spares_gpus = true;
        for (resource, &total) in host.offers.iter() {
            let Some(name) = self.problem.name(resource) else {
                continue;
            };
            if total == UNKNOWN {
                continue;
            }
            let is_used = free[resource] < total;
            resources_used += usize::from(is_used);
            if name == "GPU" && total > 0 {
                spares_gpus = is_used;
            }
            uses.push((from_steps(total.into()), from_steps(free[resource].into())));
        }
        let node_type = self.problem.groups[host.group].node.node_type();
        let priority = node_type.map_or(0, |node_type| node_type.priority);
        Score::new(label_rank, spares_gpus, resources_used, uses, priority)
    }
}
