//! Making up values for a field, and bending values towards the edges of rules.

use fastrand::Rng;
use rayward_core::schema::{Constraint, Form, Property, Schema};
use serde_json::{Map, Value, json};

use super::corpus::Corpus;

const WORDS: [&str; 6] = ["data", "main", "cache", "a", "example.com", "team-1"];
const NUMBERS: [i64; 7] = [0, 1, 1, 2, 10, 60, 1000];
const EDGE_NUMBERS: [i64; 12] = [
    -1, 0, 1, 100, 101, 511, 512, 65535, 65536, 86401, 2147483647, 2147483648,
];
const QUANTITIES: [&str; 12] = [
    "1", "2", "0", "100m", "1500m", "0.1", "1Gi", "0.5Gi", "1e3", "1000Ki", "-1", "1.0001",
];
/// The lengths at which Kubernetes or KubeRay refuses or cuts a name.
const EDGE_LENGTHS: [usize; 10] = [15, 36, 41, 47, 50, 53, 58, 63, 100, 253];
/// A Pod is made for each of these, so they are never bent.
const COUNTS: [&str; 3] = ["replicas", "minReplicas", "numOfHosts"];

/// The source of every random choice.
pub struct Maker<'a> {
    pub rng: Rng,
    pub corpus: &'a Corpus,
}

impl Maker<'_> {
    pub fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    pub fn pick<'t, T>(&mut self, items: &'t [T]) -> &'t T {
        &items[self.rng.usize(..items.len())]
    }

    /// A value for a field of the struct `record`: one from the word list or the cases, or a new
    /// one.
    pub fn field(&mut self, record: &'static str, owner: Schema, property: &Property) -> Value {
        let (schema, name) = (owner.below(property), property.name());
        let (words, seen) = (
            self.corpus.words(record, name),
            self.corpus.seen(record, name),
        );
        let is_scalar = !matches!(
            schema.form(),
            Form::List(_) | Form::Map(_) | Form::Object(_)
        );
        let words = if matches!(schema.form(), Form::Object(_)) {
            &[]
        } else {
            words
        };
        let mut value = if !words.is_empty() && (seen.is_empty() || self.chance(70)) {
            self.pick(words).clone()
        } else if !seen.is_empty() && self.chance(if is_scalar { 80 } else { 55 }) {
            self.pick(seen).clone()
        } else {
            self.fresh(schema)
        };
        if is_scalar && self.chance(8) {
            self.bend(name, &mut value, schema.constraints());
        }
        value
    }

    fn fresh(&mut self, schema: Schema) -> Value {
        let length = *self.pick(&[0, 1, 1, 1, 1, 1, 2, 2]);
        match (schema.form(), schema.element()) {
            _ if !schema.choices().is_empty() => json!(self.pick(schema.choices())),
            (Form::Object(record), _) => self.object(record.name, schema).into(),
            (Form::List(_), Some(element)) => (0..length).map(|_| self.fresh(element)).collect(),
            (Form::Map(_), Some(element)) => (0..length)
                .map(|_| (*self.pick(&WORDS), self.fresh(element)))
                .collect(),
            (Form::Bool, _) => self.rng.bool().into(),
            (Form::Int32 | Form::Int64 | Form::IntOrString, _) => json!(self.pick(&NUMBERS)),
            (Form::Float32, _) => json!(self.pick(&[0.0, 0.1, 1.0, 2.5, -1.0, 1e-7, 16777217.0])),
            (Form::Quantity, _) => json!(self.pick(&QUANTITIES)),
            (Form::Time, _) => "2026-01-31T08:00:00Z".into(),
            _ => json!(self.pick(&WORDS)),
        }
    }

    /// The required fields, and about two others. Those that the cases use are likelier.
    fn object(&mut self, record: &'static str, schema: Schema) -> Map<String, Value> {
        let share = (130 / schema.fields().count().max(3)) as u8;
        let mut object = Map::new();
        for property in schema.fields() {
            let is_usual = !self.corpus.seen(record, property.name()).is_empty();
            if property.is_required() || self.chance(if is_usual { share * 2 } else { share }) {
                object.insert(property.name().into(), self.field(record, schema, property));
            }
        }
        object
    }

    /// Moves the value of the field `name` a little, or to a bound. Of a list or map it bends one
    /// part.
    pub fn bend(&mut self, name: &str, value: &mut Value, constraints: &[Constraint]) {
        match value {
            Value::Bool(flag) => *flag = !*flag,
            Value::Number(_) if COUNTS.contains(&name) => *value = self.rng.i64(-1..5).into(),
            Value::Number(number) => {
                let near = bounds(constraints)
                    .chain(number.as_i64())
                    .flat_map(|at| [at - 1, at, at.saturating_add(1)]);
                *value = json!(self.pick(&near.chain(EDGE_NUMBERS).collect::<Vec<_>>()));
            }
            Value::String(text) => *text = self.bend_text(text, constraints),
            Value::Array(items) if !items.is_empty() => {
                let index = self.rng.usize(..items.len());
                self.bend(name, &mut items[index], &[]);
            }
            Value::Object(entries) if !entries.is_empty() => {
                let key = entries
                    .keys()
                    .nth(self.rng.usize(..entries.len()))
                    .cloned()
                    .unwrap_or_default();
                self.bend(&key, &mut entries[&key], &[]);
            }
            _ => {}
        }
    }

    pub fn bend_text(&mut self, text: &str, constraints: &[Constraint]) -> String {
        match self.rng.u8(..10) {
            0 => String::new(),
            1 => text.to_uppercase(),
            2 => text.to_lowercase(),
            3 => format!("{}{text}", self.pick(&["0", "-", " ", "/", "a.", "A"])),
            4 | 5 => format!(
                "{text}{}",
                self.pick(&["-", "_x", ".x", " ", "/x", "é", "2", "-b", "'", "\n"])
            ),
            _ => {
                let lengths: Vec<_> = bounds(constraints)
                    .map(|bound| bound as usize)
                    .chain(EDGE_LENGTHS)
                    .collect();
                let length = self.pick(&lengths) + self.rng.usize(..2);
                text.chars()
                    .chain("-long0name".chars().cycle())
                    .take(length.saturating_sub(1))
                    .chain(['z'])
                    .collect()
            }
        }
    }
}

fn bounds(constraints: &[Constraint]) -> impl Iterator<Item = i64> {
    constraints
        .iter()
        .filter_map(|constraint| match *constraint {
            Constraint::Minimum(at)
            | Constraint::Maximum(at)
            | Constraint::MinLength(at)
            | Constraint::MaxLength(at) => Some(at),
            _ => None,
        })
}
