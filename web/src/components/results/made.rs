//! The object that a chart or a substitution makes of the text.

use rayward_core::yaml;
use yew::prelude::*;

use super::listing::listing;
use super::scene::{Scene, legend};
use crate::components::files::copies;
use crate::components::widgets::{Icon, icon_button};
use crate::derived::listing::lines;

pub fn view(scene: &Scene<'_>) -> Html {
    let object = &scene.resource.item.object;
    let copied = object.clone();
    let copy = copies(&scene.props.dispatch, move || yaml::write(&copied));
    html! {<>
        <h3>{"What your text becomes before it is applied"}</h3>
        <div class="heading">{legend(scene)}{icon_button(Icon::Copy, "Copy the object", copy)}</div>
        {listing(scene, lines(object).iter().map(|line| (line, None)).collect())}
    </>}
}
