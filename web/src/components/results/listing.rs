//! Lines of YAML, each of which leads to its source. They are one stop for Tab, with the arrow keys between them.

use yew::prelude::*;

use super::scene::Scene;
use crate::derived::listing::Line;
use crate::host;

/// Each line may have a class of its own.
pub fn listing(scene: &Scene<'_>, lines: Vec<(&Line, Option<&'static str>)>) -> Html {
    let lines = lines.into_iter().enumerate().map(|(index, (line, class))| {
        let (classes, onclick) = scene.link(&line.origin);
        let (lead, key, value) = split(&line.text);
        html! {
            <button class={classes!("line", class, classes)} tabindex={if index == 0 { "0" } else { "-1" }} {onclick}>
                <span class="lead">{lead}</span><span><span class="key">{key}</span>{value}</span>
            </button>
        }
    });
    html! { <div class="listing" data-roving="" onkeydown={|event| host::rove(&event, ".line")}>{for lines}</div> }
}

/// A line's indentation, which it keeps where it wraps, the part to colour as a key, and the rest.
fn split(line: &str) -> (&str, &str, &str) {
    let (lead, rest) = line.split_at(line.len() - line.trim_start_matches([' ', '-']).len());
    let (key, value) = rest.split_at(rest.split(' ').next().filter(|word| word.ends_with(':')).map_or(0, str::len));
    (lead, key, value)
}
