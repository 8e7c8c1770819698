//! The pods that a namespace admits, and the groups that are at zero.

use rayward_core::plan::{ClusterFirstPods, ClusterQuota, FirstPod, GroupQuota, Headline, Plan};
use yew::prelude::*;

use super::parts::{
    MOST_CLUSTERS, MOST_ROWS, bounded, certainty_badge, group_card, headline, pods, reasons,
};
use crate::components::results::card::colour;

pub fn view(plan: &Plan) -> Html {
    let clusters = plan.quotas.iter().flatten();
    let is_refused = |cluster: &&ClusterQuota| !cluster.fits();
    bounded(clusters, MOST_CLUSTERS, "workload", is_refused, |cluster| {
        let line = Headline::of_quotas(cluster, plan);
        // The headline says all there is of the other groups.
        let groups = cluster.groups.iter().enumerate();
        let explained = groups.filter(|(_, it)| it.refused > 0 || !it.reasons.is_empty());
        html! {
            <section aria-label={line.title.clone()}>
                {headline(&line)}
                {bounded(explained, MOST_ROWS, "group", |(_, it)| it.refused > 0, group)}
            </section>
        }
    })
}

fn group((index, group): (usize, &GroupQuota)) -> Html {
    let GroupQuota {
        created, refused, ..
    } = *group;
    let colour = colour(index);
    let counts = html! {<>
        {pods(created, &colour, None, format!("{created} created"))}
        {pods(refused, &colour, Some("pending"), format!("{refused} refused"))}
    </>};
    let tone = if refused > 0 { "error" } else { "info" };
    let badge = certainty_badge(group.certain);
    group_card(&group.name, badge, counts, reasons(tone, &group.reasons))
}

pub fn at_zero(plan: &Plan) -> Html {
    let is_stuck = |cluster: &&ClusterFirstPods| cluster.groups.iter().any(|it| !it.starts);
    bounded(
        &plan.first_pods,
        MOST_CLUSTERS,
        "workload",
        is_stuck,
        |it| {
            let line = Headline::of_first_pods(it);
            html! {
                <section aria-label={line.title.clone()}>
                    {headline(&line)}
                    {bounded(&it.groups, MOST_ROWS, "group", |group| !group.starts, first_pod)}
                </section>
            }
        },
    )
}

fn first_pod(group: &FirstPod) -> Html {
    let tone = if group.starts { "good" } else { "warning" };
    let badge =
        html!(<span class={classes!("badge", tone)}>{"first pod "}{group.describe()}</span>);
    group_card(&group.name, badge, html!(), reasons(tone, &group.reasons))
}
