//! Serve's applications and deployments, and whether their replicas get a place.

mod layout;

use rayward_core::plan::{DeploymentReplicas, Headline, ServiceGroups, ServiceReplicas};
use rayward_core::ray::serve::Reading;
use yew::prelude::*;

use super::Props;
use super::card::colour;
use super::plan::parts::{MOST_CLUSTERS, MOST_ROWS, assumptions, bar, bounded, outcome, reasons};
use crate::components::widgets::{Icon, act, empty};
use crate::derived::Checked;
use crate::state::{Action, Tab};

/// A deployment with more replicas than this gets a bar in place of squares.
const MOST_REPLICAS: i64 = 32;

/// Whether the manifest has deployments. Every tab asks this, so it makes no plan.
pub fn is_offered(picture: &Checked) -> bool {
    let mut rays = picture.rendered().filter_map(|(_, it)| it.item.ray());
    rays.any(|ray| !ray.deployments(Reading::Likely).known.is_empty())
}

pub fn view(props: &Props) -> Html {
    let plan = props.picture.plan();
    if plan.serve.is_empty() {
        return empty(
            "No replicas to draw",
            "The plan has no answer for these deployments.",
            html!(),
        );
    }
    let services = plan.serve.iter().zip(&plan.serve_groups);
    let lacks_pods = plan
        .serve
        .iter()
        .any(|it| plan.stopped.contains_key(&it.name));
    let onclick = act(&props.dispatch, || Action::ShowTab(Tab::Plan));
    html! {<>
        if lacks_pods {
            <p class="reason warning">
                {"The replicas are placed as if every pod ran, but some do not. "}
                <button class="link" {onclick}>{"Show what stops them"}</button>
            </p>
        }
        {bounded(services, MOST_CLUSTERS, "service", |(it, _)| !it.fits(), service)}
        {assumptions(&plan.notes)}
    </>}
}

fn service((service, groups): (&ServiceReplicas, &ServiceGroups)) -> Html {
    let line = Headline::of_service(service, groups);
    let look = if line.is_good {
        ("good", Icon::Check)
    } else {
        ("error", Icon::Error)
    };
    let mut last_application = None;
    let deployments = bounded(
        service.deployments.iter().enumerate(),
        MOST_ROWS,
        "deployment",
        |(_, deployment)| !deployment.fits,
        |(index, deployment)| {
            let application = deployment.application.as_str();
            let is_first = last_application.replace(application) != Some(application);
            html! {<>
                if is_first { <h4>{"Application "}<strong>{application}</strong></h4> }
                {card(index, deployment)}
            </>}
        },
    );
    html! {
        <section class="serve" aria-label={line.title.clone()}>
            {outcome(look, &line.title, &line.outcome)}
            {deployments}
            {layout::view(service, groups)}
        </section>
    }
}

/// The class that gives the deployment with this index its colour, which is never the head's grey.
fn colour_of(deployment: usize) -> String {
    colour(deployment + 1)
}

fn card(index: usize, deployment: &DeploymentReplicas) -> Html {
    let DeploymentReplicas {
        max_replicas,
        replicas_that_fit,
        ..
    } = *deployment;
    let tone = match (deployment.fits, &deployment.short) {
        (false, _) => "error",
        (true, Some(_)) => "warning",
        (true, None) => "good",
    };
    html! {
        <div class={classes!("node", "deployment", colour_of(index))} role="group" aria-label={deployment.name.clone()}>
            <div class="heading">
                <strong>{&deployment.name}</strong>
                <span class={classes!("badge", tone)}>{format!("room for {replicas_that_fit} of {max_replicas}")}</span>
            </div>
            <dl>
                <dt>{"Replicas"}</dt>
                <dd class="runs">
                    {deployment.describe_replicas()}
                    {replicas(deployment)}
                </dd>
                <dt>{"Each reserves"}</dt>
                <dd>{deployment.describe_bundles()}</dd>
                if let Some(strategy) = deployment.describe_strategy() {
                    <dt>{"Strategy"}</dt>
                    <dd>{strategy}</dd>
                }
            </dl>
            {reasons(tone, deployment.short.as_slice())}
        </div>
    }
}

/// The minimum, the others that fit, and those without room.
fn replicas(deployment: &DeploymentReplicas) -> Html {
    let all = deployment.max_replicas;
    let fitting = deployment.replicas_that_fit;
    let needed = deployment.min_replicas.min(fitting);
    let runs = [
        ("needed", needed),
        ("spare", fitting - needed),
        ("stopped", all - fitting),
    ];
    if all > MOST_REPLICAS {
        let stretches = runs.map(|(class, replicas)| (class, replicas as f64));
        return bar(&stretches, all as f64);
    }
    let mut squares = Vec::new();
    for (class, replicas) in runs {
        squares.extend((0..replicas).map(|_| html!(<i {class} />)));
    }
    html!(<span class="stream" aria-hidden="true">{for squares}</span>)
}
