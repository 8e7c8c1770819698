//! The places whose text no report may repeat: env values, runtime environments, passwords and
//! scripts.
//!
//! Fields are told by a part of their name, so that a misspelt or misplaced one, such as `envs`,
//! counts too.

use std::borrow::Cow;

use super::{Place, Style};

/// How the names of scripts end. Even a key in one is script: YAML reads `- echo a: b` as a map.
const SCRIPT_SUFFIXES: [&str; 7] = [
    "args",
    "cmd",
    "command",
    "commands",
    "entrypoint",
    "run_options",
    "script",
];
/// What the names of the other fields hold. Their keys are names, and their values are secret.
const SECRET_NAME_PARTS: [(&str, u32); 8] = [
    with_letters("access_key"),
    with_letters("credentials"),
    with_letters("env"),
    with_letters("httpHeaders"),
    with_letters("last-applied"),
    with_letters("password"),
    with_letters("serveConfig"),
    with_letters("UserData"),
];

/// Whether a field of this name holds text that may be secret.
pub fn is_secret_field(name: &str) -> bool {
    let letters = letters_of(name.as_bytes());
    let holds = |(part, of_part): (&str, u32)| {
        let mut windows = name.as_bytes().windows(part.len());
        of_part & !letters == 0 && windows.any(|at| at.eq_ignore_ascii_case(part.as_bytes()))
    };
    is_script(name) || SECRET_NAME_PARTS.into_iter().any(holds)
}

/// A bit for each letter in either case, which other bytes share. It rules out most names at once.
const fn letters_of(mut name: &[u8]) -> u32 {
    let mut letters = 0;
    while let [first, rest @ ..] = name {
        letters |= 1 << (*first % 32);
        name = rest;
    }
    letters
}

const fn with_letters(part: &str) -> (&str, u32) {
    (part, letters_of(part.as_bytes()))
}

fn is_script(name: &str) -> bool {
    let tail = |length: usize| name.as_bytes().get(name.len().checked_sub(length)?..);
    let mut suffixes = SCRIPT_SUFFIXES.into_iter().map(str::as_bytes);
    suffixes.any(|end| tail(end.len()).is_some_and(|tail| tail.eq_ignore_ascii_case(end)))
}

impl Place {
    /// Whether the value here may be a secret, or a part of one.
    pub fn is_secret(&self) -> bool {
        self.ancestors().any(Place::starts_secret)
    }

    /// Whether the last step makes a secret of all that is here and below.
    pub fn starts_secret(&self) -> bool {
        match self.last_key() {
            // The user names these, and may call one `test_env`.
            Some(_) if self.field_above() == "available_node_types" => false,
            // With too little indentation, a variable's `value` lands outside `env`.
            Some("value") => self.field_above() != "tolerations",
            Some(key) => is_secret_field(key),
            None => false,
        }
    }

    /// The nearest key above this place: `args` for the `echo a` of `args: [echo a: b]`.
    fn field_above(&self) -> &str {
        self.ancestors()
            .skip(1)
            .find_map(Place::last_key)
            .unwrap_or_default()
    }

    /// The last key as a report may show it. Where a slip has made a key of a secret value, that
    /// part is `…`.
    pub fn shown_key(&self) -> Option<Cow<'_, str>> {
        let key = self.last_key()?;
        let map = self.parent()?;
        let field = self.field_above();
        if (is_script(field) || self.is_bare_key_in_brackets()) && map.is_secret() {
            return Some("…".into());
        }
        // `TOKEN=abc:` and `value:abc` are each one key.
        let Some((at, separator)) = key
            .char_indices()
            .find(|(_, c)| matches!(c, '=' | ':' | ' '))
        else {
            return Some(key.into());
        };
        let name = &key[..at];
        // A line of a script that has lost its indentation, such as `export TOKEN=a: b`, can land
        // in any map.
        let is_assignment = key.contains('=') && !holds_labels(field);
        if is_assignment || map.is_secret() || is_secret_field(name) {
            return Some(format!("{name}{separator}…").into());
        }
        Some(key.into())
    }

    /// Whether this is a key in brackets with no value, as is the `b` of `{value: a,b}`.
    fn is_bare_key_in_brackets(&self) -> bool {
        let in_brackets = self
            .parent()
            .and_then(Place::written)
            .is_some_and(|map| map.style == Style::Flow);
        in_brackets
            && self
                .written()
                .is_some_and(|entry| entry.value.range().is_empty())
    }
}

/// Whether the keys of a field are the user's own public names, in which a `=` is the very fault to
/// show.
fn holds_labels(field: &str) -> bool {
    matches!(
        field,
        "annotations"
            | "labels"
            | "limits"
            | "matchLabels"
            | "nodeSelector"
            | "requests"
            | "resources"
    )
}
