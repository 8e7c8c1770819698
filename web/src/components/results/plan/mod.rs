//! Whether the cluster will run: the answer, a picture for each step, and an offer for each side
//! input that is missing.

mod demands;
mod funnel;
mod gangs;
mod nodes;
pub mod parts;
mod placement;
mod quotas;
mod sizes;

use rayward_core::plan::{At, Headline, Plan};
use rayward_core::report::Diagnostic;
use yew::prelude::*;

use self::parts::{MOST_CLUSTERS, assumptions, bounded, headline};
use super::Props;
use crate::components::widgets::{Icon, act, prose};
use crate::gallery;
use crate::session::Doc;
use crate::state::{Action, Dispatch, Pane, Tab};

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
        offer: "Give it your nodes, pools, quotas or Kueue's queues to see what stops which pods.",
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
        at,
        dispatch,
        ..
    } = props;
    let plan = picture.plan_at(*at);
    let faults = Doc::PLAN.into_iter().flat_map(|doc| {
        let findings = plan.findings.iter();
        findings
            .filter(move |found| found.file == doc.file_name())
            .map(move |found| fault(doc, found, dispatch))
    });
    // A step whose input is refused stops nothing, which is not to say that the pods get past it.
    let has_steps = !plan.steps.is_empty() && !plan.pods.is_empty() && !plan.has_errors();
    // Serve's own tab tells what the autoscaler does about its replicas.
    let has_demands = plan.autoscale.as_ref().is_some_and(|it| !it.is_for_serve);
    // A file for `ray up` has neither Kubernetes nodes nor queues.
    let applies = |doc| doc == Doc::Demands || !picture.is_about_machines(*choice);
    let open = QUESTIONS
        .iter()
        .filter(|question| applies(question.doc) && picture.session.get(question.doc).is_none());
    html! {<>
        {for faults}
        {for plan.failures.iter().map(|failure| html!(<p class="reason error">{prose(failure)}</p>))}
        if has_steps { {funnel::answer(plan)} }
        if *at != At::Desired || (has_steps && plan.sizes.iter().any(sizes::varies)) { {size_choice(*at, dispatch)} }
        if has_steps { {funnel::view(plan)} }
        {services(plan, dispatch)}
        {gangs::view(plan)}
        {quotas::view(plan)}
        {placement::view(plan)}
        {quotas::at_zero(plan)}
        if has_demands { <demands::Demands picture={picture.clone()} at={*at} /> }
        {nodes::view(plan)}
        {sizes::view(&plan.sizes)}
        <div class="questions">{for open.map(|open| question(open, dispatch))}</div>
        {assumptions(&plan.notes)}
    </>}
}

fn size_choice(chosen: At, dispatch: &Dispatch) -> Html {
    let pills = sizes::ALL.map(|(at, title)| {
        let onclick = act(dispatch, move || Action::PlanAt(at));
        html!(<button class="pill" aria-pressed={(at == chosen).to_string()} {onclick}>{title}</button>)
    });
    html! {
        <div class="pills size-choice" role="group" aria-label="Size to plan at">
            <span class="hint" aria-hidden="true">{"Size to plan at"}</span>
            {for pills}
        </div>
    }
}

fn services(plan: &Plan, dispatch: &Dispatch) -> Html {
    let services = plan.serve.iter().zip(&plan.serve_groups);
    let lines = services.map(|(service, groups)| Headline::of_service(service, groups));
    let is_short = |line: &Headline| !line.is_good;
    bounded(lines, MOST_CLUSTERS, "service", is_short, |line| {
        let onclick = act(dispatch, || Action::ShowTab(Tab::Serve));
        html!(<div class="overview">{headline(&line)}<button class="link" {onclick}>{"Show the replicas"}</button></div>)
    })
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
