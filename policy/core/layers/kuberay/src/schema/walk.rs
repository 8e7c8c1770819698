//! One pass over a resource along its schema: check each value, drop nulls and unknown fields, fill
//! in defaults.

use rayward_base::finding::Report;
use rayward_base::settings::Kubernetes;
use rayward_base::tree::{Node, Place, Revision, Step, Text, Value};

use super::table::{Form, Property};
use super::{Extent, Schema, duplicates, relations, types, values};

/// The keys of one map that its schema does not know.
pub(super) struct UnknownKeys<'a> {
    /// The way from the resource's root to the map.
    pub path: Vec<Step>,
    pub entries: Vec<&'a (Text, Node)>,
}

/// A required field that is not there.
pub(super) struct MissingField {
    /// The way from the resource's root to the field.
    pub path: Vec<Step>,
    pub place: Place,
    pub property: &'static Property,
}

/// A [`Step`] that borrows its key.
#[derive(Clone, Copy)]
enum Turn<'a> {
    Key(&'a Text),
    Index(usize),
}

/// One pass. It only collects unknown keys and missing fields, since one may explain the other.
///
/// Most values are stored as they are. For those its methods return `None`, and copy nothing.
pub(super) struct Walk<'a, 'r> {
    report: &'r mut Report,
    kubernetes: Option<Kubernetes>,
    extent: Extent,
    path: Vec<Turn<'a>>,
    pub unknown: Vec<UnknownKeys<'a>>,
    pub missing: Vec<MissingField>,
}

impl<'a, 'r> Walk<'a, 'r> {
    pub fn new(kubernetes: Option<Kubernetes>, extent: Extent, report: &'r mut Report) -> Self {
        Self {
            report,
            kubernetes,
            extent,
            path: Vec::with_capacity(16),
            unknown: Vec::new(),
            missing: Vec::new(),
        }
    }

    /// The value as it would be stored, or poison.
    pub fn stored(&mut self, node: &'a Node, schema: Schema) -> Node {
        self.value(node, schema).unwrap_or_else(|| node.clone())
    }

    fn value(&mut self, node: &'a Node, schema: Schema) -> Option<Node> {
        if node.field().is_poisoned() || self.extent.leaves_out(schema) {
            return None;
        }
        let sent = types::as_sent(node);
        if !types::check(node, sent.as_ref(), schema, self.report) {
            return Some(self.report.poison(node.origin.place.clone()));
        }
        let unknown_before = self.unknown.len();
        let mut stored = match (schema.form(), schema.element()) {
            (Form::Object(_), _) => self.object(node, schema),
            (Form::Map(_), Some(element)) => self.map(node, element),
            (Form::List(_), Some(element)) => self.list(node, element),
            _ => sent,
        };
        if !schema.constraints().is_empty() {
            let current = stored.as_ref().unwrap_or(node);
            stored = duplicates::check(current, schema, self.report).or(stored);
            // An unknown key in or below this map may be the very field that a relation asks for.
            if self.unknown.len() == unknown_before {
                let current = stored.as_ref().unwrap_or(node);
                stored = relations::check(current, schema, self.report).or(stored);
            }
        }
        // Nothing is asked of a list or a map as such.
        let is_free =
            schema.constraints().is_empty() && matches!(node.value, Value::List(_) | Value::Map(_));
        if is_free {
            return stored;
        }
        let current = stored.as_ref().unwrap_or(node);
        values::check(current, schema, self.kubernetes, self.report).or(stored)
    }

    #[inline]
    fn below(&mut self, turn: Turn<'a>, node: &'a Node, schema: Schema) -> Option<Node> {
        // Most values are strings that may be anything.
        let is_any_string =
            matches!(schema.form(), Form::String) && schema.constraints().is_empty();
        if is_any_string && matches!(node.value, Value::Str(_)) {
            return None;
        }
        self.path.push(turn);
        let stored = self.value(node, schema);
        self.path.pop();
        stored
    }

    fn list(&mut self, node: &'a Node, element: Schema) -> Option<Node> {
        let mut indices = 0..;
        node.with_items_revised(|item| self.below(Turn::Index(indices.next()?), item, element))
    }

    /// A map with free keys, without its nulls.
    fn map(&mut self, node: &'a Node, element: Schema) -> Option<Node> {
        let mut revision = Revision::of(node);
        for (index, (key, entry)) in node.entries().iter().enumerate() {
            if entry.field().is_absent() {
                revision.remove(index);
            } else if let Some(stored) = self.below(Turn::Key(key), entry, element) {
                revision.replace(index, stored);
            }
        }
        revision.finish()
    }

    fn object(&mut self, node: &'a Node, schema: Schema) -> Option<Node> {
        let mut revision = Revision::of(node);
        let mut unknown = Vec::new();
        for (index, entry @ (key, child)) in node.entries().iter().enumerate() {
            let Some(property) = schema.field_of(key) else {
                unknown.push(entry);
                revision.remove(index);
                continue;
            };
            if child.field().is_absent() {
                revision.remove(index);
            } else if let Some(stored) = self.below(Turn::Key(key), child, schema.below(property)) {
                revision.replace(index, stored);
            }
        }
        if !unknown.is_empty() {
            self.unknown.push(UnknownKeys {
                path: self.steps(),
                entries: unknown,
            });
        }
        for property in schema.stored_fields() {
            if node.field().at(&property.key).is_absent() {
                let filled =
                    default(node, property).unwrap_or_else(|| self.note_missing(node, property));
                revision.add(property.name(), filled);
            }
        }
        revision.finish()
    }

    fn steps(&self) -> Vec<Step> {
        let step = |turn: &Turn<'_>| match *turn {
            Turn::Key(key) => Step::Key(key.clone()),
            Turn::Index(index) => Step::Index(index),
        };
        self.path.iter().map(step).collect()
    }

    /// Returns the poison that stands in for the field.
    fn note_missing(&mut self, parent: &Node, property: &'static Property) -> Node {
        let place = parent.field().get(property.name()).place();
        let mut path = self.steps();
        path.push(Step::Key(property.name().into()));
        self.missing.push(MissingField {
            path,
            place: place.clone(),
            property,
        });
        self.report.poison(place)
    }
}

/// What the API server puts into `parent` for an absent field.
fn default(parent: &Node, property: &Property) -> Option<Node> {
    let value = property.default()?;
    let origin = parent
        .field()
        .get(property.name())
        .causes("The API server fills in this default.");
    Some(Node { value, origin })
}

/// Makes a stored value that of another API version, unchecked: it loses unknown fields and gains
/// defaults.
pub(super) fn convert(node: &mut Node, schema: Schema) {
    if let Some(converted) = converted(node, schema) {
        *node = converted;
    }
}

/// `None` if the node stays as it is.
fn converted(node: &Node, schema: Schema) -> Option<Node> {
    match (schema.form(), schema.element()) {
        (Form::List(_), Some(element)) => node.with_items_revised(|item| converted(item, element)),
        (Form::Object(_), _) if matches!(node.value, Value::Map(_)) => {
            let mut revision = Revision::of(node);
            for (index, (key, child)) in node.entries().iter().enumerate() {
                let Some(property) = schema.field_of(key) else {
                    revision.remove(index);
                    continue;
                };
                if let Some(new) = converted(child, schema.below(property)) {
                    revision.replace(index, new);
                }
            }
            for property in schema.stored_fields() {
                if node.get(property.name()).is_none()
                    && let Some(default) = default(node, property)
                {
                    revision.add(property.name(), default);
                }
            }
            revision.finish()
        }
        _ => None,
    }
}
