//! The gang that KubeRay declares to YuniKorn, as a table with totals.

use std::collections::BTreeSet;

use rayward_core::kube::Quantity;
use rayward_core::plan::Amounts;
use rayward_core::report::{Overview, TaskGroup};
use yew::prelude::*;

use super::link::traced;
use super::scene::Scene;
use crate::components::widgets::{cell, column, empty};

const HOW_MEMBERS: &str = "KubeRay works this out from the group's size and its `numOfHosts`";
const HOW_AMOUNT: &str = "KubeRay adds up what the template's containers ask for";

pub fn view(scene: &Scene<'_>) -> Html {
    let gang = Overview::of(scene.rendered).task_groups;
    if gang.is_empty() {
        let text = "KubeRay declares task groups when YuniKorn is its scheduler and the resource \
                    has the label `ray.io/gang-scheduling-enabled`. A PodGroup for another \
                    scheduler is under Objects.";
        return empty("No task groups", text, html!());
    }
    let resources: BTreeSet<_> = gang
        .iter()
        .flat_map(|group| group.min_resource.keys().map(String::as_str))
        .collect();
    let total = |resource: &&str| {
        let amount = |group: &TaskGroup| {
            Some(Quantity::parse(group.min_resource.get(*resource)?)? * group.min_member)
        };
        let sum = gang.iter().filter_map(amount).sum();
        cell(resource, Amounts::readable(resource, sum).into())
    };
    let members = gang
        .iter()
        .map(|group| group.min_member)
        .fold(0, i64::saturating_add);
    html! {<>
        <p class="hint">
            {"YuniKorn reserves room for all of these pods before it starts any, or until its wait times out. "}
            {"A group's amounts are for one member."}
        </p>
        <div class="table">
            <table>
                <thead>
                    <tr>
                        <th>{"Task group"}</th>
                        <th>{"Members"}</th>
                        {for resources.iter().map(|resource| column(resource))}
                    </tr>
                </thead>
                <tbody>{for gang.iter().map(|group| row(scene, group, &resources))}</tbody>
                <tfoot>
                    <tr>
                        <th scope="row">{"Whole gang"}</th>
                        {cell("members", members.into())}
                        {for resources.iter().map(total)}
                    </tr>
                </tfoot>
            </table>
        </div>
    </>}
}

fn row(scene: &Scene<'_>, task: &TaskGroup, resources: &BTreeSet<&str>) -> Html {
    let group = scene
        .rendered
        .groups
        .iter()
        .map(|pods| pods.group())
        .find(|group| group.name() == task.name);
    let amounts = resources.iter().map(|resource| {
        let text = task.min_resource.get(*resource).map_or("–", String::as_str);
        let link = group
            .zip(Quantity::parse(text))
            .and_then(|(group, amount)| {
                let request = group.ray_container().resources().request(resource);
                scene.link_of_sum(amount, request, HOW_AMOUNT)
            });
        cell(resource, traced(link.as_ref(), "cell", text.into()))
    });
    let name_link = group.and_then(|group| scene.link_to(group.group_name()));
    let members_link = group.and_then(|group| {
        scene.link_of_sum(
            Quantity::whole(task.min_member),
            group.min_replicas(),
            HOW_MEMBERS,
        )
    });
    html! {
        <tr>
            <th scope="row">
                {traced(name_link.as_ref(), "cell", task.name.as_str().into())}
                {for task.node_selector.iter().map(|(key, value)| html!(<small>{format!("{key}: {value}")}</small>))}
            </th>
            {cell("members", traced(members_link.as_ref(), "cell", task.min_member.into()))}
            {for amounts}
        </tr>
    }
}
