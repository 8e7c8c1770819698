//! The map in which a misplaced key belongs.

use rayward_base::tree::{Field, Node, Step, Value};

use super::Schema;
use super::intent::Resource;
use super::successors::is_obsolete;
use super::table::Form;

/// How far a key may be from its home. Each level up or down counts one, and so does each map that
/// is not there.
const FARTHEST: usize = 4;

/// What a field adds to the distance if it is already set, or takes other values.
const NO_ROOM_PENALTY: usize = 2;

/// The fields of `autoscalerOptions` that a Ray container does not have as well.
const OF_AUTOSCALER: [&str; 3] = ["idleTimeoutSeconds", "upscalingMode", "version"];

/// A map elsewhere in the resource that has a field of the key's name.
#[derive(Clone)]
pub(super) struct Home {
    pub path: Vec<Step>,
    /// Whether the entry can go there as it is: the field is still unset, and takes such a value.
    has_room: bool,
    /// Whether no other map comes into question.
    pub is_certain: bool,
    /// The setting that is missing for KubeRay to read that map.
    needs: Option<&'static str>,
    /// Whether the map is in one of several groups, while the entry stands above them all.
    is_one_of_groups: bool,
    distance: usize,
}

impl Home {
    /// Whether moving the entry there is all that it takes.
    pub fn is_ready(&self) -> bool {
        self.has_room && self.needs.is_none() && !self.is_one_of_groups
    }

    /// What else the user must know, as the end of a sentence that names the map.
    pub fn proviso(&self) -> String {
        match self.needs {
            Some(setting) => format!(", which KubeRay reads only with `{setting}`"),
            None if self.is_one_of_groups => ", in each group that needs it".into(),
            None => String::new(),
        }
    }
}

/// The map that an entry of the one at `path` is meant for.
pub(super) fn find(resource: Resource<'_>, path: &[Step], key: &str, value: &Node) -> Option<Home> {
    nearest(resource, path, key, value).or_else(|| emptied_map(resource, path, key, value))
}

/// The nearest map, above or below the one at `path`, that has a field `key` for such a value.
pub(super) fn nearest(
    resource: Resource<'_>,
    path: &[Step],
    key: &str,
    value: &Node,
) -> Option<Home> {
    let mut search = Search {
        origin: path,
        key,
        value,
        path: Vec::new(),
        found: Vec::new(),
    };
    let maps = (0..=path.len()).rev().filter_map(|length| {
        let schema = resource.root.at(&path[..length])?;
        matches!(schema.form(), Form::Object(_)).then_some((length, schema))
    });
    for (distance, (length, schema)) in maps.enumerate() {
        search.path = path[..length].to_vec();
        search.visit(
            resource.field(&path[..length]),
            schema,
            path.get(length),
            distance,
        );
    }
    let nearest = search.found.iter().min_by_key(|home| home.distance)?;
    let close_homes = search
        .found
        .iter()
        .filter(|home| home.distance <= nearest.distance + 1);
    let has_rival = close_homes.count() > 1;
    let mut home = Home {
        is_certain: !has_rival,
        ..nearest.clone()
    };

    // Look at each step down to the home, from where its path parts from the entry's.
    let shared = nearest
        .path
        .iter()
        .zip(path)
        .take_while(|(step, other)| step == other)
        .count();
    for length in shared..nearest.path.len() {
        let (above, below) = nearest.path.split_at(length);
        let map = resource.field(above);
        match &below[0] {
            Step::Key(name) => home.needs = home.needs.or_else(|| missing_switch(map, name)),
            // The search tries only the first item of a list, and another may be meant.
            Step::Index(_) => home.is_certain = false,
        }
        home.is_one_of_groups |= is_in_one_of_groups(map, below, key);
    }
    Some(home)
}

/// Whether the steps `below` a cluster's spec lead into a group, and another group could have the
/// field `key` too.
fn is_in_one_of_groups(cluster: Field<'_>, below: &[Step], key: &str) -> bool {
    let workers = cluster.get("workerGroupSpecs").items().len();
    let head_has_it = below.contains(&Step::Key("template".into()))
        || matches!(key, "labels" | "rayStartParams" | "resources");
    match below.first() {
        Some(Step::Key(group)) if group == "headGroupSpec" => head_has_it && workers > 0,
        Some(Step::Key(group)) if group == "workerGroupSpecs" => head_has_it || workers > 1,
        _ => false,
    }
}

/// The setting without which KubeRay ignores the field `key` of `map`, if `map` lacks it.
fn missing_switch(map: Field<'_>, key: &str) -> Option<&'static str> {
    let is_off = |switch| !map.get(switch).is_true();
    let has_no_submitter = || !matches!(map.get("submissionMode").text(), "" | "K8sJobMode");
    match key {
        "autoscalerOptions" if is_off("enableInTreeAutoscaling") => {
            Some("enableInTreeAutoscaling: true")
        }
        "ingressOptions" if is_off("enableIngress") => Some("enableIngress: true"),
        "submitterConfig" | "submitterPodTemplate" if has_no_submitter() => {
            Some("submissionMode: K8sJobMode")
        }
        _ => None,
    }
}

/// The map of free keys, such as `limits`, that was left empty right above an entry which lost its
/// indentation.
fn emptied_map(resource: Resource<'_>, path: &[Step], key: &str, value: &Node) -> Option<Home> {
    let schema = resource.root.at(path)?;
    let above = resource
        .field(path)
        .entries()
        .take_while(|(other, _)| *other != key);
    let (property, field) = above
        .filter_map(|(name, field)| Some((schema.field(name)?, field)))
        .last()?;
    let is_scalar = !matches!(value.value, Value::List(_) | Value::Map(_));
    let has_free_keys = matches!(schema.below(property).form(), Form::Map(_));
    if !is_scalar || !field.is_absent() || !has_free_keys {
        return None;
    }
    Some(Home {
        path: [path, &[Step::Key(property.name().into())]].concat(),
        has_room: true,
        is_certain: false,
        needs: None,
        is_one_of_groups: false,
        distance: 1,
    })
}

struct Search<'a> {
    /// The path of the map that holds the entry now.
    origin: &'a [Step],
    key: &'a str,
    value: &'a Node,
    /// The path of the map that is being looked at.
    path: Vec<Step>,
    found: Vec<Home>,
}

impl Search<'_> {
    /// Looks in `map` and below it, but not down the step that the search came up by. Of a list it
    /// tries the first item.
    fn visit(&mut self, map: Field<'_>, schema: Schema, came_from: Option<&Step>, distance: usize) {
        if distance > FARTHEST {
            return;
        }
        for property in schema.fields() {
            if self.is_ruled_out(map, schema, property.name()) {
                continue;
            }
            let field = map.get(property.name());
            let below = schema.below(property);
            if property.name() == self.key && self.resembles(below.form()) {
                self.add_candidate(field, below, distance);
            }
            let step = Step::Key(property.name().into());
            if came_from == Some(&step) {
                continue;
            }
            match (below.form(), below.element()) {
                (Form::Object(_), _) if map.is_set() => {
                    self.descend(&[step], field, below, distance)
                }
                (Form::List(_), Some(item)) if field.has_content() => {
                    self.descend(&[step, Step::Index(0)], field.item(0), item, distance)
                }
                _ => {}
            }
        }
    }

    /// Visits `map`, which `steps` lead to from a map at this `distance`.
    fn descend(&mut self, steps: &[Step], map: Field<'_>, schema: Schema, distance: usize) {
        let depth = self.path.len();
        self.path.extend_from_slice(steps);
        let distance = distance + 1 + usize::from(map.is_absent());
        self.visit(map, schema, None, distance);
        self.path.truncate(depth);
    }

    /// Whether the entry, at or below the field `name` of `map`, would be ignored or be about
    /// something else.
    fn is_ruled_out(&self, map: Field<'_>, schema: Schema, name: &str) -> bool {
        let comes_from = |group: &str| self.origin.contains(&Step::Key(group.into()));
        let is_descent = name != self.key;
        let is_name_for_unwritten_map =
            is_descent && self.key == "name" && map.get(name).is_absent();
        match (schema.record_name(), name) {
            // Above the groups, this is the autoscaler's own setting.
            (_, "workerGroupSpecs") if self.key == "idleTimeoutSeconds" => true,
            // What is written for the head says nothing about the workers, and the reverse.
            (_, "workerGroupSpecs") => is_descent && comes_from("headGroupSpec"),
            (_, "headGroupSpec") => is_descent && comes_from("workerGroupSpecs"),
            // A stray `env` or `image` is meant for Ray, unless it has slipped out of the options
            // right above it.
            (_, "autoscalerOptions") => {
                let is_beside =
                    self.path == self.origin && map.entries().any(|(key, _)| key == name);
                is_descent && !is_beside && !OF_AUTOSCALER.contains(&self.key)
            }

            // Many maps have a `name`. A stray one is not meant for a map that the user has not
            // even written, unless that is `metadata`.
            (_, name) if is_name_for_unwritten_map && name != "metadata" => true,
            // KubeRay chooses a Pod's name and namespace.
            ("PodTemplateSpec", "metadata") => matches!(self.key, "name" | "namespace"),
            // KubeRay tells Ray the size of the container, never that of the Pod. No Pod starts
            // with debug containers.
            ("PodSpec", "resources" | "ephemeralContainers") => true,
            // A group's own `resources` are Ray's, and have no limits.
            ("HeadGroupSpec" | "WorkerGroupSpec", "resources") => {
                self.value.get("limits").is_some() || self.value.get("requests").is_some()
            }
            _ => is_obsolete(name),
        }
    }

    /// A field that is already set, or that takes other values, is a less likely home.
    fn add_candidate(&mut self, field: Field<'_>, schema: Schema, distance: usize) {
        let has_room = field.is_absent() && schema.suits(self.value);
        let distance = distance + if has_room { 0 } else { NO_ROOM_PENALTY };
        if distance <= FARTHEST {
            self.found.push(Home {
                path: self.path.clone(),
                has_room,
                is_certain: false,
                needs: None,
                is_one_of_groups: false,
                distance,
            });
        }
    }

    /// Whether the value is as much a list, a map or a scalar as the type asks for.
    fn resembles(&self, form: Form) -> bool {
        match &self.value.value {
            Value::Null | Value::Poisoned => true,
            value @ (Value::List(_) | Value::Map(_)) => form.takes(value),
            _ => !matches!(form, Form::List(_) | Form::Map(_) | Form::Object(_)),
        }
    }
}
