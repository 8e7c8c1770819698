//! What the command line prints for the same text.

use yew::prelude::*;

use super::Props;
use crate::components::files::copies;
use crate::components::widgets::{Icon, icon_button};
use crate::derived::report;
use crate::session::Doc;

pub fn view(Props { checked, dispatch, .. }: &Props) -> Html {
    let output = report::terminal(checked);
    let copied = output.clone();
    html! {
        <div class="picture">
            <div class="terminal">
                <div class="heading">
                    <code>{format!("$ rayward check {}", Doc::Manifest.file_name())}</code>
                    {icon_button(Icon::Copy, "Copy the output", copies(dispatch, move || copied.clone()))}
                </div>
                <pre tabindex="0">{output}</pre>
            </div>
        </div>
    }
}
