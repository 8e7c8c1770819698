//! A row of tabs: one stop for Tab, with the arrow keys between them.

use yew::prelude::*;

use crate::host;

#[derive(Clone)]
pub struct TabItem {
    pub title: &'static str,
    pub selected: bool,
    /// Whether to show a dot, for a document that has something in it.
    pub filled: bool,
    pub onclick: Callback<MouseEvent>,
}

pub fn tab_list(label: &'static str, tabs: Vec<TabItem>) -> Html {
    let tabs = tabs.into_iter().map(|TabItem { title, selected, filled, onclick }| {
        let (tabindex, selected) = if selected { ("0", "true") } else { ("-1", "false") };
        html! { <button role="tab" class={filled.then_some("filled")} aria-selected={selected} {tabindex} {onclick}>{title}</button> }
    });
    let onkeydown = |event| host::rove(&event, "[role=tab]");
    html! { <div class="tabs" role="tablist" aria-label={label} data-roving="" {onkeydown}>{for tabs}</div> }
}
