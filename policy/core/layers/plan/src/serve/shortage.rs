//! Replicas that can never have a place, and what is short, in words.

use std::collections::BTreeSet;

use rayward_base::finding::{count, list, quote};
use rayward_base::tree::Field;
use rayward_ray::serve::{ACCELERATOR_TYPE, Deployment, Strategy};
use rayward_ray::{Ray, RayNode};

use super::MOST_DEPLOYMENTS;
use super::packing::pack;
use super::problem::{
    DeploymentId, GroupId, Need, Problem, ResourceId, Wanted, from_steps, largest, unmet_label,
};
use super::proof::{Lack, Proof, disprove};
use crate::table::Table;

/// How many of the deployments that compete a message names.
const MOST_RIVALS_NAMED: usize = 3;

/// Replicas that no order of placing them gives a place.
#[derive(Clone, Debug)]
pub struct Shortage<'a> {
    /// The field of the Serve config that asks for too much.
    pub at: Field<'a>,
    /// What is short, as a sentence.
    pub message: String,
    /// What kind of thing that is.
    pub kind: Short<'a>,
}

/// The kinds of shortage.
#[derive(Clone, Debug)]
pub enum Short<'a> {
    /// No Pod has enough for a bundle or an actor.
    LargerPod,
    /// No Pod has enough for all the bundles of a `STRICT_PACK`.
    PodForAllBundles,
    /// No Pod that has enough meets a label selector.
    Labels,
    /// Some Pods suit the replicas, but too few.
    Pods,
    /// A group's Pods would do, but it does not declare this resource.
    DeclaredResource(RayNode<'a>, String),
    /// A group's Pods would do, but it does not declare the label of this key.
    DeclaredLabel(RayNode<'a>, String),
}

/// The shortages of some deployments of a cluster, at most one for each.
pub fn shortages<'a>(ray: Ray<'a>, deployments: &'a [Deployment<'a>]) -> Vec<Shortage<'a>> {
    let parts = deployments.chunks(MOST_DEPLOYMENTS);
    let problems = parts.filter_map(|part| Problem::new(ray, part));
    let mut shortages: Vec<_> = problems.flat_map(|problem| find(&problem)).collect();
    // What a group does not declare is one fault, however many deployments wait for it.
    let mut undeclared = BTreeSet::new();
    shortages.retain(|shortage| match &shortage.kind {
        Short::DeclaredResource(node, name) | Short::DeclaredLabel(node, name) => {
            undeclared.insert((node.spec().name(), name.clone()))
        }
        _ => true,
    });
    shortages
}

fn find<'a>(problem: &Problem<'a>) -> Vec<Shortage<'a>> {
    let all_pods = problem.pods(&problem.groups.map(|group| group.most));
    let mut shortages = Vec::new();
    let mut minimums = Vec::new();
    for (id, request) in problem.requests.iter() {
        let deployment = request.deployment;
        let short = [deployment.first_replicas(), deployment.bounds.min]
            .into_iter()
            .find_map(|replicas| {
                let proof = disprove(problem, &all_pods, &[(id, replicas)])?;
                Some(describe(problem, &proof, replicas))
            });
        match short {
            Some(shortage) => shortages.push(shortage),
            None => minimums.push((id, deployment.bounds.min)),
        }
    }
    if let Some(proof) = disprove(problem, &all_pods, &minimums) {
        let replicas = problem.requests[proof.deployment].deployment.bounds.min;
        shortages.push(describe(problem, &proof, replicas));
        return shortages;
    }

    // The others never go below their minimums to make room for one that wakes.
    let mut sound = Vec::new();
    for &(id, min) in &minimums {
        let first = problem.requests[id].deployment.first_replicas();
        let mut proof = None;
        if min < first {
            proof = disprove(
                problem,
                &all_pods,
                &[&minimums[..], &[(id, first)]].concat(),
            );
        }
        match proof {
            Some(proof) => shortages.push(describe(problem, &proof, first)),
            None => sound.push((id, min)),
        }
    }
    shortages.extend(find_undeclared(problem, &sound));
    shortages
}

/// The deployments that wait for Pods which the autoscaler does not know to suit them.
fn find_undeclared<'a>(problem: &Problem<'a>, minimums: &[Wanted]) -> Vec<Shortage<'a>> {
    let is_hidden_from = |&(id, _): &Wanted| {
        let mut needs = problem.requests[id].needs.iter();
        needs.any(|need| problem.hiding_group(need).is_some())
    };
    if !minimums.iter().any(is_hidden_from) {
        return Vec::new();
    }
    // Pods that are added for other replicas do serve.
    let maximum = |&(id, _): &Wanted| (id, problem.requests[id].deployment.bounds.max);
    let maximums: Vec<_> = minimums.iter().map(maximum).collect();
    let started_at_min = pack(problem, minimums).pods;
    let started_at_max = pack(problem, &maximums).pods;
    if problem.has_given_up() {
        return Vec::new();
    }

    let mut shortages = Vec::new();
    for &(id, min) in minimums.iter().filter(|wanted| is_hidden_from(wanted)) {
        let at_min = undeclared(problem, &started_at_min, &[(id, min)]);
        shortages.extend(at_min.or_else(|| undeclared_on_the_way(problem, &started_at_max, id)));
    }
    if shortages.is_empty() {
        shortages.extend(undeclared(problem, &started_at_min, minimums));
    }
    shortages
}

/// The same for the first replica up to the maximum that finds no place.
fn undeclared_on_the_way<'a>(
    problem: &Problem<'a>,
    started: &Table<GroupId, i64>,
    id: DeploymentId,
) -> Option<Shortage<'a>> {
    let fitting = most_alone(problem, started, id);
    let all = problem.groups.map(|group| group.most);
    if fitting == most_alone(problem, &all, id) {
        return None;
    }
    undeclared(
        problem,
        started,
        &[(id, fitting + problem.requests[id].deployment.gang_size)],
    )
}

/// The most replicas of one deployment, up to its maximum, that no proof rules out.
fn most_alone(problem: &Problem<'_>, started: &Table<GroupId, i64>, id: DeploymentId) -> i64 {
    let deployment = problem.requests[id].deployment;
    let pods = problem.pods(started);
    let gangs = largest(deployment.bounds.max / deployment.gang_size, |gangs| {
        disprove(problem, &pods, &[(id, gangs * deployment.gang_size)]).is_none()
    });
    gangs * deployment.gang_size
}

/// Why replicas that would fit the groups at their largest find no place on the `started` Pods.
fn undeclared<'a>(
    problem: &Problem<'a>,
    started: &Table<GroupId, i64>,
    wanted: &[Wanted],
) -> Option<Shortage<'a>> {
    let proof = disprove(problem, &problem.pods(started), wanted)?;
    let request = &problem.requests[proof.deployment];
    let (need, group) = request
        .needs
        .iter()
        .find_map(|need| Some((need, problem.hiding_group(need)?)))?;
    let node = problem.groups[group].node;
    let offers = &problem.hosts[group.host(true)].offers;

    let missing = need
        .amounts
        .iter()
        .find(|(resource, _)| offers[*resource] == 0);
    let (at, what, kind) = match missing {
        Some(&(resource, _)) => {
            let name = problem.name(resource)?;
            let what = format!("the resource {}", quote(name));
            (
                asking_field(need, name)?,
                what,
                Short::DeclaredResource(node, name.to_owned()),
            )
        }
        None => {
            let mut selectors = need.bundles.iter().flat_map(|bundle| &bundle.selectors);
            let (selector, key) = selectors
                .find_map(|selector| Some((*selector, unmet_label(node, true, *selector)?)))?;
            let what = format!("the label {}", quote(key));
            (selector, what, Short::DeclaredLabel(node, key.to_owned()))
        }
    };
    let fitting = most_alone(problem, started, proof.deployment);
    let name = quote(&request.deployment.name);
    let outcome = match fitting {
        0 => format!("{name} never starts"),
        _ if proof.rivals.is_empty() => {
            format!("{name} gets at most {}", count(fitting, "replica"))
        }
        _ => format!(
            "{name} has no room beside {}",
            name_rivals(problem, &proof.rivals)
        ),
    };
    let message = format!(
        "{} does not declare {what}, so the autoscaler adds no Pod for it, and {outcome}",
        quote(node.spec().name())
    );
    Some(Shortage { at, message, kind })
}

/// Why the last of these deployments cannot have its replicas beside the others.
pub(super) fn explain(problem: &Problem<'_>, wanted: &[Wanted]) -> String {
    let all_pods = problem.pods(&problem.groups.map(|group| group.most));
    let alone = &wanted[wanted.len().saturating_sub(1)..];
    for tried in [alone, wanted] {
        if let Some(proof) = disprove(problem, &all_pods, tried) {
            let replicas = tried.iter().find(|(id, _)| *id == proof.deployment);
            return describe(problem, &proof, replicas.map_or(0, |(_, count)| *count)).message;
        }
    }
    match undeclared(problem, &pack(problem, wanted).pods, wanted) {
        Some(shortage) => shortage.message,
        None => "no Pod has enough left once the others are placed in the autoscaler's order, \
                 though another order may do"
            .to_owned(),
    }
}

fn describe<'a>(problem: &Problem<'a>, proof: &Proof, replicas: i64) -> Shortage<'a> {
    let deployment = problem.requests[proof.deployment].deployment;
    let (needed, room) = (proof.needed, proof.room);
    let lack = match &proof.lack {
        Lack::AnyPod => return describe_unsuited(problem, proof),
        Lack::Total(resource) => match problem.name(*resource) {
            Some(name) => format!(
                "{} {}, but suitable Pods have at most {}",
                from_steps(needed),
                quote(name),
                from_steps(room)
            ),
            None => format!("{needed} places, but `max_replicas_per_node` leaves {room}"),
        },
        Lack::Pieces(unit) => format!(
            "{needed} x ({}), but suitable Pods have room for {room}",
            describe_amounts(problem, unit)
        ),
        Lack::SeparatePods => format!(
            "{} under `STRICT_SPREAD`, but suitable Pods have room for {room}",
            count(needed, "bundle")
        ),
    };
    let mut subject = format!(
        "{} of {}",
        count(replicas, "replica"),
        quote(&deployment.name)
    );
    if !proof.rivals.is_empty() {
        subject += &format!(" and those of {}", name_rivals(problem, &proof.rivals));
    }
    let is_one = replicas == 1 && proof.rivals.is_empty();
    let verb = if is_one { "needs" } else { "need" };
    let is_counted = replicas > 1 || (!is_one && deployment.bounds.min_field.is_set());
    Shortage {
        at: if is_counted {
            deployment.bounds.min_field
        } else {
            deployment.shape_field
        },
        message: format!("{subject} {verb} {lack}"),
        kind: Short::Pods,
    }
}

fn name_rivals(problem: &Problem<'_>, rivals: &[DeploymentId]) -> String {
    if rivals.len() > MOST_RIVALS_NAMED {
        return format!("{} other deployments", rivals.len());
    }
    let names = rivals
        .iter()
        .map(|id| &problem.requests[*id].deployment.name);
    list(names, "and")
}

fn describe_amounts(problem: &Problem<'_>, amounts: &[(ResourceId, i64)]) -> String {
    let named = amounts.iter().filter_map(|&(resource, steps)| {
        let name = quote(problem.name(resource)?);
        Some(format!("{} {name}", from_steps(steps.into())))
    });
    named.collect::<Vec<_>>().join(" and ")
}

/// Why no Pod suits a need.
fn describe_unsuited<'a>(problem: &Problem<'a>, proof: &Proof) -> Shortage<'a> {
    let request = &problem.requests[proof.deployment];
    let deployment = request.deployment;
    let need = &request.needs[proof.need];
    let shortage = |at: Option<Field<'a>>, request: String, kind| Shortage {
        at: at.unwrap_or(deployment.shape_field),
        message: format!(
            "a replica of {} asks for {request}, so it never starts",
            quote(&deployment.name)
        ),
        kind,
    };
    let groups = || problem.groups.iter().filter(|(_, group)| group.most > 0);
    let hosts = || groups().map(|(id, _)| id.host(false));
    let is_packed =
        deployment.strategy == Some(Strategy::StrictPack) && deployment.bundle_count() > 1;
    let (together, kind) = if is_packed {
        (" under `STRICT_PACK`", Short::PodForAllBundles)
    } else {
        ("", Short::LargerPod)
    };

    for &(resource, steps) in &need.amounts {
        let offers = hosts().map(|host| problem.hosts[host].offers[resource]);
        let most = offers.max().unwrap_or(0);
        let Some(name) = problem.name(resource).filter(|_| steps > most) else {
            continue;
        };
        let at = asking_field(need, name);
        let asked = describe_amounts(problem, &[(resource, steps)]);
        if most > 0 {
            let most = from_steps(most.into());
            let request = format!("{asked}{together}, but no Pod has more than {most}");
            return shortage(at, request, kind);
        }
        let request = match name.strip_prefix(ACCELERATOR_TYPE) {
            Some(name) => format!("the accelerator {}, but no Pod has one", quote(name)),
            None => format!("{asked}, but no Pod has any"),
        };
        return shortage(at, request, Short::LargerPod);
    }

    let mut selectors = need.bundles.iter().flat_map(|bundle| &bundle.selectors);
    let selector = selectors.next().copied();
    if hosts().all(|host| need.selector[host].is_none()) {
        return shortage(
            selector,
            "labels that no group has".to_owned(),
            Short::Labels,
        );
    }
    let asked = describe_amounts(problem, &need.amounts);
    let labels = if selector.is_some() {
        " with those labels"
    } else {
        ""
    };
    let request = format!("{asked}{together}, but no one Pod{labels} has all that");
    shortage(selector, request, kind)
}

/// The field that asks for a resource. A written one is preferred to a default.
fn asking_field<'a>(need: &Need<'a>, resource: &str) -> Option<Field<'a>> {
    let amounts = need
        .bundles
        .iter()
        .filter_map(|bundle| bundle.amount(resource));
    let fields = amounts.map(|amount| amount.field);
    fields.min_by_key(|field| field.is_absent())
}
