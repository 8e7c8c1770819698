//! The picture of a cluster: a card for the head and for each group.

use std::collections::BTreeMap;

use rayward_core::finding::count;
use rayward_core::kube::Quantity;
use rayward_core::model::Group;
use rayward_core::plan::Amounts;
use rayward_core::ray::RayNode;
use rayward_core::render::RayGroup;
use rayward_core::tree::Field;
use yew::prelude::*;

use super::card::{amount, colour, dots, facet};
use super::link::{Entry, Link, chips, traced};
use super::scene::{Scene, no_pods};
use crate::components::widgets::prose;
use crate::derived::Choice;
use crate::state::{Action, Dispatch, Tab};

const HOW_PODS: &str = "KubeRay holds `replicas` between `minReplicas` and `maxReplicas`, and \
                        multiplies it by `numOfHosts`. A suspended group gets no pods";
const HOW_REQUESTS: &str = "Kubernetes works this out from all of the pod's containers, also \
                            those that KubeRay adds";

pub fn view(scene: &Scene<'_>) -> Html {
    let groups = &scene.rendered.groups;
    if groups.is_empty() {
        return no_pods();
    }
    let mut totals = BTreeMap::<&str, Quantity>::new();
    let mut cards = Vec::new();
    let nodes = scene
        .resource
        .item
        .ray()
        .into_iter()
        .flat_map(|ray| ray.nodes());
    for (index, node) in nodes.enumerate() {
        let group = node.group;
        let requests: Vec<_> = group.pod().spec().requests().collect();
        for &(resource, amount) in &requests {
            let total = totals.entry(resource).or_default();
            *total = *total + amount * group.count;
        }
        cards.push(html!(<Card ..card(scene, index, node, &requests) />));
    }
    let pods = groups
        .iter()
        .map(|group| group.count)
        .fold(0, i64::saturating_add);
    let totals = totals.into_iter().filter(|(_, amount)| !amount.is_zero());
    let name = scene.rendered.metadata().name();
    html! {<>
        <div class="overview">
            <h3><span class="hint">{scene.rendered.kind.name()}</span>{scene.traced(name, "name", name.text().into())}</h3>
            <p class="totals">
                {amount(pods, if pods == 1 { "pod" } else { "pods" })}
                {for totals.map(|(resource, total)| amount(Amounts::readable(resource, total), resource))}
            </p>
        </div>
        <div class="cards">{for cards}</div>
    </>}
}

/// All that a card shows. An edit leaves most cards equal, and those are not redrawn.
#[derive(Properties, PartialEq)]
struct Props {
    choice: Choice,
    is_head: bool,
    name: String,
    name_link: Option<Link>,
    pods: i64,
    pods_link: Option<Link>,
    /// How many pods the autoscaler may run.
    most: i64,
    bounds: Vec<Entry>,
    doubt: Option<&'static str>,
    requests: Vec<Entry>,
    own_labels: Vec<Entry>,
    /// How many labels KubeRay adds.
    added_labels: usize,
    /// Whether the cursor is on the cause of any of those.
    is_added_label_lit: bool,
    ray_labels: Vec<Entry>,
    ray_resources: Vec<Entry>,
    dispatch: Dispatch,
}

fn card(
    scene: &Scene<'_>,
    index: usize,
    node: RayNode<'_>,
    requests: &[(&str, Quantity)],
) -> Props {
    let pods = node.group;
    let group = pods.group();
    let resources = pods.ray_container().resources();
    let request = |&(resource, each): &(&str, Quantity)| Entry {
        key: resource.into(),
        text: Amounts::readable(resource, each),
        link: scene.link_of_sum(each, resources.request(resource), HOW_REQUESTS),
    };
    // KubeRay makes some labels from other fields. Those are written too, but under another key.
    let is_own = |(key, value): &(&str, Field<'_>)| {
        value.is_written() && value.place().last_key() == Some(key)
    };
    let (own, added): (Vec<_>, Vec<_>) = pods.pod().metadata().labels().entries().partition(is_own);
    let is_lit = added
        .iter()
        .filter_map(|(_, value)| value.node())
        .any(|node| scene.is_lit(&node.origin));
    let autoscales = scene
        .rendered
        .cluster()
        .is_some_and(|cluster| cluster.spec().autoscales());
    let most = match node.node_type() {
        Some(node_type) if autoscales => node_type.max_workers,
        _ => 0,
    };
    let name_field = if group.is_head() {
        *group
    } else {
        group.group_name()
    };
    let doubt = if pods.count > 0 {
        pods.creation.doubt()
    } else {
        None
    };
    Props {
        choice: Choice {
            group: index,
            ..scene.choice
        },
        is_head: group.is_head(),
        name: group.name().into(),
        name_link: scene.link_to(name_field),
        pods: pods.count,
        pods_link: scene.link_of_sum(Quantity::whole(pods.count), group.replicas(), HOW_PODS),
        most,
        bounds: bounds(scene, group),
        doubt,
        requests: requests.iter().map(request).collect(),
        own_labels: own
            .into_iter()
            .map(|(key, value)| scene.entry(key, value))
            .collect(),
        added_labels: added.len(),
        is_added_label_lit: is_lit,
        ray_labels: ray_labels(scene, pods),
        ray_resources: scene.entries(group.resources()),
        dispatch: scene.props.dispatch.clone(),
    }
}

fn bounds(scene: &Scene<'_>, group: Group<'_>) -> Vec<Entry> {
    let mut bounds = vec![("min", group.min_replicas()), ("max", group.max_replicas())];
    // One host for each replica is the default, and not worth a mention.
    if group.hosts() != 1 {
        bounds.push(("hosts", group.num_of_hosts()));
    }
    bounds
        .into_iter()
        .filter(|(_, value)| value.is_written())
        .map(|(name, value)| scene.entry(name, value))
        .collect()
}

/// The group's `labels`, or else those that it gives `ray start` by hand.
fn ray_labels(scene: &Scene<'_>, pods: &RayGroup) -> Vec<Entry> {
    let flag = pods.param("labels");
    if flag.is_written() {
        return vec![scene.entry("--labels", flag)];
    }
    scene.entries(pods.group().labels())
}

#[function_component]
fn Card(card: &Props) -> Html {
    let (class, title) = if card.is_head {
        ("head", "Head")
    } else {
        ("worker", card.name.as_str())
    };
    let bound = |Entry { key, text, link }: &Entry| {
        traced(link.as_ref(), "bound", format!("{key} {text}").into())
    };
    let request =
        |Entry { key, text, link }: &Entry| traced(link.as_ref(), "request", amount(text, key));
    html! {
        <article class={classes!("card", class, colour(card.choice.group))} aria-label={card.name.clone()}>
            <header>
                <h4>{traced(card.name_link.as_ref(), "name", title.into())}</h4>
                {traced(card.pods_link.as_ref(), "count", count(card.pods, "pod").into())}
                {for card.bounds.iter().map(bound)}
                {dots(card.pods, card.most)}
            </header>
            if let Some(reason) = card.doubt { <p class="hint">{prose(reason)}</p> }
            <p class="requests"><span>{"Each pod"}</span>{for card.requests.iter().map(request)}</p>
            <div class="facets">
                {facet("Kubernetes labels", [chips(&card.own_labels), vec![added_labels(card)]].concat())}
                {facet("Ray labels", chips(&card.ray_labels))}
                if !card.ray_resources.is_empty() { {facet("Ray resources", chips(&card.ray_resources))} }
            </div>
        </article>
    }
}

/// A way to the labels that KubeRay puts on every pod.
fn added_labels(card: &Props) -> Html {
    let dispatch = card.dispatch.clone();
    let choice = card.choice;
    let onclick = move |_| {
        dispatch.dispatch(Action::Choose(choice));
        dispatch.dispatch(Action::ShowTab(Tab::Labels));
    };
    let lit = card.is_added_label_lit.then_some("lit");
    let class = classes!("chip", "traced", "added", lit);
    html! { <button {class} {onclick}>{format!("{} from KubeRay", card.added_labels)}</button> }
}
