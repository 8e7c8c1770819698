//! Turns `schemas/fields.json` into the static tables of `src/schema/table.rs`.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use serde_json::Value as Json;

const TABLE: &str = "../../../../schemas/fields.json";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={TABLE}");
    let structs: BTreeMap<String, Vec<Json>> = serde_json::from_str(&fs::read_to_string(TABLE)?)?;
    let mut tables = Tables {
        names: structs.keys().cloned().collect(),
        shapes: Vec::new(),
    };
    let records: Vec<_> = structs
        .iter()
        .map(|(name, fields)| tables.record(name, fields))
        .collect();
    let mut roots = Vec::new();
    for (name, fields) in &structs {
        // Only a resource has the full `ObjectMeta`.
        if fields.iter().any(|field| field["type"] == "ObjectMeta") {
            let shape = tables.shape(&serde_json::json!({"type": name}));
            roots.push(format!("({name:?}, {shape})"));
        }
    }
    let source = [
        array("RECORDS", "Record", &records),
        array("ROOTS", "(&str, &Shape)", &roots),
        array("SHAPES", "Shape", &tables.shapes),
    ];
    let output = Path::new(&env::var("OUT_DIR")?).join("fields.rs");
    fs::write(output, source.concat())?;
    Ok(())
}

fn array(name: &str, item: &str, items: &[String]) -> String {
    format!(
        "pub(super) static {name}: [{item}; {}] = [\n{}\n];\n",
        items.len(),
        items.join(",\n")
    )
}

/// Each method returns a Rust expression.
struct Tables {
    /// The structs, in the order of `RECORDS`.
    names: Vec<String>,
    /// The items of `SHAPES`, which are all different.
    shapes: Vec<String>,
}

impl Tables {
    fn record(&mut self, name: &str, fields: &[Json]) -> String {
        let properties: Vec<_> = fields.iter().map(|field| self.property(field)).collect();
        let is_never_absent = |index: &usize| {
            let field = &fields[*index];
            let is_written_quantity = field["zero"] == "written" && field["type"] == "quantity";
            field["required"] == true || !field["default"].is_null() || is_written_quantity
        };
        let never_absent: Vec<_> = (0..fields.len()).filter(is_never_absent).collect();
        let names: Json = fields.iter().map(|field| field["name"].clone()).collect();
        format!(
            "Record {{ name: {name:?}, properties: &[{}], never_absent: &{never_absent:?}, \
             starts: starts_of_buckets(&{names}) }}",
            properties.join(",\n")
        )
    }

    fn property(&mut self, field: &Json) -> String {
        let release = |key: &str, otherwise: &str| match field[key].as_str() {
            Some(name) => format!("V{}", name.replace('.', "_")),
            None => otherwise.to_owned(),
        };
        let default = match &field["default"] {
            Json::Null => "None".into(),
            Json::Bool(flag) => format!("Some(&Literal::Bool({flag}))"),
            Json::Number(number) => format!("Some(&Literal::Int({number}))"),
            text => format!("Some(&Literal::Str({text}))"),
        };
        format!(
            "Property {{ key: Key::new({}), shape: {}, required: {}, default: {default}, zero: Zero::{}, \
             since: Release::{}, until: Release::{} }}",
            field["name"],
            self.shape(field),
            field["required"] == true,
            variant(field["zero"].as_str().unwrap_or("dropped")),
            release("since", "ALL[0]"),
            release("until", "NEWEST"),
        )
    }

    fn shape(&mut self, shape: &Json) -> String {
        let name = shape["type"].as_str().unwrap_or_default();
        let form = if let Some(index) = self.names.iter().position(|known| known == name) {
            format!("Object(&RECORDS[{index}])")
        } else if let Some(element) = shape.get("of") {
            format!("{}({})", variant(name), self.shape(element))
        } else {
            variant(name)
        };
        let constraints: Vec<_> = shape
            .as_object()
            .into_iter()
            .flatten()
            .flat_map(constraints)
            .collect();
        let source = format!(
            "Shape {{ form: Form::{form}, constraints: &[{}] }}",
            constraints.join(", ")
        );
        format!("&SHAPES[{}]", self.intern(source))
    }

    /// The index of a shape in `SHAPES`, to which it is added if it is new.
    fn intern(&mut self, shape: String) -> usize {
        if let Some(index) = self.shapes.iter().position(|known| *known == shape) {
            return index;
        }
        self.shapes.push(shape);
        self.shapes.len() - 1
    }
}

/// The constraints that one keyword of a shape stands for. JSON's strings, numbers and lists are
/// pasted in as Rust literals.
fn constraints((keyword, value): (&String, &Json)) -> Vec<String> {
    match keyword.as_str() {
        "enum" | "uniqueBy" => vec![format!("Constraint::{}(&{value})", variant(keyword))],
        "pattern" | "minimum" | "maximum" | "minLength" | "maxLength" | "minItems" => {
            vec![format!("Constraint::{}({value})", variant(keyword))]
        }
        "relations" => {
            let names = value
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Json::as_str);
            names
                .map(|name| format!("Constraint::Relation(Relation::{name})"))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// The name of the enum variant for a word of the JSON: `minLength` gives `MinLength`.
fn variant(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
