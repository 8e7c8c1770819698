//! Whether Serve's replicas get a place on the Pods of their cluster.
//!
//! `problem` turns deployments and groups into numbers. `packing` finds a place for replicas as the
//! autoscaler would, and `proof` shows that there is none in any order. The plan shows the first;
//! a finding needs the second, which `shortage` puts into words.

mod forecast;
mod packing;
mod problem;
mod proof;
mod shortage;

use std::collections::BTreeMap;

use packing::{Packing, pack};
use problem::{DeploymentId, Problem, UNKNOWN, Wanted, from_steps, largest};
use rayward_base::finding::quote;
use rayward_ray::serve::{Bundle, Deployment, Reading, Strategy};
use serde::Serialize;
pub use shortage::{Short, Shortage, shortages};

use crate::json::by_name;
use crate::{Plan, PlannedCluster};

/// How many deployments are placed beside each other.
const MOST_DEPLOYMENTS: usize = 128;
/// How many bundles a deployment lists, and how many its layout shows.
const MOST_BUNDLES: usize = 256;

/// The deployments of one RayService.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct ServiceReplicas {
    /// The name of the service.
    #[serde(skip)]
    pub name: String,
    /// In the order of the config.
    #[serde(serialize_with = "by_name")]
    pub deployments: Vec<DeploymentReplicas>,
}

impl ServiceReplicas {
    /// Whether every deployment can start.
    pub fn fits(&self) -> bool {
        self.deployments.iter().all(|deployment| deployment.fits)
    }
}

/// What one deployment asks for, and how much of that it gets.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeploymentReplicas {
    /// Its name, after `APPLICATION/` if there are several applications.
    #[serde(skip)]
    pub name: String,
    /// The fewest replicas.
    pub min_replicas: i64,
    /// The most.
    pub max_replicas: i64,
    /// What a replica reserves, or its actor asks for. A long list is cut short.
    pub bundles: Vec<BTreeMap<String, f64>>,
    /// The length of the whole list.
    pub bundle_count: i64,
    /// The strategy of the placement group, if there is one.
    pub strategy: Option<&'static str>,
    /// How many replicas start together, if that is more than one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gang_size: Option<i64>,
    /// Up to the maximum, beside the minimums of the other deployments as far as those fit.
    pub replicas_that_fit: i64,
    /// Whether its minimum fits, and at least one replica if it may have any.
    pub fits: bool,
    /// What the next replica lacks, unless the maximum fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub short: Option<String>,
    /// One way to place the minimums of all deployments. A long list is cut short.
    pub layout: Vec<BundlePlace>,
}

/// The Pod of one bundle. All positions count from 0.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct BundlePlace {
    /// The position of the replica.
    pub replica: i64,
    /// The position in `bundles`.
    pub bundle: i64,
    /// The group of the Pod.
    pub group: String,
    /// The position of the Pod in its group.
    pub pod: i64,
}

/// The groups of one RayService, as its layouts use them.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct ServiceGroups {
    /// The name of the service.
    #[serde(skip)]
    pub name: String,
    /// The head, then each worker group.
    #[serde(serialize_with = "by_name")]
    pub groups: Vec<ServingGroup>,
}

/// The Pods that one group offers to Serve.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServingGroup {
    /// The name of the group.
    #[serde(skip)]
    pub name: String,
    /// The Ray resources of one running Pod. `None` where the manifest does not settle one.
    pub resources: BTreeMap<String, Option<f64>>,
    /// The Pods that run anyway.
    pub running: i64,
    /// Those that the autoscaler adds for the minimums.
    pub added: i64,
    /// The most that there can be.
    pub max_pods: i64,
}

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
    if answered != Some(&cluster.name) {
        for group in &groups {
            // At another size than the desired one, the Pods may be there already.
            let planned = cluster.groups.iter().find(|set| set.name == group.name);
            let planned = planned.map_or(0, |set| set.wanted).max(group.running);
            cluster.grow(&group.name, (group.running + group.added - planned).max(0));
        }
    }
    if plan.autoscale.is_none() && cluster.ray_cluster.spec().autoscales() {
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
            "where the manifest does not say what a Pod of {service} offers, it is taken to be enough"
        ));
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

    let mut name = deployment.name.clone();
    if is_qualified {
        let application = deployment.application.name().str();
        name = format!("{}/{name}", application.unwrap_or("default"));
    }
    let mut short = None;
    if is_short_of(bounds.max) {
        let next = (fitting + gang_size).max(bounds.min);
        short = Some(shortage::explain(problem, &beside_others(next)));
    }
    DeploymentReplicas {
        name,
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
        fits: !is_short_of(bounds.min.max(gang_size.min(bounds.max))),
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
    places.sort();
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
