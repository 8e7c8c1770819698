//! The nodes with their pods: a few by zone, and many with the equal ones folded.

use std::collections::BTreeMap;

use rayward_core::finding::count;
use rayward_core::kube::Quantity;
use rayward_core::plan::{Amounts, EqualNodes, MOST_LISTED, NodeSummary, Plan};
use yew::prelude::*;

use super::parts::{MOST_ROWS, bar, bounded, pods};
use crate::components::results::card::colour;

pub fn view(plan: &Plan) -> Option<Html> {
    let nodes = plan.nodes.as_ref().filter(|nodes| !nodes.is_empty())?;
    let mut summary = nodes.len().to_string();
    let picture = if nodes.len() <= MOST_LISTED {
        zones(nodes, plan)
    } else {
        let folded = plan.folded_nodes();
        summary += &format!(" of {}", count(folded.len(), "kind"));
        bounded(&folded, MOST_ROWS, "kind", |_| false, equal_nodes)
    };
    Some(html! {
        <section aria-label="Nodes">
            <div class="overview">
                <h3 class="headline">{"Nodes"}<span class="badge">{summary}</span></h3>
                <p class="legend">{"One possible layout. The scheduler may choose another."}</p>
            </div>
            <div class="zones">{picture}</div>
        </section>
    })
}

fn zones(nodes: &[NodeSummary], plan: &Plan) -> Html {
    let mut zones = BTreeMap::<_, Vec<_>>::new();
    for node in nodes {
        let zone = node.zone.as_deref().unwrap_or("No zone");
        zones.entry(zone).or_default().push(node);
    }
    let zones = zones.iter().map(|(name, nodes)| {
        html!(<div class="zone"><h4>{*name}</h4>{for nodes.iter().map(|it| node(it, plan))}</div>)
    });
    zones.collect()
}

fn node(node: &NodeSummary, plan: &Plan) -> Html {
    let clusters = plan.placement.as_deref().unwrap_or_default();
    let mut residents = Vec::new();
    for cluster in clusters {
        for (index, group) in cluster.groups.iter().enumerate() {
            if let Some(&pods) = group.nodes.get(&node.name) {
                residents.push((cluster, index, pods));
            }
        }
    }
    let residents = bounded(
        residents,
        MOST_ROWS,
        "group",
        |_| false,
        |(cluster, index, number)| {
            let mut name = cluster.groups[index].name.clone();
            if clusters.len() > 1 {
                name = format!("{}/{name}", cluster.name);
            }
            pods(number, &colour(index), None, format!("{number} × {name}"))
        },
    );
    html! {
        <div class="node" role="group" aria-label={node.name.clone()}>
            <strong>{&node.name}</strong>
            {taints(node)}
            {residents}
            {meters(&node.requested, &node.allocatable)}
        </div>
    }
}

fn equal_nodes(equals: &EqualNodes<'_>) -> Html {
    let first = equals.nodes[0];
    let planned = equals.planned_pods;
    html! {
        <div class={classes!("node", (equals.nodes.len() > 1).then_some("stack"))} role="group" aria-label={equals.name()}>
            <div><strong>{equals.name()}</strong>{for first.zone.iter().map(|zone| html!(<p class="hint">{zone}</p>))}</div>
            {taints(first)}
            {pods(planned, "planned", None, count(planned, "planned pod"))}
            {meters(&equals.requested, &equals.allocatable)}
        </div>
    }
}

fn taints(node: &NodeSummary) -> Html {
    let taints = node.taints.iter().map(|taint| {
        html!(<p class="taint" title={taint.clone()}>{"tainted "}{taint.rsplit('/').next()}</p>)
    });
    taints.collect()
}

fn meters(requested: &Amounts, allocatable: &Amounts) -> Html {
    let all = allocatable.iter();
    let shown = all.filter(|(resource, whole)| has_meter(resource, *whole, requested));
    let meters = shown.map(|(resource, whole)| {
        let used = requested.of(resource);
        html! {<>
            <span>{resource.rsplit('/').next()}</span>
            {bar(&[("taken", used.to_f64())], whole.to_f64())}
            <span>{format!("{} / {}", Amounts::readable(resource, used), Amounts::readable(resource, whole))}</span>
        </>}
    });
    html!(<div class="meters">{for meters}</div>)
}

/// CPU and memory always have one, and so do the node's devices, such as `nvidia.com/gpu`. Any
/// other resource has one only while it is in use.
fn has_meter(resource: &str, allocatable: Quantity, requested: &Amounts) -> bool {
    if matches!(resource, "cpu" | "memory") {
        return true;
    }
    if allocatable.is_zero() || resource == "pods" {
        return false;
    }
    resource.contains('/') || !requested.of(resource).is_zero()
}
