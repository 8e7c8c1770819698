//! The round trip through KubeRay's Go types.

use rayward_base::kube::{Kind, Quantity};
use rayward_base::settings::Release;
use rayward_base::tree::{Node, Revision, Value};

use super::table::{Form, Zero};
use super::{ApiVersion, Extent, Schema};

/// A stored object after a round trip through KubeRay's Go types.
///
/// Zero values are gone unless Go can tell them from absent ones, and quantities are canonical
/// strings. The empty structs that Go writes for absent ones are not added, since they mean
/// nothing.
pub fn decode(extent: Extent, kind: Kind, stored: &Node, release: Release) -> Decoded {
    let mut decoder = Decoder {
        extent,
        has_lost_field: false,
    };
    let root = Schema::of(kind, ApiVersion::V1, release);
    let changed = root.and_then(|root| decoder.round_trip(stored, root));
    Decoded {
        resource: changed.unwrap_or_else(|| stored.clone()),
        has_lost_field: decoder.has_lost_field,
    }
}

/// What [`decode`] gives.
pub struct Decoded {
    pub resource: Node,
    /// Whether Go has dropped a zero that the API server would miss, or fill with a default. If not,
    /// what KubeRay copies into a child is stored and decoded as it is.
    pub has_lost_field: bool,
}

struct Decoder {
    extent: Extent,
    has_lost_field: bool,
}

impl Decoder {
    /// `None` if the node comes back as it is.
    fn round_trip(&mut self, node: &Node, schema: Schema) -> Option<Node> {
        if self.extent.leaves_out(schema) {
            return None;
        }
        let value = match (schema.form(), &node.value) {
            (Form::Object(_), Value::Map(_)) => return self.round_trip_struct(node, schema),
            (Form::List(_), Value::List(_)) => {
                let element = schema.element()?;
                return node.with_items_revised(|item| self.round_trip(item, element));
            }
            (Form::Map(_), Value::Map(_)) => return self.round_trip_map(node, schema.element()?),
            (Form::Quantity, Value::Int(number)) => {
                Value::Str(Quantity::canonical(&number.to_string())?.into())
            }
            (Form::Quantity, Value::Str(text)) => Value::Str(
                Quantity::canonical(text)
                    .filter(|new| new != text.as_str())?
                    .into(),
            ),
            // Go writes the shortest text that reads back as the same 32-bit float.
            (Form::Float32, Value::Float(number)) => {
                Value::Float((*number as f32).to_string().parse().ok()?)
            }
            (Form::Float32, Value::Int(number)) => {
                Value::Int((*number as f32).to_string().parse().ok()?)
            }
            _ => return None,
        };
        Some(Node {
            value,
            origin: node.origin.clone(),
        })
    }

    fn round_trip_map(&mut self, node: &Node, element: Schema) -> Option<Node> {
        let mut revision = Revision::of(node);
        for (index, (_, entry)) in node.entries().iter().enumerate() {
            if let Some(new) = self.round_trip(entry, element) {
                revision.replace(index, new);
            }
        }
        revision.finish()
    }

    fn round_trip_struct(&mut self, node: &Node, schema: Schema) -> Option<Node> {
        let mut revision = Revision::of(node);
        for (index, (key, entry)) in node.entries().iter().enumerate() {
            let Some(property) = schema.field_of(key) else {
                continue;
            };
            if property.zero == Zero::Dropped && is_zero(&entry.value) {
                revision.remove(index);
                let has_other_default = property.default().is_some_and(|it| !is_zero(&it));
                self.has_lost_field |= property.required || has_other_default;
            } else if !matches!(property.shape.form, Form::String)
                && let Some(new) = self.round_trip(entry, schema.below(property))
            {
                revision.replace(index, new);
            }
        }
        for property in schema.never_absent() {
            if property.zero != Zero::Written || !matches!(property.shape.form, Form::Quantity) {
                continue;
            }
            let field = node.field().get(property.name());
            if field.is_absent() {
                let zero = Node::from("0")
                    .because(&field.causes("KubeRay writes an absent quantity as zero."));
                match node.position(property.name()) {
                    Some(index) => revision.replace(index, zero),
                    None => revision.add(property.name(), zero),
                }
            }
        }
        revision.finish()
    }
}

fn is_zero(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(flag) => !flag,
        Value::Int(number) => *number == 0,
        Value::Float(number) => *number as f32 == 0.0,
        Value::Str(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Map(entries) => entries.is_empty(),
        Value::Poisoned => false,
    }
}
