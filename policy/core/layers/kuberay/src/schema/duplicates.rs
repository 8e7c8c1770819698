//! Lists whose items must differ.

use std::collections::HashMap;

use rayward_base::finding::{Fix, Patch, Report, list, quote, rules};
use rayward_base::tree::{FEW_KEYS, Node, Place, Value};

use super::Schema;
use super::table::Constraint;
use super::wording::describe_place;

rules! {
    /// Two items of a list have the same name, or the same other key.
    ///
    /// The CRD keys containers, env entries and volumes by `name`, mounts by `mountPath`, ports by
    /// number and protocol and, from KubeRay 1.8, worker groups by `groupName`. The API server
    /// refuses the resource, even where a plain Pod would be accepted.
    DUPLICATE_LIST_ITEM = "duplicate-list-item", ApiServer, Error {
        mirrors: "Kubernetes apiextensions listtype.ValidateListSetsAndMaps",
        scope: Container,
        bad: r"
env:
  - {name: MODE, value: train}
  - {name: MODE, value: test}
",
        good: r"
env:
  - {name: MODE, value: test}
",
    }
}

/// Reports each item that repeats an earlier one. If any does, returns the list with their keys
/// poisoned.
pub(super) fn check(node: &Node, schema: Schema, report: &mut Report) -> Option<Node> {
    let mut poisoned: Option<Node> = None;
    for constraint in schema.constraints() {
        let Constraint::UniqueBy(keys) = *constraint else {
            continue;
        };
        for repeat in repeats(poisoned.as_ref().unwrap_or(node).items(), keys) {
            let node = poisoned.get_or_insert_with(|| node.clone());
            let place = report_repeat(node, repeat, keys, report);
            let Some(item) = node.item_mut(repeat.index) else {
                continue;
            };
            match keys.first() {
                Some(key) => item.set(key, report.poison(place)),
                None => *item = report.poison(place),
            }
        }
    }
    poisoned
}

/// The values that tell an item from the others.
fn identity<'a>(item: &'a Node, keys: &[&'a str]) -> Vec<Option<&'a Node>> {
    if keys.is_empty() {
        vec![Some(item)]
    } else {
        keys.iter()
            .map(|key| item.field().get(key).node())
            .collect()
    }
}

/// An item with the same identity as an earlier one.
#[derive(Clone, Copy)]
struct Repeat {
    index: usize,
    /// The index of the earliest such item.
    first: usize,
}

/// Whether the items are few, and each has a string or number of its own under the first key. Most
/// lists are like that, and need no hashing.
fn clearly_differ(items: &[Node], keys: &[&str]) -> bool {
    let (Some(key), true) = (keys.first(), items.len() <= FEW_KEYS) else {
        return false;
    };
    let mut seen = Vec::with_capacity(items.len());
    for item in items {
        match item.get(key).map(|node| &node.value) {
            Some(value @ (Value::Str(_) | Value::Int(_))) if !seen.contains(&value) => {
                seen.push(value);
            }
            _ => return false,
        }
    }
    true
}

fn repeats(items: &[Node], keys: &[&str]) -> Vec<Repeat> {
    let mut repeats = Vec::new();
    if items.len() < 2 || clearly_differ(items, keys) {
        return repeats;
    }
    let mut first_with_identity = HashMap::new();
    for (index, item) in items.iter().enumerate() {
        let values = identity(item, keys);
        // Two poisoned values look alike, whatever the user wrote.
        if !values.iter().flatten().all(|value| value.field().is_set()) {
            continue;
        }
        let as_json: Vec<_> = values
            .into_iter()
            .map(|value| value.map(Node::to_json))
            .collect();
        let first = *first_with_identity.entry(as_json).or_insert(index);
        if first != index {
            repeats.push(Repeat { index, first });
        }
    }
    repeats
}

/// Returns the place of the finding.
fn report_repeat(node: &Node, repeat: Repeat, keys: &[&str], report: &mut Report) -> Place {
    let item = &node.items()[repeat.index];
    let original = &node.items()[repeat.first];
    let key_place = |item: &Node| match keys.first() {
        Some(key) => item.field().get(key).place(),
        None => item.field().place(),
    };
    let mut what = String::from("value");
    let mut help = String::from("remove one of them");
    if !keys.is_empty() {
        what = list(keys, "and");
        help += &format!(", or give it another {}", list(keys, "or"));
    }
    let owner = describe_place(&node.origin.place);
    let values: Vec<_> = identity(item, keys)
        .into_iter()
        .flatten()
        .map(quote_identity)
        .collect();
    let message = format!(
        "two items of {owner} have the same {what} ({}), so the API server refuses the resource",
        values.join(", ")
    );
    let finding = report
        .add(&DUPLICATE_LIST_ITEM, key_place(item), message)
        .related(key_place(original), "the first one is here")
        .help(help);
    // If the two differ in anything, only the user knows which to keep.
    if item == original {
        let remove = Patch::Remove(item.origin.place.clone());
        finding.fix(Fix::guess("Remove the repeated item", [remove]));
    }
    key_place(item)
}

/// Stops after an `=`: in a variable that is named `TOKEN=abc`, the rest may be a secret.
fn quote_identity(value: &Node) -> String {
    match value.str() {
        Some(text) => quote(text.split_inclusive('=').next().unwrap_or_default()),
        None => quote(&value.to_json()),
    }
}
