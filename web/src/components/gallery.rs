//! The dialog with the examples and the user's drafts.

use rayward_core::catalog;
use wasm_bindgen::JsValue;
use yew::prelude::*;

use super::rest::on_click;
use super::widgets::{Icon, Modal, act, button, icon_button, prose};
use crate::address::Visit;
use crate::gallery::{EXAMPLES, Example};
use crate::session::Session;
use crate::state::{Action, Dispatch, State};
use crate::storage::{self, DraftId};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub state: UseReducerHandle<State>,
}

#[function_component]
pub fn Gallery(Props { state }: &Props) -> Html {
    let dispatch = &state.dispatcher();
    let drafts = state.drafts.iter().rev().map(|(id, session)| draft(*id, session, state));
    html! {
        <Modal title="Examples and drafts" dispatch={dispatch.clone()}>
            <div class="examples">{for EXAMPLES.iter().map(|entry| example(entry, dispatch))}</div>
            {rules(dispatch)}
            <div class="heading">
                <h3>{"Your drafts"}</h3>
                {button(Icon::Plus, "Start empty", act(dispatch, || Action::StartEmpty))}
            </div>
            <p class="hint">{"Whatever you edit is kept in this browser. Opening something else never replaces it."}</p>
            <ul class="drafts">{for drafts}</ul>
        </Modal>
    }
}

fn example(example: &'static Example, dispatch: &Dispatch) -> Html {
    html! {
        <button class="example" onclick={act(dispatch, move || Action::Visit(Visit::example(example).into()))}>
            <strong>{example.title}</strong>
            <span>{prose(example.note)}</span>
        </button>
    }
}

fn rules(dispatch: &Dispatch) -> Html {
    let names: std::collections::BTreeSet<_> = catalog::all().map(|rule| rule.name).collect();
    let links =
        names.iter().map(|name| html!(<button class="link" onclick={open_rule(name, dispatch)}>{*name}</button>));
    html! {
        <details class="rules">
            <summary>{format!("An example for each of the {} rules", names.len())}</summary>
            <div>{for links}</div>
        </details>
    }
}

/// A click that opens the faulty example of a rule.
pub fn open_rule(name: &'static str, dispatch: &Dispatch) -> Callback<MouseEvent> {
    on_click(dispatch, move |rest, dispatch| dispatch.dispatch(Action::Follow(Some((rest.visit_rule)(name).into()))))
}

fn draft(id: DraftId, session: &Session, state: &UseReducerHandle<State>) -> Html {
    let dispatch = &state.dispatcher();
    let begun = js_sys::Date::new(&(id as f64).into()).to_locale_string("default", &JsValue::UNDEFINED);
    let delete = {
        let (dispatch, question) = (dispatch.clone(), format!("Delete the draft {}?", session.title()));
        Callback::from(move |_| {
            if gloo::dialogs::confirm(&question) {
                storage::delete_draft(id);
                dispatch.dispatch(Action::DeleteDraft(id));
            }
        })
    };
    html! {
        <li key={id}>
            <button class="draft" onclick={act(dispatch, move || Action::OpenDraft(id))}>
                <strong>{session.title()}</strong>
                if state.draft == Some(id) { <span class="badge">{"open"}</span> }
                <span class="hint">{String::from(begun)}</span>
            </button>
            {icon_button(Icon::Trash, format!("Delete {}", session.title()), delete)}
        </li>
    }
}
