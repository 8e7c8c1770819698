//! What an unknown key was meant to be.

use rayward_base::finding::suggest;
use rayward_base::kube::Kind;
use rayward_base::settings::Release;
use rayward_base::tree::{Field, Node, Place, Step};

use super::home::{self, Home};
use super::successors::{self, Retired};
use super::{ApiVersion, Schema};

/// A shorter key is part of too many names to be taken for an abbreviation.
const SHORTEST_ABBREVIATION: usize = 3;

/// A resource as the user wrote it, and the schema that it is held to.
#[derive(Clone, Copy)]
pub(super) struct Resource<'a> {
    pub object: &'a Node,
    pub kind: Kind,
    pub version: ApiVersion,
    pub release: Release,
    /// Whether the user named the release, or it is only assumed.
    pub is_release_named: bool,
    pub root: Schema,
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
    /// No supported release has it, but it is known what became of it.
    Retired(Retired),
    /// It stands for another field of the same map.
    Misspelt(Correction),
    /// It stands at the wrong level.
    Misplaced(Home),
    /// It is short for this field, or another word for it, and also stands at the wrong level.
    MisspeltAndMisplaced(String, Home),
    /// The `spec` of this other kind has it.
    OfKind(Kind),
    Unknown,
}

/// The field that a misspelt key stands for.
pub(super) struct Correction {
    pub name: &'static str,
    /// Whether no other field comes into question.
    pub is_certain: bool,
}

impl Correction {
    fn guess(name: &'static str) -> Self {
        Self {
            name,
            is_certain: false,
        }
    }
}

impl<'a> Resource<'a> {
    /// The field at the end of `path`.
    pub fn field<'p>(self, path: &'p [Step]) -> Field<'p>
    where
        'a: 'p,
    {
        path.iter()
            .fold(self.object.field(), |field, step| match step {
                Step::Key(key) => field.get(key),
                Step::Index(index) => field.item(*index),
            })
    }

    /// The place at the end of `path`, whether or not anything is there.
    pub fn place(self, path: &[Step]) -> Place {
        path.iter()
            .fold(self.object.origin.place.clone(), |place, step| {
                place.child(step.clone(), None)
            })
    }

    /// What became of `key` in the map at `path`, if that is known.
    pub fn retired(self, path: &[Step], key: &str, value: &Node) -> Option<Retired> {
        let record = self.root.at(path)?.record_name();
        successors::retired(record, self.field(path), key, value)
    }

    /// Why the map at `path` has the unknown `key`.
    pub fn intent(self, path: &[Step], key: &str, value: &Node) -> Intent {
        if let Some(intent) = self.intent_in_other_release(path, key, value) {
            return intent;
        }
        let Some(schema) = self.root.at(path) else {
            return Intent::Unknown;
        };
        if let Some(retired) = self.retired(path, key, value) {
            return Intent::Retired(retired);
        }
        if let Some(name) = successors::synonyms(key).find(|name| schema.field(name).is_some()) {
            return Intent::Misspelt(Correction::guess(name));
        }
        match (
            self.correction(path, key),
            home::find(self, path, key, value),
        ) {
            (Some(correction), None) => Intent::Misspelt(correction),
            // With both explanations at hand, the misspelling wins only if the value fits that
            // field. `volumes` in a container is more likely the Pod's field.
            (Some(Correction { name, .. }), Some(_)) if self.has_room(path, name, value) => {
                Intent::Misspelt(Correction::guess(name))
            }
            (_, Some(home)) => Intent::Misplaced(home),
            (None, None) => self.distant_intent(path, key, value),
        }
    }

    /// The explanation, if another API version or release has `key` at this very place.
    fn intent_in_other_release(self, path: &[Step], key: &str, value: &Node) -> Option<Intent> {
        let has_key = |version, release| {
            let map = Schema::of(self.kind, version, release).and_then(|root| root.at(path));
            map.is_some_and(|map| map.field(key).is_some())
        };
        if has_key(ApiVersion::V1, self.release) {
            return Some(Intent::NeedsV1);
        }
        for &release in Release::ALL.iter() {
            if release > self.release && has_key(self.version, release) {
                return Some(Intent::Added(release));
            }
        }
        let last_with_key = Release::ALL
            .iter()
            .rposition(|release| has_key(self.version, *release))?;
        let first_without = *Release::ALL.get(last_with_key + 1)?;
        // A field counts as moved only if it went further down, as a RayCronJob's did from
        // `jobTemplate` to `jobTemplate.spec`.
        Some(match home::find(self, path, key, value) {
            Some(home) if home.path.starts_with(path) => Intent::Moved(first_without, home),
            _ => Intent::Removed(first_without),
        })
    }

    /// The explanations that count only if no field has a name like `key`, here or nearby.
    fn distant_intent(self, path: &[Step], key: &str, value: &Node) -> Intent {
        if let Some(name) = self.shortened(path, key, value) {
            return Intent::Misspelt(Correction::guess(name));
        }
        if let Some(kind) = self.sibling_kind(path, key) {
            return Intent::OfKind(kind);
        }
        // A key may also lack its `Name`, as `priorityClass` does.
        let synonyms = successors::synonyms(key).map(str::to_owned);
        for name in synonyms.chain([format!("{key}Name")]) {
            if let Some(home) = home::nearest(self, path, &name, value) {
                return Intent::MisspeltAndMisplaced(name, home);
            }
        }
        Intent::Unknown
    }

    /// Whether the field `name` of the map at `path` is still unset, and takes such a value.
    pub fn has_room(self, path: &[Step], name: &str, value: &Node) -> bool {
        let schema = self
            .root
            .at(path)
            .and_then(|map| Some(map.below(map.field(name)?)));
        self.field(path).get(name).is_absent() && schema.is_some_and(|schema| schema.suits(value))
    }

    /// The one field whose name starts or ends with `key`, as `runtimeClassName` and
    /// `imagePullPolicy` may be cut short.
    fn shortened(self, path: &[Step], key: &str, value: &Node) -> Option<&'static str> {
        let key = key.replace(['-', '_'], "").to_lowercase();
        let mut names = self
            .root
            .at(path)?
            .fields()
            .map(|field| field.name())
            .filter(|name| {
                let lower = name.to_lowercase();
                (lower.starts_with(&key) || lower.ends_with(&key))
                    && self.has_room(path, name, value)
            });
        let only = names.next()?;
        (key.len() >= SHORTEST_ABBREVIATION && names.next().is_none()).then_some(only)
    }

    /// The other kind whose `spec` has `key`, if `path` is this resource's `spec`.
    fn sibling_kind(self, path: &[Step], key: &str) -> Option<Kind> {
        if path != [Step::Key("spec".into())] {
            return None;
        }
        let spec = |kind| Schema::of(kind, ApiVersion::V1, self.release)?.at(path);
        Kind::ALL
            .into_iter()
            .find(|kind| spec(*kind).is_some_and(|spec| spec.field(key).is_some()))
    }

    /// The field that `key` is a slip for, or a missing one that it is short for, as `name` is for
    /// `groupName`.
    fn correction(self, path: &[Step], key: &str) -> Option<Correction> {
        let fields = self.root.at(path)?.fields();
        let names = fields.clone().map(|field| field.name());
        if let Some(name) = suggest(key, names.clone()) {
            let others = names.filter(|other| *other != name);
            let is_certain = name.eq_ignore_ascii_case(key) || suggest(key, others).is_none();
            return Some(Correction { name, is_certain });
        }
        if key.len() < SHORTEST_ABBREVIATION {
            return None;
        }
        let key = key.to_lowercase();
        let mut missing = fields
            .filter(|field| field.is_required() && self.field(path).get(field.name()).is_absent());
        let field = missing.find(|field| field.name().to_lowercase().contains(&key))?;
        Some(Correction::guess(field.name()))
    }
}
