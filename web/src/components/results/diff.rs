//! A group's template against the pod that KubeRay makes of it.

use rayward_core::finding::count;
use yew::prelude::*;

use super::listing::listing;
use super::scene::Scene;
use crate::derived::diff::{ChangeTag, merge};
use crate::derived::listing::{Line, lines, sorted};

pub fn view(scene: &Scene<'_>) -> Html {
    scene.per_group(|scene, group| {
        let (template, whole) = scene.item.root.nearest(&group.group().template().place());
        let old = if whole { lines(&sorted(template)) } else { Vec::new() };
        let new = lines(&sorted(&group.pod));
        let merged = merge(&texts(&old), &texts(&new));
        let changed = |wanted| merged.iter().filter(|(tag, _)| *tag == wanted).count();
        let lines = merged.iter().map(|(tag, index)| match tag {
            ChangeTag::Equal => (&new[*index], Some("same")),
            ChangeTag::Insert => (&new[*index], Some("inserted")),
            ChangeTag::Delete => (&old[*index], Some("deleted")),
        });
        html! {<>
            <h3>
                {"From your template to the pod"}
                <span class="badge good">{format!("{} added", count(changed(ChangeTag::Insert), "line"))}</span>
                <span class="badge">{format!("{} replaced", changed(ChangeTag::Delete))}</span>
            </h3>
            {listing(scene, lines.collect())}
        </>}
    })
}

fn texts(lines: &[Line]) -> Vec<&str> {
    lines.iter().map(|line| line.text.as_str()).collect()
}
