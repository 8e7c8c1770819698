//! The pods that get a node, a new one from a pool, or none.

use rayward_core::plan::{ClusterPlacement, GroupPlacement, Headline, Plan};
use yew::prelude::*;

use super::parts::{
    MOST_CLUSTERS, MOST_ROWS, bounded, certainty_badge, group_card, headline, pods, reasons,
};
use crate::components::results::card::colour;

pub fn view(plan: &Plan) -> Html {
    let clusters = plan.placement.iter().flatten();
    let is_short = |it: &&ClusterPlacement| it.groups.iter().any(has_pending);
    bounded(clusters, MOST_CLUSTERS, "workload", is_short, |cluster| {
        let line = Headline::of_placement(cluster, plan);
        // The picture of the nodes says all there is of the other groups.
        let groups = cluster.groups.iter().enumerate();
        let explained = groups.filter(|(_, it)| it.pending > 0 || !it.reasons.is_empty());
        html! {
            <section aria-label={line.title.clone()}>
                {headline(&line)}
                {bounded(explained, MOST_ROWS, "group", |(_, it)| has_pending(it), group)}
            </section>
        }
    })
}

fn has_pending(group: &GroupPlacement) -> bool {
    group.without_node() > 0
}

fn group((index, group): (usize, &GroupPlacement)) -> Html {
    let colour = colour(index);
    let pending = group.without_node();
    let on_new_nodes = format!("on new nodes: {}", group.describe_new_nodes());
    let counts = html! {<>
        {pods(group.running, &colour, None, format!("{} running", group.running))}
        {pods(group.pending - pending, &colour, Some("new"), on_new_nodes)}
        {pods(pending, &colour, Some("pending"), format!("{pending} pending"))}
    </>};
    let tone = if pending > 0 { "error" } else { "info" };
    let badge = certainty_badge(group.is_certain());
    group_card(&group.name, badge, counts, reasons(tone, &group.remarks()))
}
