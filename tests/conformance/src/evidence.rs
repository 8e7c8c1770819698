//! Which rules a recorded run has shown. The rules' pages say so from the table that this writes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use rayward_core::catalog;
use rayward_core::settings::Release;

use crate::kuberay::verdict::Verdict;
use crate::kuberay::{self, case};
use crate::running::proof;
use crate::tools;

/// The table that the core reads.
pub fn path() -> PathBuf {
    tools::project("policy/core/src/catalog/evidence.tsv")
}

/// Writes the table anew.
pub fn write() -> Result<()> {
    Ok(fs::write(path(), table()?)?)
}

/// A line for each rule whose examples went as its page says, with what they ran on.
pub fn table() -> Result<String> {
    let mut judges = shown_by_kuberay()?;
    judges.extend(shown_by_ray()?);
    let lines = judges
        .iter()
        .map(|(rule, judge)| format!("{rule}\t{judge}\n"));
    Ok(lines.collect())
}

/// The rules whose bad example some release refuses at their stage, while it accepts the good one.
fn shown_by_kuberay() -> Result<BTreeMap<&'static str, String>> {
    let cases = case::all()?;
    let recording = kuberay::recording::Recording::load(&cases)?;
    let mut judges = BTreeMap::new();
    for rule in catalog::all() {
        let Some(refusal) = Verdict::predicted_by(rule.stage) else {
            continue;
        };
        let verdict = |which, release| {
            let name = case::example_name(rule, which);
            let case = cases.iter().find(|case| case.name == name)?;
            Some(recording.get(case, release)?.verdict())
        };
        let shows = |release: &&Release| {
            verdict("bad", **release) == Some(refusal)
                && verdict("good", **release) == Some(Verdict::Accepted)
        };
        if let Some(release) = Release::ALL.iter().rfind(shows) {
            judges.insert(rule.name, format!("an API server with KubeRay {release}"));
        }
    }
    Ok(judges)
}

fn shown_by_ray() -> Result<BTreeMap<&'static str, String>> {
    let trials = proof::trials()?;
    let recording = proof::Recording::load(&trials)?;
    let mut judges = BTreeMap::new();
    for pair in trials.chunk_by(|one, next| one.rule == next.rule) {
        if pair
            .iter()
            .all(|trial| recording.complaint(trial).is_none())
        {
            let releases: BTreeSet<_> = pair.iter().flat_map(proof::Trial::releases).collect();
            let releases = Vec::from_iter(releases).join(" and ");
            judges.insert(pair[0].rule, format!("Ray {releases}"));
        }
    }
    Ok(judges)
}
