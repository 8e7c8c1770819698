//! Lays layers over each other as Helm does, and remembers who wrote what.

use std::collections::HashMap;
use std::rc::Rc;

use rayward_base::finding::{Finding, Report, Severity};
use rayward_base::tree::{Node, Place, Step, Text, Value};

use super::layer::{Content, Layer, faults_beside, may_hold_defaults, node_at};
use super::parameter::child_mut;
use crate::Spot;
use crate::chart::INVALID_CHART_VALUE;

/// All that the user gives to a chart.
#[derive(Clone, Debug)]
pub struct Values {
    /// The merged map. The place of each node is its path in this map. Nulls are kept, since they
    /// delete the chart's defaults.
    pub root: Node,
    /// What was found in reading the layers.
    pub faults: Vec<(Spot, Finding)>,
    /// By path. An entry stays when its value is replaced, so only those in `root` count.
    origins: HashMap<Place, Origin>,
}

/// Where a value was written. For a map that several layers add to, that is in the last of them.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The field that holds it.
    pub spot: Spot,
    /// The number of its layer, from 0.
    pub layer: usize,
    /// Whether it comes from `--set`. The spot then holds the string that it was parsed from.
    pub is_parameter: bool,
}

impl Origin {
    /// The place of the value in its own document, if it stands there as YAML that a fix can edit.
    pub fn editable_place(&self) -> Option<Place> {
        let place = &self.spot.place;
        (!self.is_parameter && place.written().is_some()).then(|| place.clone())
    }
}

impl Values {
    /// Merges layers, of which later ones win. Maps merge by key, and anything else replaces.
    pub fn merge(layers: &[Layer]) -> Self {
        let mut values = Self {
            root: Node::map([]),
            faults: Vec::new(),
            origins: HashMap::new(),
        };
        let mut root = Node::map([]);
        for (number, layer) in layers.iter().enumerate() {
            values.faults.extend(layer.faults.iter().cloned());
            match &layer.content {
                Content::Maps(maps) => {
                    for map in maps {
                        values.lay_map(&mut root, map, number);
                    }
                }
                Content::Parameter { path, value } => {
                    let origin = Origin {
                        spot: layer.spot.clone(),
                        layer: number,
                        is_parameter: true,
                    };
                    values.lay_parameter(&mut root, path, value, &origin);
                }
            }
        }
        values.root = with_paths(&root, Place::root(None));
        values
    }

    /// Whether every layer could be read.
    pub fn are_readable(&self) -> bool {
        let loses_values = |(_, fault): &(Spot, Finding)| {
            fault.severity == Severity::Error || fault.is(&INVALID_CHART_VALUE)
        };
        !self.faults.iter().any(loses_values)
    }

    /// Where the value at a path was written, if it was. A null counts as written.
    pub fn origin(&self, path: &Place) -> Option<&Origin> {
        let (_, is_found) = self.root.nearest(path);
        if is_found {
            self.origins.get(path)
        } else {
            None
        }
    }

    /// The path itself or the nearest one above it that was written, and where.
    pub fn nearest_origin<'a>(&self, path: &'a Place) -> Option<(&'a Place, &Origin)> {
        path.ancestors()
            .find_map(|above| Some((above, self.origin(above)?)))
    }

    /// What a chart with these defaults sees. The place of each node is its path.
    pub fn over(&self, defaults: &Node) -> Node {
        with_paths(&coalesce(&self.root, defaults), Place::root(None))
    }

    fn lay_map(&mut self, root: &mut Node, spot: &Spot, layer: usize) {
        let Some(map) = node_at(spot) else {
            return;
        };
        if !matches!(map.value, Value::Map(_)) {
            let mut report = Report::default();
            let message = "Helm takes only a map as values, and this is none";
            report.add(&INVALID_CHART_VALUE, map, message);
            self.faults.extend(faults_beside(spot, report));
            return;
        }
        let origin = Origin {
            spot: spot.clone(),
            layer,
            is_parameter: false,
        };
        self.record(map, &Place::root(None), &origin);
        lay_over(root, map);
    }

    /// Unlike a file, a parameter can change one item of a list that an earlier layer wrote.
    fn lay_parameter(&mut self, root: &mut Node, steps: &[Step], value: &Node, origin: &Origin) {
        let mut path = Place::root(None);
        for step in steps {
            let (node, is_written) = root.nearest(&path);
            if is_written && self.is_in_the_way(node, &path, step) {
                let mut report = Report::default();
                let message = format!(
                    "Helm cannot set this parameter, since `{path}` has a value of another type"
                );
                report
                    .add(&INVALID_CHART_VALUE, &origin.spot.place, message)
                    .help("mend or remove that value; a key with only comments below it is null");
                self.faults.extend(faults_beside(&origin.spot, report));
                return;
            }
            if !is_written || !self.origins.contains_key(&path) {
                self.origins.insert(path.clone(), origin.clone());
            }
            path = path.child(step.clone(), None);
        }
        self.record(value, &path, origin);
        *steps.iter().fold(root, child_mut) = value.clone();
    }

    /// Whether `--set` fails to take a step down from the value at a path. It replaces a list's
    /// item, but not a map's entry, and it never meets a chart's defaults.
    fn is_in_the_way(&self, node: &Node, path: &Place, step: &Step) -> bool {
        let has_room = match step {
            Step::Key(_) => matches!(node.value, Value::Map(_)),
            Step::Index(_) => matches!(node.value, Value::List(_)),
        };
        let origin = self.origins.get(path);
        let is_default = origin.is_some_and(|origin| may_hold_defaults(&origin.spot.source));
        !has_room && path.last_key().is_some() && !is_default
    }

    /// Notes the origin of a node and of all below it.
    fn record(&mut self, node: &Node, path: &Place, of_layer: &Origin) {
        let mut origin = of_layer.clone();
        if !origin.is_parameter {
            origin.spot.place = node.origin.place.clone();
        }
        self.origins.insert(path.clone(), origin);
        for (key, entry) in node.entries() {
            self.record(entry, &path.key(key), of_layer);
        }
        for (index, item) in node.items().iter().enumerate() {
            self.record(item, &path.index(index), of_layer);
        }
    }
}

fn are_maps(one: &Node, other: &Node) -> bool {
    matches!((&one.value, &other.value), (Value::Map(_), Value::Map(_)))
}

fn lay_over(lower: &mut Node, upper: &Node) {
    if !are_maps(lower, upper) {
        *lower = upper.clone();
        return;
    }
    let earlier: HashMap<&Text, &Node> = lower.entries().iter().map(|(k, v)| (k, v)).collect();
    let merge_entry = |(key, entry): &(Text, Node)| {
        let mut merged = earlier.get(key).copied().cloned().unwrap_or_default();
        lay_over(&mut merged, entry);
        (key.clone(), merged)
    };
    let entries: Vec<_> = upper.entries().iter().map(merge_entry).collect();
    lower.overlay(&entries);
}

/// Fills in defaults. A null deletes the default, and stays a null where there is none.
fn coalesce(written: &Node, defaults: &Node) -> Node {
    if !are_maps(written, defaults) {
        return written.clone();
    }
    let mut merged = written.clone();
    for (key, default) in defaults.entries() {
        match written.get(key) {
            None => *merged.entry(key) = default.clone(),
            Some(entry) if entry.value == Value::Null => drop(merged.remove(key)),
            Some(entry) => *merged.entry(key) = coalesce(entry, default),
        }
    }
    merged
}

/// A copy in which the place of each node is its path.
fn with_paths(node: &Node, path: Place) -> Node {
    let value = match &node.value {
        Value::Map(entries) => {
            let entry = |(key, node): &(Text, Node)| (key.clone(), with_paths(node, path.key(key)));
            Value::map(entries.iter().map(entry))
        }
        Value::List(items) => {
            let item = |(index, node)| with_paths(node, path.index(index));
            Value::List(Rc::new(items.iter().enumerate().map(item).collect()))
        }
        scalar => scalar.clone(),
    };
    Node::new(value, path)
}
