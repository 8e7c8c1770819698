//! Whether a value has the type that its field asks for.

use super::Schema;
use super::table::Form;
use super::wording::subject;
use crate::finding::{Finding, Fix, Patch, Report, rules};
use crate::tree::{Node, Style, Value};

rules! {
    /// A value has another type than its field takes.
    ///
    /// The API server converts nothing, and refuses the resource. Most often YAML has read an unquoted word as a
    /// number or a boolean: labels, env values, `rayStartParams` and a group's `resources` hold only strings, and
    /// a fraction of a CPU needs quotes too.
    WRONG_TYPE = "wrong-type", ApiServer, Error {
        mirrors: "Kubernetes apiextensions validation.ValidateCustomResource",
        scope: Worker,
        bad: "rayStartParams:\n  num-cpus: 4",
        good: "rayStartParams:\n  num-cpus: \"4\"",
    }
}

/// The value as it reaches the API server, unless it has the wrong type.
pub(super) fn check(node: &Node, schema: Schema, report: &mut Report) -> Option<Value> {
    let (value, form) = (as_sent(&node.value), schema.form());
    if form.takes(&value) {
        return Some(value);
    }
    let (subject, wanted) = (subject(&node.origin.place), form.describe());
    let message = format!("{subject} is {}, but the API server takes only {wanted}", describe(&value));
    advise(report.add(&WRONG_TYPE, node, message), node, schema);
    None
}

/// JSON has one kind of number, so `2.0` arrives as `2`.
fn as_sent(value: &Value) -> Value {
    match *value {
        Value::Float(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => Value::Int(number as i64),
        _ => value.clone(),
    }
}

/// Never the value itself, which may be a secret.
fn describe(value: &Value) -> &'static str {
    match value {
        Value::Null | Value::Poisoned => "empty",
        Value::Bool(_) => "a boolean",
        Value::Float(number) if number.fract() != 0.0 => "a number with a fraction",
        Value::Float(_) => "a number beyond 64 bits",
        Value::Int(_) => "a number",
        Value::Str(_) => "a string",
        Value::List(_) => "a list",
        Value::Map(_) => "a map",
    }
}

fn advise(finding: &mut Finding, node: &Node, schema: Schema) {
    let (place, form) = (node.origin.place.clone(), schema.form());
    let style = place.written().map(|written| written.style);
    let takes_text = form.takes(&Value::Str("".into()));
    match (&node.value, form) {
        (Value::Null, _) => finding
            .help("give it a value, or remove it")
            .fix(Fix::guess("Remove the empty item", [Patch::Remove(place)])),
        (Value::Bool(_) | Value::Int(_) | Value::Float(_), _) if takes_text => {
            let fix =
                (style == Some(Style::Plain)).then(|| Fix::safe("Put the value in quotes", [Patch::Quote(place)]));
            finding.help("put it in quotes, so that YAML reads it as a string").fix(fix)
        }
        (Value::Str(text), _) if let Some(value) = unquoted(text).filter(|value| form.takes(value)) => {
            finding.help("remove the quotes").fix(Fix::safe("Remove the quotes", [Patch::Set(place, value.into())]))
        }
        (Value::Map(_) | Value::List(_), Form::String) if style == Some(Style::Flow) => {
            finding.help("put it in single quotes: without them YAML reads the brackets as its own")
        }
        (Value::Map(_), Form::String) => {
            finding.help("write one string here; `|` after the colon makes a block into one")
        }
        (Value::List(_), Form::Map(_) | Form::Object(_)) => finding.help("write `key: value` lines, without `- `"),
        (value, Form::List(item)) if item.form.takes(value) => {
            let fix = Fix::guess("Make it the one item of a list", [Patch::Set(place, Node::list([node.clone()]))]);
            finding.help("start each item with `- `").fix(fix)
        }
        _ => finding.help(format!("write {} here", form.describe())),
    };
}

/// The boolean or number that a string spells.
fn unquoted(text: &str) -> Option<Value> {
    let number = || text.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Float);
    text.to_lowercase().parse().map(Value::Bool).ok().or_else(|| text.parse().map(Value::Int).ok()).or_else(number)
}
