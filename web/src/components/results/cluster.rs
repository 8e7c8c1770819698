//! The picture of a cluster: a card for the head and for each group.

use std::collections::BTreeMap;

use rayward_core::finding::count;
use rayward_core::kube::Quantity;
use rayward_core::model::Group;
use rayward_core::plan::Amounts;
use rayward_core::render::PodGroup;
use rayward_core::tree::Field;
use yew::prelude::*;

use super::card::{amount, colour, dots, facet};
use super::scene::{Scene, no_pods, scalar};
use crate::components::widgets::prose;
use crate::derived::Choice;
use crate::state::{Action, Tab};

pub fn view(scene: &Scene<'_>) -> Html {
    let groups = &scene.subject.groups;
    if groups.is_empty() {
        return no_pods();
    }
    let mut totals = BTreeMap::<&str, Quantity>::new();
    for group in groups {
        for (resource, amount) in group.pod().spec().requests() {
            let total = totals.entry(resource).or_default();
            *total = *total + amount * group.count;
        }
    }
    let pods = groups.iter().map(|group| group.count).fold(0, i64::saturating_add);
    let totals = totals.into_iter().filter(|(_, amount)| !amount.is_zero());
    let name = scene.subject.metadata().name();
    html! {<>
        <div class="overview">
            <h3><span class="hint">{scene.subject.kind.name()}</span>{scene.traced(name, "name", name.text().into())}</h3>
            <p class="totals">
                {amount(pods, if pods == 1 { "pod" } else { "pods" })}
                {for totals.map(|(resource, total)| amount(Amounts::readable(resource, total), resource))}
            </p>
        </div>
        <div class="cards">{for groups.iter().enumerate().map(|(index, group)| card(scene, index, group))}</div>
    </>}
}

fn card(scene: &Scene<'_>, index: usize, pods: &PodGroup) -> Html {
    let group = pods.group();
    let (class, name) = if group.is_head() { ("head", *group) } else { ("worker", group.group_name()) };
    let resources = pods.ray_container().resources();
    let requests = pods.pod().spec().requests().map(|(resource, each)| {
        let source = resources.request(resource);
        scene.traced(source, "request", amount(Amounts::readable(resource, each), resource))
    });
    let autoscales = scene.subject.cluster().is_some_and(|cluster| cluster.spec().autoscales());
    let most = group.max_replicas().int().filter(|_| autoscales).unwrap_or(0).saturating_mul(group.hosts());
    html! {
        <article class={classes!("card", class, colour(index))} aria-label={group.name().to_owned()}>
            <header>
                <h4>{scene.traced(name, "name", if group.is_head() { "Head" } else { group.name() }.into())}</h4>
                {scene.traced(group.replicas(), "count", count(pods.count, "pod").into())}
                {scaling(scene, group)}
                {dots(pods.count, most)}
            </header>
            if let Some(reason) = pods.creation.doubt().filter(|_| pods.count > 0) { <p class="hint">{prose(reason)}</p> }
            <p class="requests"><span>{"Each pod"}</span>{for requests}</p>
            <div class="facets">
                {facet("Kubernetes labels", pod_labels(scene, index, pods))}
                {facet("Ray labels", ray_labels(scene, pods))}
                if group.resources().has_content() { {facet("Ray resources", scene.chips(group.resources()))} }
            </div>
        </article>
    }
}

/// The user's labels, and a way to those that KubeRay puts on every pod.
fn pod_labels(scene: &Scene<'_>, group: usize, pods: &PodGroup) -> Vec<Html> {
    let is_own = |(key, value): &(&str, Field<'_>)| value.is_written() && value.place().last_key() == Some(key);
    let (own, added): (Vec<_>, Vec<_>) = pods.pod().metadata().labels().entries().partition(is_own);
    let (dispatch, choice) = (scene.props.dispatch.clone(), Choice { group, ..scene.choice });
    let onclick = move |_| {
        [Action::Choose(choice), Action::ShowTab(Tab::Labels)].into_iter().for_each(|action| dispatch.dispatch(action))
    };
    let lit = added.iter().filter_map(|(_, value)| value.node()).any(|node| scene.is_lit(&node.origin));
    let class = classes!("chip", "traced", "added", lit.then_some("lit"));
    let more = html! { <button {class} {onclick}>{format!("{} from KubeRay", added.len())}</button> };
    own.into_iter().map(|(key, value)| scene.chip(key, value)).chain([more]).collect()
}

fn scaling(scene: &Scene<'_>, group: Group<'_>) -> Html {
    let bounds = [("min", group.min_replicas()), ("max", group.max_replicas()), ("hosts", group.num_of_hosts())];
    let shown =
        bounds.into_iter().filter(|(name, value)| value.is_written() && (*name != "hosts" || group.hosts() != 1));
    shown.map(|(name, value)| scene.traced(value, "bound", format!("{name} {}", scalar(value)).into())).collect()
}

/// The group's `labels`, or else those that it gives `ray start` by hand.
fn ray_labels(scene: &Scene<'_>, pods: &PodGroup) -> Vec<Html> {
    let flag = Some(pods.param("labels")).filter(|flag| flag.is_written());
    flag.map_or_else(|| scene.chips(pods.group().labels()), |flag| vec![scene.chip("--labels", flag)])
}
