//! The answer at a glance: which step stops which pods.

use rayward_core::finding::count;
use rayward_core::plan::{ClusterPods, GroupPods, Headline, Plan, Step};
use yew::prelude::*;

use super::parts::{MOST_CLUSTERS, bar, bounded, certainty_badge, outcome};
use crate::components::results::card::colour;
use crate::components::widgets::{Icon, prose};

/// A cluster with more pods than this gets bars in place of squares.
const MOST_SQUARES: i64 = 40;
/// How many groups a step names.
const MOST_NAMED: usize = 4;

pub fn answer(plan: &Plan) -> Html {
    let mut line = Headline::of_fleet(plan);
    let groups = || plan.pods.iter().flat_map(|cluster| &cluster.groups);
    let wanted = sum(groups().map(|group| group.wanted));
    let stopped = wanted - sum(groups().map(|group| group.past(Step::Nodes)));
    if stopped > 0 {
        let verb = if stopped == 1 { "does" } else { "do" };
        line.outcome = format!(
            "{stopped} of {} {verb} not get to run",
            count(wanted, "pod")
        );
    } else if wanted == 0 && line.is_good {
        "no pods are created".clone_into(&mut line.outcome);
    }
    let is_certain = plan.pods.iter().all(|cluster| {
        let mut steps = plan.steps.iter();
        steps.all(|step| is_certain(*step, &cluster.name, plan))
    });
    if !is_certain {
        line.outcome += " (depends)";
        line.is_good = false;
    }
    if let [only] = plan.pods.as_slice() {
        line.title.clone_from(&only.name);
    }
    if stopped == 0 && !plan.steps.contains(&Step::Nodes) {
        line.title += ", if the nodes have room";
    }
    let at_zero = plan.first_pods.iter().flat_map(|cluster| &cluster.groups);
    let stuck = at_zero.filter(|group| !group.starts).count();
    if stuck > 0 {
        line = line.and(&[format!("{} at zero could not start", count(stuck, "group"))]);
    }
    let look = match (stopped, line.is_good) {
        (0, true) => ("good", Icon::Check),
        (0, false) => ("warning", Icon::Warning),
        _ => ("error", Icon::Error),
    };
    outcome(look, &line.title, &line.outcome)
}

pub fn view(plan: &Plan) -> Html {
    let is_stopped = |cluster: &&ClusterPods| plan.stopped.contains_key(&cluster.name);
    let funnels = bounded(&plan.pods, MOST_CLUSTERS, "workload", is_stopped, |it| {
        funnel(it, plan)
    });
    html!(<section aria-label="Steps">{funnels}</section>)
}

fn funnel(cluster: &ClusterPods, plan: &Plan) -> Html {
    let wanted = sum(cluster.groups.iter().map(|group| group.wanted));
    let workloads = &plan.fleet.workloads;
    let member = workloads.iter().find(|it| it.name == cluster.name);
    let trouble = member.and_then(|member| member.trouble.as_ref());
    let steps = plan.steps.iter().map(|&step| {
        let passing = sum(cluster.groups.iter().map(|group| group.past(step)));
        let stopped = sum(cluster.groups.iter().map(|group| group.stopped_at(step)));
        let verdict = match (passing, stopped) {
            (0, 0) => html!(<span class="hint">{"none get here"}</span>),
            (_, 0) => html!(<span>{format!("lets {passing} through")}</span>),
            _ => html!(<span class="error">{"stops "}{name_stopped(cluster, step)}</span>),
        };
        html! {
            <li class={(stopped > 0).then_some("stops")}>
                <strong>{title(step, plan)}</strong>
                {stream(cluster, wanted, |it| it.past(step), |it| it.stopped_at(step))}
                <p>
                    {verdict}
                    if !is_certain(step, &cluster.name, plan) { {" "}{certainty_badge(false)} }
                </p>
                if let Some(trouble) = trouble.filter(|trouble| trouble.step == step) {
                    <p class="hint why">{prose(&trouble.reason)}</p>
                }
            </li>
        }
    });
    html! {
        <ol class="funnel" aria-label={format!("Steps of {}", cluster.name)}>
            <li>
                <strong>{&cluster.name}</strong>
                {stream(cluster, wanted, |group| group.wanted, |_| 0)}
                <p>{"wants "}{count(wanted, "pod")}</p>
            </li>
            {for steps}
        </ol>
    }
}

fn title(step: Step, plan: &Plan) -> &'static str {
    let mut groups = plan.placement.iter().flatten().flat_map(|it| &it.groups);
    match step {
        Step::Kueue => "Kueue",
        Step::LimitRange => "LimitRange",
        Step::ResourceQuota => "ResourceQuota",
        Step::Queue => "YuniKorn",
        Step::Nodes if !groups.any(|group| group.new_nodes.is_some()) => "Nodes",
        Step::Nodes if plan.nodes.as_ref().is_none_or(Vec::is_empty) => "Node pools",
        Step::Nodes => "Nodes, then pools",
    }
}

fn is_certain(step: Step, cluster: &str, plan: &Plan) -> bool {
    match step {
        Step::Kueue => {
            let mut gangs = plan.gangs.iter().flatten();
            gangs.all(|gang| gang.name != cluster || gang.is_certain())
        }
        Step::LimitRange | Step::ResourceQuota => {
            let mut quotas = plan.quotas.iter().flatten();
            quotas.all(|quota| quota.name != cluster || quota.is_certain())
        }
        Step::Queue => true,
        Step::Nodes => {
            let mut placements = plan.placement.iter().flatten();
            placements.all(|placement| placement.name != cluster || placement.is_certain())
        }
    }
}

/// For example, `5 × cpu, 2 × gpu`, which may break only after a comma.
fn name_stopped(cluster: &ClusterPods, step: Step) -> String {
    let groups = cluster.groups.iter();
    let stopped: Vec<_> = groups.filter(|it| it.stopped_at(step) > 0).collect();
    let (named, rest) = stopped.split_at(stopped.len().min(MOST_NAMED));
    let name =
        |group: &&GroupPods| format!("{}\u{a0}×\u{a0}{}", group.stopped_at(step), group.name);
    let mut words = named.iter().map(name).collect::<Vec<_>>().join(", ");
    if !rest.is_empty() {
        let pods = sum(rest.iter().map(|group| group.stopped_at(step)));
        words += &format!(" and {pods} more");
    }
    words
}

/// The pods that go on, and behind them those that stop here.
fn stream(
    cluster: &ClusterPods,
    wanted: i64,
    passing: impl Fn(&GroupPods) -> i64,
    stopped: impl Fn(&GroupPods) -> i64,
) -> Html {
    let groups = || cluster.groups.iter();
    if wanted > MOST_SQUARES {
        let passing = sum(groups().map(passing)) as f64;
        let stopped = sum(groups().map(stopped)) as f64;
        return bar(&[("own", passing), ("over", stopped)], wanted as f64);
    }
    let mut squares = Vec::new();
    for (index, group) in groups().enumerate() {
        squares.extend((0..passing(group)).map(|_| html!(<i class={colour(index)} />)));
    }
    for (index, group) in groups().enumerate() {
        let class = || classes!(colour(index), "stopped");
        squares.extend((0..stopped(group)).map(|_| html!(<i class={class()} />)));
    }
    html!(<div class="stream" aria-hidden="true">{for squares}</div>)
}

fn sum(pods: impl Iterator<Item = i64>) -> i64 {
    pods.fold(0, i64::saturating_add)
}
