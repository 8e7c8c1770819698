//! The message that the admission policy would give.

use yew::prelude::*;

use super::scene::Scene;
use crate::components::widgets::{Icon, act};
use crate::derived::admission::{Admission, admit};
use crate::session::Doc;
use crate::state::{Action, Pane};

pub fn view(scene: &Scene<'_>) -> Html {
    let Admission {
        decision,
        is_update,
        is_refused_earlier,
    } = admit(&scene.props.picture, scene.resource.item);
    let write = if is_update { "update" } else { "new object" };
    if is_refused_earlier {
        let text = "kubectl or the API server refuses this before any policy sees it. Mend the \
                    errors of those stages first.";
        return banner(
            "error",
            Icon::Error,
            "Never reaches the policy",
            text.into(),
        );
    }
    let hint = match (is_update, scene.props.picture.session.get(Doc::Running)) {
        (true, _) => "An update is denied only for faults that the running object does not have.",
        (false, Some(_)) => {
            "Running has no readable object of this kind, namespace and name, so this is judged as \
             new."
        }
        (false, None) => {
            "An update is judged more kindly: faults that are already stored do not deny it."
        }
    };
    html! {<>
        if decision.accepted() {
            {banner("good", Icon::Check, "Admitted", format!("The policy lets this {write} into the cluster."))}
        } else {
            {banner("error", Icon::Error, "Denied", format!("The policy keeps this {write} out of the cluster."))}
        }
        {lines("Message", &decision.denials)}
        {lines("Warnings", &decision.warnings)}
        <p class="hint">
            {hint}{" "}
            <button class="link" onclick={act(&scene.props.dispatch, || Action::ShowPane(Pane::Doc(Doc::Running)))}>
                {"Go to what runs"}
            </button>
        </p>
    </>}
}

fn banner(tone: &'static str, icon: Icon, title: &'static str, text: String) -> Html {
    html! { <div class={classes!("decision", tone)}>{icon.html()}<h3>{title}</h3><p>{text}</p></div> }
}

fn lines(title: &'static str, lines: &[String]) -> Option<Html> {
    if lines.is_empty() {
        return None;
    }
    Some(html! {
        <section aria-label={title}>
            <h3>{title}</h3>
            <ul class="said">{for lines.iter().map(|line| html!(<li>{line}</li>))}</ul>
        </section>
    })
}
