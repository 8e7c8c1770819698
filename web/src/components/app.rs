//! The page's frame.

use yew::prelude::*;

use super::files;
use super::header::Header;
use super::hooks::{use_address, use_checked, use_keeping, use_picture};
use super::problems::Problems;
use super::rest::{self, Wait};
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
    let (checked, wait) = use_checked(&state);
    let picture = use_picture(&checked);
    let follow = use_follow(&picture, state.choice, &dispatch);
    use_keeping(&state);
    use_address(&state);

    let stuck = checked.is_none() && matches!(wait, Some(Wait::Failed(_)));
    let busy = !state.paused && !stuck && checked.as_ref().is_none_or(|checked| checked.session != state.session);
    let output = match (&checked, picture) {
        (Some(checked), Some(picture)) => {
            let lit = Lit::at(picture.text(), state.line);
            let (tab, choice, trace) = (state.tab, state.choice, state.trace.clone());
            html! {<>
                <Problems checked={checked.clone()} dispatch={dispatch.clone()} />
                <Results checked={checked.clone()} {picture} {tab} {choice} {lit} {trace} {follow}
                    dispatch={dispatch.clone()} />
            </>}
        }
        _ if state.paused => empty(
            "The checker crashed, and your text is safe",
            "That is a bug in rayward. Checking is off, so that you can edit or download the text in peace.",
            html! { <button class="primary" onclick={act(&dispatch, || Action::Resume)}>{"Check again"}</button> },
        ),
        _ => wait.map(Wait::html).unwrap_or_default(),
    };
    let dialog = state.dialog.zip(rest::loaded()).and_then(|(dialog, rest)| match dialog {
        Dialog::Gallery => Some((rest.gallery)(state.clone())),
        Dialog::Fixes => checked.clone().map(|checked| (rest.fix_preview)(checked, dispatch.clone())),
    });
    let ondrop = files::on_drop(state.pane.doc(), &dispatch);
    html! {
        <div class="page" {ondrop} ondragover={files::on_drag_over} onpointerdown={rest::prefetch} onkeydown={rest::prefetch}>
            <Header state={state.clone()} />
            <main>
                <Source state={state.clone()} checked={checked.clone()} />
                <Splitter />
                <div class="output" aria-busy={busy.to_string()}>{output}</div>
            </main>
            <StatusBar state={state.clone()} checked={checked.clone()} />
            <Toast notice={state.notice.clone()} dispatch={dispatch.clone()} />
            {dialog.unwrap_or_default()}
        </div>
    }
}

#[function_component]
fn Splitter() -> Html {
    let line = use_node_ref();
    use_effect_with(line.clone(), |line| line.cast().iter().for_each(host::make_splitter));
    html! {
        <div class="splitter" ref={line} role="separator" aria-orientation="vertical" aria-label="Width of the source"
            tabindex="0" />
    }
}
