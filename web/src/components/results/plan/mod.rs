//! Whether the cluster will run: a picture for each side input, and an offer for each that is
//! missing.

mod demands;
mod gangs;
mod placement;
mod sizes;

use rayward_core::report::Diagnostic;
use yew::prelude::*;

use super::Props;
use crate::components::widgets::{Icon, act, prose};
use crate::gallery;
use crate::session::Doc;
use crate::state::{Action, Dispatch, Pane};

/// What a side input would answer. It is offered while that document is empty.
struct Question {
    doc: Doc,
    title: &'static str,
    offer: &'static str,
}

const QUESTIONS: [Question; 3] = [
    Question {
        doc: Doc::Cluster,
        title: "Will the pods be placed?",
        offer: "Give it your nodes to see where each pod lands, and which stay Pending.",
    },
    Question {
        doc: Doc::Queues,
        title: "Will the gang start?",
        offer: "Give it YuniKorn's queues to hold the gang against its quota.",
    },
    Question {
        doc: Doc::Demands,
        title: "What will it scale up?",
        offer: "Give it your tasks' demands to see which groups take them.",
    },
];

pub fn view(props: &Props) -> Html {
    let Props {
        picture,
        choice,
        dispatch,
        ..
    } = props;
    let plan = picture.plan();
    let faults = Doc::PLAN.into_iter().flat_map(|doc| {
        picture
            .plan_findings(doc)
            .map(move |found| fault(doc, found, dispatch))
    });
    // A file for `ray up` has neither Kubernetes nodes nor queues.
    let applies = |doc| doc == Doc::Demands || !picture.is_about_machines(*choice);
    let open = QUESTIONS
        .iter()
        .filter(|question| applies(question.doc) && picture.session.get(question.doc).is_none());
    html! {<>
        {for faults}
        {for plan.failures.iter().map(|failure| html!(<p class="reason error">{prose(failure)}</p>))}
        {placement::view(plan)}
        {gangs::view(plan)}
        if plan.autoscale.is_some() { <demands::Demands picture={picture.clone()} /> }
        {sizes::view(&plan.sizes)}
        <div class="questions">{for open.map(|open| question(open, dispatch))}</div>
        if !plan.notes.is_empty() {
            <section aria-label="Assumptions">
                <h3>{"Assumptions"}</h3>
                <ul class="notes hint">{for plan.notes.iter().map(|note| html!(<li>{prose(note)}</li>))}</ul>
            </section>
        }
    </>}
}

fn fault(doc: Doc, diagnostic: &Diagnostic, dispatch: &Dispatch) -> Html {
    let span = diagnostic.region.span;
    html! {
        <div class="problem">
            {Icon::severity(diagnostic.severity)}
            <button class="message" onclick={act(dispatch, move || Action::Select(doc, span))}>
                <strong>{format!("{}, line {}: ", doc.title(), diagnostic.region.line)}</strong>
                {prose(&diagnostic.message)}
            </button>
        </div>
    }
}

fn question(question: &Question, dispatch: &Dispatch) -> Html {
    let Question { doc, title, offer } = *question;
    let presets = gallery::presets(doc).map(|preset| {
        html!(<button class="pill" onclick={act(dispatch, move || Action::Replace(doc, preset.text.into()))}>{preset.title}</button>)
    });
    html! {
        <div class="question">
            <h3>{title}</h3>
            <p class="hint">{offer}</p>
            <div class="pills">
                {for presets}
                <button class="link" onclick={act(dispatch, move || Action::ShowPane(Pane::Doc(doc)))}>
                    {format!("Paste your {}", doc.title().to_lowercase())}
                </button>
            </div>
        </div>
    }
}

/// A bar of stretches, each with its class and length, on a scale that ends at `whole`.
fn bar(stretches: &[(&'static str, f64)], whole: f64) -> Html {
    let percent = |amount: f64| {
        let share = if whole > 0.0 { amount / whole } else { 0.0 };
        format!("{:.2}%", (share * 100.0).clamp(0.0, 100.0))
    };
    let mut rects = Vec::new();
    let mut start = 0.0;
    for &(class, length) in stretches {
        rects
            .push(html!(<rect {class} x={percent(start)} width={percent(length)} height="100%" />));
        start += length;
    }
    html! { <svg class="meter" aria-hidden="true">{for rects}</svg> }
}

fn reasons(tone: &'static str, reasons: &[String]) -> Html {
    reasons
        .iter()
        .map(|reason| html!(<p class={classes!("reason", tone)}>{prose(reason)}</p>))
        .collect()
}
