//! Shows by counting that replicas cannot all have a place, in whatever order they come.
//!
//! Take a unit, such as 2 GPUs, and a set of hosts. A bundle holds some whole number of units, and
//! so does a Pod. If bundles share a Pod then so do their units, so the bundles that only those
//! hosts suit cannot hold more units than the Pods do. The smallest unit compares plain totals, and
//! a larger one sees that leftovers do not add up.

use std::collections::{BTreeMap, BTreeSet};

use rayward_ray::serve::Strategy;

use super::problem::{Amounts, DeploymentId, HostId, Need, Problem, ResourceId, Wanted, times};
use crate::table::Table;

/// Trying fewer sets or units only ever proves less.
const MOST_SETS: usize = 32;
const MOST_UNITS: usize = 64;
/// About how many asks one proof weighs at most.
const MOST_WEIGHINGS: usize = 20_000;

/// Why replicas cannot all have a place.
pub(super) struct Proof {
    /// The first deployment that is one too many.
    pub deployment: DeploymentId,
    /// The position of its need that counts.
    pub need: usize,
    /// The earlier deployments that count too.
    pub rivals: Vec<DeploymentId>,
    pub lack: Lack,
    /// How much is needed and how much there is, in the measure of the lack.
    pub needed: i128,
    pub room: i128,
}

pub(super) enum Lack {
    /// A Pod that suits the need.
    AnyPod,
    /// An amount, in Ray's steps.
    Total(ResourceId),
    /// Places for so much on one Pod.
    Pieces(Amounts),
    /// Places for the bundles of a `STRICT_SPREAD`.
    SeparatePods,
}

/// All needs of one kind.
struct Ask<'a> {
    deployment: DeploymentId,
    need: &'a Need<'a>,
    /// The position of the need among the deployment's.
    position: usize,
    count: i128,
    /// The hosts that suit it, and have Pods.
    hosts: BTreeSet<HostId>,
}

/// A proof that the replicas do not fit on these Pods, if there is an easy one.
pub(super) fn disprove(
    problem: &Problem<'_>,
    pods: &Table<HostId, i64>,
    wanted: &[Wanted],
) -> Option<Proof> {
    let mut asks = Vec::new();
    for &(deployment, replicas) in wanted {
        let request = &problem.requests[deployment];
        let replicas = replicas - replicas % request.deployment.gang_size;
        if replicas == 0 {
            continue;
        }
        for (position, need) in request.needs.iter().enumerate() {
            let suits = |host: &HostId| pods[*host] > 0 && problem.suits(*host, need);
            asks.push(Ask {
                deployment,
                need,
                position,
                count: i128::from(replicas) * i128::from(need.per_replica),
                hosts: problem.hosts.ids().filter(suits).collect(),
            });
        }
    }
    if let Some(ask) = asks.iter().find(|ask| ask.hosts.is_empty()) {
        return first_over([(ask, 1)], 0, || Lack::AnyPod);
    }

    let sets = host_sets(&asks);
    let room_in = |hosts: &BTreeSet<HostId>, unit: &Amounts, most_per_pod: i64| {
        let per_host = hosts.iter().map(|&host| {
            let per_pod = times(unit, &problem.hosts[host].offers).min(most_per_pod);
            i128::from(per_pod) * i128::from(pods[host])
        });
        per_host.fold(0, i128::saturating_add)
    };
    let affordable = MOST_WEIGHINGS / (asks.len() * sets.len()).max(1);
    let most_units = affordable.clamp(1, MOST_UNITS);
    for unit in units(problem, &asks, most_units) {
        let lack = || match unit.as_slice() {
            [(resource, 1)] => Lack::Total(*resource),
            _ => Lack::Pieces(unit.clone()),
        };
        for hosts in &sets {
            let room = room_in(hosts, &unit, i64::MAX);
            let confined = asks.iter().filter(|ask| ask.hosts.is_subset(hosts));
            let weighed = confined.map(|ask| (ask, units_in(&unit, ask.need)));
            if let Some(proof) = first_over(weighed, room, lack) {
                return Some(proof);
            }
        }
    }

    // Under `STRICT_SPREAD`, a Pod has at most one bundle of each replica.
    for &(id, replicas) in wanted {
        let request = &problem.requests[id];
        if request.deployment.strategy != Some(Strategy::StrictSpread) {
            continue;
        }
        let own = || asks.iter().filter(move |ask| ask.deployment == id);
        let nothing = Amounts::new();
        let shapes = request.needs.iter().map(|need| &need.amounts);
        for unit in [&nothing].into_iter().chain(shapes).take(most_units) {
            for hosts in &sets {
                let confined = own().filter(|ask| ask.hosts.is_subset(hosts));
                let weighed = confined.map(|ask| (ask, units_in(unit, ask.need).min(1)));
                let room = room_in(hosts, unit, replicas);
                if let Some(proof) = first_over(weighed, room, || Lack::SeparatePods) {
                    return Some(proof);
                }
            }
        }
    }
    None
}

/// The hosts of each ask, and then those of all asks for a resource. Smaller sets come first.
fn host_sets(asks: &[Ask<'_>]) -> Vec<BTreeSet<HostId>> {
    let mut sets = BTreeSet::new();
    let mut by_resource = BTreeMap::new();
    for ask in asks {
        sets.insert(ask.hosts.clone());
        for (resource, _) in &ask.need.amounts {
            let hosts: &mut BTreeSet<_> = by_resource.entry(resource).or_default();
            hosts.extend(&ask.hosts);
        }
    }
    sets.extend(by_resource.into_values());
    sets.insert(asks.iter().flat_map(|ask| &ask.hosts).copied().collect());
    let mut sets: Vec<_> = sets.into_iter().take(MOST_SETS).collect();
    sets.sort_by_key(BTreeSet::len);
    sets
}

/// The units to try, with those first that make the plainest message.
fn units(problem: &Problem<'_>, asks: &[Ask<'_>], most: usize) -> Vec<Amounts> {
    let amounts = || asks.iter().flat_map(|ask| &ask.need.amounts);
    let resources: BTreeSet<_> = amounts().map(|(resource, _)| *resource).collect();
    let mut resources: Vec<_> = resources.into_iter().collect();
    // Where a replica lacks both its GPUs and its CPU, the GPUs are the news.
    resources.sort_by_key(|resource| problem.name(*resource) == Some("CPU"));

    let totals = resources.into_iter().map(|resource| vec![(resource, 1)]);
    let pieces = amounts().map(|amount| vec![*amount]);
    let shapes = asks.iter().map(|ask| ask.need.amounts.clone());
    let mut seen = BTreeSet::new();
    let all = totals.chain(pieces).chain(shapes);
    all.filter(|unit| !unit.is_empty() && seen.insert(unit.clone()))
        .take(most)
        .collect()
}

/// How many whole units a need holds.
fn units_in(unit: &Amounts, need: &Need<'_>) -> i64 {
    let fits = unit.iter().map(|(resource, steps)| {
        let held = need.amounts.iter().find(|(held, _)| held == resource);
        held.map_or(0, |(_, held)| held / steps)
    });
    fits.min().unwrap_or(i64::MAX)
}

/// Adds up asks, each with its weight, to the end of the first deployment that exceeds the room.
fn first_over<'a>(
    asks: impl IntoIterator<Item = (&'a Ask<'a>, i64)>,
    room: i128,
    lack: impl FnOnce() -> Lack,
) -> Option<Proof> {
    let mut needed = 0_i128;
    let mut counted = Vec::new();
    let mut over: Option<&Ask<'_>> = None;
    for (ask, weight) in asks.into_iter().filter(|(_, weight)| *weight > 0) {
        if over.is_some_and(|over| over.deployment != ask.deployment) {
            break;
        }
        needed = needed.saturating_add(ask.count.saturating_mul(weight.into()));
        counted.push(ask.deployment);
        if needed > room {
            over.get_or_insert(ask);
        }
    }
    let over = over?;
    counted.dedup();
    counted.pop();
    Some(Proof {
        deployment: over.deployment,
        need: over.position,
        rivals: counted,
        lack: lack(),
        needed,
        room,
    })
}
