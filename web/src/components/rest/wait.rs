//! How a click, a component or a part of the page waits for the second module.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::{MISSING, Rest, load, loaded};
use crate::state::{Action, Dialog, Dispatch, Notice};

/// A click that does `work` at once if the module is there, and else once it is, or says that it did not load.
pub fn on_click(dispatch: &Dispatch, work: impl Fn(&Rest, &Dispatch) + 'static) -> Callback<MouseEvent> {
    deferred(dispatch.clone(), Rc::new(work))
}

type Work = Rc<dyn Fn(&Rest, &Dispatch)>;

/// The part of [`on_click`] that is compiled only once.
fn deferred(dispatch: Dispatch, work: Work) -> Callback<MouseEvent> {
    Callback::from(move |_| {
        if let Some(rest) = loaded() {
            return work(rest, &dispatch);
        }
        let (dispatch, work) = (dispatch.clone(), work.clone());
        spawn_local(async move {
            match load().await {
                Some(rest) => work(rest, &dispatch),
                None => dispatch.dispatch(Action::Notify(Some(Notice::bad(MISSING)))),
            }
        });
    })
}

/// A click that opens a dialog. They are all in the second module.
pub fn opens(dialog: Dialog, dispatch: &Dispatch) -> Callback<MouseEvent> {
    on_click(dispatch, move |_, dispatch| dispatch.dispatch(Action::ShowDialog(Some(dialog))))
}

/// Why the module is not there.
pub enum Wait {
    Loading,
    /// The callback tries again.
    Failed(Callback<MouseEvent>),
}

impl Wait {
    pub fn html(self) -> Html {
        match self {
            Self::Loading => html!(<p class="wait loading">{"Loading…"}</p>),
            Self::Failed(onclick) => html! {
                <p class="wait" role="alert">{MISSING}{" "}<button class="link" {onclick}>{"Try again"}</button></p>
            },
        }
    }
}

/// The module. While it is `needed` it is fetched, and the component is drawn again when that ends.
#[hook]
pub fn use_rest(needed: bool) -> Result<&'static Rest, Wait> {
    let failed = use_state(|| false);
    let (rest, set_failed) = (loaded(), failed.setter());
    use_effect_with(needed && rest.is_none() && !*failed, move |fetches| {
        if *fetches {
            spawn_local(async move { set_failed.set(load().await.is_none()) });
        }
    });
    rest.ok_or_else(|| if *failed { Wait::Failed(Callback::from(move |_| failed.set(false))) } else { Wait::Loading })
}

/// What `draw` makes with the module, once that is there.
pub fn with_rest(draw: impl Fn(&'static Rest) -> Html + 'static) -> Html {
    html!(<WithRest draw={Callback::from(draw)} />)
}

#[derive(Properties, PartialEq)]
struct Props {
    draw: Callback<&'static Rest, Html>,
}

#[function_component]
fn WithRest(Props { draw }: &Props) -> Html {
    use_rest(true).map_or_else(Wait::html, |rest| draw.emit(rest))
}
