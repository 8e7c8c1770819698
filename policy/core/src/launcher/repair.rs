//! What a value of the wrong sort was meant to be.

use super::shape::{Scalar, Shape};
use crate::finding::{Fix, Locate, Patch, suggest};
use crate::kube::Quantity;
use crate::tree::{Node, Value, node};

/// The repair of `node`, which `shape` does not admit.
pub(super) fn repair(node: &Node, shape: &Shape) -> Option<Fix> {
    let place = node.locate();
    let set = |value: Node| [Patch::Set(place.clone(), value)];
    match (shape, &node.value) {
        (_, Value::Null) => Some(Fix::guess("Remove it, or give it a value", [Patch::Remove(place)])),
        (Shape::List(_), Value::Str(text)) if text.contains(',') && place.last_key()?.ends_with("Ids") => {
            Some(Fix::safe("Make it a list", set(Node::list(text.split(',').map(|id| id.trim().into())))))
        }
        (Shape::List(inner), Value::Str(text)) if inner.admits(node) => {
            Some(Fix { safe: !text.contains(','), ..Fix::guess("Make it a list of one", set(node!([node]))) })
        }
        (Shape::Choice(words), Value::Str(word)) => {
            let near = suggest(word, words.iter().map(|word| word.as_str()))?;
            Some(Fix::guess(format!("Write `{near}`"), set(near.into())))
        }
        (Shape::Map { .. }, Value::Str(text)) if place.last_key() == Some("IamInstanceProfile") => {
            let key = if text.starts_with("arn:") { "Arn" } else { "Name" };
            Some(Fix::safe(format!("Put it under `{key}`"), set(node!({key: node}))))
        }
        (Shape::Scalar(Scalar::String), Value::List(items)) if place.last_key() == Some("availability_zone") => {
            let zones = items.iter().map(Node::str).collect::<Option<Vec<_>>>()?;
            Some(Fix::safe("Join the zones with commas", set(zones.join(",").into())))
        }
        (Shape::Scalar(Scalar::String), Value::Bool(_) | Value::Int(_) | Value::Float(_)) => {
            Some(Fix::safe("Put it in quotes", [Patch::Quote(place)]))
        }
        (Shape::Scalar(_), Value::Str(text)) => {
            let meant = unquoted(text).filter(|meant| shape.admits(meant))?;
            Some(Fix::safe(format!("Write {}", meant.to_json()), set(meant)))
        }
        _ => None,
    }
}

/// The boolean or whole number that a string spells, with or without a unit.
fn unquoted(text: &str) -> Option<Node> {
    let flag = text.to_lowercase().parse::<bool>().ok().map(Node::from);
    let number =
        Quantity::parse(text).filter(|amount| text.starts_with(|c: char| c.is_ascii_digit()) && amount.is_whole());
    flag.or(number.map(|amount| amount.ceil().into()))
}
