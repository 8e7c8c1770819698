//! The foot of the page: what is assumed, whether the draft is safe, and messages.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::widgets::{Icon, act, icon_button, prose};
use crate::derived::Checked;
use crate::state::{Action, Dispatch, Notice, Pane, State};
use crate::storage::Progress;

const FADE_MS: u32 = 5000;

#[derive(Properties, PartialEq)]
pub struct StatusProps {
    pub state: UseReducerHandle<State>,
    pub checked: Option<Rc<Checked>>,
}

#[function_component]
pub fn StatusBar(StatusProps { state, checked }: &StatusProps) -> Html {
    html! {
        <footer class="status">
            <span class="private">{Icon::Lock.html()}{"Nothing leaves your browser"}</span>
            if let Some(draft) = state.draft.and_then(|id| state.drafts.get(&id)) { {saving(draft.progress())} }
            <span class="assumed">
                if !checked.as_ref().is_some_and(|checked| checked.is_about_machines(state.choice)) {
                    <button class="link" onclick={act(&state.dispatcher(), || Action::ShowPane(Pane::Settings))}>
                        {assumptions(state, checked.as_deref())}
                    </button>
                }
            </span>
            <span>{concat!("rayward ", env!("CARGO_PKG_VERSION"))}</span>
        </footer>
    }
}

/// What the check took for granted, or else the release that the next one will play.
fn assumptions(state: &State, checked: Option<&Checked>) -> String {
    let assumed = checked
        .iter()
        .flat_map(|checked| checked.manifest.assumed());
    let assumed: Vec<_> = assumed.map(|assumed| assumed.to_string()).collect();
    if assumed.is_empty() {
        let release = state.session.settings.release();
        return format!("KubeRay {release}");
    }
    assumed.join("; ")
}

fn saving(progress: Progress) -> Html {
    match progress {
        Progress::Saved => html!(<span>{"Draft saved"}</span>),
        Progress::Saving => html!(<span>{"Saving…"}</span>),
        Progress::Without(doc) => {
            html!(<span class="error">{format!("{} not saved", doc.title())}</span>)
        }
        Progress::Refused => html!(<span class="error">{"Draft not saved"}</span>),
    }
}

#[derive(Properties, PartialEq)]
pub struct ToastProps {
    pub notice: Option<Notice>,
    pub dispatch: Dispatch,
}

#[function_component]
pub fn Toast(ToastProps { notice, dispatch }: &ToastProps) -> Html {
    let dismiss = act(dispatch, || Action::Notify(None));
    let dispatch = dispatch.clone();
    use_effect_with(notice.clone(), move |notice| {
        let fades = notice.as_ref().is_some_and(|notice| !notice.bad);
        let timer =
            fades.then(|| Timeout::new(FADE_MS, move || dispatch.dispatch(Action::Notify(None))));
        move || drop(timer)
    });
    html! {
        <div role="alert">
            if let Some(notice) = notice {
                <div class={classes!("toast", notice.bad.then_some("bad"))}>
                    <p>{prose(&notice.text)}</p>
                    {icon_button(Icon::Close, "Dismiss", dismiss)}
                </div>
            }
        </div>
    }
}
