//! Reading the field tables as one release has them.

use super::table::{Constraint, Form, Property, ROOTS, Shape};
use crate::kube::Kind;
use crate::settings::Release;
use crate::tree::Step;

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
    /// The root of a resource, unless the release lacks that kind or version. It leaves out `status`.
    pub fn of(kind: Kind, version: ApiVersion, release: Release) -> Option<Self> {
        let package = if version == ApiVersion::V1 { "" } else { "v1alpha1." };
        let (_, shape) = ROOTS.iter().find(|(name, _)| name.strip_prefix(package) == Some(kind.name()))?;
        Some(Self { shape, release }).filter(|root| root.fields().next().is_some())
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
        let listed =
            |constraint: &Constraint| if let Constraint::Enum(choices) = *constraint { Some(choices) } else { None };
        self.constraints().iter().find_map(listed).unwrap_or_default()
    }

    /// The fields, by name, if this is a map with fixed fields.
    pub fn fields(self) -> impl Iterator<Item = &'static Property> + Clone {
        self.properties().iter().filter(move |property| property.is_in(self.release))
    }

    /// The field with exactly this name.
    pub fn field(self, name: &str) -> Option<&'static Property> {
        self.properties().iter().find(|property| property.name == name && property.is_in(self.release))
    }

    /// The schema of one of [`Self::fields`].
    pub fn below(self, property: &Property) -> Self {
        Self { shape: property.shape, ..self }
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
        steps.into_iter().try_fold(self, |schema, step| match (schema.form(), step) {
            (Form::Object(_), Step::Key(key)) => Some(schema.below(schema.field(key)?)),
            (Form::Map(_), Step::Key(_)) | (Form::List(_), Step::Index(_)) => schema.element(),
            _ => None,
        })
    }

    fn properties(self) -> &'static [Property] {
        match self.form() {
            Form::Object(record) => record.properties,
            _ => &[],
        }
    }
}
