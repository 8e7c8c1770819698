//! The code editor, kept in step with the state.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use js_sys::Promise;
use wasm_bindgen_futures::future_to_promise;
use yew::prelude::*;

use super::Props;
use crate::components::fixes;
use crate::components::rest::{self, Rest, use_rest};
use crate::derived::assist::Assist;
use crate::derived::{Offsets, marks};
use crate::host::{CodeEditor, Listener};
use crate::session::Doc;
use crate::state::{Action, Reveal};

#[function_component]
pub fn Code(props: &Props) -> Html {
    let Props { state, checked } = props;
    let node = use_node_ref();
    let editor = use_memo((), |()| OnceCell::new());
    let latest = use_mut_ref(|| props.clone());
    *latest.borrow_mut() = props.clone();

    // Effects run in order, so each of these finds the work of those before it done.
    let with_editor = |work: Box<dyn FnOnce(&CodeEditor)>| {
        let (editor, node, latest) = (editor.clone(), node.clone(), latest.clone());
        move || {
            if let Some(parent) = node.cast() {
                work(editor.get_or_init(|| CodeEditor::new(&parent, listener(&latest))));
            }
        }
    };
    let doc = state.pane.doc();

    let forget = with_editor(Box::new(CodeEditor::forget));
    use_effect_with(state.epoch, |_| forget());

    let session = state.session.clone();
    let show = with_editor(Box::new(move |editor| editor.show(doc.title(), doc.hint(), session.text(doc))));
    use_effect_with((state.epoch, state.revision, doc), |_| show());

    // Until the next check, CodeMirror moves the old underlines along with the text.
    let fresh = checked.clone().filter(|checked| {
        Rc::ptr_eq(&checked.session, &state.session) || checked.session.text(doc) == state.session.text(doc)
    });
    let of_plan = Doc::PLAN.contains(&doc);
    let rest = use_rest(of_plan).ok().filter(|_| of_plan);
    let mark = with_editor(Box::new(move |editor| {
        let Some(fresh) = fresh else { return };
        let findings = match rest {
            Some(rest) => (rest.plan_findings)(&fresh, doc),
            None => fresh.diagnostics.iter().filter(|_| doc == Doc::Manifest).collect(),
        };
        editor.mark(&marks::json(&fresh, doc, &findings));
    }));
    use_effect_with((checked.clone(), doc, rest.is_some()), |_| mark());

    let (session, reveal) = (state.session.clone(), state.reveal);
    let select = with_editor(Box::new(move |editor| {
        if let Some(Reveal { span, focus, .. }) = reveal.filter(|reveal| reveal.span.end <= session.text(doc).len()) {
            let range = Offsets::new(session.text(doc)).units(span);
            editor.select(range.from, range.to, focus);
        }
    }));
    use_effect_with(reveal, |_| select());

    html! { <div class="code" ref={node} /> }
}

/// The code editor keeps one listener for good, so that looks the props up at each call.
fn listener(latest: &Rc<RefCell<Props>>) -> Listener {
    fn with<I, O>(latest: &Rc<RefCell<Props>>, call: fn(Props, I) -> O) -> Callback<I, O>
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
        edited: with(latest, |props, text| props.state.dispatch(Action::Typed(text))),
        moved: with(latest, |Props { state, checked }, (line, by_user)| {
            let choice = checked.filter(|_| by_user).and_then(|checked| checked.choice_at(line));
            state.dispatch(Action::Moved(line, choice));
        }),
        fix: with(latest, |Props { state, checked }, index| {
            checked.inspect(|checked| fixes::apply_one(checked, index, &state.dispatcher()));
        }),
        complete: with(latest, |props, question| ask(props, question, |rest| rest.complete)),
        hover: with(latest, |props, question| ask(props, question, |rest| rest.hover)),
    }
}

/// The JSON that the core answers about a place in a text. It cannot help with the plan's documents.
fn ask(Props { state, checked }: Props, (text, at): (String, usize), pick: fn(&Rest) -> Assist) -> Promise {
    let checked = checked.filter(|_| !Doc::PLAN.contains(&state.pane.doc()));
    future_to_promise(async move {
        let answer = checked.zip(rest::load().await).map(|(checked, rest)| pick(rest)(&checked, &text, at));
        Ok(answer.unwrap_or_else(|| "null".into()).into())
    })
}
