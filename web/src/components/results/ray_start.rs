//! A group's `ray start` line, flag by flag.

use rayward_core::ray::flags::Flag;
use rayward_core::render::RayGroup;
use rayward_core::tree::Field;
use yew::prelude::*;

use super::scene::{Scene, legend, scalar};
use crate::components::files::copies;
use crate::components::widgets::{Icon, icon_button, prose};

pub fn view(scene: &Scene<'_>) -> Html {
    scene.per_group(command)
}

fn command(scene: &Scene<'_>, group: &RayGroup) -> Html {
    let line = group.ray_start.trim();
    let words = line
        .split_whitespace()
        .map(|word| html!(<><span class="word">{word}</span>{" "}</>));
    let copied = line.to_owned();
    let copy = copies(&scene.props.dispatch, move || copied.clone());
    let flags = group
        .params
        .field()
        .entries()
        .map(|(name, value)| flag(scene, name, value));
    let not_run = "The container runs its own command. KubeRay only puts this line in \
                   `KUBERAY_GEN_RAY_START_CMD`.";
    html! {<>
        <div class="command">
            <code>{for words}</code>
            {icon_button(Icon::Copy, "Copy the command", copy)}
        </div>
        if !group.runs_ray_start { <p class="hint">{prose(not_run)}</p> }
        <div class="rows">{for flags}</div>
        {legend(scene)}
    </>}
}

fn flag(scene: &Scene<'_>, name: &str, value: Field<'_>) -> Html {
    let content = html! {<>
        <span class="key">{format!("--{name}")}</span>
        <span>{scalar(value)}</span>
        if let Some(flag) = Flag::named(name) { <span class="meaning">{prose(flag.summary)}</span> }
    </>};
    scene.traced(value, "row", content)
}
