//! Applying fixes: one, all, or all after a look at the result.

use std::rc::Rc;

use rayward_core::finding::count;
use rayward_core::report::{Fixed, Fixes};
use yew::prelude::*;

use super::widgets::{Icon, Modal, act_once, opens};
use crate::derived::Checked;
use crate::derived::diff::{Change, merge};
use crate::state::{Action, Dialog, Dispatch, Notice};

/// The unchanged lines that are shown on each side of a change.
const CONTEXT: usize = 3;

/// What applies the fix of the diagnostic with this index, or says why not.
pub fn apply_one(checked: &Checked, index: usize) -> Action {
    let diagnostic = checked.diagnostics.get(index);
    let Some(text) = diagnostic.and_then(|diagnostic| checked.manifest.with_fix(diagnostic)) else {
        let notice = Notice::bad("Nothing was changed: this fix would bring a new error.");
        return Action::Notify(Some(notice));
    };
    Action::Rewrite {
        from: checked.session.clone(),
        text,
        done: None,
        added: None,
    }
}

fn applies_all(checked: &Rc<Checked>, which: Fixes, dispatch: &Dispatch) -> Callback<MouseEvent> {
    let checked = checked.clone();
    act_once(dispatch, move || {
        let Fixed { text, applied } = checked.manifest.fixed(which);
        if applied == 0 {
            return Action::Notify(Some(Notice::bad(
                "Nothing was changed: no fix could be applied.",
            )));
        }
        let done = Notice::good(format!(
            "Made {}. One undo takes it all back.",
            count(applied, "repair")
        ));
        Action::Rewrite {
            from: checked.session.clone(),
            text,
            done: Some(done),
            added: None,
        }
    })
}

/// The buttons for all fixes, if there is any.
pub fn buttons(checked: &Rc<Checked>, dispatch: &Dispatch) -> Option<Html> {
    if !checked.has_fixes() {
        return None;
    }
    let fix_all = applies_all(checked, Fixes::All, dispatch);
    Some(html! {<>
        <button class="button" onclick={opens(Dialog::Fixes, dispatch)}>{"Preview"}</button>
        <button class="primary" onclick={fix_all}>{Icon::Wand.html()}{"Fix all"}</button>
    </>})
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub checked: Rc<Checked>,
    pub dispatch: Dispatch,
}

#[function_component]
pub fn FixPreview(Props { checked, dispatch }: &Props) -> Html {
    let which = use_state(|| Fixes::All);
    let Fixed { text, applied } = checked.manifest.fixed(*which);
    let apply = applies_all(checked, *which, dispatch);
    let guesses = *which == Fixes::All;
    let onchange = move |_| which.set(if guesses { Fixes::Safe } else { Fixes::All });
    html! {
        <Modal title="The fixed file" dispatch={dispatch.clone()}>
            <div class="heading">
                <label class="check">
                    <input type="checkbox" checked={guesses} {onchange} />{"Include fixes that guess what you meant"}
                </label>
                if applied > 0 { <button class="primary" onclick={apply}>{format!("Make {}", count(applied, "repair"))}</button> }
            </div>
            if applied > 0 {
                <div class="listing">{changes(checked.text(), &text)}</div>
            } else if guesses {
                <p class="hint">{"No fix can be applied without bringing a new error."}</p>
            } else {
                <p class="hint">{"Every fix for this file is a guess, or would bring a new error."}</p>
            }
        </Modal>
    }
}

/// The changed lines with their context. Each run of other lines shrinks to one mark.
fn changes(old: &str, new: &str) -> Html {
    let old: Vec<_> = old.lines().collect();
    let new: Vec<_> = new.lines().collect();
    let merged = merge(&old, &new, |line| line);
    let is_shown = |at: usize| {
        let around = at.saturating_sub(CONTEXT)..merged.len().min(at + CONTEXT + 1);
        merged[around]
            .iter()
            .any(|(change, _)| *change != Change::Same)
    };
    let mut rows = Vec::new();
    for (at, (change, text)) in merged.iter().enumerate() {
        if is_shown(at) {
            rows.push(html!(<div class={classes!("line", change.class())}>{**text}</div>));
        } else if at == 0 || is_shown(at - 1) {
            rows.push(html!(<div class="line same hint">{"⋯"}</div>));
        }
    }
    rows.into_iter().collect()
}
