//! What the command line prints for the same text.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use rayward_core::report::FixTrial;
use yew::prelude::*;

use super::Props;
use crate::components::files::copies;
use crate::components::widgets::{Icon, icon_button};
use crate::derived::{Checked, report};
use crate::state::Dispatch;

/// How long typing has to rest before the fixes are tried, which takes several checks.
const TRIAL_PAUSE_MS: u32 = 250;

pub fn view(props: &Props) -> Html {
    html!(<Terminal checked={props.checked.clone()} dispatch={props.dispatch.clone()} />)
}

#[derive(Properties, PartialEq)]
struct TerminalProps {
    checked: Rc<Checked>,
    dispatch: Dispatch,
}

#[function_component]
fn Terminal(TerminalProps { checked, dispatch }: &TerminalProps) -> Html {
    let redraw = use_force_update();
    use_effect_with(checked.clone(), move |checked| {
        let checked = checked.clone();
        let is_due = checked.known_fix_trial().is_none();
        let try_fixes = move || {
            checked.fix_trial();
            redraw.force_update();
        };
        let timer = is_due.then(|| Timeout::new(TRIAL_PAUSE_MS, try_fixes));
        move || drop(timer)
    });
    let known = checked.known_fix_trial();
    // Until then the number of repairs is given as an upper bound.
    let output = report::terminal(checked, known.unwrap_or(FixTrial::TooLarge), true);
    let copied = checked.clone();
    let copy = copies(dispatch, move || {
        report::terminal(&copied, copied.fix_trial(), false)
    });
    html! {
        <div class="picture">
            <div class="terminal">
                <div class="heading">
                    <code>{format!("$ {}", report::command(checked))}</code>
                    {icon_button(Icon::Copy, "Copy the output", copy)}
                </div>
                <pre tabindex="0" class={known.map(|_| "final")}>{coloured(&output)}</pre>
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
