//! Reads settings strictly.

use anyhow::{Error, Result, anyhow};
use rayward_core::finding::{list, quote, suggest};
use rayward_core::{Settings, catalog};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

/// The settings that some JSON spells. An unknown setting or rule is refused, with a suggestion.
pub fn parse_settings(json: &Json) -> Result<Settings> {
    parse_settings_beside(json, &[])
}

/// The same for a map that could also have had the keys `siblings`.
pub(super) fn parse_settings_beside(json: &Json, siblings: &[&str]) -> Result<Settings> {
    let settings = parse(json, siblings)?;
    catalog::validate(&settings).map_err(Error::msg)?;
    Ok(settings)
}

/// A value of some JSON, or an error that names the key at fault.
pub(super) fn parse<T: DeserializeOwned>(json: &Json, siblings: &[&str]) -> Result<T> {
    serde_path_to_error::deserialize(json).map_err(|error| {
        let (path, message) = (error.path().to_string(), error.inner().to_string());
        // serde names the unknown field, and then each known one, in backticks.
        let Some(names) = message.strip_prefix("unknown field ") else {
            return if path == "." { anyhow!(message) } else { anyhow!("{}: {message}", quote(&path)) };
        };
        let mut names = names.split('`').skip(1).step_by(2);
        let unknown = names.next().unwrap_or_default();
        let known: Vec<_> = names.chain(siblings.iter().copied().filter(|_| path == unknown)).collect();
        match suggest(unknown, known.iter().copied()) {
            Some(near) => anyhow!("unknown setting {}; did you mean `{near}`?", quote(&path)),
            None => anyhow!("unknown setting {}; use {}", quote(&path), list(known, "or")),
        }
    })
}
