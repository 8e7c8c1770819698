//! Finds settings under a name that is nearly `rayward.yaml`. Passing them over would drop a team's
//! guard rails.

use std::path::Path;

use anyhow::{Result, bail};
use rayward_core::Settings;
use rayward_core::finding::suggest;
use rayward_core::settings::Limits;

use super::file::OWN_KEYS;
use super::finder::FILE_NAME;
use super::settings::field_names;
use crate::host::{self, Host, Kind, Listing};

/// The words that may follow `rayward` in such a name.
const SUFFIXES: [&str; 12] = [
    "yaml", "yml", "json", "jsonc", "json5", "toml", "txt", "rc", "config", "conf", "cfg",
    "settings",
];
/// The keys that show a manifest, a VM cluster file, a baseline or a report, whatever else is
/// beside them.
const OTHER_FILES_KEYS: [&str; 4] = ["apiVersion", "kind", "cluster_name", "findings"];

/// Fails if a directory holds settings under a near name.
pub fn refuse(host: &dyn Host, directory: &Path, listing: &Listing) -> Result<()> {
    let mut names: Vec<_> = listing
        .iter()
        .filter_map(|(name, _)| name.to_str())
        .collect();
    let has_real_file = names.contains(&FILE_NAME);
    names.retain(|name| is_near(name));
    names.sort_unstable();
    for file in names.iter().map(|name| directory.join(name)) {
        let is_file = host.kind(&file).is_ok_and(|kind| kind == Kind::File);
        if !is_file || !holds_settings(&host::read_text(host, &file)?) {
            continue;
        }
        let remedy = if has_real_file {
            format!("move them into the {FILE_NAME} beside it")
        } else if file
            .extension()
            .is_some_and(|extension| extension == "toml")
        {
            format!("rename it to {FILE_NAME}, and write it as YAML")
        } else {
            format!("rename it to {FILE_NAME}")
        };
        bail!(
            "{} holds settings, but is not read under this name; {remedy}",
            file.display()
        );
    }
    Ok(())
}

fn is_near(name: &str) -> bool {
    // The bare name is the program itself.
    if name == FILE_NAME || name == "rayward" {
        return false;
    }
    let name = name.trim_start_matches(['.', '_']);
    let Some((start, rest)) = name.split_at_checked("rayward".len()) else {
        return false;
    };
    let is_suffix = |word: &str| SUFFIXES.iter().any(|it| it.eq_ignore_ascii_case(word));
    let mut words = rest.split(['.', '-', '_', ' ']);
    start.eq_ignore_ascii_case("rayward") && words.all(|word| word.is_empty() || is_suffix(word))
}

/// Whether a text has a key that is, or nearly is, a setting. A CI workflow or a report named after
/// rayward has none.
fn holds_settings(text: &str) -> bool {
    let keys = keys(text);
    if keys
        .iter()
        .any(|key| OTHER_FILES_KEYS.contains(&key.as_str()))
    {
        return false;
    }
    let settings = [field_names::<Settings>(), field_names::<Limits>()].concat();
    let settings = || settings.iter().map(String::as_str).chain(OWN_KEYS);
    keys.iter().any(|key| suggest(key, settings()).is_some())
}

/// The top-level keys of a map in YAML or JSON. Of TOML or broken text, the first word of each
/// line.
fn keys(text: &str) -> Vec<String> {
    match serde_yaml::from_str(text) {
        Ok(serde_yaml::Value::Mapping(map)) => map
            .keys()
            .filter_map(|key| key.as_str())
            .map(str::to_owned)
            .collect(),
        // A list of maps is another tool's file, but TOML's `[limits]` reads as a list of one word.
        Ok(serde_yaml::Value::Sequence(items)) if !items.iter().any(|item| item.is_string()) => {
            Vec::new()
        }
        _ => text.lines().filter_map(first_word).collect(),
    }
}

fn first_word(line: &str) -> Option<String> {
    let start = line.trim_start_matches([' ', '\t', '{', '[', '"', '\'']);
    start
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .next()
        .map(str::to_owned)
}
