//! The fields in which two versions of a resource differ, as KubeRay reads them.

use foldhash::HashMap;
use rayward_base::finding::quote;
use rayward_base::tree::{Node, Place, Step, Value};
use rayward_kuberay::model::HEAD_GROUP;

use crate::goal::Goal;
use crate::likeness::{LAST_APPLIED, is_same};
use crate::{Side, hash};

/// One field that is changed, added or removed, or one list that is reordered.
pub struct Edit {
    /// The way to it in the new version.
    path: Vec<Step>,
    old: Option<Node>,
    new: Option<Node>,
    is_reordering: bool,
    /// The name of the worker group that it is, or is in.
    pub worker_group: Option<String>,
}

/// The new resource, and the edits that lead to it.
pub fn between(old: &Goal, new: &Goal) -> (Node, Vec<Edit>) {
    let normal = |goal: &Goal| {
        let mut resource =
            hash::as_go_writes(goal.kind(), &goal.workload.decoded, goal.target().release);
        (resource.entry("metadata").entry("annotations")).remove(LAST_APPLIED);
        resource
    };
    let old = normal(old);
    let new = normal(new);
    let mut finder = Finder::default();
    for keys in [
        &["spec"][..],
        &["metadata", "labels"],
        &["metadata", "annotations"],
    ] {
        let at = |resource: &Node| {
            let field = keys
                .iter()
                .fold(resource.field(), |field, key| field.get(key));
            Node::from(field)
        };
        finder.path = keys.iter().map(|key| Step::Key((*key).into())).collect();
        finder.compare_maps(&at(&old), &at(&new));
    }
    (new, finder.edits)
}

#[derive(Default)]
struct Finder {
    path: Vec<Step>,
    worker_group: Option<String>,
    edits: Vec<Edit>,
}

impl Finder {
    fn add(&mut self, old: Option<&Node>, new: Option<&Node>, is_reordering: bool) {
        self.edits.push(Edit {
            path: self.path.clone(),
            old: old.cloned(),
            new: new.cloned(),
            is_reordering,
            worker_group: self.worker_group.clone(),
        });
    }

    fn compare_at(&mut self, step: Step, old: Option<&Node>, new: Option<&Node>) {
        let is_group =
            matches!(self.path.last(), Some(Step::Key(key)) if key == "workerGroupSpecs");
        if is_group {
            self.worker_group = new.or(old).and_then(identity).map(String::from);
        }
        self.path.push(step);
        self.compare(old, new);
        self.path.pop();
        if is_group {
            self.worker_group = None;
        }
    }

    fn compare(&mut self, old: Option<&Node>, new: Option<&Node>) {
        let (Some(old), Some(new)) = (old, new) else {
            return self.add(old, new, false);
        };
        if old.shares_content_with(new) {
            return;
        }
        match (&old.value, &new.value) {
            (Value::Map(_), Value::Map(_)) => self.compare_maps(old, new),
            (Value::List(_), Value::List(_)) => self.compare_lists(old, new),
            _ => {
                if old != new {
                    self.add(Some(old), Some(new), false);
                }
            }
        }
    }

    fn compare_maps(&mut self, old: &Node, new: &Node) {
        for (key, value) in new.entries() {
            self.compare_at(Step::Key(key.clone()), old.get(key), Some(value));
        }
        for (key, value) in old.entries() {
            if new.get(key).is_none() {
                self.compare_at(Step::Key(key.clone()), Some(value), None);
            }
        }
    }

    /// Groups, containers and the like are matched by name. Any other list is one value.
    fn compare_lists(&mut self, old: &Node, new: &Node) {
        if is_same(old, new) {
            return;
        }
        let (Some(old_indices), Some(new_indices)) = (indices(old), indices(new)) else {
            return self.add(Some(old), Some(new), false);
        };
        let old_index = |item: &Node| old_indices.get(identity(item)?).copied();
        for (index, item) in new.items().iter().enumerate() {
            let namesake = old_index(item).map(|index| &old.items()[index]);
            self.compare_at(Step::Index(index), namesake, Some(item));
        }
        for (index, item) in old.items().iter().enumerate() {
            if !identity(item).is_some_and(|name| new_indices.contains_key(name)) {
                self.compare_at(Step::Index(index), Some(item), None);
            }
        }
        if !new.items().iter().filter_map(old_index).is_sorted() {
            let mut in_old_order = new.items().to_vec();
            in_old_order.sort_by_key(|item| old_index(item).unwrap_or(usize::MAX));
            self.add(Some(&Node::list(in_old_order)), Some(new), true);
        }
    }
}

fn identity(item: &Node) -> Option<&str> {
    item.get("groupName").or(item.get("name"))?.str()
}

/// The index of each item by its name, if each has one of its own.
fn indices(list: &Node) -> Option<HashMap<&str, usize>> {
    let names = list.items().iter().map(identity);
    let indices: HashMap<_, _> = names
        .zip(0..)
        .filter_map(|(name, index)| Some((name?, index)))
        .collect();
    (indices.len() == list.items().len()).then_some(indices)
}

/// The new resource with all edits but these, of which no two are in one group.
pub fn without(edits: &[&Edit], resource: &Node) -> Node {
    let mut resource = resource.clone();
    for edit in edits {
        edit.undo(&mut resource);
    }
    resource
}

/// The resource with only the worker groups that these edits are in, if each is in one or changes
/// only the head's Pod.
pub fn with_only_groups_of(edits: &[&Edit], resource: &Node) -> Option<Node> {
    let names = (edits.iter()).map(|edit| edit.worker_group.as_deref().or(edit.only_group()));
    let names: Vec<_> = names.collect::<Option<_>>()?;
    let mut resource = resource.clone();
    let mut spec = &mut resource;
    let is_above_groups = |key: &&str| !matches!(*key, "headGroupSpec" | "workerGroupSpecs");
    for key in edits.first()?.keys().take_while(is_above_groups) {
        spec = spec.entry(key);
    }
    let is_edited = |group: &Node| identity(group).is_some_and(|name| names.contains(&name));
    let groups = spec.entry("workerGroupSpecs").items_mut()?;
    groups.retain(is_edited);
    Some(resource)
}

impl Edit {
    fn undo(&self, resource: &mut Node) -> Option<()> {
        let (last, leading) = self.path.split_last()?;
        let mut parent = resource;
        for step in leading {
            parent = match step {
                Step::Key(key) => parent.entry(key),
                Step::Index(index) => parent.item_mut(*index)?,
            };
        }
        match last {
            Step::Key(key) => parent.set(key, self.old.clone()),
            Step::Index(index) => {
                let items = parent.items_mut()?;
                if self.new.is_some() {
                    items.remove(*index);
                }
                if let Some(old) = &self.old {
                    items.insert(items.len().min(*index), old.clone());
                }
            }
        }
        Some(())
    }

    fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.path.iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.as_str()),
            Step::Index(_) => None,
        })
    }

    /// The group whose Pods it may change, if it can change no other's. The head's `rayStartParams`
    /// tell the workers its port.
    pub fn only_group(&self) -> Option<&str> {
        match self.worker_group.as_deref() {
            Some(group) => self
                .is_under(&["template", "rayStartParams"])
                .then_some(group),
            None => {
                let mut in_head = self.keys().skip_while(|key| *key != "headGroupSpec");
                (in_head.nth(1)? == "template").then_some(HEAD_GROUP)
            }
        }
    }

    /// Whether it is the `image` of a container.
    pub fn is_of_image(&self) -> bool {
        let way = ["template", "spec", "containers", "image"];
        self.keys().rev().take(way.len()).eq(way.into_iter().rev())
    }

    /// Whether it is one of these fields, or is below one.
    pub fn is_under(&self, keys: &[&str]) -> bool {
        self.keys().any(|key| keys.contains(&key))
    }

    /// The field of the resource's `spec` that it is, or is below.
    pub fn spec_field(&self) -> Option<&str> {
        let mut keys = self.keys();
        if keys.next()? != "spec" {
            return None;
        }
        keys.next()
    }

    /// Whether it adds or removes a whole group.
    pub fn is_whole_group(&self) -> bool {
        self.keys().next_back() == Some("workerGroupSpecs") && !self.is_reordering
    }

    pub fn is_removal(&self) -> bool {
        // A default that takes the place of a written value counts too.
        let is_written = |node: &Node| node.origin.reason.is_none();
        self.old.iter().any(is_written) && !self.new.iter().any(is_written)
    }

    /// Where to point: into the old version if the new one has no line for it.
    pub fn place(&self) -> (Side, Place) {
        let (side, node) = if self.is_removal() || self.new.is_none() {
            (Side::Old, &self.old)
        } else {
            (Side::New, &self.new)
        };
        let place = node.as_ref().map(|node| node.origin.place.clone());
        (side, place.unwrap_or_default())
    }

    /// "`replicas` of group `gpu` goes from 2 to 4". Strings are left out, as they may be secret.
    pub fn describe(&self) -> String {
        let shown = |node: &Option<Node>| match node.as_ref()?.value {
            Value::Int(number) => Some(number.to_string()),
            Value::Bool(flag) => Some(flag.to_string()),
            _ => None,
        };
        let change = match (shown(&self.old), shown(&self.new)) {
            (Some(old), Some(new)) => format!("goes from {old} to {new}"),
            (None, Some(new)) if self.old.is_none() => format!("is set to {new}"),
            _ => self.verb().to_owned(),
        };
        format!("{} {change}", self.subject())
    }

    fn verb(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "is added",
            (_, None) => "is removed",
            (Some(_), Some(_)) if self.is_reordering => "is reordered",
            (Some(_), Some(_)) => "changes",
        }
    }

    fn subject(&self) -> String {
        let owner = match &self.worker_group {
            Some(name) if self.is_whole_group() => return format!("group {}", quote(name)),
            Some(name) => format!(" of group {}", quote(name)),
            None if self.is_under(&["headGroupSpec"]) => " of the head".to_owned(),
            None => String::new(),
        };
        let mut keys = self.keys().rev();
        let key = keys.next().unwrap_or_default();
        let parent = keys.next().unwrap_or_default();
        let field = match (parent, self.path.last()) {
            (_, Some(Step::Index(_))) => format!("an entry in {}", quote(key)),
            ("env", _) => "an entry in `env`".to_owned(),
            ("labels", _) => format!("the label {}", quote(key)),
            ("annotations", _) => format!("the annotation {}", quote(key)),
            ("limits" | "requests" | "rayStartParams" | "upgradeStrategy", _) => {
                quote(&format!("{parent}.{key}"))
            }
            _ => quote(key),
        };
        field + &owner
    }
}
