//! One pass over a resource along its schema: check each value, drop nulls and unknown fields, fill
//! in defaults.

use std::rc::Rc;

use rayward_base::finding::Report;
use rayward_base::settings::Kubernetes;
use rayward_base::tree::{Node, Place, Step, Text, Value};

use super::table::{Form, Property};
use super::{Schema, duplicates, relations, types, values};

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

/// One pass. It only collects unknown keys and missing fields, since one may explain the other.
pub(super) struct Walk<'a, 'r> {
    report: &'r mut Report,
    kubernetes: Option<Kubernetes>,
    path: Vec<Step>,
    pub unknown: Vec<UnknownKeys<'a>>,
    pub missing: Vec<MissingField>,
}

impl<'a, 'r> Walk<'a, 'r> {
    pub fn new(kubernetes: Option<Kubernetes>, report: &'r mut Report) -> Self {
        Self {
            report,
            kubernetes,
            path: Vec::new(),
            unknown: Vec::new(),
            missing: Vec::new(),
        }
    }

    /// The value as it would be stored, or poison.
    pub fn value(&mut self, node: &'a Node, schema: Schema) -> Node {
        if node.field().is_poisoned() {
            return node.clone();
        }
        let Some(value) = types::check(node, schema, self.report) else {
            return self.report.poison(node.origin.place.clone());
        };
        let unknown_before = self.unknown.len();
        let value = match (schema.form(), schema.element()) {
            (Form::Object(_), _) => Value::Map(Rc::new(self.object(node, schema))),
            (Form::Map(_), Some(element)) => Value::Map(Rc::new(self.map(node, element))),
            (Form::List(_), Some(element)) => Value::List(Rc::new(self.list(node, element))),
            _ => value,
        };
        let mut stored = Node {
            value,
            origin: node.origin.clone(),
        };
        duplicates::check(&mut stored, schema, self.report);
        // An unknown key in or below this map may be the very field that a relation asks for.
        if self.unknown.len() == unknown_before {
            relations::check(&mut stored, schema, self.report);
        }
        values::check(stored, schema, self.kubernetes, self.report)
    }

    fn below(&mut self, step: impl FnOnce() -> Step, node: &'a Node, schema: Schema) -> Node {
        // Most values are strings that may be anything.
        let is_any_string =
            matches!(schema.form(), Form::String) && schema.constraints().is_empty();
        if is_any_string && node.str().is_some() {
            return node.clone();
        }
        self.path.push(step());
        let stored = self.value(node, schema);
        self.path.pop();
        stored
    }

    fn list(&mut self, node: &'a Node, element: Schema) -> Vec<Node> {
        node.items()
            .iter()
            .enumerate()
            .map(|(index, item)| self.below(|| Step::Index(index), item, element))
            .collect()
    }

    /// A map with free keys, without its nulls.
    fn map(&mut self, node: &'a Node, element: Schema) -> Vec<(Text, Node)> {
        let mut stored = Vec::with_capacity(node.entries().len());
        for (key, entry) in node.entries() {
            if !entry.field().is_absent() {
                let value = self.below(|| Step::Key(key.clone()), entry, element);
                stored.push((key.clone(), value));
            }
        }
        stored
    }

    fn object(&mut self, node: &'a Node, schema: Schema) -> Vec<(Text, Node)> {
        let mut stored = Vec::with_capacity(node.entries().len());
        let mut unknown = Vec::new();
        for entry @ (key, child) in node.entries() {
            match schema.field(key) {
                None => unknown.push(entry),
                Some(_) if child.field().is_absent() => {}
                Some(property) => {
                    let value =
                        self.below(|| Step::Key(key.clone()), child, schema.below(property));
                    stored.push((key.clone(), value));
                }
            }
        }
        if !unknown.is_empty() {
            self.unknown.push(UnknownKeys {
                path: self.path.clone(),
                entries: unknown,
            });
        }
        for property in schema.stored_fields() {
            if node.field().get(property.name).is_absent() {
                let filled =
                    default(node, property).unwrap_or_else(|| self.note_missing(node, property));
                stored.push((property.name.into(), filled));
            }
        }
        stored
    }

    /// Returns the poison that stands in for the field.
    fn note_missing(&mut self, parent: &Node, property: &'static Property) -> Node {
        let place = parent.field().get(property.name).place();
        let path = [&self.path[..], &[Step::Key(property.name.into())]].concat();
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
        .get(property.name)
        .causes("The API server fills in this default.");
    Some(Node { value, origin })
}

/// Makes a stored value that of another API version, unchecked: it loses unknown fields and gains
/// defaults.
pub(super) fn convert(node: &mut Node, schema: Schema) {
    match (schema.form(), schema.element()) {
        (Form::List(_), Some(element)) => {
            for item in node.items_mut().into_iter().flatten() {
                convert(item, element);
            }
        }
        (Form::Object(_), _) => {
            let Some(entries) = node.entries_mut() else {
                return;
            };
            entries.retain(|(key, _)| schema.field(key).is_some());
            for (key, child) in entries {
                if let Some(property) = schema.field(key) {
                    convert(child, schema.below(property));
                }
            }
            for property in schema.stored_fields() {
                node.set_default(property.name, default(node, property));
            }
        }
        _ => {}
    }
}
