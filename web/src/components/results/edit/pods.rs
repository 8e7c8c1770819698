//! Each group's pods as tiles, in one cluster or in two side by side.

use rayward_core::diff::{Effect, GroupChange};
use rayward_core::model::HEAD_GROUP;
use yew::prelude::*;

use crate::components::results::card::colour;
use crate::components::widgets::Icon;
use crate::derived::effects::{GroupEffect, ResourceEffect};

/// How many pods of one group and fate are drawn one by one.
const MOST_TILES: i64 = 16;

/// What becomes of a pod.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Kept,
    Stale,
    Deleted,
    New,
}

impl Fate {
    const ALL: &[Self] = &[Self::Kept, Self::Stale, Self::Deleted, Self::New];
    const OF_RUNNING_PODS: &[Self] = &[Self::Kept, Self::Stale, Self::Deleted];

    /// The word for it, by which the styles know it too.
    fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Stale => "stale",
            Self::Deleted => "deleted",
            Self::New => "new",
        }
    }

    fn count(self, pods: GroupChange) -> i64 {
        match self {
            // The core counts stale pods among the kept, since they stay too.
            Self::Kept => pods.kept - pods.stale,
            Self::Stale => pods.stale,
            Self::Deleted => pods.deleted,
            Self::New => pods.created,
        }
    }
}

pub fn view(ResourceEffect { change, groups, .. }: &ResourceEffect) -> Html {
    if groups.is_empty() {
        return html!();
    }
    let has_stale = groups.iter().any(|group| group.pods.stale > 0);
    html! {<>
        if change.effect == Effect::SecondCluster {
            <div class="clusters two">
                {frame("Running cluster", groups, Fate::OF_RUNNING_PODS)}
                {Icon::Arrow.html()}
                {frame("Second cluster", groups, &[Fate::New])}
            </div>
        } else {
            <div class="clusters">{frame("Pods", groups, Fate::ALL)}</div>
        }
        if has_stale { <p class="hint">{"A stale pod keeps running as it is, although a new one would differ."}</p> }
    </>}
}

fn frame(title: &'static str, groups: &[GroupEffect], fates: &'static [Fate]) -> Html {
    let has_pods = |group: &&GroupEffect| fates.iter().any(|fate| fate.count(group.pods) > 0);
    let rows = groups.iter().filter(has_pods).map(|group| {
        html!(<Row key={group.name.clone()} name={group.name.clone()} index={group.index} pods={group.pods} {fates} />)
    });
    html! { <div class="frame" role="group" aria-label={title}><h4>{title}</h4><>{for rows}</></div> }
}

/// An edit leaves most rows equal, and those are not redrawn.
#[derive(Properties, PartialEq)]
struct RowProps {
    name: String,
    index: Option<usize>,
    pods: GroupChange,
    fates: &'static [Fate],
}

#[function_component]
fn Row(props: &RowProps) -> Html {
    let name = if props.name == HEAD_GROUP {
        "Head"
    } else {
        &props.name
    };
    let runs = props
        .fates
        .iter()
        .map(|fate| run(*fate, fate.count(props.pods)));
    html! {
        <div class={classes!("fates", props.index.map(colour))}>
            <strong>{name}</strong>
            <div>{for runs}</div>
        </div>
    }
}

fn run(fate: Fate, count: i64) -> Html {
    if count <= 0 {
        return html!();
    }
    html! {
        <p class="tiles" data-fate={fate.name()}>
            {for (0..count.min(MOST_TILES)).map(|_| html!(<i aria-hidden="true" />))}
            if count > MOST_TILES { <b aria-hidden="true">{"…"}</b> }
            <span>{format!("{count} {}", fate.name())}</span>
        </p>
    }
}
