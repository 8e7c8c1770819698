//! The code editor, kept in step with the state.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rayward_core::tree::Lines;
use yew::prelude::*;

use super::Props;
use crate::components::fixes;
use crate::derived::assist::{self, Assist};
use crate::derived::{Utf16Range, marks};
use crate::host::{CodeEditor, Listener};
use crate::session::Doc;
use crate::state::{Action, Reveal, Shown};

#[function_component]
pub fn Code(props: &Props) -> Html {
    let Props { state, checked, .. } = props;
    let node = use_node_ref();
    let editor = use_memo((), |()| OnceCell::new());
    let latest = use_mut_ref(|| props.clone());
    *latest.borrow_mut() = props.clone();
    let shown = use_memo((), |()| Cell::new(Shown::default()));

    // Effects run in order, so each of these finds the work of those before it done.
    let with_editor = |work: Box<dyn FnOnce(&CodeEditor)>| {
        let editor = editor.clone();
        let node = node.clone();
        let latest = latest.clone();
        let shown = shown.clone();
        move || {
            if let Some(parent) = node.cast() {
                work(editor.get_or_init(|| CodeEditor::new(&parent, listener(&latest, shown))));
            }
        }
    };
    let doc = state.pane.doc();

    let forget = with_editor(Box::new(CodeEditor::forget));
    use_effect_with(state.epoch, |_| forget());

    let session = state.session.clone();
    let wanted = state.shown();
    let now_shown = shown.clone();
    let show = with_editor(Box::new(move |editor| {
        now_shown.set(wanted);
        editor.show(doc.title(), doc.hint(), session.text(doc));
    }));
    use_effect_with(wanted, |_| show());

    // Until the next check, CodeMirror moves the old underlines along with the text.
    let fresh = checked.clone().filter(|checked| {
        Rc::ptr_eq(&checked.session, &state.session)
            || checked.session.text(doc) == state.session.text(doc)
    });
    let mark = with_editor(Box::new(move |editor| {
        if let Some(fresh) = fresh {
            editor.mark(&marks::json(&fresh, doc));
        }
    }));
    use_effect_with((checked.clone(), doc), |_| mark());

    let session = state.session.clone();
    let reveal = state.reveal;
    let select = with_editor(Box::new(move |editor| {
        let Some(Reveal { span, focus, .. }) = reveal else {
            return;
        };
        let text = session.text(doc);
        // The span comes from the last check, and the text may have become shorter since.
        if span.end <= text.len() {
            let range = Utf16Range::new(&Lines::new(text), span);
            editor.select(range.from, range.to, focus);
        }
    }));
    use_effect_with(reveal, |_| select());

    html! { <div class="code" ref={node} /> }
}

/// The code editor keeps one listener for good, so that looks the props up at each call.
fn listener(latest: &Rc<RefCell<Props>>, shown: Rc<Cell<Shown>>) -> Listener {
    fn with_latest<I, O>(
        latest: &Rc<RefCell<Props>>,
        call: impl Fn(Props, I) -> O + 'static,
    ) -> Callback<I, O>
    where
        I: 'static,
        O: 'static,
    {
        let latest = latest.clone();
        Callback::from(move |input| {
            let props = latest.borrow().clone();
            call(props, input)
        })
    }
    Listener {
        edited: with_latest(latest, move |props, text| {
            props.state.dispatch(Action::Typed(shown.get(), text))
        }),
        moved: with_latest(latest, |Props { state, checked, .. }, (line, by_user)| {
            let choice = match checked {
                Some(checked) if by_user => checked.choice_at(line),
                _ => None,
            };
            state.dispatch(Action::Moved(line, choice));
        }),
        fix: with_latest(latest, |Props { state, checked, .. }, index| {
            if let Some(checked) = checked {
                state.dispatch(fixes::apply_one(&checked, index));
            }
        }),
        complete: with_latest(latest, |props, question| {
            ask(props, question, assist::complete)
        }),
        hover: with_latest(latest, |props, question| {
            ask(props, question, assist::hover)
        }),
    }
}

/// The JSON that the core answers about a place in a text. It cannot help with the plan's
/// documents.
fn ask(Props { state, checked, .. }: Props, (text, at): (String, usize), answer: Assist) -> String {
    match checked {
        Some(checked) if !Doc::PLAN.contains(&state.pane.doc()) => answer(&checked, &text, at),
        _ => "null".into(),
    }
}
