//! Findings that a repository has chosen to live with.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayward_core::report::Diagnostic;
use serde::{Deserialize, Serialize};

use super::Run;
use crate::host::{self, Host};

const VERSION: u64 = 1;

/// How many findings are known under each key.
#[derive(Default)]
pub struct Baseline(BTreeMap<Key, usize>);

/// What a finding is known by. It holds no line and no message, so that it survives edits and new releases.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key {
    /// `Kind/name`, or the file of an object that has no name.
    object: String,
    rule: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    group: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    count: usize,
}

#[derive(Serialize, Deserialize)]
struct Stored<Findings> {
    version: u64,
    findings: Findings,
}

impl Key {
    fn of(finding: &Diagnostic) -> Self {
        let object = finding.object.clone().unwrap_or_else(|| finding.file.trim_start_matches("./").to_owned());
        Self { object, rule: finding.rule.to_owned(), group: finding.group.clone() }
    }
}

impl Baseline {
    /// Every finding of a run.
    pub fn of(run: &Run) -> Self {
        run.findings().map(|finding| Entry { key: Key::of(finding), count: 1 }).collect()
    }

    pub fn read(host: &dyn Host, file: &Path) -> Result<Self> {
        Self::parse(&host::read_text(host, file)?)
            .with_context(|| format!("{} is not a usable baseline", file.display()))
    }

    fn parse(text: &str) -> Result<Self> {
        let Stored { version, .. } = serde_json::from_str::<Stored<Option<serde::de::IgnoredAny>>>(text)?;
        ensure!(version == VERSION, "it has version {version}, and this rayward reads version {VERSION}");
        Ok(serde_json::from_str::<Stored<Vec<Entry>>>(text)?.findings.into_iter().collect())
    }

    pub fn write(&self, host: &dyn Host, file: &Path) -> Result<()> {
        let findings: Vec<_> = self.0.iter().map(|(key, count)| Entry { key: key.clone(), count: *count }).collect();
        let text = serde_json::to_string_pretty(&Stored { version: VERSION, findings })? + "\n";
        host.replace(file, text.as_bytes()).map_err(|error| host::failure("write", file, &error))
    }

    /// Takes the known findings out of a run. Of more than were known under one key, the later ones stay.
    pub fn hide(mut self, run: &mut Run) {
        for file in &mut run.files {
            file.findings.retain(|finding| {
                let Some(left) = self.0.get_mut(&Key::of(finding)).filter(|left| **left > 0) else { return true };
                *left -= 1;
                run.baselined += 1;
                false
            });
        }
    }
}

impl FromIterator<Entry> for Baseline {
    fn from_iter<T: IntoIterator<Item = Entry>>(entries: T) -> Self {
        let mut baseline = Self::default();
        for Entry { key, count } in entries {
            let known = baseline.0.entry(key).or_default();
            *known = known.saturating_add(count);
        }
        baseline
    }
}
