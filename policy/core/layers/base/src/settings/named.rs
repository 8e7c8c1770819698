//! Enums that flags and settings spell by name.

use crate::slips::suggest;
use crate::wording::{list, quote};

/// Declares an enum whose variants are spelt by name in flags and settings. An unknown name gets a
/// suggestion.
macro_rules! named_enum {
    (
        $(#[doc = $doc:literal])+
        $type:ident, $what:literal { $($variant:ident = $name:literal),+ $(,)? }
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $type {
            $(#[doc = concat!("`", $name, "`")] $variant),+
        }

        impl $type {
            /// Every value, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The spelling in flags and settings.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),+ }
            }
        }

        impl std::str::FromStr for $type {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().copied().find(|known| known.name() == name);
                found.ok_or_else(|| super::named::unknown_name($what, name, &[$($name),+]))
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                // An unquoted `kuberay: 1.8` arrives as a number.
                let name = serde_json::Value::deserialize(deserializer)?;
                let parsed = match name.as_str() {
                    Some(name) => name.parse(),
                    None => name.to_string().parse(),
                };
                parsed.map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(super) use named_enum;

/// The message for a name that is none of the `known` ones.
pub(super) fn unknown_name(what: &str, name: &str, known: &[&str]) -> String {
    // Only a word can be misspelt: the release `1.9` is no slip for `1.5`.
    let is_word = name.starts_with(char::is_alphabetic);
    if is_word && let Some(near) = suggest(name, known.iter().copied()) {
        return format!("unknown {what} {}; did you mean `{near}`?", quote(name));
    }
    format!("unknown {what} {}; use {}", quote(name), list(known, "or"))
}
