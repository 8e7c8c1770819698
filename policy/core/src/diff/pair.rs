//! Which old resource each new one is an edit of.

use std::collections::HashMap;

use super::{Checked, update};
use crate::analysis::Item;
use crate::kube::Kind;
use crate::model::{Object, View};

/// A Ray resource, and the text that it is in.
#[derive(Clone, Copy)]
pub(super) struct Resource<'a> {
    pub text: Checked<'a>,
    /// The position of that among the texts of its side.
    pub position: usize,
    pub item: &'a Item,
}

pub(super) enum Pair<'a> {
    Edited {
        old: Resource<'a>,
        new: Resource<'a>,
    },
    Added(Resource<'a>),
    Removed(Resource<'a>),
}

impl<'a> Resource<'a> {
    pub fn all(texts: &[Checked<'a>]) -> impl Iterator<Item = Self> {
        texts.iter().enumerate().flat_map(|(position, &text)| {
            let items = text.analysis.items.iter().filter(|item| is_resource(item));
            items.map(move |item| Self {
                text,
                position,
                item,
            })
        })
    }

    /// `Kind/name`, with an empty name if it has none.
    pub fn title(self) -> String {
        let kind = Object::of(&self.item.object).kind().text();
        self.item.title().unwrap_or_else(|| format!("{kind}/"))
    }

    /// The namespace that it names, or else the one of the settings.
    fn given_namespace(self) -> Option<&'a str> {
        let settings = self.item.workload.as_ref().map(|it| &it.target.settings);
        let of_settings = settings.and_then(|settings| settings.namespace.as_deref());
        self.item.namespace().or(of_settings)
    }

    pub fn namespace(self) -> &'a str {
        self.given_namespace().unwrap_or("default")
    }

    /// Whether KubeRay made it for another resource, so that no manifest is expected to hold it.
    pub fn is_child(self) -> bool {
        Object::of(&self.item.object).ray_owner().is_some()
    }
}

pub(super) fn is_resource(item: &Item) -> bool {
    item.workload.is_some() || Kind::named(Object::of(&item.object).kind().text()).is_some()
}

/// Pairs by kind, namespace and name.
pub(super) fn pair<'a>(old: &[Checked<'a>], new: &[Checked<'a>]) -> Vec<Pair<'a>> {
    let mut unpaired: Vec<_> = Resource::all(old).map(Some).collect();
    let mut by_title: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, resource) in Resource::all(old).enumerate() {
        by_title.entry(resource.title()).or_default().push(index);
    }
    let new: Vec<_> = Resource::all(new).collect();
    let mut partners = vec![None; new.len()];

    // The best matches are made first, so that an added overlay does not take another's partner.
    for closeness in [Closeness::File, Closeness::Namespace, Closeness::Live] {
        for (resource, partner) in new.iter().zip(&mut partners) {
            if partner.is_some() {
                continue;
            }
            let namesakes = by_title
                .get(&resource.title())
                .map_or(&[][..], Vec::as_slice);
            let fits = |index: &&usize| {
                unpaired[**index].is_some_and(|old| closeness.holds(old, *resource))
            };
            let mut fitting = namesakes.iter().filter(fits);
            let Some(&index) = fitting.next() else {
                continue;
            };
            if closeness != Closeness::Live || fitting.next().is_none() {
                *partner = unpaired[index].take();
            }
        }
    }

    let mut pairs = Vec::new();
    for (new, partner) in new.into_iter().zip(partners) {
        match partner {
            // A dump that is compared with a dump lists the child on both sides.
            Some(old) if old.is_child() && new.is_child() && old.item.object == new.item.object => {
            }
            Some(old) => pairs.push(Pair::Edited { old, new }),
            None => pairs.push(Pair::Added(new)),
        }
    }
    let removed = unpaired.into_iter().flatten().filter(|old| !old.is_child());
    pairs.extend(removed.map(Pair::Removed));
    pairs
}

/// How well two resources of one kind and name match.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Closeness {
    /// They are in one namespace, and at the same path below the two directories. Overlays for
    /// several clusters may each hold a resource of one name.
    File,
    /// They are in one namespace.
    Namespace,
    /// The old one is live and the new one has no namespace, so it is applied with `kubectl -n`.
    Live,
}

impl Closeness {
    fn holds(self, old: Resource<'_>, new: Resource<'_>) -> bool {
        let shares_namespace = old.namespace() == new.namespace();
        match self {
            Self::File => {
                let old_tail = old.text.source.name.rsplit('/').take(2);
                shares_namespace && old_tail.eq(new.text.source.name.rsplit('/').take(2))
            }
            Self::Namespace => shares_namespace,
            Self::Live => new.given_namespace().is_none() && update::is_live(&old.item.object),
        }
    }
}
