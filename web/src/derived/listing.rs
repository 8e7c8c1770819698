//! An object as lines of YAML, each of which knows the value that it shows.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use rayward_core::tree::{Node, Value};
use rayward_core::yaml;

#[derive(Clone, Debug)]
pub struct Line<'a> {
    pub text: String,
    /// The innermost value that starts on it, or else the one that it continues.
    pub node: &'a Node,
    /// Whether it is a later line of a long string.
    continues: bool,
}

pub fn lines(node: &Node) -> Vec<Line<'_>> {
    let (text, starts) = yaml::write_traced(node);
    let mut end = 0;
    let mut lines = Vec::new();
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let started = &starts[..starts.partition_point(|(start, _)| *start < end)];
        let (node_start, node) = started.last().copied().unwrap_or((0, node));
        lines.push(Line {
            text: line.trim_end_matches('\n').into(),
            node,
            continues: node_start < start,
        });
    }
    lines
}

/// A line, and what it says however it is spelt: the path and the value.
pub struct Statement<'a> {
    pub line: Line<'a>,
    pub meaning: String,
}

/// The lines of a tree, so that those of two trees can be compared by their values.
pub fn statements(root: &Node) -> Vec<Statement<'_>> {
    let mut paths = HashMap::new();
    note_paths(root, String::new(), &mut paths);
    let meaning_of = |line: &Line<'_>| {
        let path = paths
            .get(&std::ptr::from_ref(line.node))
            .map_or("", String::as_str);
        let is_long = line.node.str().is_some_and(|text| text.contains('\n'));
        let value = if line.continues {
            line.text.trim_start().to_owned()
        } else if is_long && line.text.ends_with(['|', '-', '+']) {
            String::new()
        } else {
            plain_value(line.node)
        };
        format!("{path} {}", value.escape_debug())
    };
    let mut statements = Vec::new();
    for line in lines(root) {
        let meaning = meaning_of(&line);
        statements.push(Statement { line, meaning });
    }
    statements
}

/// An item of a list is known by its name, since KubeRay also puts its own items first.
fn note_paths(node: &Node, path: String, paths: &mut HashMap<*const Node, String>) {
    for (key, value) in node.entries() {
        note_paths(value, format!("{path}.{}", key.escape_debug()), paths);
    }
    for item in node.items() {
        let name = item.field().get("name").text().escape_debug();
        note_paths(item, format!("{path}[{name}]"), paths);
    }
    paths.insert(node, path);
}

/// A scalar in one spelling, so that `8` is `"8"` and `0.5` is `500m`. A list or map has none.
pub fn plain_value(node: &Node) -> String {
    if let Some(quantity) = node.field().quantity() {
        return quantity.to_f64().to_string();
    }
    match &node.value {
        Value::Str(text) => text.to_string(),
        Value::Null | Value::List(_) | Value::Map(_) => String::new(),
        _ => node.to_json(),
    }
}

/// The tree with the keys of each map in order, so that two trees differ only where their values
/// do.
pub fn sorted(node: &Node) -> Node {
    let value = match &node.value {
        Value::List(items) => Value::List(Rc::new(items.iter().map(sorted).collect())),
        Value::Map(entries) => {
            let by_key: BTreeMap<_, _> = entries.iter().map(|(key, node)| (key, node)).collect();
            let entries = by_key
                .into_iter()
                .map(|(key, node)| (key.clone(), sorted(node)));
            Value::map(entries)
        }
        scalar => scalar.clone(),
    };
    Node {
        value,
        origin: node.origin.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_has_the_origin_of_its_innermost_value() {
        let root = yaml::read(r#"{"z": [{"b": 1, "c": "x\ny"}], "a": {"d": true}}"#)
            .remove(0)
            .root;
        let paths: Vec<_> = lines(&sorted(&root))
            .iter()
            .map(|line| line.node.origin.place.to_string())
            .collect();
        assert_eq!(
            paths,
            ["a", "a.d", "z", "z[0].b", "z[0].c", "z[0].c", "z[0].c"]
        );
    }
}
