//! The user's drafts. Other tabs change them too, so they are read anew before one is listed or
//! opened.

use rayward_core::finding::count;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::widgets::{Icon, icon_button};
use crate::session::{Doc, Session};
use crate::state::{Action, Dispatch, State};
use crate::storage::{self, Draft, DraftId, Progress};

async fn refresh(dispatch: &Dispatch) {
    dispatch.dispatch(Action::Refresh(storage::load_drafts().await.drafts));
}

/// A click that opens a draft as it is now.
pub fn opens(id: DraftId, dispatch: &Dispatch) -> Callback<MouseEvent> {
    let dispatch = dispatch.clone();
    Callback::from(move |_| {
        let dispatch = dispatch.clone();
        spawn_local(async move {
            refresh(&dispatch).await;
            dispatch.dispatch(Action::OpenDraft(id));
        });
    })
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub state: UseReducerHandle<State>,
}

#[function_component]
pub fn Drafts(Props { state }: &Props) -> Html {
    let dispatch = state.dispatcher();
    // A draft that another tab changes drops out of the state, and comes back this way.
    use_effect_with(state.drafts.len(), move |_| {
        spawn_local(async move { refresh(&dispatch).await })
    });
    html! { <ul class="drafts">{for state.drafts.iter().rev().map(|(id, draft)| row(*id, draft, state))}</ul> }
}

fn row(id: DraftId, draft: &Draft, state: &UseReducerHandle<State>) -> Html {
    let dispatch = state.dispatcher();
    let title = draft.session.title();
    let time = match draft.edited {
        Some(edited) => format!("edited {}", local_time(edited)),
        None => format!("begun {}", local_time(id)),
    };
    let rename = renames(id, title, &dispatch);
    let is_refused = matches!(draft.progress(), Progress::Refused | Progress::Without(_));
    let open = opens(id, &dispatch);
    let question = format!("Delete the draft {title}?");
    let delete = Callback::from(move |_| {
        if gloo::dialogs::confirm(&question) {
            dispatch.dispatch(Action::DeleteDraft(id));
        }
    });
    html! {
        <li key={id}>
            <button class="draft" onclick={open}>
                <strong>{title}</strong>
                if state.draft == Some(id) { <span class="badge">{"open"}</span> }
                if is_refused { <span class="badge error">{"not saved"}</span> }
                <span class="hint time">{time}</span>
                <span class="hint contents">{contents(&draft.session)}</span>
            </button>
            if !draft.is_read_only() { {icon_button(Icon::Pen, format!("Rename {title}"), rename)} }
            {icon_button(Icon::Trash, format!("Delete {title}"), delete)}
        </li>
    }
}

fn renames(id: DraftId, title: &str, dispatch: &Dispatch) -> Callback<MouseEvent> {
    let title = title.to_owned();
    let dispatch = dispatch.clone();
    Callback::from(move |_| {
        if let Some(answer) = gloo::dialogs::prompt("Name this draft", Some(&title)) {
            let name = Some(answer.trim().to_owned()).filter(|name| !name.is_empty());
            dispatch.dispatch(Action::RenameDraft(id, name));
        }
    })
}

fn local_time(milliseconds: u64) -> String {
    let date = js_sys::Date::new(&(milliseconds as f64).into());
    date.to_locale_string("default", &JsValue::UNDEFINED).into()
}

/// "prod.yaml, 42 lines, with Running and Cluster"
fn contents(session: &Session) -> String {
    let mut parts = Vec::from_iter(session.details(Doc::Manifest).file_name);
    parts.push(count(session.text(Doc::Manifest).lines().count(), "line"));
    let side_documents = Doc::ALL[1..]
        .iter()
        .filter(|doc| session.get(**doc).is_some());
    let mut others: Vec<_> = side_documents.map(|doc| doc.title()).collect();
    if session.has_settings() {
        others.push("Settings");
    }
    if !others.is_empty() {
        parts.push(format!("with {}", others.join(" and ")));
    }
    parts.join(", ")
}
