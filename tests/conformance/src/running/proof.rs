//! What must be observed for each rule, and what was.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use rayward_core::catalog::{self, example};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::sandbox::RayImage;
use super::scene::Scene;
use crate::kuberay::objects::digest;
use crate::tools;

/// Answers, by question.
pub type Answers = BTreeMap<String, String>;

/// One of a rule's examples, and what its page promises of it.
pub struct Trial {
    /// The rule's name.
    pub rule: &'static str,
    /// `<rule>/bad` or `<rule>/good`.
    pub name: String,
    /// The example as it is rendered.
    pub scene: Scene,
    /// What must be observed.
    pub expected: Answers,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Proof {
    bad: Answers,
    good: Answers,
}

/// Both trials of each rule in `proofs.yaml`.
pub fn trials() -> Result<Vec<Trial>> {
    let text = fs::read_to_string(tools::project("tests/conformance/running/proofs.yaml"))?;
    let proofs: BTreeMap<String, Proof> = serde_yaml::from_str(&text)?;
    let mut trials = Vec::new();
    for (name, proof) in proofs {
        let rule = catalog::find(&name).map_err(anyhow::Error::msg)?;
        let manual = &rule.manual;
        for (which, part, expected) in [
            ("bad", manual.bad, proof.bad),
            ("good", manual.good, proof.good),
        ] {
            let name = format!("{name}/{which}");
            let scene = Scene::of(&example::file(manual, part), &example::settings(manual))
                .with_context(|| format!("cannot run {name}"))?;
            trials.push(Trial {
                rule: rule.name,
                name,
                scene,
                expected,
            });
        }
    }
    Ok(trials)
}

impl Trial {
    /// The releases of Ray that it runs.
    pub fn releases(&self) -> BTreeSet<&str> {
        let images = self.scene.images().into_iter().filter_map(RayImage::parse);
        images.map(|image| image.release).collect()
    }

    fn scene_digest(&self) -> String {
        digest(&json!(self.scene).to_string())
    }
}

/// `recorded.jsonl`: what Ray did in each trial.
pub struct Recording(BTreeMap<String, Line>);

#[derive(Serialize, Deserialize)]
struct Line {
    example: String,
    /// A digest of the scene that was run.
    scene: String,
    observed: Answers,
}

fn path() -> PathBuf {
    tools::project("tests/conformance/running/recorded.jsonl")
}

impl Recording {
    /// Reads the lines of these trials.
    pub fn load(trials: &[Trial]) -> Result<Self> {
        let mut lines = BTreeMap::new();
        for text in fs::read_to_string(path())?.lines() {
            let line: Line = serde_json::from_str(text)?;
            if trials.iter().any(|trial| trial.name == line.example) {
                lines.insert(line.example.clone(), line);
            }
        }
        Ok(Self(lines))
    }

    /// Why the recording does not bear a trial out, if it does not.
    pub fn complaint(&self, trial: &Trial) -> Option<String> {
        let Some(line) = self.0.get(&trial.name) else {
            return Some("it has not been run".into());
        };
        if line.scene != trial.scene_digest() {
            return Some("its Pods or its config have changed since it was run".into());
        }
        let (expected, observed) = (&trial.expected, &line.observed);
        (observed != expected).then(|| format!("expected {expected:?}, but observed {observed:?}"))
    }

    /// Keeps the answers to the trial's own questions.
    pub fn set(&mut self, trial: &Trial, answers: &Answers) {
        let mut observed = answers.clone();
        observed.retain(|question, _| trial.expected.contains_key(question));
        let line = Line {
            example: trial.name.clone(),
            scene: trial.scene_digest(),
            observed,
        };
        self.0.insert(trial.name.clone(), line);
    }

    /// Writes the file.
    pub fn save(&self) -> Result<()> {
        let mut text = String::new();
        for line in self.0.values() {
            text += &serde_json::to_string(line)?;
            text.push('\n');
        }
        Ok(fs::write(path(), text)?)
    }
}
