//! The types of values, and their names in messages.

use rayward_base::tree::{Field, Node, Value};

/// The type of a value, whatever is inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// Every value, null included.
    Any,
    /// A string.
    String,
    /// `true` or `false`.
    Boolean,
    /// A boolean as pydantic reads one: `1`, `"yes"` and `"off"` do too.
    Switch,
    /// A Python `int`: `true` is one, and `2.0` is not.
    Integer,
    /// A number without a fraction, as in JSON Schema: `2.0` is one.
    Whole,
    /// A whole number that is not negative.
    Count,
    /// Any number.
    Number,
    /// A number that is not negative.
    Amount,
    /// A list of anything.
    List,
    /// A map of anything.
    Map,
}

const SWITCH_WORDS: &str = "0 1 f false n no off on t true y yes";

impl Type {
    /// The type that a word in a table stands for.
    pub(super) fn named(word: &str) -> Self {
        match word {
            "string" => Self::String,
            "boolean" => Self::Boolean,
            "integer" => Self::Integer,
            "whole" => Self::Whole,
            "count" => Self::Count,
            "number" => Self::Number,
            "amount" => Self::Amount,
            _ => Self::Any,
        }
    }

    /// Whether `node` is of this type.
    pub fn admits(self, node: &Node) -> bool {
        let field = node.field();
        let number = field.number();
        match self {
            Self::Any => true,
            Self::String => field.str().is_some(),
            Self::Boolean => field.bool().is_some(),
            Self::Switch => {
                let is_word = |word: &str| word.eq_ignore_ascii_case(field.text());
                field.bool().is_some()
                    || matches!(number, Some(0.0 | 1.0))
                    || SWITCH_WORDS.split(' ').any(is_word)
            }
            Self::Integer => field.int().is_some() || field.bool().is_some(),
            Self::Whole => number.is_some_and(|number| number.fract() == 0.0),
            Self::Count => number.is_some_and(|number| number.fract() == 0.0 && number >= 0.0),
            Self::Number => number.is_some(),
            Self::Amount => number.is_some_and(|number| number >= 0.0),
            Self::List => matches!(node.value, Value::List(_)),
            Self::Map => matches!(node.value, Value::Map(_)),
        }
    }

    /// Whether it takes only numbers.
    pub fn is_numeric(self) -> bool {
        matches!(
            self,
            Self::Integer | Self::Whole | Self::Count | Self::Number | Self::Amount
        )
    }

    /// The words that end "it must be …".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Any => "anything",
            Self::String => "a string",
            Self::Boolean | Self::Switch => "`true` or `false`",
            Self::Integer | Self::Whole => "a whole number",
            Self::Count => "a whole number, 0 or more",
            Self::Number => "a number",
            Self::Amount => "a number, 0 or more",
            Self::List => "a list",
            Self::Map => "a map",
        }
    }

    /// The words that end "it is …". They never show the value, which may be a secret.
    pub fn describe_value(value: &Value) -> &'static str {
        match value {
            Value::Null => "empty",
            Value::Bool(_) => "a boolean",
            Value::Str(_) => Self::String.describe(),
            Value::List(_) => Self::List.describe(),
            Value::Map(_) => Self::Map.describe(),
            _ => Self::Number.describe(),
        }
    }
}

/// Some numbers, as Python takes them: `true` is 1.
#[derive(Clone, Copy)]
pub struct Numbers {
    /// Whether a number is among them.
    pub contain: fn(f64) -> bool,
    /// The words that end "it must be …".
    pub words: &'static str,
    /// Whether the reader takes one in quotes.
    pub may_be_quoted: bool,
}

impl Numbers {
    /// The number that pydantic reads in a field, with or without quotes.
    pub fn read(field: Field<'_>) -> Option<f64> {
        let quoted = || field.str()?.trim().replace('_', "").parse().ok();
        field
            .number()
            .or(field.bool().map(f64::from))
            .or_else(quoted)
    }

    pub(super) fn admit(self, field: Field<'_>) -> bool {
        let has_right_form = self.may_be_quoted || field.str().is_none();
        has_right_form && Self::read(field).is_some_and(self.contain)
    }
}
