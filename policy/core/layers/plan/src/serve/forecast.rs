//! The minimum replicas of a service, as demands that were put to its autoscaler.

use std::collections::BTreeMap;

use rayward_base::tree::Field;

use super::DeploymentReplicas;
use super::packing::Packing;
use super::problem::{DeploymentId, Problem, from_steps};
use crate::{Autoscale, DemandFlow, Landing, PlannedCluster, Round};

/// `None` if the autoscaler cannot read the cluster.
pub(super) fn of(
    cluster: &PlannedCluster<'_>,
    problem: &Problem<'_>,
    packing: &Packing,
    deployments: &[DeploymentReplicas],
) -> Option<Autoscale> {
    let mut round = Round {
        launch: BTreeMap::new(),
        infeasible: BTreeMap::new(),
        demands: Vec::new(),
    };
    for (id, group) in problem.groups.iter() {
        let added = packing.pods[id] - group.running;
        if added > 0 {
            round
                .launch
                .insert(group.node.spec().name().to_owned(), added);
        }
    }
    for ((id, request), replicas) in problem.requests.iter().zip(deployments) {
        for position in 0..request.needs.len() {
            let flow = flow(problem, packing, id, position, replicas);
            if flow.infeasible > 0 {
                round.infeasible.insert(flow.name.clone(), flow.infeasible);
            }
            if flow.count > 0 {
                round.demands.push(flow);
            }
        }
    }
    Some(Autoscale {
        cluster: cluster.name.clone(),
        round,
        primary_only: None,
        node_types: cluster.ray.node_types().ok()?.to_vec(),
        is_for_serve: true,
    })
}

/// Where the needs of one kind go.
fn flow(
    problem: &Problem<'_>,
    packing: &Packing,
    id: DeploymentId,
    position: usize,
    replicas: &DeploymentReplicas,
) -> DemandFlow {
    let request = &problem.requests[id];
    let need = &request.needs[position];
    let selectors = &need.bundles[0].selectors;

    let mut counts = BTreeMap::new();
    for take in &packing.takes {
        if take.deployment != id || take.need != position {
            continue;
        }
        let group = problem.hosts[take.host].group;
        let on_running = (problem.groups[group].running - take.first_pod).clamp(0, take.pods);
        for (launched, pods) in [(false, on_running), (true, take.pods - on_running)] {
            let key = (launched, group, need.selector[take.host]);
            *counts.entry(key).or_insert(0) += i128::from(pods * take.per_pod);
        }
    }
    counts.retain(|_, count| *count > 0);
    let placed = counts
        .into_iter()
        .map(|((launched, group, selector), count)| Landing {
            group: problem.groups[group].node.spec().name().to_owned(),
            count: count.try_into().unwrap_or(i64::MAX),
            launched,
            selector: selector.filter(|selector| *selector < selectors.len()),
        });

    let mut name = replicas.name.clone();
    if request.needs.len() > 1 {
        name += &format!("[{}]", need.first_bundle);
    }
    let amounts = need.amounts.iter().filter_map(|&(resource, steps)| {
        Some((problem.name(resource)?.to_owned(), from_steps(steps.into())))
    });
    let wanted = replicas.min_replicas - replicas.min_replicas % request.deployment.gang_size;
    let infeasible = (wanted - packing.placed[id]).saturating_mul(need.per_replica);
    DemandFlow {
        name,
        count: wanted.saturating_mul(need.per_replica),
        resources: amounts.collect(),
        selectors: selectors.iter().copied().map(spell).collect(),
        placed: placed.collect(),
        infeasible,
        reason: replicas.short.clone().filter(|_| infeasible > 0),
    }
}

fn spell(selector: Field<'_>) -> String {
    let entries = selector.entries();
    let conditions = entries.map(|(key, value)| format!("{key}={}", value.text()));
    conditions.collect::<Vec<_>>().join(", ")
}
