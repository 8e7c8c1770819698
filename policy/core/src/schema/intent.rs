//! What an unknown key was meant to be.

use super::table::Form;
use super::{ApiVersion, Schema};
use crate::finding::suggest;
use crate::kube::Kind;
use crate::settings::Release;
use crate::tree::{Field, Node, Place, Step, Value};

/// How far a key may be from its home. Each level up or down counts one, and so does each map that is not there.
const FARTHEST: usize = 4;

/// A resource as the user wrote it, and the schema that it is held to.
#[derive(Clone, Copy)]
pub(super) struct Resource<'a> {
    pub object: &'a Node,
    pub kind: Kind,
    pub version: ApiVersion,
    pub release: Release,
    pub root: Schema,
}

/// A map elsewhere in the resource that has a field of the key's name.
#[derive(Clone)]
pub(super) struct Home {
    pub path: Vec<Step>,
    /// Whether the field is still unset there.
    pub is_free: bool,
    /// Whether no other map comes into question.
    pub is_certain: bool,
    distance: usize,
}

/// The explanations of an unknown key.
pub(super) enum Intent {
    /// A newer release has it, from this one on.
    Added(Release),
    /// An older release had it. This is the first without.
    Removed(Release),
    /// An older release had it here. This is the first to have it at that home.
    Moved(Release, Home),
    /// `ray.io/v1` has it.
    NeedsV1,
    /// It is a slip for this field of the same map. The flag says that no other is near.
    Misspelt(&'static str, bool),
    /// It stands at the wrong level.
    Misplaced(Home),
    Unknown,
}

impl<'a> Resource<'a> {
    /// The field at the end of `path`.
    pub fn field<'p>(self, path: &'p [Step]) -> Field<'p>
    where
        'a: 'p,
    {
        path.iter().fold(self.object.field(), |field, step| match step {
            Step::Key(key) => field.get(key),
            Step::Index(index) => field.item(*index),
        })
    }

    /// The place at the end of `path`, whether or not anything is there.
    pub fn place(self, path: &[Step]) -> Place {
        path.iter().fold(self.object.origin.place.clone(), |place, step| place.child(step.clone(), None))
    }

    /// Why the map at `path` has the unknown `key`.
    pub fn intent(self, path: &[Step], key: &str, value: &Node) -> Intent {
        let has = |version, release| {
            let map = Schema::of(self.kind, version, release).and_then(|root| root.at(path));
            map.is_some_and(|map| map.field(key).is_some())
        };
        let releases = Release::ALL.iter().copied();
        let home = self.home(path, key, value).or_else(|| self.emptied_map(path, key, value));
        if has(ApiVersion::V1, self.release) {
            return Intent::NeedsV1;
        }
        if let Some(first) = releases.clone().find(|release| *release > self.release && has(self.version, *release)) {
            return Intent::Added(first);
        }
        if let Some((_, gone)) = releases.clone().zip(releases.skip(1)).rfind(|(old, _)| has(self.version, *old)) {
            let below = home.filter(|home| home.path.starts_with(path));
            return below.map_or(Intent::Removed(gone), |home| Intent::Moved(gone, home));
        }
        match (self.slip(path, key), home) {
            (Some((name, is_certain)), home) if home.is_none() || self.field(path).get(name).is_absent() => {
                Intent::Misspelt(name, is_certain)
            }
            (_, home) => home.map_or(Intent::Unknown, Intent::Misplaced),
        }
    }

    /// The field that `key` is a slip for, or a missing one that it is short for, as `name` is for `groupName`.
    fn slip(self, path: &[Step], key: &str) -> Option<(&'static str, bool)> {
        let fields = self.root.at(path)?.fields();
        let names = fields.clone().map(|field| field.name);
        if let Some(name) = suggest(key, names.clone()) {
            return Some((
                name,
                name.eq_ignore_ascii_case(key) || suggest(key, names.filter(|n| *n != name)).is_none(),
            ));
        }
        let mut missing = fields.filter(|field| field.is_required() && self.field(path).get(field.name).is_absent());
        let found = missing.find(|field| key.len() > 2 && field.name.to_lowercase().contains(&key.to_lowercase()));
        found.map(|field| (field.name, false))
    }

    /// The map of free keys, such as `limits`, that was left empty right above an entry which lost its indentation.
    fn emptied_map(self, path: &[Step], key: &str, value: &Node) -> Option<Home> {
        let schema = self.root.at(path)?;
        let above = self.field(path).entries().take_while(|(other, _)| *other != key);
        let (property, field) = above.filter_map(|(name, field)| Some((schema.field(name)?, field))).last()?;
        let is_scalar = !matches!(value.value, Value::List(_) | Value::Map(_));
        (is_scalar && field.is_absent() && matches!(schema.below(property).form(), Form::Map(_))).then(|| Home {
            path: [path, &[Step::Key(property.name.into())]].concat(),
            is_free: true,
            is_certain: false,
            distance: 1,
        })
    }

    /// The nearest map, above or below the one at `path`, that could hold this entry.
    fn home(self, path: &[Step], key: &str, value: &Node) -> Option<Home> {
        let mut search = Search { key, value: &value.value, path: Vec::new(), found: Vec::new() };
        let maps = (0..=path.len()).rev().filter_map(|length| {
            let schema = self.root.at(&path[..length])?;
            matches!(schema.form(), Form::Object(_)).then_some((length, schema))
        });
        for (distance, (length, schema)) in maps.enumerate() {
            search.path = path[..length].to_vec();
            search.visit(self.field(&path[..length]), schema, path.get(length), distance);
        }
        let nearest = search.found.iter().min_by_key(|home| home.distance)?;
        let rivals = search.found.iter().filter(|home| home.distance <= nearest.distance + 1).count() - 1;
        let picks_an_item = nearest.path.iter().skip(path.len()).any(|step| matches!(step, Step::Index(_)));
        Some(Home { is_certain: rivals == 0 && !picks_an_item, ..nearest.clone() })
    }
}

struct Search<'a> {
    key: &'a str,
    value: &'a Value,
    path: Vec<Step>,
    found: Vec<Home>,
}

impl Search<'_> {
    /// Looks in `map` and below it, but not down the step that the search came up by. Of a list it tries the first item.
    fn visit(&mut self, map: Field<'_>, schema: Schema, came_from: Option<&Step>, distance: usize) {
        if distance > FARTHEST {
            return;
        }
        for property in schema.fields() {
            let (step, below) = (Step::Key(property.name.into()), schema.below(property));
            if property.name == self.key && self.resembles(below.form()) {
                self.note(map.get(property.name), distance);
            }
            let (steps, field, inner) = match (below.form(), below.element()) {
                _ if came_from == Some(&step) => continue,
                (Form::Object(_), _) if map.is_set() => (vec![step], map.get(property.name), below),
                (Form::List(_), Some(item)) if map.get(property.name).has_content() => {
                    (vec![step, Step::Index(0)], map.get(property.name).item(0), item)
                }
                _ => continue,
            };
            let depth = self.path.len();
            self.path.extend(steps);
            self.visit(field, inner, None, distance + 1 + usize::from(field.is_absent()));
            self.path.truncate(depth);
        }
    }

    /// A field that is already set is a less likely home.
    fn note(&mut self, field: Field<'_>, distance: usize) {
        let (is_free, path) = (field.is_absent(), self.path.clone());
        let distance = distance + if is_free { 0 } else { 2 };
        if distance <= FARTHEST {
            self.found.push(Home { path, is_free, is_certain: false, distance });
        }
    }

    /// Whether the value is as much a list, a map or a scalar as the type asks for.
    fn resembles(&self, form: Form) -> bool {
        match self.value {
            Value::Null | Value::Poisoned => true,
            Value::List(_) | Value::Map(_) => form.takes(self.value),
            _ => !matches!(form, Form::List(_) | Form::Map(_) | Form::Object(_)),
        }
    }
}
