//! The tabs that show what the manifest will do.

mod admission;
mod cluster;
mod diff;
mod labels;
mod listing;
mod objects;
mod origin;
mod plan;
mod ray_start;
mod scene;
mod task_groups;
mod terminal;

use std::rc::Rc;

use yew::prelude::*;

use self::scene::Scene;
use super::widgets::{Icon, TabItem, act, button, empty, tab_list};
use crate::derived::{Checked, Choice, Lit, Trace};
use crate::host;
use crate::state::{Action, Dialog, Dispatch, Tab};

#[derive(Clone, Properties, PartialEq)]
pub struct Props {
    pub checked: Rc<Checked>,
    /// `checked`, or while that is broken the last good check.
    pub picture: Rc<Checked>,
    pub tab: Tab,
    pub choice: Choice,
    pub lit: Lit,
    pub trace: Option<Trace>,
    pub dispatch: Dispatch,
}

#[function_component]
pub fn Results(props: &Props) -> Html {
    let panel = use_node_ref();
    use_effect_with((panel.clone(), props.tab), |(panel, _)| {
        panel.cast::<web_sys::Element>().inspect(|panel| panel.set_scroll_top(0));
    });
    use_effect_with((panel.clone(), props.tab, props.lit, props.trace.is_none()), |(panel, .., follows)| {
        panel.cast().filter(|_| *follows).inspect(host::reveal_lit);
    });
    let tabs = Tab::ALL.map(|(tab, title)| {
        let onclick = act(&props.dispatch, move || Action::ShowTab(tab));
        TabItem { title, selected: tab == props.tab, filled: false, onclick }
    });
    let title = tabs.iter().find(|tab| tab.selected).map(|tab| tab.title);
    html! {
        <section class="results" aria-label="Results">
            {tab_list("Results", tabs.into())}
            <div class="panel" role="tabpanel" aria-label={title} tabindex="0" ref={panel}>{content(props)}</div>
            {origin::bar(props)}
        </section>
    }
}

fn content(props: &Props) -> Html {
    let draw = match props.tab {
        Tab::Cluster => cluster::view,
        Tab::Labels => labels::view,
        Tab::TaskGroups => task_groups::view,
        Tab::RayStart => ray_start::view,
        Tab::Objects => objects::view,
        Tab::Diff => diff::view,
        Tab::Admission => admission::view,
        Tab::Plan if !props.picture.plan().sizes.is_empty() || props.picture.plan().autoscale.is_some() => {
            return picture(props, plan::view(props));
        }
        Tab::Plan => return nothing(props),
        Tab::Terminal => return terminal::view(props),
    };
    let Some(scene) = Scene::new(props) else { return nothing(props) };
    picture(props, html!(<>{scene.object_picker()}{draw(&scene)}</>))
}

fn picture(props: &Props, content: Html) -> Html {
    let stale = props.picture != props.checked;
    html! {<>
        if stale { <p class="stale-note">{"The text is broken. This is the last good picture."}</p> }
        <div class={classes!("picture", stale.then_some("stale"))} inert={stale}>{content}</div>
    </>}
}

fn nothing(Props { checked, dispatch, .. }: &Props) -> Html {
    let examples =
        button(Icon::Grid, "Browse the examples", act(dispatch, || Action::ShowDialog(Some(Dialog::Gallery))));
    match &checked.analysis {
        _ if checked.is_broken() => {
            empty("Nothing to draw yet", "The picture appears once the errors above are mended.", html!())
        }
        analysis if !analysis.items.is_empty() => empty(
            "No pods here",
            "A file for `ray up` starts machines, not pods. Its problems are listed above.",
            html!(),
        ),
        analysis if analysis.skipped > 0 => empty(
            "No Ray resource here",
            "rayward reads RayCluster, RayJob, RayService and RayCronJob, and skips other kinds.",
            examples,
        ),
        _ => empty(
            "Paste a manifest",
            "Or drop a file anywhere on this page. You will see its faults and its pods as you type.",
            examples,
        ),
    }
}
