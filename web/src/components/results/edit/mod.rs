//! What applying the manifest does to what runs: one sentence, the pods, and the causes.
//!
//! Yew pairs an element's children from the last one up. So each part is one child, even when it is
//! empty or a list: otherwise all that stands above it would be built anew when it comes or goes.

mod pods;

use std::collections::{BTreeMap, BTreeSet};

use rayward_core::diff::{Cause, Change, Effect, Gravity, Side};
use rayward_core::plan::Amounts;
use rayward_core::report::Diagnostic;
use yew::prelude::*;

use super::Props;
use super::card::amount;
use crate::components::files;
use crate::components::widgets::{Icon, act, button, empty, line_link, line_of, prose};
use crate::derived::effects::{Effects, ResourceEffect};
use crate::session::Doc;
use crate::state::{Action, Dispatch, Pane};

/// Nobody reads further down one heading's list, and drawing thousands would slow typing.
const MOST_CAUSES: usize = 50;

pub fn view(props: &Props) -> Html {
    let Props {
        picture, dispatch, ..
    } = props;
    if picture.session.text(Doc::Running).trim().is_empty() {
        return offer(dispatch);
    }
    let now = (js_sys::Date::now() / 1000.0) as i64;
    let effects = picture.effects(now);
    let assumptions: BTreeSet<_> = (effects.resources.iter())
        .flat_map(|resource| &resource.change.assumptions)
        .collect();
    html! {<>
        {findings("Not all that runs can be read, so it may look new", &effects.unreadable, dispatch)}
        if let Some(advice) = advice(effects) { <p class="reason info">{prose(advice)}</p> }
        <>{for effects.resources.iter().map(|resource| self::resource(resource, props))}</>
        {findings("New problems", &effects.findings, dispatch)}
        <div class="actions">
            {button(Icon::Link, "Share this picture", files::shares(&props.checked.session, dispatch))}
            {button(Icon::Check, "Mark the manifest as running", act(dispatch, || Action::MarkRunning))}
        </div>
        <ul class="assumed hint">{for assumptions.iter().map(|it| html!(<li>{"Assumed: "}{prose(it)}</li>))}</ul>
    </>}
}

fn offer(dispatch: &Dispatch) -> Html {
    let mark = act(dispatch, || Action::MarkRunning);
    let paste = act(dispatch, || Action::ShowPane(Pane::Doc(Doc::Running)));
    empty(
        "What would an edit do?",
        "Say what runs now, and keep typing. You will see which pods are kept, go stale, are \
         deleted or are new, and which line causes it.",
        html! {<>
            <button class="primary" onclick={mark}>{"Mark the manifest as running"}</button>
            <button class="button" onclick={paste}>{"Paste the live object"}</button>
        </>},
    )
}

/// What to do where the picture is probably not yet the one that was wanted.
fn advice(effects: &Effects) -> Option<&'static str> {
    let mut changes = effects.resources.iter().map(|resource| &resource.change);
    let has = |effect| changes.clone().any(|change| change.effect == effect);
    if has(Effect::Created) && has(Effect::Deleted) {
        return Some(
            "Resources are paired by kind, namespace and name. For chart values, those come from \
             the release's name and from `namespace` in the settings.",
        );
    }
    changes
        .all(Change::is_unchanged)
        .then_some("The manifest asks for what runs. Edit it, and this picture follows.")
}

fn resource(resource: &ResourceEffect, props: &Props) -> Html {
    let change = &resource.change;
    let (tone, icon) = match change.gravity() {
        Gravity::Mild => ("good", Icon::Check),
        Gravity::Stale => ("warning", Icon::Warning),
        Gravity::Disrupts => ("error", Icon::Warning),
        Gravity::Refused => ("error", Icon::Error),
    };
    let lists = change.causes_by_heading();
    let fates = change.objects_by_fate();
    let fates = fates.iter().map(
        |(fate, titles)| html!(<p><span class="hint">{fate}{": "}</span>{titles.join(", ")}</p>),
    );
    html! {
        <section class="effect" aria-label={change.object.clone()}>
            <div class={classes!("outcome", tone)}>
                {icon.html()}
                <p>{&change.object}<span class="hint">{" in namespace "}{&change.namespace}</span></p>
                <h3>{&change.summary}</h3>
            </div>
            {pods::view(resource)}
            if change.has_peak() { {peak(resource)} }
            <>{for lists.iter().map(|(heading, list)| causes(heading, list, props))}</>
            {findings("New problems", &change.findings, &props.dispatch)}
            <div class="others">{for fates}</div>
        </section>
    }
}

fn peak(ResourceEffect { change, fit, .. }: &ResourceEffect) -> Html {
    let totals = change.peak.iter();
    let totals =
        totals.map(|(resource, total)| amount(Amounts::readable(resource, total), resource));
    html! {
        <div class="peak" role="group" aria-label="Peak">
            <p class="totals"><span>{"Both at once"}</span>{for totals}</p>
            if let Some(fit) = fit {
                <p class={classes!("reason", if fit.fits { "good" } else { "error" })}>
                    <strong>{fit.sentence()}</strong>
                    {for fit.reasons.iter().map(|reason| html!(<span>{prose(reason)}</span>))}
                </p>
            }
        </div>
    }
}

fn causes(heading: &'static str, causes: &[&Cause], props: &Props) -> Html {
    let left_out = causes.len().saturating_sub(MOST_CAUSES);
    let mut seen = BTreeMap::<_, usize>::new();
    let rows = causes.iter().take(MOST_CAUSES).map(|it| {
        // Two causes may have the same words.
        let repeats = seen.entry(&it.message).or_default();
        *repeats += 1;
        cause(it, format!("{repeats} {}", it.message), props)
    });
    html! {
        <div class="causes" role="group" aria-label={heading} key={heading}>
            <h4>{heading}</h4>
            <>{for rows}</>
            if left_out > 0 { <p class="hint">{format!("and {left_out} more")}</p> }
        </div>
    }
}

fn cause(cause: &Cause, key: String, props: &Props) -> Html {
    let doc = match cause.side {
        Side::Old => Doc::Running,
        Side::New => Doc::Manifest,
    };
    let span = cause.region.span;
    let is_lit = doc == Doc::Manifest && props.lit.touches(span);
    let onclick = act(&props.dispatch, move || Action::Select(doc, span));
    html! {
        <button class={classes!("cause", "traced", is_lit.then_some("lit"))} {onclick} {key}>
            <Sentences place={line_of(doc, cause.region)} message={cause.message.clone()} help={cause.help.clone()} />
        </button>
    }
}

/// An edit leaves the words of most causes equal, and those are not redrawn.
#[derive(Properties, PartialEq)]
struct SentencesProps {
    place: String,
    message: String,
    help: Option<String>,
}

#[function_component]
fn Sentences(props: &SentencesProps) -> Html {
    html! {<>
        <span class="where">{&props.place}</span>
        <span>{prose(&props.message)}</span>
        if let Some(help) = &props.help { <span class="hint">{prose(help)}</span> }
    </>}
}

fn findings(heading: &'static str, findings: &[Diagnostic], dispatch: &Dispatch) -> Html {
    if findings.is_empty() {
        return html!();
    }
    let rows = findings.iter().take(MOST_CAUSES).map(|finding| {
        let link = line_link(Doc::named(&finding.file), finding.region, dispatch);
        html! {
            <div class="problem">{Icon::severity(finding.severity)}<p>{prose(&finding.message)}{" "}{link}</p></div>
        }
    });
    html!(<div class="causes" role="group" aria-label={heading}><h4>{heading}</h4><>{for rows}</></div>)
}
