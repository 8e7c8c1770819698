//! The findings, by the stage where each would bite.

use std::rc::Rc;

use rayward_core::catalog;
use rayward_core::finding::{Severity, Stage, count};
use rayward_core::report::{Diagnostic, Region};
use yew::prelude::*;

use super::gallery::open_rule;
use super::widgets::{Icon, act, act_once, button, icon_button, line_of, prose};
use super::{files, fixes};
use crate::derived::{Checked, edits, report};
use crate::session::Doc;
use crate::state::{Action, Dispatch, Pane};

/// Nobody reads further down a stage's list, and drawing thousands would slow typing.
const MOST_PER_STAGE: usize = 100;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub checked: Rc<Checked>,
    pub dispatch: Dispatch,
}

#[function_component]
pub fn Problems(props: &Props) -> Html {
    let Props { checked, dispatch } = props;
    let copied = checked.clone();
    let copy = files::copies(dispatch, move || report::markdown(&copied));
    html! {
        <section class="problems" aria-label="Problems">
            <div class="toolbar">
                <h2>{"Problems"}</h2>
                <p class="verdict" role="status">{verdict(checked)}</p>
                {fixes::buttons(checked, dispatch)}
                {icon_button(Icon::Copy, "Copy as Markdown", copy)}
            </div>
            if let Some(fault) = checked.cluster_fault() {
                <p class="without-cluster">
                    {"Checked without the "}
                    <button class="link" onclick={act(dispatch, || Action::ShowPane(Pane::Doc(Doc::Cluster)))}>
                        {"Cluster document"}
                    </button>
                    {", which cannot be read: "}{prose(fault)}
                </p>
            }
            if !checked.diagnostics.is_empty() {
                <div class="stages">{for Stage::ALL.into_iter().filter_map(|stage| self::stage(stage, props))}</div>
            }
        </section>
    }
}

fn verdict(checked: &Checked) -> Html {
    if checked.is_empty() {
        return html! { <span class="badge">{"Nothing to check"}</span> };
    }
    if checked.diagnostics.is_empty() {
        return html! { <span class="badge good">{Icon::Check.html()}{"No problems"}</span> };
    }
    let nouns = [
        (Severity::Error, "error"),
        (Severity::Warning, "warning"),
        (Severity::Info, "note"),
    ];
    let mut badges = Vec::new();
    for (severity, noun) in nouns {
        let number = checked.count(severity);
        if number > 0 {
            let class = classes!("badge", severity.name());
            badges.push(html!(<span {class}>{count(number, noun)}{" "}</span>));
        }
    }
    badges.into_iter().collect()
}

/// The name of a stage, and who it is that would trip.
fn describe(stage: Stage) -> (&'static str, &'static str) {
    match stage {
        Stage::Yaml => ("YAML", "as kubectl or Helm reads it"),
        Stage::ApiServer => ("API server", "as you apply it"),
        Stage::Operator => ("Operator", "as KubeRay reconciles it"),
        Stage::Pod => ("Pods", "as KubeRay creates them"),
        Stage::Scheduler => ("Scheduler", "as the pods are placed"),
        Stage::Ray => ("Ray", "as it starts and scales"),
        Stage::Launcher => ("Launcher", "as ray up starts machines"),
    }
}

fn stage(stage: Stage, props: &Props) -> Option<Html> {
    let all: Vec<_> = props
        .checked
        .diagnostics
        .iter()
        .enumerate()
        .filter(|(_, diagnostic)| diagnostic.stage == stage)
        .collect();
    if all.is_empty() {
        return None;
    }
    let (name, when) = describe(stage);
    let shown = all.iter().take(MOST_PER_STAGE);
    let left_out = all.len().saturating_sub(MOST_PER_STAGE);
    Some(html! {
        <div class="stage" key={name}>
            <h3>{name}<span>{when}</span></h3>
            <ul>
                {for shown.map(|(index, diagnostic)| problem(*index, diagnostic, props))}
                if left_out > 0 {
                    <li class="hint">{format!("and {left_out} more, which are underlined")}</li>
                }
            </ul>
        </div>
    })
}

fn problem(index: usize, diagnostic: &Diagnostic, Props { checked, dispatch }: &Props) -> Html {
    let select = |doc, Region { span, .. }| act(dispatch, move || Action::Select(doc, span));
    let doc = Doc::named(&diagnostic.file);
    let Region { line, column, .. } = diagnostic.region;
    let position = match doc {
        Doc::Manifest => format!("{line}:{column}"),
        _ => line_of(doc, diagnostic.region),
    };
    let related = diagnostic.related.iter().map(|note| {
        let doc = note.file.as_deref().map_or(doc, Doc::named);
        html! {
            <button class="link" onclick={select(doc, note.region)}>
                {line_of(doc, note.region) + ": "}{prose(&note.message)}
            </button>
        }
    });
    let fix = edits::label(diagnostic).map(|label| {
        let checked = checked.clone();
        let apply = act_once(dispatch, move || fixes::apply_one(&checked, index));
        button(Icon::Wand, &label, apply)
    });
    html! {
        <li class="problem">
            {Icon::severity(diagnostic.severity)}
            <div>
                <button class="message" onclick={select(doc, diagnostic.region)}>{prose(&diagnostic.message)}</button>
                if let Some(help) = &diagnostic.help { <p class="hint">{prose(help)}</p> }
                <div class="about">
                    {fix}
                    <span class="where">{position}</span>
                    {for related}
                    <About rule={diagnostic.rule} dispatch={dispatch.clone()} />
                </div>
            </div>
        </li>
    }
}

#[derive(Properties, PartialEq)]
struct AboutProps {
    rule: &'static str,
    dispatch: Dispatch,
}

/// A rule's name, which unfolds into its explanation.
#[function_component]
fn About(AboutProps { rule, dispatch }: &AboutProps) -> Html {
    // There may be hundreds of these, so an explanation is drawn only once it has been unfolded.
    let was_unfolded = use_state_eq(|| false);
    let explanation = if *was_unfolded {
        explanation(rule, dispatch)
    } else {
        html!()
    };
    let ontoggle = move |_| was_unfolded.set(true);
    html! { <details {ontoggle}><summary>{*rule}</summary>{explanation}</details> }
}

fn explanation(rule: &'static str, dispatch: &Dispatch) -> Html {
    let manual = catalog::find(rule)
        .map(catalog::page::description)
        .unwrap_or_default();
    let onclick = open_rule(rule, dispatch);
    html! {<>
        {for manual.split("\n\n").map(|paragraph| html!(<p>{prose(paragraph)}</p>))}
        <button class="link" {onclick}>{"Open the rule's example"}</button>
    </>}
}
