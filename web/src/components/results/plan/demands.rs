//! Demands on the left, the groups that take them on the right, and a ribbon for each flow.

use std::rc::Rc;

use rayward_core::finding::count;
use rayward_core::plan::{At, Autoscale, DemandFlow, Round};
use yew::prelude::*;

use super::parts::reasons;
use crate::components::results::card::colour;
use crate::derived::Checked;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub picture: Rc<Checked>,
    pub at: At,
}

#[function_component]
pub fn Demands(Props { picture, at }: &Props) -> Html {
    let with_fallbacks = use_state(|| true);
    let Some(answer) = &picture.plan_at(*at).autoscale else {
        return html!();
    };
    let round = match &answer.primary_only {
        Some(primary_only) if !*with_fallbacks => primary_only,
        _ => &answer.round,
    };
    let pill = |title, value| {
        let state = with_fallbacks.clone();
        html!(<button class="pill" aria-pressed={(*state == value).to_string()} onclick={move |_| state.set(value)}>{title}</button>)
    };
    let why = round
        .demands
        .iter()
        .filter_map(|demand| Some(format!("`{}`: {}", demand.name, demand.reason.as_ref()?)));
    html! {
        <section aria-label="Demands">
            <div class="overview">
                <h3>{"Demands to groups"}</h3>
                if answer.primary_only.is_some() {
                    <div class="pills">{pill("With fallbacks", true)}{pill("First selector only", false)}</div>
                }
            </div>
            {flow(answer, round)}
            {reasons("error", &why.collect::<Vec<_>>())}
        </section>
    }
}

fn flow(answer: &Autoscale, round: &Round) -> Html {
    let takes = |name: &str| {
        round
            .demands
            .iter()
            .any(|demand| taken(demand, name).is_some())
    };
    let types = answer.node_types.iter().enumerate();
    // The head is drawn only if it takes something.
    let groups: Vec<_> = types
        .filter(|(index, kind)| *index > 0 || takes(&kind.name))
        .collect();
    let stranded = round
        .infeasible
        .values()
        .copied()
        .fold(0, i64::saturating_add);
    let rows = Rows {
        left: round.demands.len(),
        right: groups.len() + usize::from(stranded > 0),
    };
    let mut ribbons = Vec::new();
    for (from, demand) in round.demands.iter().enumerate() {
        let share = |requests: i64| requests as f64 / demand.count as f64;
        for (to, (index, kind)) in groups.iter().enumerate() {
            let Some(taken) = taken(demand, &kind.name) else {
                continue;
            };
            let class = classes!(colour(*index), taken.is_fallback.then_some("fallback"));
            ribbons.push(rows.ribbon(from, to, share(taken.requests), class));
        }
        if demand.infeasible > 0 {
            let nowhere = groups.len();
            ribbons.push(rows.ribbon(from, nowhere, share(demand.infeasible), "nowhere".into()));
        }
    }
    let targets = groups.iter().map(|(index, kind)| {
        let launch = round.launch.get(&kind.name).filter(|nodes| **nodes > 0);
        html! {
            <div class={classes!("stop", colour(*index))} role="group" aria-label={kind.name.clone()}>
                <p><strong>{&kind.name}</strong>{" "}{for launch.map(|nodes| html!(<span class="badge info">{"+"}{count(nodes, "node")}</span>))}</p>
                <p class="hint">{format!("{} running, at most {}", kind.running, kind.max_workers.max(kind.running))}</p>
                {arrivals(round, &kind.name)}
            </div>
        }
    });
    html! {
        <div class="flow">
            <div>{for round.demands.iter().map(demand)}</div>
            <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">{for ribbons}</svg>
            <div>
                {for targets}
                if stranded > 0 {
                    <div class="stop nowhere">
                        <strong>{"Nowhere"}</strong>
                        <p class="hint">{format!("{} infeasible", count(stranded, "request"))}</p>
                    </div>
                }
            </div>
        </div>
    }
}

/// How many boxes share the height on each side.
struct Rows {
    left: usize,
    right: usize,
}

impl Rows {
    /// Its width tells the share of the demand that goes this way.
    fn ribbon(&self, from: usize, to: usize, share: f64, class: Classes) -> Html {
        let middle = |row: usize, rows: usize| (row as f64 + 0.5) / rows as f64 * 100.0;
        let start = middle(from, self.left);
        let end = middle(to, self.right);
        // An S-shaped curve across the picture, which is 100 wide and 100 high.
        let d = format!("M0 {start:.2}C50 {start:.2} 50 {end:.2} 100 {end:.2}");
        let width = 2.0 + 8.0 * share;
        html!(<path {class} {d} stroke-width={format!("{width:.2}")} />)
    }
}

fn demand(demand: &DemandFlow) -> Html {
    let asks: Vec<_> = demand
        .resources
        .iter()
        .map(|(resource, amount)| format!("{amount} {resource}"))
        .collect();
    let selectors = demand.selectors.iter().enumerate().map(|(index, selector)| {
        let selector = if selector.is_empty() { "any node" } else { selector };
        html!(<p class="selector">if index > 0 { <span class="hint">{"or else "}</span> }{selector}</p>)
    });
    html! {
        <div class="stop">
            <strong>{format!("{} × {}", demand.count, demand.name)}</strong>
            <p class="hint">{asks.join(", ")}</p>
            {for selectors}
        </div>
    }
}

/// In words, what the ribbons bring to a group.
fn arrivals(round: &Round, group: &str) -> Html {
    let arrivals = round.demands.iter().filter_map(|demand| {
        let Taken {
            requests,
            is_fallback,
        } = taken(demand, group)?;
        let by = if is_fallback { ", as a fallback" } else { "" };
        Some(html!(<p>{format!("takes {requests} × {}{by}", demand.name)}</p>))
    });
    arrivals.collect()
}

/// The part of a demand that one group takes.
#[derive(Default)]
struct Taken {
    requests: i64,
    /// Whether any of them matched by a later selector than the first.
    is_fallback: bool,
}

fn taken(demand: &DemandFlow, group: &str) -> Option<Taken> {
    let mut taken: Option<Taken> = None;
    for landing in &demand.placed {
        if landing.group == group {
            let sum = taken.get_or_insert_default();
            sum.requests = sum.requests.saturating_add(landing.count);
            sum.is_fallback |= landing.selector.is_some_and(|index| index > 0);
        }
    }
    taken
}
