//! The page's frame.

use yew::prelude::*;

use super::files;
use super::fixes::FixPreview;
use super::gallery::Gallery;
use super::header::Header;
use super::hooks::{use_address, use_checked, use_picture, use_storage};
use super::problems::Problems;
use super::results::{Results, use_follow};
use super::source::Source;
use super::status::{StatusBar, Toast};
use super::widgets::{act, empty};
use crate::derived::Lit;
use crate::host;
use crate::state::{Action, Dialog, State};

#[derive(Properties, PartialEq)]
pub struct AppProps {
    pub initial: State,
}

#[function_component]
pub fn App(AppProps { initial }: &AppProps) -> Html {
    let state = use_reducer(|| initial.clone());
    let dispatch = state.dispatcher();
    let checked = use_checked(&state);
    let picture = use_picture(&checked);
    let follow = use_follow(&picture, state.choice, &dispatch);
    use_storage(&dispatch);
    use_address(&state);
    use_effect(host::keep_focus);

    let busy = !state.paused
        && checked
            .as_ref()
            .is_none_or(|checked| checked.session != state.session);
    let output = match (&checked, picture.clone()) {
        (Some(checked), Some(picture)) => {
            let lit = Lit::at(picture.text(), state.line);
            let State { tab, choice, .. } = *state;
            let trace = state.trace.clone();
            html! {<>
                <Problems checked={checked.clone()} dispatch={dispatch.clone()} />
                <Results checked={checked.clone()} {picture} {tab} {choice} at={state.at} {lit} {trace} {follow}
                    dispatch={dispatch.clone()} />
            </>}
        }
        _ => placeholder(&state),
    };
    let dialog = state.dialog.and_then(|dialog| match dialog {
        Dialog::Gallery => Some(html!(<Gallery state={state.clone()} />)),
        Dialog::Fixes => checked
            .clone()
            .map(|checked| html!(<FixPreview {checked} dispatch={dispatch.clone()} />)),
    });
    let ondrop = files::on_drop(state.pane.doc(), &dispatch);
    html! {
        <div class="page" {ondrop} ondragover={files::on_drag_over}>
            <Header state={state.clone()} />
            <main>
                <Source state={state.clone()} checked={checked.clone()} {picture} />
                <Splitter />
                <div class="output" aria-busy={busy.to_string()}>{output}</div>
            </main>
            <StatusBar state={state.clone()} checked={checked.clone()} />
            <Toast notice={state.notice.clone()} dispatch={dispatch.clone()} />
            {dialog.unwrap_or_default()}
        </div>
    }
}

/// What stands in for the results while there is no check.
fn placeholder(state: &UseReducerHandle<State>) -> Html {
    if !state.paused {
        return html!();
    }
    let onclick = act(&state.dispatcher(), || Action::Resume);
    empty(
        "The checker crashed, and your text is safe",
        "That is a bug in rayward. Checking is off, so that you can edit or download the text in \
         peace.",
        html! { <button class="primary" {onclick}>{"Check again"}</button> },
    )
}

#[function_component]
fn Splitter() -> Html {
    let line = use_node_ref();
    use_effect_with(line.clone(), |line| {
        if let Some(line) = line.cast() {
            host::make_splitter(&line);
        }
    });
    html! {
        <div class="splitter" ref={line} role="separator" aria-orientation="vertical" aria-label="Width of the source"
            tabindex="0" />
    }
}
