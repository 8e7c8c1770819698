//! Reading the field tables as one release has them.

use rayward_base::finding::suggest;
use rayward_base::kube::Kind;
use rayward_base::settings::Release;
use rayward_base::tree::{Key, Node, Step, Text, Value};

use super::retype::unquoted;
use super::table::{Constraint, Form, Property, ROOTS, Shape};

/// A version of the `ray.io` API group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ApiVersion {
    /// The version that is stored, and that the operator reads.
    V1,
    /// The older one, which is going away.
    V1Alpha1,
}

impl ApiVersion {
    /// Every version.
    pub const ALL: [Self; 2] = [Self::V1, Self::V1Alpha1];

    /// The text in a manifest's `apiVersion`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::V1 => "ray.io/v1",
            Self::V1Alpha1 => "ray.io/v1alpha1",
        }
    }

    /// The version with exactly this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|version| version.name() == name)
    }
}

/// What one release allows at one place of a resource.
#[derive(Clone, Copy, Debug)]
pub struct Schema {
    shape: &'static Shape,
    release: Release,
}

impl Schema {
    /// The root of a resource, unless the release lacks that kind or version. It leaves out
    /// `status`.
    pub fn of(kind: Kind, version: ApiVersion, release: Release) -> Option<Self> {
        // The tables name a struct of the old version after its Go package.
        let package = match version {
            ApiVersion::V1 => "",
            ApiVersion::V1Alpha1 => "v1alpha1.",
        };
        let (_, shape) = ROOTS
            .iter()
            .find(|(name, _)| name.strip_prefix(package) == Some(kind.name()))?;
        let root = Self { shape, release };
        // In a release that lacks the kind, its struct has no fields.
        let is_in_release = root.fields().next().is_some();
        is_in_release.then_some(root)
    }

    /// The type.
    pub fn form(self) -> Form {
        self.shape.form
    }

    /// What else is asked of the value.
    pub fn constraints(self) -> &'static [Constraint] {
        self.shape.constraints
    }

    /// The only strings that are allowed, or none if any is.
    pub fn choices(self) -> &'static [&'static str] {
        for constraint in self.constraints() {
            if let Constraint::Enum(choices) = *constraint {
                return choices;
            }
        }
        &[]
    }

    /// The fields, by name, if this is a map with fixed fields.
    pub fn fields(self) -> impl Iterator<Item = &'static Property> + Clone {
        self.properties()
            .iter()
            .filter(move |property| property.is_in(self.release))
    }

    /// Those of them that every stored map has: the required ones, and those with a default.
    pub(super) fn stored_fields(self) -> impl Iterator<Item = &'static Property> {
        self.never_absent()
            .filter(|property| property.required || property.default.is_some())
    }

    /// Those, and the quantities that Go writes even if they were absent.
    pub(super) fn never_absent(self) -> impl Iterator<Item = &'static Property> {
        let positions = match self.form() {
            Form::Object(record) => record.never_absent,
            _ => &[],
        };
        let properties = positions.iter();
        properties
            .map(move |position| &self.properties()[usize::from(*position)])
            .filter(move |property| property.is_in(self.release))
    }

    /// The field with exactly this name.
    pub fn field(self, name: &str) -> Option<&'static Property> {
        let mut candidates = self.properties_from(Key::bucket_of(name)).iter();
        candidates.find(|property| property.name() == name && property.is_in(self.release))
    }

    /// The same for the key of an entry, which is quicker.
    #[inline]
    pub fn field_of(self, key: &Text) -> Option<&'static Property> {
        let mut candidates = self.properties_from(key.bucket()).iter();
        candidates.find(|property| key.is(&property.key) && property.is_in(self.release))
    }

    /// The fields of all releases, from the first of a bucket on.
    fn properties_from(self, bucket: usize) -> &'static [Property] {
        match self.form() {
            Form::Object(record) => &record.properties[record.starts[bucket].into()..],
            _ => &[],
        }
    }

    /// Whether this is the template of a Pod.
    pub(super) fn is_pod_template(self) -> bool {
        matches!(self.form(), Form::Object(record) if record.name == "PodTemplateSpec")
    }

    /// The schema of one of [`Self::fields`].
    pub fn below(self, property: &Property) -> Self {
        Self {
            shape: property.shape,
            ..self
        }
    }

    /// The schema of a list's items, or of the values of a map with free keys.
    pub fn element(self) -> Option<Self> {
        match self.form() {
            Form::List(shape) | Form::Map(shape) => Some(Self { shape, ..self }),
            _ => None,
        }
    }

    /// The schema that these steps lead to.
    pub fn at<'a>(self, steps: impl IntoIterator<Item = &'a Step>) -> Option<Self> {
        steps
            .into_iter()
            .try_fold(self, |schema, step| match (schema.form(), step) {
                (Form::Object(_), Step::Key(key)) => Some(schema.below(schema.field(key)?)),
                (Form::Map(_), Step::Key(_)) | (Form::List(_), Step::Index(_)) => schema.element(),
                _ => None,
            })
    }

    /// The name of the Go struct in either API version, such as `HeadGroupSpec`. Empty for any
    /// other type.
    pub(super) fn record_name(self) -> &'static str {
        match self.form() {
            Form::Object(record) => record.name.strip_prefix("v1alpha1.").unwrap_or(record.name),
            _ => "",
        }
    }

    /// Whether `node` could be meant for this place: it has the right type, give or take quotes,
    /// and each struct in it is empty or has a key that resembles one of its fields.
    pub(super) fn suits(self, node: &Node) -> bool {
        let form = self.form();
        match (&node.value, self.element()) {
            (Value::Null | Value::Poisoned, _) => true,
            (Value::List(_) | Value::Map(_), Some(element)) => {
                form.takes(&node.value) && node.children().all(|child| element.suits(child))
            }
            (Value::Map(entries), None) if matches!(form, Form::Object(_)) => {
                let is_field =
                    |key: &str| suggest(key, self.fields().map(|field| field.name())).is_some();
                entries.is_empty() || entries.iter().any(|(key, _)| is_field(key))
            }
            (Value::Str(text), _) => {
                form.takes(&node.value) || unquoted(text).is_some_and(|value| form.takes(&value))
            }
            (Value::Bool(_) | Value::Int(_) | Value::Float(_), _) => {
                form.takes(&node.value) || form.takes(&Value::Str("".into()))
            }
            (value, _) => form.takes(value),
        }
    }

    fn properties(self) -> &'static [Property] {
        match self.form() {
            Form::Object(record) => record.properties,
            _ => &[],
        }
    }
}
