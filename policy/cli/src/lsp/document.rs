//! An open document, analysed under the settings of its file.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lsp_types::Uri;
use rayward_core::analysis::{Content, InputText, Surroundings};
use rayward_core::index::Index;
use rayward_core::report::{Diagnostic, diagnostics};
use rayward_core::{Analysis, Settings, analyze};

use super::releases::Releases;
use crate::check::Baseline;
use crate::config::Gate;
use crate::host::{self, Host};
use crate::input::Input;

pub struct Document {
    pub uri: Uri,
    /// Its file, unless it has never been saved.
    pub path: Option<PathBuf>,
    pub text: String,
    pub analysis: Analysis,
    pub findings: Vec<Diagnostic>,
    /// The findings that the baseline hides.
    pub baselined: Vec<Diagnostic>,
    pub releases: Releases,
    /// What its neighbours call it.
    name: String,
    /// Its settings and its cluster. They are the defaults if `failure` says why.
    input: Input,
    failure: Option<String>,
    /// The objects of its directory, once it has been checked among them.
    unit: Option<Index>,
}

impl Document {
    /// Checks a text on its own.
    pub fn new(uri: Uri, path: Option<PathBuf>, text: String, input: Result<Input>) -> Self {
        let mut document = Self {
            name: path
                .as_deref()
                .map_or_else(|| uri.as_str().to_owned(), host::slashed),
            uri,
            path,
            text,
            analysis: Analysis::default(),
            findings: Vec::new(),
            baselined: Vec::new(),
            releases: Releases::default(),
            failure: input.as_ref().err().map(|error| format!("{error:#}")),
            input: input.unwrap_or_default(),
            unit: None,
        };
        document.check();
        document
    }

    /// Checks it again, if the other files of its directory make a difference.
    pub fn check_among(&mut self, unit: Index) {
        let makes_a_difference = self.analysis.questions.are_answered_in(&unit, &self.name);
        self.unit = Some(unit);
        if makes_a_difference {
            self.check();
        }
    }

    /// Adds the findings that the chart's releases have in it.
    pub fn check_releases(&mut self, host: &dyn Host, mut releases: Releases) {
        releases.find_places(host, self);
        let mut findings = releases.check(host, self, &self.text);
        findings.retain(|finding| finding.file == self.name);
        // Where variables are substituted, its own resources are among what is made.
        findings.retain(|made| {
            let mut own = self.findings.iter();
            !own.any(|it| it.rule == made.rule && it.region.span == made.region.span)
        });
        self.findings.extend(findings);
        self.releases = releases;
    }

    pub fn gate(&self) -> &Gate {
        &self.input.gate
    }

    pub fn hide_known(&mut self, host: &dyn Host, baseline: &Baseline) {
        self.baselined = baseline.take_known(host, &self.input, &self.text, &mut self.findings);
    }

    /// Whether the baseline hides a finding of this rule at this path.
    pub fn is_baselined(&self, rule: &str, path: &str) -> bool {
        let mut hidden = self.baselined.iter();
        hidden.any(|finding| finding.rule == rule && finding.path == path)
    }

    /// Its file, if that exists.
    pub fn saved_path(&self, host: &dyn Host) -> Option<&Path> {
        self.path.as_deref().filter(|path| host.kind(path).is_ok())
    }

    fn check(&mut self) {
        self.analysis = analyze(self.as_input(), self.surroundings());
        if self.is_ours() {
            self.findings = diagnostics(&self.analysis, &self.text, &self.name);
        }
    }

    /// Whether it is neither excluded nor a patch, and its settings could be read.
    pub fn is_applied(&self) -> bool {
        self.failure.is_none() && self.input.skip.is_none()
    }

    /// Whether a directory walk would check it. Of other files the server says nothing.
    pub fn is_ours(&self) -> bool {
        self.is_applied() && self.analysis.content == Content::Ray
    }

    /// Whether it holds values for KubeRay's chart.
    pub fn has_values(&self) -> bool {
        self.releases.values().next().is_some()
    }

    /// Whether its findings may depend on other files.
    pub fn has_questions(&self) -> bool {
        self.is_ours() && !self.analysis.questions.is_empty()
    }

    /// Why `rayward.yaml` or the cluster could not be used for a Ray manifest.
    pub fn bad_settings(&self) -> Option<&str> {
        if self.analysis.content != Content::Ray {
            return None;
        }
        self.failure.as_deref()
    }

    pub fn settings(&self) -> &Settings {
        &self.input.settings
    }

    pub fn as_input(&self) -> InputText<'_> {
        InputText {
            name: &self.name,
            text: &self.text,
            is_found: false,
        }
    }

    pub fn surroundings(&self) -> Surroundings<'_> {
        self.input.surroundings(self.unit.as_ref())
    }
}
