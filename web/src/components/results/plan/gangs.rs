//! Each gang against what its queue has left.

use rayward_core::kube::Quantity;
use rayward_core::plan::{Amounts, Gang, Headline, Plan, Verdict};
use yew::prelude::*;

use super::parts::{MOST_CLUSTERS, bar, bounded, headline, reasons};

pub fn view(plan: &Plan) -> Option<Html> {
    let gangs = plan.gangs.as_ref().filter(|gangs| !gangs.is_empty())?;
    let has_limits = gangs.iter().any(|gang| !gang.limits.is_empty());
    Some(html! {
        <section aria-label="Queues">
            <div class="overview">
                {headline(&Headline::of_gangs(gangs))}
                <p class="legend">
                    if has_limits { <span class="swatch taken">{"Held by others"}</span> }
                    <span class="swatch">{"Needed"}</span>
                    <span class="swatch over">{"Does not fit"}</span>
                </p>
            </div>
            {bounded(gangs, MOST_CLUSTERS, "workload", |gang| !gang.fits(), card)}
        </section>
    })
}

fn card(gang: &Gang) -> Html {
    let is_good = gang.verdict == Verdict::Starts && gang.fits() && gang.is_certain();
    let tone = match gang.verdict {
        Verdict::Starts if is_good => "good",
        Verdict::Starts | Verdict::Waits => "warning",
        Verdict::Rejected => "error",
    };
    let meters = gang.left.iter();
    let meters = meters.map(|(resource, left)| meter(gang, resource, left));
    let lines = [gang.describe_flavors(), gang.reasons.clone()].concat();
    html! {
        <div class="node" role="group" aria-label={gang.name.clone()}>
            <div class="heading">
                <p><strong>{&gang.name}</strong><span class="hint">{" in "}{gang.queue.as_deref().unwrap_or("no queue")}</span></p>
                <span class={classes!("badge", tone)}>{gang.describe_verdict()}</span>
            </div>
            if !gang.left.is_empty() { <div class="meters quota">{for meters}</div> }
            {reasons(if is_good { "info" } else { tone }, &lines)}
        </div>
    }
}

fn meter(gang: &Gang, resource: &str, left: Quantity) -> Html {
    let readable = |amount| Amounts::readable(resource, amount);
    let needs = gang.needs.of(resource);
    let wanted = needs.to_f64().max(0.0);
    let room = left.to_f64().max(0.0);
    let mut words = format!("needs {} · {}", readable(needs), readable(left));

    let mut taken = 0.0;
    if let Some(limit) = gang.limits.get(resource) {
        taken = (limit.max.to_f64() - room).max(0.0);
        words += &format!(" of {} left", readable(limit.max));
        if Some(&limit.queue) != gang.queue.as_ref() {
            words += &format!(" in {}", limit.queue);
        }
    } else {
        words += " left";
    }

    let excess = (wanted - room).max(0.0);
    let mut over = excess;
    // What Kueue has left is a sum over flavors, so there can be enough and yet none that will do.
    let is_short = gang.short.iter().any(|short| short == resource);
    if is_short && excess == 0.0 && gang.verdict != Verdict::Starts && gang.limits.is_empty() {
        over = wanted;
        words += " in all, yet short";
    }
    html! {<>
        <span>{resource}</span>
        {bar(&[("taken", taken), ("own", wanted - over), ("over", over)], taken + room + excess)}
        <span class={(over > 0.0).then_some("error")}>{words}</span>
    </>}
}
