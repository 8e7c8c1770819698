//! Whether a value has the type that its field asks for.

use rayward_base::finding::{Report, rules};
use rayward_base::tree::{Node, Value};

use super::Schema;
use super::retype::advise;
use super::wording::describe_place;

rules! {
    /// A value has another type than its field takes.
    ///
    /// The API server converts nothing, and refuses the resource. Most often YAML has read an
    /// unquoted word as a number or a boolean: labels, env values, `rayStartParams` and a group's
    /// `resources` hold only strings, and a fraction of a CPU needs quotes too.
    WRONG_TYPE = "wrong-type", ApiServer, Error {
        mirrors: "Kubernetes apiextensions validation.ValidateCustomResource",
        scope: Worker,
        bad: "rayStartParams:\n  num-cpus: 4",
        good: "rayStartParams:\n  num-cpus: \"4\"",
    }
}

/// Whether a node has the right type, given what [`as_sent`] makes of it.
#[inline]
pub(super) fn check(node: &Node, sent: Option<&Node>, schema: Schema, report: &mut Report) -> bool {
    let value = &sent.unwrap_or(node).value;
    let is_taken = schema.form().takes(value);
    if !is_taken {
        report_wrong_type(node, value, schema, report);
    }
    is_taken
}

#[cold]
fn report_wrong_type(node: &Node, value: &Value, schema: Schema, report: &mut Report) {
    let field = describe_place(&node.origin.place);
    let wanted = schema.form().describe();
    let message = format!(
        "{field} is {}, but the API server takes only {wanted}",
        describe_type(value)
    );
    advise(report.add(&WRONG_TYPE, node, message), node, schema);
}

/// The node as it arrives, if that differs. JSON has one kind of number, so `2.0` arrives as `2`.
pub(super) fn as_sent(node: &Node) -> Option<Node> {
    let Value::Float(number) = node.value else {
        return None;
    };
    let is_whole = number.fract() == 0.0 && number.abs() < i64::MAX as f64;
    is_whole.then(|| Node {
        value: Value::Int(number as i64),
        origin: node.origin.clone(),
    })
}

/// Never the value itself, which may be a secret.
fn describe_type(value: &Value) -> &'static str {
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
