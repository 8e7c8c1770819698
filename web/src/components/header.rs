//! The bar at the top.

use yew::prelude::*;

use super::files;
use super::widgets::{Icon, button, icon_button, opens};
use crate::state::{Dialog, State};
use crate::storage;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub state: UseReducerHandle<State>,
}

#[function_component]
pub fn Header(Props { state }: &Props) -> Html {
    let gallery = opens(Dialog::Gallery, &state.dispatcher());
    let share = files::shares(&state.session, &state.dispatcher());
    html! {
        <header class="bar">
            <img src="icon.svg" alt="" width="26" height="26" />
            <h1>{"rayward"}</h1>
            <p class="tagline">{"See what a Ray cluster will do before you apply it"}</p>
            {button(Icon::Grid, "Examples", gallery)}
            {button(Icon::Link, "Share", share)}
            <ThemeSwitch />
        </header>
    }
}

/// The page follows the system's theme until this is used.
#[function_component]
fn ThemeSwitch() -> Html {
    let chosen = use_state(storage::load_theme);
    use_effect_with((*chosen).clone(), |theme| {
        gloo::utils::document_element().set_class_name(theme.as_deref().unwrap_or_default());
    });
    let onclick = Callback::from(move |_| {
        let dark = match chosen.as_deref() {
            Some(theme) => theme == "dark",
            None => system_is_dark(),
        };
        let theme = if dark { "light" } else { "dark" };
        storage::save_theme(theme);
        chosen.set(Some(theme.into()));
    });
    icon_button(Icon::Contrast, "Switch between light and dark", onclick)
}

fn system_is_dark() -> bool {
    let query = gloo::utils::window().match_media("(prefers-color-scheme: dark)");
    query.ok().flatten().is_some_and(|query| query.matches())
}
