//! The JSON Schemas of one release: a small file for each kind, and the definitions that they
//! share.

use std::collections::BTreeMap;

use rayward_core::kube::Kind;
use rayward_core::schema::{ApiVersion, Constraint, Form, Schema};
use rayward_core::settings::Release;
use rayward_core::tree::Node;
use serde_json::{Value, json};

use super::{DRAFT, labels};

const DEFINITIONS: &str = "definitions.json";

/// Each file's path below `schemas/`, and its content.
pub fn files(release: Release) -> Vec<(String, Value)> {
    let mut definitions = Definitions(BTreeMap::from([(labels::LABELS, labels::definition())]));
    let mut files: Vec<_> = Kind::ALL
        .into_iter()
        .filter_map(|kind| definitions.file(kind, release))
        .collect();
    files.push((
        format!("{release}/{DEFINITIONS}"),
        json!({"$schema": DRAFT, "$defs": definitions.0}),
    ));
    files
}

/// The structs met so far, by name.
struct Definitions(BTreeMap<&'static str, Value>);

impl Definitions {
    fn file(&mut self, kind: Kind, release: Release) -> Option<(String, Value)> {
        let (mut versions, mut cases) = (Vec::new(), Vec::new());
        for version in ApiVersion::ALL {
            let Some(root) = Schema::of(kind, version, release) else {
                continue;
            };
            let target = format!("{DEFINITIONS}{}", self.value(root)["$ref"].as_str()?);
            versions.push(version.name());
            cases.push(
                json!({"if": {"properties": {"apiVersion": {"const": version.name()}}}, "then": {"$ref": target}}),
            );
        }
        let schema = json!({
            "$schema": DRAFT,
            "title": format!("{} (KubeRay {release})", kind.name()),
            "type": "object",
            "required": ["apiVersion", "kind", "metadata"],
            "properties": {"apiVersion": {"enum": versions}, "kind": {"const": kind.name()}},
            "allOf": cases,
        });
        (!versions.is_empty()).then(|| {
            (
                format!("{release}/{}.json", kind.name().to_lowercase()),
                schema,
            )
        })
    }

    fn value(&mut self, schema: Schema) -> Value {
        let mut value = match (schema.form(), schema.element()) {
            (Form::Object(record), _) => return self.reference(record.name, schema),
            (Form::List(_), Some(item)) => json!({"type": "array", "items": self.value(item)}),
            (Form::Map(_), Some(entry)) => {
                json!({"type": "object", "additionalProperties": or_null(self.value(entry))})
            }
            (Form::String | Form::Time, _) => json!({"type": "string"}),
            (Form::Bool, _) => json!({"type": "boolean"}),
            (Form::Int32, _) => json!({"type": "integer", "maximum": i32::MAX}),
            (Form::Int64, _) => json!({"type": "integer"}),
            (Form::Float32, _) => json!({"type": "number"}),
            (Form::Quantity | Form::IntOrString, _) => json!({"type": ["integer", "string"]}),
            _ => json!({}),
        };
        for (keyword, argument) in schema
            .constraints()
            .iter()
            .filter_map(|constraint| keyword(*constraint))
        {
            value[keyword] = argument;
        }
        value
    }

    fn reference(&mut self, name: &'static str, schema: Schema) -> Value {
        if !self.0.contains_key(name) {
            let mut definition = self.object(schema);
            labels::tighten(name, &mut definition);
            self.0.insert(name, definition);
        }
        json!({"$ref": format!("#/$defs/{name}")})
    }

    fn object(&mut self, schema: Schema) -> Value {
        let mut properties = json!({});
        for field in schema.fields() {
            let value = self.value(schema.below(field));
            properties[field.name()] = if field.is_required() {
                value
            } else {
                or_null(value)
            };
            if let Some(default) = field.default() {
                properties[field.name()]["default"] = json!(Node::from(default));
            }
        }
        if properties["metadata"]["$ref"] == "#/$defs/ObjectMeta" {
            properties["status"] = json!({});
        }
        let mut object = json!({"type": ["object", "null"], "additionalProperties": false, "properties": properties});
        let required: Vec<_> = schema
            .fields()
            .filter(|field| field.is_required())
            .map(|field| field.name())
            .collect();
        if !required.is_empty() {
            object["required"] = json!(required);
        }
        object
    }
}

/// The API server takes a null for an absent field.
fn or_null(mut value: Value) -> Value {
    for (keyword, none) in [("type", json!("null")), ("enum", Value::Null)] {
        match value.get_mut(keyword) {
            Some(Value::Array(choices)) => choices.push(none),
            Some(only) => *only = json!([only, none]),
            None => {}
        }
    }
    value
}

/// List keys and most relations between fields are beyond JSON Schema.
fn keyword(constraint: Constraint) -> Option<(&'static str, Value)> {
    Some(match constraint {
        Constraint::Enum(choices) => ("enum", json!(choices)),
        Constraint::Pattern(pattern) => ("pattern", pattern.into()),
        Constraint::Minimum(bound) => ("minimum", bound.into()),
        Constraint::Maximum(bound) => ("maximum", bound.into()),
        Constraint::MinLength(bound) => ("minLength", bound.into()),
        Constraint::MaxLength(bound) => ("maxLength", bound.into()),
        Constraint::MinItems(bound) => ("minItems", bound.into()),
        Constraint::UniqueBy(_) => ("uniqueItems", true.into()),
        Constraint::Relation(_) => return None,
    })
}
