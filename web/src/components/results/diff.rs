//! A group's template against the pod that KubeRay makes of it.

use rayward_core::finding::count;
use rayward_core::render::RayGroup;
use yew::prelude::*;

use super::listing::listing;
use super::scene::Scene;
use crate::derived::diff::{Change, merge};
use crate::derived::listing::{sorted, statements};

pub fn view(scene: &Scene<'_>) -> Html {
    scene.per_group(template_against_pod)
}

fn template_against_pod(scene: &Scene<'_>, group: &RayGroup) -> Html {
    let root = &scene.resource.item.root;
    let (template, is_present) = root.nearest(&group.group().template().place());
    let template = sorted(template);
    let pod = sorted(&group.pod);
    let old = if is_present {
        statements(&template)
    } else {
        Vec::new()
    };
    let new = statements(&pod);
    let merged = merge(&old, &new, |statement| &statement.meaning);
    let number_of = |wanted| {
        merged
            .iter()
            .filter(|(change, _)| *change == wanted)
            .count()
    };
    let added = count(number_of(Change::Inserted), "line");
    let replaced = number_of(Change::Deleted);
    let lines = merged
        .iter()
        .map(|(change, statement)| (&statement.line, Some(change.class())));
    html! {<>
        <h3>
            {"From the template to the pod"}
            <span class="badge good">{format!("{added} added")}</span>
            <span class="badge">{format!("{replaced} replaced or dropped")}</span>
        </h3>
        {listing(scene, lines.collect())}
    </>}
}
