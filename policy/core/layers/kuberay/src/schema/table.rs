//! The field tables, which `build.rs` compiles from `schemas/fields.json`.

use rayward_base::settings::Release;
use rayward_base::tree::{Key, Value};

include!(concat!(env!("OUT_DIR"), "/fields.rs"));

/// What a value must be.
#[derive(Debug)]
pub struct Shape {
    /// Its type.
    pub form: Form,
    /// What else the CRD asks of it.
    pub constraints: &'static [Constraint],
}

/// A type, as KubeRay's Go code has it.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// A string.
    String,
    /// A boolean.
    Bool,
    /// A whole number of 32 bits. The API server checks only that it has at most 64.
    Int32,
    /// A whole number of 64 bits.
    Int64,
    /// Any number.
    Float32,
    /// An amount such as `500m` or `4Gi`, or a whole number.
    Quantity,
    /// A whole number or a string, such as a port or its name.
    IntOrString,
    /// A time in the form of RFC 3339.
    Time,
    /// Anything.
    Any,
    /// A list of such items.
    List(&'static Shape),
    /// A map from any keys to such values.
    Map(&'static Shape),
    /// A map with fixed fields.
    Object(&'static Record),
}

/// A demand on a value of the right type.
#[derive(Clone, Copy, Debug)]
pub enum Constraint {
    /// It is one of these strings.
    Enum(&'static [&'static str]),
    /// It matches this regular expression, if it is a string.
    Pattern(&'static str),
    /// It is at least this.
    Minimum(i64),
    /// It is at most this.
    Maximum(i64),
    /// It has at least so many characters.
    MinLength(i64),
    /// It has at most so many characters.
    MaxLength(i64),
    /// It has at least so many items.
    MinItems(i64),
    /// No two items agree in all these fields. Without fields, no two items are equal.
    UniqueBy(&'static [&'static str]),
    /// Its fields fit together.
    Relation(Relation),
}

/// A CEL rule of the CRDs.
#[derive(Clone, Copy, Debug)]
pub enum Relation {
    /// `deletionRules` excludes `onSuccess` and `onFailure`.
    OneDeletionStyle,
    /// There is `deletionRules`, or both `onSuccess` and `onFailure`.
    WholeDeletionStyle,
    /// `jobStatus` excludes `jobDeploymentStatus`.
    AtMostOneStatus,
    /// There is `jobStatus` or `jobDeploymentStatus`.
    AtLeastOneStatus,
    /// `leaseDurationSeconds` is above `renewDeadlineSeconds`.
    LeaseOutlastsRenewal,
    /// `renewDeadlineSeconds` is above `retryPeriodSeconds`.
    RenewalOutlastsRetry,
    /// There is exactly one of `gatewayRef` and `gatewayClassName`.
    OneGateway,
}

/// A Go struct.
#[derive(Debug)]
pub struct Record {
    /// Its name, such as `WorkerGroupSpec` or `Container`, whichever place it stands at.
    pub name: &'static str,
    /// The fields of all releases, sorted by name. A field that changed is there once for each of
    /// its forms.
    pub(super) properties: &'static [Property],
    /// The positions of those that are required, that have a default, or that are quantities which
    /// Go writes even if they were absent.
    pub(super) never_absent: &'static [u8],
    /// For each bucket of keys, the position of its first field.
    pub(super) starts: [u8; Key::BUCKETS],
}

const fn starts_of_buckets(names: &[&str]) -> [u8; Key::BUCKETS] {
    let mut position = names.len();
    let mut starts = [position as u8; Key::BUCKETS];
    while position > 0 {
        position -= 1;
        starts[Key::bucket_of(names[position])] = position as u8;
    }
    starts
}

/// A field of a struct.
#[derive(Debug)]
pub struct Property {
    pub(super) key: Key,
    /// What its value must be.
    pub shape: &'static Shape,
    pub(super) required: bool,
    pub(super) default: Option<&'static Literal>,
    pub(super) zero: Zero,
    pub(super) since: Release,
    pub(super) until: Release,
}

#[derive(Debug)]
pub(super) enum Literal {
    Bool(bool),
    Int(i64),
    Str(&'static str),
}

/// What Go's encoder does with a field that holds `0`, `false`, `""`, `[]` or `{}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zero {
    /// Leaves it out.
    Dropped,
    /// Tells it from an absent field, since the field is a pointer.
    Kept,
    /// Writes it, even if the field was absent.
    Written,
}

impl Property {
    /// Its key.
    pub fn name(&self) -> &'static str {
        self.key.text()
    }

    /// Whether the user must write it.
    pub fn is_required(&self) -> bool {
        self.required && self.default.is_none()
    }

    /// Whether Go can tell an empty value from an absent one, since the field is a pointer.
    pub fn keeps_zero(&self) -> bool {
        self.zero == Zero::Kept
    }

    /// The value that the API server gives it when it is absent.
    pub fn default(&self) -> Option<Value> {
        self.default.map(|literal| match *literal {
            Literal::Bool(flag) => Value::Bool(flag),
            Literal::Int(number) => Value::Int(number),
            Literal::Str(text) => Value::Str(text.into()),
        })
    }

    pub(super) fn is_in(&self, release: Release) -> bool {
        (self.since..=self.until).contains(&release)
    }
}

impl Form {
    /// The type in a sentence: "a string".
    pub const fn describe(self) -> &'static str {
        match self {
            Self::String => "a string",
            Self::Bool => "`true` or `false`",
            Self::Int32 | Self::Int64 => "a whole number",
            Self::Float32 => "a number",
            Self::Quantity => "a quantity in a string, or a whole number",
            Self::IntOrString => "a whole number or a string",
            Self::Time => "a time in a string",
            Self::Any => "anything",
            Self::List(_) => "a list",
            Self::Map(_) | Self::Object(_) => "a map",
        }
    }

    /// Whether the API server takes `value` for this type.
    pub(super) fn takes(self, value: &Value) -> bool {
        match self {
            Self::Any => true,
            Self::String | Self::Time => matches!(value, Value::Str(_)),
            Self::Bool => matches!(value, Value::Bool(_)),
            Self::Int32 | Self::Int64 => matches!(value, Value::Int(_)),
            Self::Float32 => matches!(value, Value::Int(_) | Value::Float(_)),
            Self::Quantity | Self::IntOrString => matches!(value, Value::Int(_) | Value::Str(_)),
            Self::List(_) => matches!(value, Value::List(_)),
            Self::Map(_) | Self::Object(_) => matches!(value, Value::Map(_)),
        }
    }
}
