//! What the command line prints for the same text.

use yew::prelude::*;

use super::Props;
use crate::components::files::copies;
use crate::components::widgets::{Icon, icon_button};
use crate::derived::report;

pub fn view(props: &Props) -> Html {
    let Props {
        checked, dispatch, ..
    } = props;
    let copied = checked.clone();
    html! {
        <div class="picture">
            <div class="terminal">
                <div class="heading">
                    <code>{format!("$ {}", report::command(checked))}</code>
                    {icon_button(Icon::Copy, "Copy the output", copies(dispatch, move || report::terminal(&copied, false)))}
                </div>
                <pre tabindex="0">{coloured(&report::terminal(checked, true))}</pre>
            </div>
        </div>
    }
}

/// Text with ANSI styles. The core lets no escape character of the manifest through.
fn coloured(text: &str) -> Html {
    let mut style = Classes::new();
    let mut spans = Vec::new();
    for (index, stretch) in text.split("\u{1b}[").enumerate() {
        // Each stretch but the first starts with the rest of its escape sequence, as in `31m`.
        let (code, text) = match stretch.split_once('m') {
            Some(parts) if index > 0 => parts,
            _ => ("0", stretch),
        };
        match code {
            "1" => style.push("bold"),
            "31" | "91" => style.push("error"),
            "33" | "93" => style.push("warning"),
            "34" | "94" | "36" | "96" => style.push("info"),
            _ => style = Classes::new(),
        }
        if !text.is_empty() {
            spans.push(html!(<span class={style.clone()}>{text}</span>));
        }
    }
    spans.into_iter().collect()
}
