//! The object and group that a tab draws, and the parts that link its values to the manifest.

use rayward_core::analysis::Item;
use rayward_core::kube::Quantity;
use rayward_core::launcher::VmCluster;
use rayward_core::render::{RayGroup, Workload};
use rayward_core::tree::{Field, Node, Origin};
use yew::prelude::*;

use super::Props;
use super::link::{Entry, Link, traced};
use crate::components::widgets::{act, empty};
use crate::derived::{Choice, Resource};
use crate::state::Action;

/// `T` is what the core makes of the object: a workload, or the machines of a file for `ray up`.
pub struct Scene<'a, T = Workload> {
    pub props: &'a Props,
    pub choice: Choice,
    pub resource: Resource<'a>,
    pub rendered: &'a T,
}

impl<'a> Scene<'a> {
    pub fn of_pods(props: &'a Props) -> Option<Self> {
        let (choice, resource) = props.picture.chosen(props.choice)?;
        Some(Self {
            props,
            choice,
            resource,
            rendered: resource.item.workload.as_ref()?,
        })
    }

    /// What `draw` makes of the chosen group, below the buttons that choose another.
    pub fn per_group(&self, draw: fn(&Self, &'a RayGroup) -> Html) -> Html {
        let groups = &self.rendered.groups;
        let Some(chosen) = groups.get(self.choice.group) else {
            return no_pods();
        };
        html!(<>{self.group_picker("Group", groups.iter().map(|pods| pods.group().name()))}{draw(self, chosen)}</>)
    }
}

impl<'a> Scene<'a, VmCluster> {
    pub fn of_machines(props: &'a Props) -> Option<Self> {
        let (choice, resource) = props.picture.chosen(props.choice)?;
        Some(Self {
            props,
            choice,
            resource,
            rendered: resource.item.vm_cluster.as_ref()?,
        })
    }
}

impl<'a, T> Scene<'a, T> {
    /// Whether the cursor is on the line that makes a value.
    pub fn is_lit(&self, origin: &Origin) -> bool {
        self.props.lit.covers(origin, self.resource)
    }

    pub fn link(&self, origin: &Origin) -> Link {
        Link {
            origin: origin.clone(),
            lit: self.is_lit(origin),
            follow: self.props.follow.clone(),
        }
    }

    /// The link of a value, unless that is absent.
    pub fn link_to(&self, field: Field<'_>) -> Option<Link> {
        field.node().map(|node| self.link_of(node))
    }

    pub fn link_of(&self, node: &Node) -> Link {
        self.link(&self.resource.origin_of(node))
    }

    /// The link of a number that is worked out from a field. Unless both are the same, it says how.
    pub fn link_of_sum(&self, sum: Quantity, field: Field<'_>, how: &'static str) -> Option<Link> {
        if field.quantity() == Some(sum) {
            return self.link_to(field);
        }
        field.node().map(|_| self.link(&field.causes(how)))
    }

    /// A value as a button that leads to its source. One that is absent is plain text.
    pub fn traced(&self, field: Field<'_>, class: &'static str, content: Html) -> Html {
        traced(self.link_to(field).as_ref(), class, content)
    }

    pub fn entry(&self, key: &str, value: Field<'_>) -> Entry {
        Entry {
            key: key.into(),
            text: scalar(value),
            link: self.link_to(value),
        }
    }

    pub fn entries(&self, map: Field<'_>) -> Vec<Entry> {
        map.entries()
            .map(|(key, value)| self.entry(key, value))
            .collect()
    }

    pub fn object_picker(&self) -> Html {
        let objects = self
            .props
            .picture
            .rendered()
            .map(|(index, resource)| PickerOption {
                name: name_of(resource.item),
                choice: Choice {
                    item: index,
                    group: 0,
                },
                is_chosen: index == self.choice.item,
            });
        self.picker("Resource", objects.collect())
    }

    pub fn group_picker(&self, label: &'static str, names: impl Iterator<Item = &'a str>) -> Html {
        let groups = names.enumerate().map(|(group, name)| PickerOption {
            name: name.into(),
            choice: Choice {
                group,
                ..self.choice
            },
            is_chosen: group == self.choice.group,
        });
        self.picker(label, groups.collect())
    }

    /// A row of buttons, unless there is nothing to choose between.
    fn picker(&self, label: &'static str, options: Vec<PickerOption>) -> Html {
        if options.len() < 2 {
            return html!();
        }
        let options = options.into_iter().map(|option| {
            let onclick = act(&self.props.dispatch, move || Action::Choose(option.choice));
            let pressed = option.is_chosen.to_string();
            html! { <button class="pill" aria-pressed={pressed} {onclick}>{option.name}</button> }
        });
        html! { <div class="pills" role="group" aria-label={label}>{for options}</div> }
    }
}

struct PickerOption {
    name: String,
    choice: Choice,
    is_chosen: bool,
}

fn name_of(item: &Item) -> String {
    if let Some(title) = item.title() {
        return title;
    }
    match &item.vm_cluster {
        Some(cluster) => cluster.name.clone(),
        None => "Unnamed".into(),
    }
}

pub fn no_pods() -> Html {
    empty(
        "No pods of its own",
        "KubeRay creates no Ray pods for this resource as it stands.",
        html!(),
    )
}

/// A string as it is, and anything else as JSON.
pub fn scalar(field: Field<'_>) -> String {
    if let Some(text) = field.str() {
        return text.to_owned();
    }
    match field.set().and_then(|field| field.node()) {
        Some(node) => node.to_json(),
        None => "?".into(),
    }
}

/// The key to the two looks of a value.
pub fn legend(scene: &Scene<'_>) -> Html {
    let added = if scene.resource.is_made() {
        "Added or derived"
    } else {
        "Added or derived by KubeRay"
    };
    html! {
        <p class="legend">
            <span class="swatch">{"Your value"}</span>
            <span class="swatch added">{added}</span>
        </p>
    }
}
