//! The left half: the documents and the settings.

mod code;
mod settings;
mod tools;

use std::rc::Rc;

use yew::prelude::*;

use self::code::Code;
pub use self::settings::SettingsForm;
use self::tools::tools;
use super::rest::with_rest;
use super::widgets::{TabItem, act, prose, tab_list};
use crate::derived::Checked;
use crate::session::Doc;
use crate::state::{Action, Pane, State};

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub state: UseReducerHandle<State>,
    pub checked: Option<Rc<Checked>>,
}

#[function_component]
pub fn Source(props: &Props) -> Html {
    let (state, dispatch) = (&props.state, props.state.dispatcher());
    let tab = |title, pane, filled| TabItem {
        title,
        filled,
        selected: state.pane == pane,
        onclick: act(&dispatch, move || Action::ShowPane(pane)),
    };
    let filled = |doc| doc != Doc::Manifest && state.session.get(doc).is_some();
    let mut tabs = Doc::ALL.map(|doc| tab(doc.title(), Pane::Doc(doc), filled(doc))).to_vec();
    tabs.push(tab("Settings", Pane::Settings, state.session.settings != Default::default()));
    html! {
        <section class="source" aria-label="Source">
            {tab_list("Documents", tabs)}
            if let Some(visit) = &state.visit {
                <p class="visit"><strong>{&visit.title}</strong>{prose(&visit.note)}</p>
            }
            <div class="document" role="tabpanel" aria-label="Document" hidden={state.pane == Pane::Settings}>
                <Code ..props.clone() />
                {tools(props)}
            </div>
            if state.pane == Pane::Settings {
                {settings(state)}
            }
        </section>
    }
}

fn settings(state: &UseReducerHandle<State>) -> Html {
    let (settings, dispatch) = (state.session.settings.clone(), state.dispatcher());
    with_rest(move |rest| (rest.settings)(settings.clone(), dispatch.clone()))
}
