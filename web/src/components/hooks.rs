//! What ties the state to time and to the browser.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use rayward_core::analysis::analyze_kubernetes;
use wasm_bindgen::closure::Closure;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::rest::{self, Wait, use_rest};
use crate::derived::Checked;
use crate::session::{Session, format};
use crate::state::{Action, State};
use crate::{host, storage};

/// How long typing has to pause before a check: longer for a long text, so that keystrokes always win.
fn pause_ms(session: &Session) -> u32 {
    60 + (session.size() / 500).min(1000) as u32
}

/// The latest check of the open session, `None` until there is one, and the wait if it takes the second module.
#[hook]
pub fn use_checked(state: &State) -> (Option<Rc<Checked>>, Option<Wait>) {
    let latest = use_state(|| None::<(u32, Rc<Checked>)>);
    let current = (*latest).clone().filter(|(epoch, _)| *epoch == state.epoch).map(|(_, checked)| checked);
    let is_first = current.is_none();
    let needed = use_state_eq(|| false);
    let wait = use_rest(*needed).err().filter(|_| *needed);
    let arrived = *needed && wait.is_none();
    use_effect_with((state.session.clone(), state.epoch, state.paused, arrived), move |(session, epoch, paused, _)| {
        let (session, epoch) = (session.clone(), *epoch);
        let pause = if is_first { 0 } else { pause_ms(&session) };
        let check = move || {
            let checked = Checked::new(session, rest::loaded().map_or(analyze_kubernetes, |rest| rest.analyze));
            needed.set(*needed || checked.is_none());
            free_later((*latest).clone());
            latest.set(checked.map(|checked| (epoch, Rc::new(checked))));
        };
        let timer = (!paused).then(|| Timeout::new(pause, check));
        move || drop(timer)
    });
    (current, wait)
}

/// To free a check takes a tenth as long as to make one, so that waits until the next is on screen.
fn free_later<T: 'static>(old: T) {
    Timeout::new(40, move || drop(old)).forget();
}

/// The check to draw: the latest one, or while that is broken the last good one of the same session.
#[hook]
pub fn use_picture(checked: &Option<Rc<Checked>>) -> Option<Rc<Checked>> {
    let last_good = use_mut_ref(|| None);
    if !checked.as_ref().is_some_and(|checked| checked.is_broken()) {
        *last_good.borrow_mut() = checked.clone().filter(|checked| checked.rendered().next().is_some());
    }
    last_good.borrow().clone().or_else(|| checked.clone())
}

/// Hands every change to the host, which outlives a trap, and to storage.
#[hook]
pub fn use_keeping(state: &UseReducerHandle<State>) {
    let (dispatch, unsaved) = (state.dispatcher(), state.unsaved);
    use_effect_with((state.session.clone(), state.draft), move |(session, draft)| {
        let json = format::write(session);
        host::remember(&json);
        if let Some(saved) = draft.map(|id| storage::save_draft(id, &json)).filter(|saved| *saved == unsaved) {
            dispatch.dispatch(Action::Saved(saved));
        }
    });
}

/// Keeps the address and the session in step, so that a reload shows the same again.
#[hook]
pub fn use_address(state: &UseReducerHandle<State>) {
    let dispatch = state.dispatcher();
    use_effect_with((), move |()| {
        let listener = Closure::new(move || {
            let (dispatch, fragment) = (dispatch.clone(), host::fragment());
            spawn_local(async move { dispatch.dispatch(Action::Follow(rest::visit(&fragment).await.map(Box::new))) });
        });
        host::on_fragment(&listener);
        move || drop(listener)
    });
    // The opening example has no fragment, or a bookmark of the page would never show the user's draft.
    let visit = state.visit.clone().filter(|_| state.epoch > 1);
    use_effect_with((visit, state.session.clone()), |(visit, _)| {
        host::set_fragment(visit.as_ref().map_or("", |visit| &visit.fragment));
    });
}
