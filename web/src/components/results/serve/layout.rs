//! The bundles of the minimum replicas, on the pods of each group and their GPUs.

use std::collections::BTreeMap;
use std::ops::Range;

use rayward_core::finding::count;
use rayward_core::plan::{DeploymentReplicas, ServiceGroups, ServiceReplicas, ServingGroup};
use yew::prelude::*;

use super::colour_of;
use crate::components::results::plan::parts::{MOST_ROWS, bounded};

/// How many pods of a group are drawn. If it has more, equal ones in a row are folded.
const MOST_PODS: i64 = 6;
/// How many GPUs of a pod are drawn, and how many bundles on one GPU.
const MOST_GPUS: usize = 16;
const MOST_SHARES: usize = 8;
/// How many deployments a pod names.
const MOST_NAMED: usize = 6;
/// Ray counts resources in steps of twice this, so less than this is an error of rounding.
const TOLERANCE: f64 = 0.00005;

/// A bundle on a pod.
#[derive(Clone, Copy)]
struct Placed {
    /// The position of its deployment.
    deployment: usize,
    replica: i64,
    gpus: f64,
}

/// The bundles of one group, by the position of their pod.
type Bundles = BTreeMap<i64, Vec<Placed>>;

pub fn view(service: &ServiceReplicas, groups: &ServiceGroups) -> Html {
    let mut by_group = BTreeMap::<&str, Bundles>::new();
    for (index, deployment) in service.deployments.iter().enumerate() {
        for place in &deployment.layout {
            let bundle = deployment.bundles.get(place.bundle as usize);
            let gpus = bundle.and_then(|bundle| bundle.get("GPU"));
            let pods = by_group.entry(&place.group).or_default();
            pods.entry(place.pod).or_default().push(Placed {
                deployment: index,
                replica: place.replica,
                gpus: gpus.copied().unwrap_or_default(),
            });
        }
    }
    let is_cut_short = service.deployments.iter().any(is_cut_short);
    let is_used = |group: &&ServingGroup| by_group.contains_key(group.name.as_str());
    // The head is drawn only if it takes something.
    let all = groups.groups.iter().enumerate();
    let shown = all.filter(|(index, it)| *index > 0 || is_used(it));
    let empty = Bundles::new();
    let groups = bounded(shown.map(|(_, it)| it), MOST_ROWS, "group", is_used, |it| {
        group(
            it,
            by_group.get(it.name.as_str()).unwrap_or(&empty),
            service,
            is_cut_short,
        )
    });
    html! {<>
        <div class="overview">
            <h3>{"Minimum replicas on pods"}</h3>
            <p class="legend">{"One possible layout. A box is a GPU, and its number a replica."}</p>
        </div>
        if is_cut_short { <p class="reason info">{"Not every bundle is drawn, so a GPU that looks free may be taken."}</p> }
        {groups}
    </>}
}

/// Whether the layout lacks some bundles that have a place.
fn is_cut_short(deployment: &DeploymentReplicas) -> bool {
    let replicas = deployment.min_replicas.min(deployment.replicas_that_fit);
    (deployment.layout.len() as i64) < replicas.saturating_mul(deployment.bundle_count)
}

fn group(
    group: &ServingGroup,
    bundles: &Bundles,
    service: &ServiceReplicas,
    is_cut_short: bool,
) -> Html {
    let pods = group.running.saturating_add(group.added);
    // Pods may differ in the bundles that the layout lacks.
    let folds = pods > MOST_PODS && !is_cut_short;
    let mut drawn = Vec::new();
    let mut next = 0;
    while next < pods && (drawn.len() as i64) < MOST_PODS {
        let first = next;
        next = if folds {
            next_unlike(group, bundles, first)
        } else {
            first + 1
        };
        let on_first = bundles.get(&first).map_or(&[][..], Vec::as_slice);
        let card = pod(group, first..next, on_first, service);
        // Without keys, Yew pairs a list from its end, and one more pod would rewrite them all.
        drawn.push(html!(<key={drawn.len()}>{card}</>));
    }
    let mut size = format!("{} running", group.running);
    if group.added > 0 {
        size += &format!(", {} added", group.added);
    }
    // A group without `maxReplicas` has the largest number that the field holds.
    if group.max_pods < i64::from(i32::MAX) {
        size += &format!(", at most {}", group.max_pods);
    }
    html! {
        <div class="zone" role="group" aria-label={group.name.clone()}>
            <h4><strong>{&group.name}</strong>{" "}{size}</h4>
            if pods > 0 { <div class="hosts">{for drawn}</div> }
            if pods > next { <p class="hint rest">{"and "}{count(pods - next, "more pod")}</p> }
        </div>
    }
}

/// The position of the next pod that differs from this one in more than the numbers of its
/// replicas.
fn next_unlike(group: &ServingGroup, bundles: &Bundles, position: i64) -> i64 {
    let mut end = group.running;
    if position >= group.running {
        end = end.saturating_add(group.added);
    }
    let Some(own) = bundles.get(&position) else {
        let next_used = bundles.range(position..end).next();
        return next_used.map_or(end, |(position, _)| *position);
    };
    let shape = |bundle: &Placed| (bundle.deployment, bundle.gpus);
    let is_alike = |other: &Vec<Placed>| own.iter().map(shape).eq(other.iter().map(shape));
    let mut later = position + 1..end;
    let unlike = later.find(|later| !bundles.get(later).is_some_and(is_alike));
    unlike.unwrap_or(end)
}

/// The first of some equal pods, which has these bundles.
fn pod(
    group: &ServingGroup,
    equal: Range<i64>,
    bundles: &[Placed],
    service: &ServiceReplicas,
) -> Html {
    let position = equal.start;
    let folded = equal.end - position - 1;
    let title = format!("Pod {}", position + 1);
    // Folding from zero, since the sum of no floats is written `-0`.
    let used = bundles.iter().fold(0.0, |sum, bundle| sum + bundle.gpus);
    let used = (used * 10_000.0).round() / 10_000.0;
    let offered = group.resources.get("GPU").copied();
    let usage = offered.map(|offered| match offered {
        Some(gpus) => format!("{used} of {gpus} GPU"),
        None => format!("{used} GPU"),
    });
    let gpus = deal_out(bundles, offered.flatten().unwrap_or_default());
    let by_deployment = bundles.chunk_by(|one, other| one.deployment == other.deployment);
    let tenants = bounded(
        by_deployment,
        MOST_NAMED,
        "deployment",
        |_| false,
        |run| {
            let index = run[0].deployment;
            html! {
                <p class={classes!("pods", colour_of(index))}>
                    <i />
                    <span>{&service.deployments[index].name}<span class="hint">{count(run.len(), "bundle")}</span></span>
                </p>
            }
        },
    );
    html! {
        <div class={classes!("node", (folded > 0).then_some("stack"))} role="group" aria-label={title.clone()}>
            <div class="heading">
                <p>
                    <strong>{title}</strong>
                    if folded > 0 { {format!(" and {folded} more like it")} }
                    if position >= group.running { {" "}<span class="badge info">{"added"}</span> }
                </p>
                <span class="hint">{usage}</span>
            </div>
            if !gpus.is_empty() { <div class="gpus" aria-hidden="true">{for gpus.iter().map(|shares| gpu(shares))}</div> }
            if bundles.is_empty() { <p class="hint">{"no bundle"}</p> } else { {tenants} }
        </div>
    }
}

/// The shares of each GPU of a pod. Whole GPUs come first, and a fraction joins the first with
/// room.
fn deal_out(bundles: &[Placed], offered: f64) -> Vec<Vec<Placed>> {
    let mut gpus: Vec<Vec<Placed>> = Vec::new();
    for &bundle in bundles {
        let whole = (bundle.gpus as usize).min(MOST_GPUS);
        gpus.extend((0..whole).map(|_| {
            let gpus = 1.0;
            vec![Placed { gpus, ..bundle }]
        }));
    }
    for &bundle in bundles.iter().filter(|it| it.gpus.fract() > 0.0) {
        let share = Placed {
            gpus: bundle.gpus.fract(),
            ..bundle
        };
        let has_room = |shares: &&mut Vec<Placed>| {
            shares.iter().map(|it| it.gpus).sum::<f64>() + share.gpus <= 1.0 + TOLERANCE
        };
        match gpus.iter_mut().find(has_room) {
            Some(shares) => shares.push(share),
            None => gpus.push(vec![share]),
        }
    }
    let all = gpus.len().max(offered.ceil() as usize);
    gpus.resize(all.min(MOST_GPUS), Vec::new());
    gpus
}

fn gpu(shares: &[Placed]) -> Html {
    match shares {
        [] => html!(<span class="gpu free" />),
        [only] if only.gpus >= 1.0 => {
            html!(<span class={classes!("gpu", "whole", colour_of(only.deployment))}>{only.replica + 1}</span>)
        }
        _ => divided_gpu(shares),
    }
}

/// The page's policy forbids a width in a `style`, so shares are drawn in SVG, which is slower.
fn divided_gpu(shares: &[Placed]) -> Html {
    let percent = |share: f64| format!("{:.1}%", share * 100.0);
    let mut parts = Vec::new();
    let mut start = 0.0;
    for (position, share) in shares.iter().take(MOST_SHARES).enumerate() {
        let mut width = share.gpus;
        // The last one that is drawn stands for the rest too.
        if position + 1 == MOST_SHARES {
            width = shares[position..].iter().map(|it| it.gpus).sum();
        }
        parts.push(html! {<>
            <rect class={colour_of(share.deployment)} x={percent(start)} width={percent(width)} height="100%" />
            if share.gpus >= 0.25 { <text x={percent(start + width / 2.0)} y="50%">{share.replica + 1}</text> }
        </>});
        start += width;
    }
    html!(<svg class="gpu">{for parts}</svg>)
}
