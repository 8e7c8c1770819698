//! Whether Serve's replicas get a place on the Pods of their cluster.
//!
//! `problem` turns deployments and groups into numbers. `packing` finds a place for replicas as the
//! autoscaler would, and `proof` shows that there is none in any order. The plan shows the first;
//! a finding needs the second, which `shortage` puts into words.

mod forecast;
mod packing;
mod problem;
mod proof;
mod replicas;
mod shortage;

use std::collections::BTreeMap;

use packing::{Packing, pack};
use problem::{DeploymentId, Problem, UNKNOWN, Wanted, from_steps, largest};
use rayward_base::finding::quote;
use rayward_ray::serve::{Bundle, Deployment, Reading, Strategy};
pub use replicas::{BundlePlace, DeploymentReplicas, ServiceGroups, ServiceReplicas, ServingGroup};
pub use shortage::{Short, Shortage, shortages};

use crate::autoscale::partial_replica;
use crate::{Plan, PlannedCluster};

/// How many deployments are placed beside each other.
const MOST_DEPLOYMENTS: usize = 128;
/// How many bundles a deployment lists, and how many its layout shows.
const MOST_BUNDLES: usize = 256;

/// Places the replicas of each RayService, and adds the Pods that they need.
pub(super) fn answer(clusters: &mut [PlannedCluster<'_>], plan: &mut Plan) {
    for cluster in clusters {
        let mut deployments = cluster.ray.deployments(Reading::Likely);
        let name = quote(&cluster.name);
        if !deployments.incomplete.is_empty() {
            plan.notes.push(format!(
                "{name} has deployments that its Serve config does not describe, which are left out"
            ));
        }
        if deployments.known.len() > MOST_DEPLOYMENTS {
            deployments.known.truncate(MOST_DEPLOYMENTS);
            plan.notes.push(format!(
                "only the first {MOST_DEPLOYMENTS} deployments of {name} are placed"
            ));
        }
        if deployments.known.is_empty() {
            continue;
        }
        if let Some(problem) = Problem::new(cluster.ray, &deployments.known) {
            answer_for(cluster, &problem, plan);
        }
    }
}

fn answer_for(cluster: &mut PlannedCluster<'_>, problem: &Problem<'_>, plan: &mut Plan) {
    let minimum = |id: DeploymentId| (id, problem.requests[id].deployment.bounds.min);
    let minimums: Vec<_> = problem.requests.ids().map(minimum).collect();
    let packing = pack(problem, &minimums);
    let config = cluster.ray.serve_config();
    let is_qualified = config.is_some_and(|config| config.applications().iter().len() > 1);
    let deployments: Vec<_> = problem
        .requests
        .ids()
        .map(|id| replicas(problem, id, &minimums, &packing, is_qualified))
        .collect();
    let groups = groups(problem, &packing);

    // Demands that were put to this cluster stand for all of its work.
    let answered = plan.autoscale.as_ref().map(|answer| &answer.cluster);
    let autoscales = cluster.ray_cluster.spec().autoscales();
    if autoscales && answered != Some(&cluster.name) {
        grow(cluster, problem, &packing);
    }
    if autoscales && plan.autoscale.is_none() {
        plan.autoscale = forecast::of(cluster, problem, &packing, &deployments);
    }
    add_notes(&cluster.name, problem, &groups, &mut plan.notes);

    let name = cluster.name.clone();
    plan.serve_groups.push(ServiceGroups {
        name: name.clone(),
        groups,
    });
    plan.serve.push(ServiceReplicas { name, deployments });
}

/// Adds the Pods that hold replicas, as far as the planned size lacks them.
fn grow(cluster: &mut PlannedCluster<'_>, problem: &Problem<'_>, packing: &Packing) {
    let mut used = problem.groups.map(|_| 0);
    for take in &packing.takes {
        let group = problem.hosts[take.host].group;
        used[group] = used[group].max(take.first_pod + take.pods);
    }
    let planned: Vec<_> = cluster.groups.iter().map(|set| set.wanted).collect();
    for ((id, group), planned) in problem.groups.iter().zip(planned) {
        if used[id] > planned {
            cluster.grow(group.node.spec().name(), used[id] - planned);
        }
    }
}

fn add_notes(
    service: &str,
    problem: &Problem<'_>,
    groups: &[ServingGroup],
    notes: &mut Vec<String>,
) {
    let service = quote(service);
    let mut deployments = problem.requests.values().map(|request| request.deployment);
    if deployments.any(Deployment::is_own_code) {
        notes.push(format!(
            "the code of {service} is taken to add no deployments or options to its Serve config"
        ));
    }
    let mut amounts = groups.iter().flat_map(|group| group.resources.values());
    if amounts.any(Option::is_none) {
        notes.push(format!(
            "what the manifest leaves open about the Pods of {service} is taken to be enough"
        ));
    }
    for (group, serving) in problem.groups.values().zip(groups) {
        let remark = |node_type| partial_replica(node_type, serving.added);
        notes.extend(group.node.node_type().and_then(remark));
    }
    if problem.has_given_up() {
        notes.push(format!(
            "{service} has too many kinds of bundle to try them all, so more replicas may fit"
        ));
    }
}

fn replicas(
    problem: &Problem<'_>,
    id: DeploymentId,
    minimums: &[Wanted],
    at_minimums: &Packing,
    is_qualified: bool,
) -> DeploymentReplicas {
    let deployment = problem.requests[id].deployment;
    let Deployment {
        bounds, gang_size, ..
    } = *deployment;

    let mut others = minimums.to_vec();
    others.retain(|(other, _)| *other != id);
    if !at_minimums.holds(problem, minimums) {
        others = those_that_fit(problem, &others);
    }
    let beside_others = |replicas: i64| [others.as_slice(), &[(id, replicas)]].concat();
    // These replicas may come first and take the others' room, so what they get is only a bound.
    let at_most = pack(problem, &beside_others(bounds.max)).placed[id];
    let gangs = largest(at_most / gang_size, |gangs| {
        let wanted = beside_others(gangs * gang_size);
        pack(problem, &wanted).holds(problem, &wanted)
    });
    let fitting = gangs * gang_size;
    let is_short_of = |replicas: i64| replicas - fitting >= gang_size;

    let application = deployment.application.name().str().unwrap_or("default");
    let mut name = deployment.name.clone();
    if is_qualified {
        name = format!("{application}/{name}");
    }
    let mut short = None;
    if is_short_of(bounds.max) {
        let next = (fitting + gang_size).max(bounds.min);
        short = Some(shortage::explain(problem, &beside_others(next)));
    }
    DeploymentReplicas {
        name,
        application: application.to_owned(),
        min_replicas: bounds.min,
        max_replicas: bounds.max,
        bundles: deployment
            .each_bundle()
            .take(MOST_BUNDLES)
            .map(amounts)
            .collect(),
        bundle_count: deployment.bundle_count(),
        strategy: deployment.strategy.map(Strategy::name),
        gang_size: (gang_size > 1).then_some(gang_size),
        replicas_that_fit: fitting,
        fits: !is_short_of(bounds.min.max(deployment.first_replicas())),
        short,
        layout: layout(problem, id, at_minimums),
    }
}

/// Each of these in turn that fits beside those before it.
fn those_that_fit(problem: &Problem<'_>, wanted: &[Wanted]) -> Vec<Wanted> {
    let mut fitting = Vec::new();
    for next in wanted {
        fitting.push(*next);
        if !pack(problem, &fitting).holds(problem, &fitting) {
            fitting.pop();
        }
    }
    fitting
}

fn amounts(bundle: &Bundle<'_>) -> BTreeMap<String, f64> {
    let amounts = bundle.amounts.iter();
    amounts
        .map(|amount| (amount.resource.clone(), amount.value))
        .collect()
}

fn layout(problem: &Problem<'_>, id: DeploymentId, packing: &Packing) -> Vec<BundlePlace> {
    let request = &problem.requests[id];
    // Under `STRICT_PACK` one need stands for all the bundles.
    let bundles_in_need = match request.deployment.strategy {
        Some(Strategy::StrictPack) => request.deployment.bundle_count(),
        _ => 1,
    };
    let mut places = Vec::new();
    let mut seen = vec![0; request.needs.len()];
    let takes = packing.takes.iter();
    'takes: for take in takes.filter(|take| take.deployment == id && !take.is_bulk) {
        let need = &request.needs[take.need];
        let group = problem.groups[problem.hosts[take.host].group].node.spec();
        for position in 0..take.pods * take.per_pod {
            let earlier = seen[take.need];
            seen[take.need] += 1;
            for bundle in 0..bundles_in_need {
                if places.len() == MOST_BUNDLES {
                    break 'takes;
                }
                places.push(BundlePlace {
                    replica: earlier / need.per_replica,
                    bundle: need
                        .first_bundle
                        .saturating_add(earlier % need.per_replica + bundle),
                    group: group.name().to_owned(),
                    pod: take.first_pod + position / take.per_pod,
                });
            }
        }
    }
    places.sort_unstable();
    places
}

fn groups(problem: &Problem<'_>, packing: &Packing) -> Vec<ServingGroup> {
    let mut groups = Vec::new();
    for (id, group) in problem.groups.iter() {
        let mut resources = BTreeMap::new();
        for (resource, &steps) in problem.hosts[id.host(false)].offers.iter() {
            if let Some(name) = problem.name(resource)
                && steps > 0
            {
                let amount = (steps != UNKNOWN).then(|| from_steps(steps.into()));
                resources.insert(name.to_owned(), amount);
            }
        }
        groups.push(ServingGroup {
            name: group.node.spec().name().to_owned(),
            resources,
            running: group.running,
            added: packing.pods[id] - group.running,
            max_pods: group.most,
        });
    }
    groups
}
