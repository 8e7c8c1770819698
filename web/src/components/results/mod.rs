//! The tabs that show what the manifest will do.

mod admission;
mod card;
mod cluster;
mod diff;
mod edit;
mod labels;
mod link;
mod listing;
mod machines;
mod made;
mod objects;
mod origin;
mod plan;
mod ray_start;
mod scene;
mod serve;
mod task_groups;
mod terminal;

use std::rc::Rc;

use rayward_core::finding::Severity;
use rayward_core::plan::At;
use rayward_core::sources::chart;
use rayward_core::standalone::Form;
use rayward_core::tree::Origin;
use yew::prelude::*;

pub use self::link::use_follow;
use self::scene::Scene;
use super::widgets::{Icon, TabItem, act, button, empty, opens, tab_list};
use crate::derived::{Checked, Choice, Lit, Trace};
use crate::host;
use crate::session::Doc;
use crate::state::{Action, Dialog, Dispatch, Tab};

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub checked: Rc<Checked>,
    /// `checked`, or while that is broken the last good check.
    pub picture: Rc<Checked>,
    pub tab: Tab,
    pub choice: Choice,
    pub at: At,
    pub lit: Lit,
    pub trace: Option<Trace>,
    /// Leads to the source of a value.
    pub follow: Callback<Origin>,
    pub dispatch: Dispatch,
}

#[function_component]
pub fn Results(props: &Props) -> Html {
    let panel = use_node_ref();
    use_effect_with((panel.clone(), props.tab), |(panel, _)| {
        if let Some(panel) = panel.cast::<web_sys::Element>() {
            panel.set_scroll_top(0);
        }
    });
    // A click on a value moves the cursor too. The panel must not scroll away from under it.
    let follows_cursor = props.trace.is_none();
    use_effect_with(
        (panel.clone(), props.tab, props.lit, follows_cursor),
        move |(panel, ..)| {
            if follows_cursor && let Some(panel) = panel.cast() {
                host::reveal_lit(&panel);
            }
        },
    );
    let offered = offered_tabs(props);
    let (shown, title) = *offered
        .iter()
        .find(|(tab, _)| *tab == props.tab)
        .unwrap_or(&offered[0]);
    let tabs = offered.iter().map(|&(tab, title)| {
        let onclick = act(&props.dispatch, move || Action::ShowTab(tab));
        TabItem {
            title,
            selected: tab == shown,
            filled: tab == Tab::Edit && props.checked.session.get(Doc::Running).is_some(),
            onclick,
        }
    });
    html! {
        <section class="results" aria-label="Results">
            {tab_list("Results", tabs.collect())}
            <div class="panel" role="tabpanel" aria-label={title} tabindex="0" ref={panel}>{content(shown, props)}</div>
            {origin::bar(props)}
        </section>
    }
}

fn offered_tabs(props: &Props) -> Vec<(Tab, &'static str)> {
    if props.picture.is_about_machines(props.choice) {
        return Tab::FOR_MACHINES.to_vec();
    }
    let mut tabs = Tab::FOR_PODS.to_vec();
    if serve::is_offered(&props.picture) {
        tabs.insert(1, (Tab::Serve, "Serve"));
    }
    if let Some(scene) = Scene::of_pods(props)
        && scene.resource.is_made()
    {
        tabs.insert(1, (Tab::Made, scene.rendered.kind.name()));
    }
    tabs
}

fn content(tab: Tab, props: &Props) -> Html {
    let pods = |draw| drawn(Scene::of_pods(props), draw);
    let machines = |draw| drawn(Scene::of_machines(props), draw);
    let content = match tab {
        Tab::Overview => pods(cluster::view).or_else(|| machines(machines::cluster)),
        Tab::Made => pods(made::view),
        Tab::Edit => Scene::of_pods(props).map(|_| edit::view(props)),
        Tab::Serve => Some(serve::view(props)),
        Tab::Labels => pods(labels::view),
        Tab::TaskGroups => pods(task_groups::view),
        Tab::RayStart => pods(ray_start::view),
        Tab::Objects => pods(objects::view),
        Tab::Diff => pods(diff::view),
        Tab::Requests => machines(machines::requests),
        Tab::Admission => pods(admission::view),
        Tab::Plan => props.picture.rendered().next().map(|_| plan::view(props)),
        Tab::Terminal if props.checked.is_empty() => None,
        Tab::Terminal => return terminal::view(props),
    };
    picture(props, content)
}

fn drawn<T>(scene: Option<Scene<'_, T>>, draw: fn(&Scene<'_, T>) -> Html) -> Option<Html> {
    scene.map(|scene| html!(<>{scene.object_picker()}{draw(&scene)}</>))
}

fn picture(props: &Props, content: Option<Html>) -> Html {
    let Some(content) = content else {
        return nothing(props);
    };
    let stale = props.picture != props.checked;
    html! {<>
        if stale { <p class="stale-note">{"The text is broken. This is the last good picture."}</p> }
        <div class={classes!("picture", stale.then_some("stale"))} inert={stale}>{content}</div>
    </>}
}

/// Why there is no picture, and what to do about it.
fn nothing(props: &Props) -> Html {
    let checked = &props.checked;
    if checked.manifest.form == Form::Kustomization {
        return empty(
            "kustomize cannot run here",
            "It needs the files that this one names. Paste what `kustomize build` prints, or run \
             `rayward check` in the repository.",
            html!(),
        );
    }
    if checked.may_be_values() {
        let onclick = act(&props.dispatch, || {
            Action::ChooseChartVersion(Doc::Manifest, Some(chart::Version::NEWEST.to_string()))
        });
        return empty(
            "This is no Kubernetes object",
            "A manifest starts with `apiVersion` and `kind`. Is it values for KubeRay's \
             `ray-cluster` chart?",
            html!(<button class="button" {onclick}>{"Read it as chart values"}</button>),
        );
    }
    if checked.count(Severity::Error) > 0 {
        return empty(
            "Nothing to draw yet",
            "The picture appears once the errors above are mended.",
            html!(),
        );
    }
    if !checked.is_empty() {
        return empty("Nothing to draw", "The problems above say why.", html!());
    }
    let examples = button(
        Icon::Grid,
        "Browse the examples",
        opens(Dialog::Gallery, &props.dispatch),
    );
    if !checked.text().trim().is_empty() {
        return empty(
            "No Ray resource here",
            "rayward reads RayCluster, RayJob, RayService and RayCronJob, values and releases of \
             the `ray-cluster` chart, and files for `ray up`. It skips other kinds.",
            examples,
        );
    }
    empty(
        "Paste a manifest",
        "Or chart values, a HelmRelease or an Application. You can also drop a file anywhere on \
         this page. You will see its faults and its pods as you type.",
        examples,
    )
}
