//! The left half: the documents and the settings.

mod chart;
mod code;
mod settings;
mod tools;

use std::rc::Rc;

use yew::prelude::*;

use self::code::Code;
use self::settings::SettingsForm;
use self::tools::tools;
use super::drafts;
use super::widgets::{TabItem, act, prose, tab_list};
use crate::derived::Checked;
use crate::session::Doc;
use crate::state::{Action, Pane, State};

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub state: UseReducerHandle<State>,
    pub checked: Option<Rc<Checked>>,
    /// `checked`, or while that is broken the last good check.
    pub picture: Option<Rc<Checked>>,
}

#[function_component]
pub fn Source(props: &Props) -> Html {
    let state = &props.state;
    let dispatch = state.dispatcher();
    let tab = |title, pane, filled| TabItem {
        title,
        filled,
        selected: state.pane == pane,
        onclick: act(&dispatch, move || Action::ShowPane(pane)),
    };
    let filled = |doc| doc != Doc::Manifest && state.session.get(doc).is_some();
    let mut tabs = Doc::ALL
        .map(|doc| tab(doc.title(), Pane::Doc(doc), filled(doc)))
        .to_vec();
    tabs.push(tab(
        "Settings",
        Pane::Settings,
        state.session.has_settings(),
    ));
    html! {
        <section class="source" aria-label="Source">
            {tab_list("Documents", tabs)}
            if let Some(visit) = &state.visit {
                <p class="visit"><strong>{&visit.title}</strong>{prose(&visit.note)}</p>
            }
            if let Some(id) = state.newer_draft {
                <p class="visit" role="status">
                    <strong>{"Changed in another tab"}</strong>{"An edit here goes into a copy."}
                    <button class="link" onclick={drafts::opens(id, &dispatch)}>{"Open the newer text"}</button>
                </p>
            }
            <div class="document" role="tabpanel" aria-label="Document" hidden={state.pane == Pane::Settings}>
                <div>{chart::bar(props)}</div>
                <Code ..props.clone() />
                {tools(props)}
            </div>
            if state.pane == Pane::Settings {
                <SettingsForm settings={state.session.settings.clone()} typed={state.session.settings_text.clone()}
                    revision={state.revision} dispatch={dispatch.clone()} />
            }
        </section>
    }
}
