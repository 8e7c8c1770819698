//! Every object that KubeRay creates, as YAML.

use rayward_core::model::{Object, View};
use rayward_core::yaml;
use yew::prelude::*;

use super::Props;
use super::listing::listing;
use super::scene::{Scene, legend, no_pods};
use crate::components::files::copies;
use crate::components::widgets::{Icon, icon_button};
use crate::derived::listing::lines;

pub fn view(scene: &Scene<'_>) -> Html {
    html!(<Objects ..scene.props.clone() />)
}

/// The pods come first, and which of them is shown follows the cursor, until another object is
/// picked.
#[function_component]
fn Objects(props: &Props) -> Html {
    let picked = use_state(|| None);
    use_effect_with(props.choice, {
        let picked = picked.setter();
        move |_| picked.set(None)
    });
    let Some(scene) = Scene::of_pods(props) else {
        return html!();
    };
    let pods = scene.rendered.groups.iter().map(|group| &group.pod);
    let objects: Vec<_> = pods
        .chain(scene.rendered.objects.iter().map(|object| &object.node))
        .collect();
    let shown = picked
        .filter(|index| *index < objects.len())
        .unwrap_or(scene.choice.group);
    let Some(&object) = objects.get(shown) else {
        return no_pods();
    };
    let pills = objects.iter().enumerate().map(|(index, node)| {
        let object = Object::of(node);
        // A Pod goes by the name of its group.
        let name = match scene.rendered.groups.get(index) {
            Some(pods) => pods.group().name(),
            None => object.metadata().name().text(),
        };
        let picked = picked.setter();
        let onclick = move |_| picked.set(Some(index));
        html! {
            <button class="pill" aria-pressed={(index == shown).to_string()} {onclick}>
                <span class="key">{object.kind().text()}</span>{" "}{name}
            </button>
        }
    });
    let copied = object.clone();
    html! {<>
        <div class="pills" role="group" aria-label="Object">{for pills}</div>
        <div class="heading">
            {legend(&scene)}
            {icon_button(Icon::Copy, "Copy the object", copies(&props.dispatch, move || yaml::write(&copied)))}
        </div>
        {listing(&scene, lines(object).iter().map(|line| (line, None)).collect())}
    </>}
}
