//! One `rayward.yaml`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rayward_core::Settings;
use rayward_core::report::Lines;
use rayward_core::yaml;
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::settings::{parse, parse_settings, parse_settings_beside};
use super::{FailOn, Gate, Patterns};

/// The keys of the file that are not the core's settings.
pub(super) const OWN_KEYS: [&str; 7] = [
    "baseline",
    "cluster",
    "exclude",
    "failOn",
    "overrides",
    "prices",
    "tools",
];

/// The file as it is written.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawConfig {
    baseline: Option<PathBuf>,
    cluster: Json,
    exclude: Vec<String>,
    fail_on: Option<FailOn>,
    overrides: Vec<RawOverride>,
    prices: Option<PathBuf>,
    tools: Option<bool>,
    #[serde(flatten)]
    settings: Map<String, Json>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawOverride {
    cluster: Json,
    paths: Vec<String>,
    #[serde(flatten)]
    settings: Map<String, Json>,
}

/// A `rayward.yaml`, or the lack of one, together with the flags.
pub struct Config {
    /// Whether `helm` and `kustomize` may run.
    pub allows_tools: bool,
    /// The absolute path of the price list.
    pub prices: Option<PathBuf>,
    pub gate: Gate,
    exclude: Option<Patterns>,
    base: Json,
    cluster: Vec<PathBuf>,
    overrides: Vec<Override>,
    flags: Json,
    /// The settings of a file that no override is for.
    usual: Arc<Settings>,
}

/// Other settings for some files.
struct Override {
    paths: Patterns,
    settings: Json,
    cluster: Option<Vec<PathBuf>>,
}

impl Config {
    /// The flags alone, which come to `settings`.
    pub(super) fn absent(flags: &Json, settings: Arc<Settings>) -> Self {
        Self {
            allows_tools: true,
            prices: None,
            gate: Gate::default(),
            exclude: None,
            base: Map::new().into(),
            cluster: Vec::new(),
            overrides: Vec::new(),
            flags: flags.clone(),
            usual: settings,
        }
    }

    /// The text of a file in the absolute `directory`, under the flags.
    pub(super) fn parse(text: &str, directory: &Path, flags: &Json) -> Result<Self> {
        let raw = RawConfig::parse(text)?;
        let base = Json::from(raw.settings);
        parse_settings_beside(&base, &OWN_KEYS)?;
        let mut overrides = Vec::new();
        for (index, entry) in raw.overrides.into_iter().enumerate() {
            let name = || format!("`overrides[{index}]`");
            let settings = Json::from(entry.settings);
            parse_settings_beside(&settings, &["cluster", "paths"]).with_context(name)?;
            ensure!(
                !entry.paths.is_empty(),
                "{} needs `paths`, the files that it is for",
                name()
            );
            overrides.push(Override {
                paths: patterns(directory, &entry.paths),
                settings,
                cluster: cluster_paths(directory, &entry.cluster).with_context(name)?,
            });
        }
        Ok(Self {
            allows_tools: raw.tools.unwrap_or(true),
            prices: raw.prices.map(|path| directory.join(path)),
            gate: Gate {
                fail_on: raw.fail_on.unwrap_or_default(),
                baseline: raw.baseline.map(|path| directory.join(path).into()),
            },
            exclude: (!raw.exclude.is_empty()).then(|| patterns(directory, &raw.exclude)),
            usual: layered([&base, flags])?,
            base,
            cluster: cluster_paths(directory, &raw.cluster)?.unwrap_or_default(),
            overrides,
            flags: flags.clone(),
        })
    }

    /// Whether `exclude` names an absolute path.
    pub fn excludes(&self, path: &Path, is_directory: bool) -> bool {
        self.exclude
            .as_ref()
            .is_some_and(|patterns| patterns.cover(path, is_directory))
    }

    /// The settings of the file at an absolute path.
    pub fn settings(&self, file: &Path) -> Result<Arc<Settings>> {
        let mut overrides = self
            .overrides_for(file)
            .map(|entry| &entry.settings)
            .peekable();
        if overrides.peek().is_none() {
            return Ok(self.usual.clone());
        }
        layered(
            [&self.base]
                .into_iter()
                .chain(overrides)
                .chain([&self.flags]),
        )
    }

    /// The absolute paths that `cluster` names for such a file. The last override that has the key
    /// wins, as for every list.
    pub fn cluster(&self, file: &Path) -> &[PathBuf] {
        let overridden = self
            .overrides_for(file)
            .rev()
            .find_map(|entry| entry.cluster.as_ref());
        overridden.unwrap_or(&self.cluster)
    }

    fn overrides_for<'a>(&'a self, file: &Path) -> impl DoubleEndedIterator<Item = &'a Override> {
        self.overrides
            .iter()
            .filter(move |entry| entry.paths.cover(file, false))
    }
}

impl RawConfig {
    fn parse(text: &str) -> Result<Self> {
        let mut yaml: serde_yaml::Value =
            serde_yaml::from_str(text).map_err(|error| explain_syntax_error(text, error))?;
        yaml.apply_merge()?;
        match serde_json::to_value(yaml)? {
            Json::Null => Ok(Self::default()),
            json @ Json::Object(_) => parse(&json, &[]),
            _ => bail!("it must be a map of settings, such as `kuberay: \"1.8\"`"),
        }
    }
}

/// The core's reader names the cause of a syntax error, such as a tab or a non-breaking space.
fn explain_syntax_error(text: &str, error: serde_yaml::Error) -> anyhow::Error {
    let Err(fault) = yaml::embedded(text) else {
        return error.into();
    };
    let line = Lines::new(text).region(fault.range.into()).line;
    match fault.help {
        Some(help) => anyhow!("line {line}: {}; {help}", fault.message),
        None => anyhow!("line {line}: {}", fault.message),
    }
}

/// The value of a `cluster` key, which is one path or a list. `None` if it has none.
fn cluster_paths(directory: &Path, value: &Json) -> Result<Option<Vec<PathBuf>>> {
    let entries = match value {
        Json::Null => return Ok(None),
        Json::Array(entries) => entries,
        single => std::slice::from_ref(single),
    };
    let mut paths = Vec::new();
    for entry in entries {
        let Some(path) = entry.as_str().filter(|path| !path.is_empty()) else {
            bail!("`cluster` must be a path or a list of paths");
        };
        paths.push(directory.join(path));
    }
    Ok(Some(paths))
}

fn patterns(directory: &Path, lines: &[String]) -> Patterns {
    Patterns::new(directory, lines.iter().map(|line| anchored(line)))
}

/// `./old` means `/old`, although Git would never match it.
fn anchored(pattern: &str) -> &str {
    if pattern.starts_with("./") {
        &pattern[1..]
    } else {
        pattern
    }
}

fn layered<'a>(layers: impl IntoIterator<Item = &'a Json>) -> Result<Arc<Settings>> {
    let mut json = Json::Null;
    for layer in layers {
        json_patch::merge(&mut json, layer);
    }
    parse_settings(&json).map(Arc::new)
}
