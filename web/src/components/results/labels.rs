//! The labels and annotations of a group's pods.

use rayward_core::tree::Field;
use yew::prelude::*;

use super::scene::{Scene, legend, scalar};

pub fn view(scene: &Scene<'_>) -> Html {
    scene.per_group(|scene, group| {
        let metadata = group.pod().metadata();
        html! {<>
            {section(scene, "Labels", metadata.labels())}
            {section(scene, "Annotations", metadata.annotations())}
            {legend(scene)}
        </>}
    })
}

fn section(scene: &Scene<'_>, title: &'static str, map: Field<'_>) -> Html {
    let by_key: std::collections::BTreeMap<_, _> = map.entries().collect();
    let rows = by_key.iter().map(|(key, value)| {
        scene.traced(
            *value,
            "row",
            html!(<><span class="key">{*key}</span><span>{scalar(*value)}</span></>),
        )
    });
    html! {
        <section aria-label={title}>
            <h3>{title}<span class="badge">{by_key.len()}</span></h3>
            if by_key.is_empty() {
                <p class="hint">{"These pods get none."}</p>
            } else {
                <div class="rows">{for rows}</div>
            }
        </section>
    }
}
