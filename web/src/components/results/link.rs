//! Values that lead to their source. They are plain data, so a part of the page whose values are
//! equal is not redrawn.

use std::rc::Rc;

use rayward_core::tree::Origin;
use yew::prelude::*;

use crate::derived::{Checked, Choice, Trace};
use crate::state::{Action, Dispatch};

/// A callback that stays the same from check to check, and looks an origin up in the latest
/// picture.
#[hook]
pub fn use_follow(
    picture: &Option<Rc<Checked>>,
    choice: Choice,
    dispatch: &Dispatch,
) -> Callback<Origin> {
    let latest = use_mut_ref(Default::default);
    *latest.borrow_mut() = (picture.clone(), choice);
    use_callback(dispatch.clone(), move |origin: Origin, dispatch| {
        let (picture, choice): (Option<Rc<Checked>>, _) = latest.borrow().clone();
        let chosen = picture.as_ref().and_then(|picture| picture.chosen(choice));
        dispatch.dispatch(Action::Trace(
            chosen.map(|(_, resource)| Trace::of(&origin, resource)),
        ));
    })
}

#[derive(Clone, PartialEq)]
pub struct Link {
    pub origin: Origin,
    /// Whether the cursor is on the line that makes the value.
    pub lit: bool,
    pub follow: Callback<Origin>,
}

impl Link {
    pub fn classes(&self) -> Classes {
        classes!(
            "traced",
            self.origin.reason.map(|_| "added"),
            self.lit.then_some("lit")
        )
    }

    pub fn onclick(&self) -> Callback<MouseEvent> {
        let Self { origin, follow, .. } = self.clone();
        Callback::from(move |_| follow.emit(origin.clone()))
    }
}

/// A button that leads to a source, or without one plain text.
pub fn traced(link: Option<&Link>, class: &'static str, content: Html) -> Html {
    match link {
        Some(link) => {
            html!(<button class={classes!(class, link.classes())} onclick={link.onclick()}>{content}</button>)
        }
        None => html!(<span {class}>{content}</span>),
    }
}

/// A value and what it is called.
#[derive(PartialEq)]
pub struct Entry {
    pub key: String,
    pub text: String,
    pub link: Option<Link>,
}

pub fn chips(entries: &[Entry]) -> Vec<Html> {
    let chip = |Entry { key, text, link }: &Entry| {
        traced(
            link.as_ref(),
            "chip",
            html!(<><span class="key">{key}</span><span>{text}</span></>),
        )
    };
    entries.iter().map(chip).collect()
}
