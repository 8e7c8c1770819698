//! The manifests that both sides are asked about.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayward_core::catalog::{self, example};
use rayward_core::finding::{Rule, Stage};
use rayward_core::settings::{Kubernetes, Release, Scheduler};
use rayward_core::tree::{Node, Place};
use rayward_core::{Settings, analyze, yaml};
use serde_json::{Value as Json, json};

use crate::tools;

/// A case's first line starts with this if it needs settings.
const SETTINGS: &str = "# settings: ";
/// The names of rules' examples start with this.
const EXAMPLES: &str = "example/";

/// The name of a case that every release gets as it is ends with this.
const AS_WRITTEN: &str = "-as-written";

/// A manifest, and the operator that it meets.
#[derive(Clone, Debug)]
pub struct Case {
    /// Its path below `cases/`, or `example/<rule>/<bad or good>`.
    pub name: String,
    /// The manifest.
    pub text: String,
    settings: Settings,
    /// The version of the API server that it is sent to.
    kubernetes: Kubernetes,
}

impl Case {
    /// Of the settings it keeps those that describe the cluster.
    pub fn new(name: String, text: String, settings: Settings) -> Self {
        let Settings {
            scheduler,
            feature_gates,
            operator,
            namespace,
            ..
        } = settings;
        Self {
            name,
            text,
            kubernetes: tools::KUBERNETES,
            settings: Settings {
                scheduler,
                feature_gates,
                operator,
                namespace,
                ..Settings::default()
            },
        }
    }

    /// Reads a file, with the settings on its first line.
    pub fn read(path: &Path, name: String) -> Result<Self> {
        let text =
            fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let line = text
            .strip_prefix(SETTINGS)
            .and_then(|rest| rest.lines().next());
        let settings = serde_yaml::from_str(line.unwrap_or("{}"))
            .with_context(|| format!("the settings of {name}"))?;
        Ok(Self::new(name, text, settings))
    }

    /// The text of a file that [`Self::read`] takes for this case.
    pub fn file(&self) -> Result<String> {
        if self.settings == Settings::default() {
            return Ok(self.text.clone());
        }
        let mut settings = serde_json::to_value(&self.settings)?;
        let defaults = serde_json::to_value(Settings::default().operator)?;
        if let Some(options) = settings
            .get_mut("operator")
            .and_then(|options| options.as_object_mut())
        {
            options.retain(|name, value| defaults[name] != *value);
        }
        Ok(format!(
            "{SETTINGS}{}\n{}",
            yaml::write_flow(&Node::from_json(&settings, Place::default())),
            self.text
        ))
    }

    /// The same case for another version of Kubernetes.
    pub fn on(&self, kubernetes: Kubernetes) -> Self {
        Self {
            kubernetes,
            ..self.clone()
        }
    }

    /// The settings as the case gives them.
    pub fn given(&self) -> &Settings {
        &self.settings
    }

    /// The settings with nothing left for rayward to guess, since a guess never makes an error.
    pub fn settings(&self, release: Release) -> Settings {
        Settings {
            kuberay: Some(release.into()),
            kubernetes: Some(self.kubernetes),
            scheduler: self.settings.scheduler.or(Some(Scheduler::None)),
            feature_gates: Some(self.settings.feature_gates.clone().unwrap_or_default()),
            ..self.settings.clone()
        }
    }

    /// The manifest that `release` is asked about. The CRDs of 1.3 require `rayStartParams` and would
    /// refuse nearly every case for that alone, so there each group without it gets an empty one.
    pub fn text_for(&self, release: Release) -> String {
        if release > Release::V1_3 || self.name.ends_with(AS_WRITTEN) {
            return self.text.clone();
        }
        let [document] = &yaml::read(&self.text)[..] else {
            return self.text.clone();
        };
        let root = &document.root;
        // Writing the document anew would mend or hide a fault in its YAML.
        let analysis = analyze(&self.text, &self.settings(release));
        if analysis.findings().any(|it| it.rule.stage == Stage::Yaml) {
            return self.text.clone();
        }
        let mut manifest = json!(root);
        for cluster in ["/spec", "/spec/rayClusterSpec", "/spec/rayClusterConfig"] {
            if let Some(head) = manifest.pointer_mut(&format!("{cluster}/headGroupSpec")) {
                add_start_params(head);
            }
            let workers = manifest.pointer_mut(&format!("{cluster}/workerGroupSpecs"));
            for group in workers.and_then(Json::as_array_mut).into_iter().flatten() {
                add_start_params(group);
            }
        }
        yaml::write(&Node::from_json(&manifest, Place::default()))
    }

    /// Whether it comes from a rule's manual rather than from a file.
    pub fn is_example(&self) -> bool {
        self.name.starts_with(EXAMPLES)
    }
}

fn add_start_params(group: &mut Json) {
    if let Some(fields) = group.as_object_mut() {
        fields.entry("rayStartParams").or_insert(json!({}));
    }
}

/// The name of a rule's `bad` or `good` example.
pub fn example_name(rule: &Rule, which: &str) -> String {
    format!("{EXAMPLES}{}/{which}", rule.name)
}

/// The folder of the cases.
pub fn folder() -> PathBuf {
    tools::project("tests/conformance/cases")
}

/// The files in `cases/` and both examples of every rule, sorted by name.
pub fn all() -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for topic in fs::read_dir(folder())? {
        let topic = topic?;
        for file in fs::read_dir(topic.path())? {
            let path = file?.path();
            let name = format!(
                "{}/{}",
                topic.file_name().display(),
                path.file_stem().unwrap_or_default().display()
            );
            cases.push(Case::read(&path, name)?);
        }
    }
    for rule in catalog::all() {
        for (which, part) in [("bad", rule.manual.bad), ("good", rule.manual.good)] {
            let (text, settings) = (
                example::file(&rule.manual, part),
                example::settings(&rule.manual),
            );
            // Another API group may be that of a fork, whose CRDs are not installed here.
            if text.to_lowercase().contains("kind: ray") && text.contains("ray.io/") {
                cases.push(Case::new(example_name(rule, which), text, settings));
            }
        }
    }
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(cases)
}
