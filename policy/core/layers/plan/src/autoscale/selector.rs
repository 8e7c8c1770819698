//! Ray's label selectors: `v`, `!v`, `in(a,b)` and `!in(a,b)`.

use std::collections::BTreeMap;
use std::fmt;

use rayward_base::kube::ray_label;

/// Conditions that a node's labels must all meet.
#[derive(Clone, Debug, Default)]
pub(super) struct Selector {
    pub conditions: Vec<Condition>,
}

/// One entry of a selector.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    pub key: String,
    written: String,
    negated: bool,
    values: Vec<String>,
}

impl Condition {
    /// `None` if Ray refuses `written`.
    pub fn parse(key: &str, written: &str) -> Option<Self> {
        let body = written.strip_prefix('!').unwrap_or(written);
        let listed = body.strip_prefix("in").and_then(in_parentheses);
        // Ray's validation is looser than its parser. It lets `(a,b)` and `in(a, b)` pass, but the
        // parser keeps those parentheses and that blank as part of a value.
        let is_valid = match listed.or(in_parentheses(body)) {
            Some(list) => list.replace(", ", ",").split(',').all(ray_label::is_name),
            None => written.is_empty() || ray_label::is_name(body),
        };
        if !is_valid {
            return None;
        }
        let values = match listed {
            Some(list) => list.split(',').map(str::to_owned).collect(),
            None => vec![body.to_owned()],
        };
        Some(Self {
            key: key.to_owned(),
            written: written.to_owned(),
            negated: written.starts_with('!'),
            values,
        })
    }

    /// A value that Ray accepts although no label can have it, such as the second of `in(a, b)`.
    pub fn impossible_value(&self) -> Option<&str> {
        self.values
            .iter()
            .map(String::as_str)
            .find(|value| !ray_label::is_value(value))
    }

    pub fn holds(&self, labels: &BTreeMap<String, String>) -> bool {
        self.admits(labels.get(&self.key).map(String::as_str))
    }

    /// Whether the label may have this value. A negation also holds where the label is missing.
    pub fn admits(&self, label: Option<&str>) -> bool {
        let is_listed = self
            .values
            .iter()
            .any(|value| Some(value.as_str()) == label);
        if self.negated { !is_listed } else { is_listed }
    }
}

impl Selector {
    pub fn holds(&self, labels: &BTreeMap<String, String>) -> bool {
        self.conditions
            .iter()
            .all(|condition| condition.holds(labels))
    }
}

fn in_parentheses(text: &str) -> Option<&str> {
    text.strip_prefix('(')?.strip_suffix(')')
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.key, self.written)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conditions: Vec<_> = self.conditions.iter().map(Condition::to_string).collect();
        f.write_str(&conditions.join(", "))
    }
}
