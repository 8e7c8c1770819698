//! What the pictures of a plan are made of.

use rayward_core::finding::count;
use rayward_core::plan::{Headline, certainty};
use yew::prelude::*;

use crate::components::widgets::{Icon, prose};

/// How many clusters a part of the plan draws.
pub const MOST_CLUSTERS: usize = 6;
/// How many groups, deployments or kinds of node.
pub const MOST_ROWS: usize = 12;
/// How many pods of a group are drawn one by one.
const MOST_PODS: i64 = 12;

/// Draws no more than `most` items, so that typing stays quick, and counts the rest. If some have
/// to go, those in trouble come first.
pub fn bounded<T>(
    items: impl IntoIterator<Item = T>,
    most: usize,
    noun: &str,
    is_in_trouble: impl Fn(&T) -> bool,
    draw: impl FnMut(T) -> Html,
) -> Html {
    let mut items: Vec<_> = items.into_iter().collect();
    let hidden = items.len().saturating_sub(most);
    if hidden > 0 {
        // A sort would add 7 KB of wasm for each type of item.
        let (in_trouble, others): (Vec<_>, _) = items.into_iter().partition(is_in_trouble);
        items = in_trouble;
        items.extend(others);
        items.truncate(most);
    }
    html! {<>
        {for items.into_iter().map(draw)}
        if hidden > 0 { <p class="hint rest">{"and "}{count(hidden, &format!("more {noun}"))}</p> }
    </>}
}

/// The answer that leads a tab.
pub fn outcome((tone, icon): (&'static str, Icon), subject: &str, answer: &str) -> Html {
    let mut letters = answer.chars();
    let initial = letters.next().into_iter().flat_map(char::to_uppercase);
    let answer: String = initial.chain(letters).collect();
    html! {
        <div class={classes!("outcome", tone)}>
            {icon.html()}
            <p>{subject}</p>
            <h3>{answer}</h3>
        </div>
    }
}

/// The heading of one part.
pub fn headline(line: &Headline) -> Html {
    let tone = if line.is_good { "good" } else { "warning" };
    html! {
        <h3 class="headline">
            {&line.title}
            <span class={classes!("badge", tone)}>{&line.outcome}</span>
        </h3>
    }
}

/// Says whether the counts beside it could be others.
pub fn certainty_badge(is_certain: bool) -> Html {
    let tone = (!is_certain).then_some("warning");
    html!(<span class={classes!("badge", tone)}>{certainty(is_certain)}</span>)
}

/// A square for each of the first pods, and words for all. `look` is a class of the styles.
pub fn pods(count: i64, colour: &str, look: Option<&'static str>, words: String) -> Html {
    if count <= 0 {
        return html!();
    }
    html! {
        <p class={classes!("pods", colour.to_owned(), look)}>
            {for (0..count.min(MOST_PODS)).map(|_| html!(<i />))}
            <span>{words}</span>
        </p>
    }
}

/// The card of a group: what becomes of its pods, and why.
pub fn group_card(name: &str, badge: Html, pods: Html, reasons: Html) -> Html {
    html! {
        <div class="node" role="group" aria-label={name.to_owned()}>
            <div class="heading"><div class="runs"><strong>{name}</strong>{pods}</div>{badge}</div>
            {reasons}
        </div>
    }
}

/// A bar of stretches, each with its class and length, on a scale that ends at `whole`.
pub fn bar(stretches: &[(&'static str, f64)], whole: f64) -> Html {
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

pub fn reasons(tone: &'static str, reasons: &[String]) -> Html {
    if reasons.is_empty() {
        return html!();
    }
    let items = reasons.iter().map(|it| html!(<li>{prose(it)}</li>));
    html!(<ul class={classes!("reason", tone)}>{for items}</ul>)
}

/// What the plan takes for granted.
pub fn assumptions(notes: &[String]) -> Html {
    if notes.is_empty() {
        return html!();
    }
    html! {
        <section aria-label="Assumptions">
            <h3>{"Assumptions"}</h3>
            <ul class="notes hint">{for notes.iter().map(|note| html!(<li>{prose(note)}</li>))}</ul>
        </section>
    }
}
