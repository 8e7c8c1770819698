//! What ties the state to time and to the browser.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use wasm_bindgen::closure::Closure;
use yew::prelude::*;

use crate::address::Visit;
use crate::derived::Checked;
use crate::session::Session;
use crate::state::{Action, Dispatch, State};
use crate::{host, storage};

/// How long typing has to pause before a check: longer for a long text, so that keystrokes always
/// win.
fn pause_ms(session: &Session) -> u32 {
    60 + (session.size() / 500).min(1000) as u32
}

/// The latest check of the open session, or `None` until there is one.
#[hook]
pub fn use_checked(state: &State) -> Option<Rc<Checked>> {
    let latest = use_state(|| None::<(u32, Rc<Checked>)>);
    let current = match &*latest {
        Some((epoch, checked)) if *epoch == state.epoch => Some(checked.clone()),
        _ => None,
    };
    let is_first = current.is_none();
    use_effect_with(
        (state.session.clone(), state.epoch, state.paused),
        move |(session, epoch, paused)| {
            let session = session.clone();
            let epoch = *epoch;
            let pause = if is_first { 0 } else { pause_ms(&session) };
            let check = move || {
                let earlier = latest.as_ref().map(|(_, checked)| checked.as_ref());
                let checked = Rc::new(Checked::new(session, earlier));
                free_later((*latest).clone());
                latest.set(Some((epoch, checked)));
            };
            let timer = (!paused).then(|| Timeout::new(pause, check));
            // Dropping a timer cancels it, so each key puts the check off.
            move || drop(timer)
        },
    );
    current
}

/// To free a check takes a tenth as long as to make one, so that waits until the next is on screen.
fn free_later<T: 'static>(old: T) {
    Timeout::new(40, move || drop(old)).forget();
}

/// The check to draw: the latest one, or while that is broken the last good one of the same
/// session.
#[hook]
pub fn use_picture(checked: &Option<Rc<Checked>>) -> Option<Rc<Checked>> {
    let last_good = use_mut_ref(|| None);
    if !checked.as_ref().is_some_and(|checked| checked.is_broken()) {
        *last_good.borrow_mut() = checked
            .clone()
            .filter(|checked| checked.rendered().next().is_some());
    }
    last_good.borrow().clone().or_else(|| checked.clone())
}

/// Tells the state when another tab writes, and when IndexedDB answers.
#[hook]
pub fn use_storage(dispatch: &Dispatch) {
    let on_change = dispatch.clone();
    let on_answer = dispatch.clone();
    use_effect_with((), move |()| {
        // Another tab may have written while this one was starting.
        on_change.dispatch(Action::StorageChanged);
        let changed = Closure::new(move || on_change.dispatch(Action::StorageChanged));
        let answered = Closure::new(move |key: String, stored| {
            if let Some((id, doc)) = storage::parse_text_key(&key) {
                on_answer.dispatch(Action::TextStored(id, doc, stored));
            }
        });
        host::on_storage(&changed);
        host::on_text_stored(&answered);
        move || drop((changed, answered))
    });
}

/// Keeps the address and the session in step, so that a reload shows the same again.
#[hook]
pub fn use_address(state: &UseReducerHandle<State>) {
    let dispatch = state.dispatcher();
    use_effect_with((), move |()| {
        let listener = Closure::new(move || {
            dispatch.dispatch(Action::Follow(Visit::read(&host::fragment()).map(Box::new)))
        });
        host::on_fragment(&listener);
        move || drop(listener)
    });
    // The opening example has no fragment, or a bookmark of the page would never show the user's
    // draft.
    let is_opening = state.epoch <= 1;
    let visit = if is_opening {
        None
    } else {
        state.visit.clone()
    };
    use_effect_with((visit, state.session.clone()), |(visit, _)| {
        host::set_fragment(visit.as_ref().map_or("", |visit| &visit.fragment));
    });
}
