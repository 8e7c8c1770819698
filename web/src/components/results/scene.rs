//! The object and group that a tab draws, and the parts that link its values to the manifest.

use rayward_core::analysis::Item;
use rayward_core::render::{PodGroup, Workload};
use rayward_core::tree::{Field, Origin};
use yew::prelude::*;

use super::Props;
use crate::components::widgets::{act, empty};
use crate::derived::{Choice, Trace};
use crate::state::Action;

pub struct Scene<'a> {
    pub props: &'a Props,
    pub choice: Choice,
    pub item: &'a Item,
    pub workload: &'a Workload,
}

impl<'a> Scene<'a> {
    pub fn new(props: &'a Props) -> Option<Self> {
        props.picture.chosen(props.choice).map(|(choice, item, workload)| Self { props, choice, item, workload })
    }

    /// Whether the cursor is on the line that makes a value.
    pub fn is_lit(&self, origin: &Origin) -> bool {
        self.props.lit.covers(origin, self.item)
    }

    /// The classes of a value, and the click that leads to its source.
    pub fn link(&self, origin: &Origin) -> (Classes, Callback<MouseEvent>) {
        let classes = classes!("traced", origin.reason.map(|_| "added"), self.is_lit(origin).then_some("lit"));
        let (origin, picture, item) = (origin.clone(), self.props.picture.clone(), self.choice.item);
        let trace = move || Action::Trace(Some(Trace::of(&origin, &picture.analysis.items[item])));
        (classes, act(&self.props.dispatch, trace))
    }

    /// A value as a button that leads to its source. One that is absent is plain text.
    pub fn traced(&self, field: Field<'_>, class: &'static str, content: Html) -> Html {
        let Some(node) = field.node() else { return html!(<span {class}>{content}</span>) };
        let (classes, onclick) = self.link(&node.origin);
        html! { <button class={classes!(class, classes)} {onclick}>{content}</button> }
    }

    /// An entry of a map, as a chip.
    pub fn chip(&self, key: &str, value: Field<'_>) -> Html {
        self.traced(value, "chip", html!(<><span class="key">{key}</span><span>{scalar(value)}</span></>))
    }

    pub fn object_picker(&self) -> Html {
        let objects = self.props.picture.rendered().map(|(item, object)| {
            (object.title().unwrap_or_else(|| "Unnamed".into()), Choice { item, group: 0 }, item == self.choice.item)
        });
        self.picker("Resource", objects.collect())
    }

    /// What `draw` makes of the chosen group, below the buttons that choose another.
    pub fn per_group(&self, draw: fn(&Self, &'a PodGroup) -> Html) -> Html {
        let Some(chosen) = self.workload.groups.get(self.choice.group) else { return no_pods() };
        let groups = self.workload.groups.iter().enumerate().map(|(group, pods)| {
            (pods.group().name().to_owned(), Choice { group, ..self.choice }, group == self.choice.group)
        });
        html!(<>{self.picker("Group", groups.collect())}{draw(self, chosen)}</>)
    }

    fn picker(&self, label: &'static str, options: Vec<(String, Choice, bool)>) -> Html {
        if options.len() < 2 {
            return html!();
        }
        let options = options.into_iter().map(|(name, choice, chosen)| {
            let onclick = act(&self.props.dispatch, move || Action::Choose(choice));
            html! { <button class="pill" aria-pressed={chosen.to_string()} {onclick}>{name}</button> }
        });
        html! { <div class="pills" role="group" aria-label={label}>{for options}</div> }
    }
}

pub fn no_pods() -> Html {
    empty("No pods of its own", "KubeRay creates no Ray pods for this resource as it stands.", html!())
}

/// A string as it is, and anything else as JSON.
pub fn scalar(field: Field<'_>) -> String {
    field.str().map(str::to_owned).or_else(|| Some(field.set()?.node()?.to_json())).unwrap_or_else(|| "?".into())
}

/// The key to the two looks of a value.
pub fn legend() -> Html {
    html! {
        <p class="legend">
            <span class="swatch">{"You wrote it"}</span>
            <span class="swatch added">{"KubeRay adds it"}</span>
        </p>
    }
}
