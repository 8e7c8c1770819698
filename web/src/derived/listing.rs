//! An object as lines of YAML, each of which knows the value that it shows.

use std::rc::Rc;

use rayward_core::report::Lines;
use rayward_core::tree::{Node, Origin, Value};
use rayward_core::yaml;

#[derive(Clone, Debug)]
pub struct Line {
    pub text: String,
    pub origin: Origin,
}

/// The core writes the YAML. Reading that back tells which line holds which node.
pub fn lines(node: &Node) -> Vec<Line> {
    let text = yaml::write(node);
    let mut starts = Vec::new();
    if let Some(read) = yaml::read(&text).first() {
        pair(node, &read.root, &Lines::new(&text), &mut starts);
    }
    let origin = |number| match starts.partition_point(|(line, _)| *line <= number) {
        0 => node.origin.clone(),
        after => starts[after - 1].1.clone(),
    };
    text.lines().zip(1..).map(|(text, number)| Line { text: text.into(), origin: origin(number) }).collect()
}

/// Notes the line on which each node starts, outer ones first.
fn pair<'a>(node: &'a Node, read: &Node, lines: &Lines<'_>, starts: &mut Vec<(usize, &'a Origin)>) {
    if let Some(written) = read.origin.place.written() {
        starts.push((lines.region(written.key.unwrap_or(written.value)).line, &node.origin));
    }
    let entries = read.entries().iter().filter_map(|(key, read)| Some((node.get(key)?, read)));
    for (node, read) in entries.chain(node.items().iter().zip(read.items())) {
        pair(node, read, lines, starts);
    }
}

/// The tree with the keys of each map in order, so that two trees differ only where their values do.
pub fn sorted(node: &Node) -> Node {
    let value = match &node.value {
        Value::List(items) => Value::List(Rc::new(items.iter().map(sorted).collect())),
        Value::Map(entries) => {
            let by_key: std::collections::BTreeMap<_, _> = entries.iter().map(|(key, node)| (key, node)).collect();
            Value::Map(Rc::new(by_key.into_iter().map(|(key, node)| (key.clone(), sorted(node))).collect()))
        }
        scalar => scalar.clone(),
    };
    Node { value, origin: node.origin.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_line_has_the_origin_of_its_innermost_value() {
        let root = yaml::read(r#"{"z": [{"b": 1, "c": "x\ny"}], "a": {"d": true}}"#).remove(0).root;
        let paths: Vec<_> = lines(&sorted(&root)).iter().map(|line| line.origin.place.to_string()).collect();
        assert_eq!(paths, ["a", "a.d", "z", "z[0].b", "z[0].c", "z[0].c", "z[0].c"]);
    }
}
