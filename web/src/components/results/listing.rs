//! Lines of YAML, each of which leads to its source. They are one stop for Tab, with the arrow keys
//! between them.

use yew::prelude::*;

use super::link::Link;
use super::scene::Scene;
use crate::derived::listing::Line;
use crate::host;

/// The browser skips a block of this many lines while it is out of view. web/styles/listing.css has
/// the same number.
const BLOCK: usize = 12;

/// Each line may have a class of its own.
pub fn listing(scene: &Scene<'_>, lines: Vec<(&Line<'_>, Option<&'static str>)>) -> Html {
    let blocks = lines.chunks(BLOCK).enumerate().map(|(block, lines)| {
        let rows = lines.iter().enumerate().map(|(index, &(line, class))| {
            html!(<Row text={line.text.clone()} link={scene.link_of(line.node)} {class} is_first={block + index == 0} />)
        });
        html!(<div class={(lines.len() == BLOCK).then_some("block")}>{for rows}</div>)
    });
    html! { <div class="listing" data-roving="" onkeydown={|event| host::rove(&event, ".line")}>{for blocks}</div> }
}

#[derive(Properties, PartialEq)]
struct Props {
    text: String,
    link: Link,
    class: Option<&'static str>,
    is_first: bool,
}

#[function_component]
fn Row(props: &Props) -> Html {
    let Props {
        text,
        link,
        class,
        is_first,
    } = props;
    let LineParts { lead, key, value } = LineParts::of(text);
    let tabindex = if *is_first { "0" } else { "-1" };
    html! {
        <button class={classes!("line", *class, link.classes())} {tabindex} onclick={link.onclick()}>
            <span class="lead">{lead}</span><span><span class="key">{key}</span>{value}</span>
        </button>
    }
}

struct LineParts<'a> {
    /// The indentation, which the line keeps where it wraps.
    lead: &'a str,
    /// The part to colour as a key, with its colon. It may be empty.
    key: &'a str,
    value: &'a str,
}

impl<'a> LineParts<'a> {
    fn of(line: &'a str) -> Self {
        let content = line.trim_start_matches([' ', '-']);
        let first_word = content.split(' ').next().unwrap_or_default();
        let key = if first_word.ends_with(':') {
            first_word
        } else {
            ""
        };
        Self {
            lead: &line[..line.len() - content.len()],
            key,
            value: &content[key.len()..],
        }
    }
}
