//! What a value of the wrong sort was meant to be.

use rayward_base::finding::{Fix, Locate, Patch, suggest};
use rayward_base::kube::Quantity;
use rayward_base::tree::{Node, Place, Value, node};
use rayward_text::shape::{Shape, Type};

/// The lists that must not be empty, or must be there.
const NEEDED_LISTS: [&str; 5] = [
    "SubnetIds",
    "NetworkInterfaces",
    "Groups",
    "Tags",
    "worker_ips",
];
/// The maps that Ray can do without.
const OPTIONAL_MAPS: [&str; 4] = ["file_mounts", "docker", "labels", "metadata"];

/// The repair of `node`, which `shape` does not admit.
pub(super) fn repair(node: &Node, shape: &Shape) -> Option<Fix> {
    let place = node.locate();
    let key = place.last_key().unwrap_or_default();
    let set = |value: Node| [Patch::Set(place.clone(), value)];
    match (shape, &node.value) {
        // The entries are often commented out. Removing the key would bring Ray's default commands
        // in their place.
        (Shape::List(_), Value::Null) if !NEEDED_LISTS.contains(&key) => {
            Some(Fix::guess("Write an empty list", set(Node::list([]))))
        }
        (Shape::Map { .. }, Value::Null) if OPTIONAL_MAPS.contains(&key) => {
            Some(Fix::guess("Write an empty map", set(node!({}))))
        }
        (Shape::List(inner), Value::Str(text)) if inner.admits(node) => {
            Some(Fix::safe("Make it a list", set(as_list(key, text)?)))
        }
        (Shape::Choice(words), Value::Str(word)) => {
            let near = suggest(word, words.iter().copied())?;
            Some(Fix::guess(format!("Write `{near}`"), set(near.into())))
        }
        // The ARN of a role is no profile under any key.
        (Shape::Map { .. }, Value::Str(text))
            if key == "IamInstanceProfile" && !text.is_empty() && !text.contains(":role/") =>
        {
            let key = if text.starts_with("arn:") {
                "Arn"
            } else {
                "Name"
            };
            Some(Fix::safe(
                format!("Put it under `{key}`"),
                set(node!({key: node})),
            ))
        }
        (Shape::Leaf(Type::String), Value::List(items)) if key == "availability_zone" => {
            Some(Fix::safe(
                "Join the zones with commas",
                set(joined_zones(items)?.into()),
            ))
        }
        // Elsewhere `false` is meant to switch something off, which the string does not.
        (Shape::Leaf(Type::String), Value::Bool(_)) if !is_label_or_tag(&place) => None,
        (Shape::Leaf(Type::String), Value::Bool(_) | Value::Int(_) | Value::Float(_)) => {
            Some(Fix::safe("Put it in quotes", [Patch::Quote(place.clone())]))
        }
        (Shape::Leaf(Type::Boolean), Value::Str(text)) => {
            let meant = text.to_lowercase().parse::<bool>().ok()?;
            Some(Fix::safe(format!("Write {meant}"), set(meant.into())))
        }
        (Shape::Leaf(_), Value::Str(text)) => {
            let meant = number(key, text).filter(|meant| shape.admits(meant))?;
            Some(Fix::safe(format!("Write {}", meant.to_json()), set(meant)))
        }
        _ => None,
    }
}

/// The list that a string under `key` stands for, if there is no doubt where its items end.
fn as_list(key: &str, text: &str) -> Option<Node> {
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    // Ids and addresses hold no separator, so `a, b` is two of them. A command or an option may
    // hold both, and stays one item.
    let items: Vec<&str> = if key.ends_with("Ids") || matches!(key, "Groups" | "worker_ips") {
        text.split(is_separator)
            .filter(|item| !item.is_empty())
            .collect()
    } else if key.ends_with("commands") || key.ends_with("options") || !text.contains(is_separator)
    {
        vec![text]
    } else {
        return None;
    };
    let is_list_in_quotes = text.starts_with('[') && text.ends_with(']');
    if text.is_empty() || items.is_empty() || is_list_in_quotes {
        return None;
    }
    Some(Node::list(items.into_iter().map(Node::from)))
}

/// A list of zones as the one string that Ray splits at commas.
fn joined_zones(items: &[Node]) -> Option<String> {
    let zones = items.iter().map(Node::str).collect::<Option<Vec<_>>>()?;
    // GCP, whose zones end like `us-west1-a`, takes only one.
    let is_of_gcp = zones
        .first()?
        .rsplit_once('-')
        .is_some_and(|(_, last)| last.len() == 1);
    (zones.len() == 1 || !is_of_gcp).then(|| zones.join(","))
}

fn is_label_or_tag(place: &Place) -> bool {
    place.last_key() == Some("Value") || place.parent().and_then(Place::last_key) == Some("labels")
}

/// The whole number that a string spells. A unit is taken only where the field's own is known:
/// `VolumeSize` is in GiB, so `100G` there does not mean a hundred billion.
fn number(key: &str, text: &str) -> Option<Node> {
    let unit = text.trim_start_matches(|c: char| !c.is_alphabetic());
    let is_exponent = unit.starts_with('e');
    let suits_key = match key {
        // `m` is a thousandth, so `512m` of memory is surely a slip, and `2000m` of CPU is 2.
        "memory" | "object_store_memory" => unit != "m",
        "CPU" => unit == "m",
        _ => false,
    };
    if !text.starts_with(|c: char| c.is_ascii_digit())
        || !(unit.is_empty() || is_exponent || suits_key)
    {
        return None;
    }
    Quantity::parse(text)
        .filter(|amount| amount.is_whole())
        .map(|amount| amount.ceil().into())
}
