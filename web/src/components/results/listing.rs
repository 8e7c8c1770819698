//! Lines of YAML, each of which leads to its source. They are one stop for Tab, with the arrow keys between them.

use yew::prelude::*;

use super::scene::Scene;
use crate::derived::listing::Line;
use crate::host;

/// Each line may have a class of its own.
pub fn listing(scene: &Scene<'_>, lines: Vec<(&Line, Option<&'static str>)>) -> Html {
    let lines = lines.into_iter().enumerate().map(|(index, (line, class))| {
        let (classes, onclick) = scene.link(&line.origin);
        let (key, value) = split(&line.text);
        html! {
            <button class={classes!("line", class, classes)} tabindex={if index == 0 { "0" } else { "-1" }} {onclick}>
                <span class="key">{key}</span>{value}
            </button>
        }
    });
    html! { <div class="listing" data-roving="" onkeydown={|event| host::rove(&event, ".line")}>{for lines}</div> }
}

/// The part of a line to colour as a key, and the rest.
fn split(line: &str) -> (&str, &str) {
    let lead = line.len() - line.trim_start_matches([' ', '-']).len();
    let word = line[lead..].split(' ').next().filter(|word| word.ends_with(':'));
    line.split_at(lead + word.map_or(0, str::len))
}
