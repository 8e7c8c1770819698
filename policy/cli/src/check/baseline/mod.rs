//! Findings that a repository has chosen to live with.

mod entry;
mod file;
mod moves;
mod version1;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rayward_core::report::Diagnostic;

pub(crate) use self::file::Baseline;
use self::file::{Found, Recorded};
use super::file::ObjectName;
use super::{Checked, Run};
use crate::config::GateArgs;
use crate::host::Host;
use crate::input::Input;

/// The index of a file in a run, and that of a finding in the file.
pub(super) type Position = (usize, usize);

/// The baselines of a run: the one that `--baseline` names, or that of each `rayward.yaml`.
#[derive(Default)]
pub struct Baselines(Vec<Baseline>);

impl Baselines {
    pub fn open(host: &dyn Host, run: &Run, flags: &GateArgs) -> Result<Self> {
        let read = |file: &Path| {
            if flags.update_baseline {
                return Baseline::read_for_update(host, file);
            }
            Baseline::read(host, file)
        };
        if flags.no_baseline {
            return Ok(Self::default());
        }
        if let Some(file) = &flags.baseline {
            return Ok(Self(vec![read(file)?]));
        }

        let gates = run.files.iter().map(|file| &file.input.gate);
        let files: BTreeSet<&Path> = gates.filter_map(|gate| gate.baseline.as_deref()).collect();
        ensure!(
            !flags.update_baseline || !files.is_empty() || run.files.is_empty(),
            "`--update-baseline` needs `--baseline FILE`, or `baseline:` in rayward.yaml"
        );
        let mut baselines = Vec::new();
        for file in files {
            let mut baseline = read(file)
                .context("rayward.yaml names a baseline, which `--update-baseline` writes")?;
            baseline.is_configured = true;
            baselines.push(baseline);
        }
        Ok(Self(baselines))
    }

    /// Records the findings of a run in each.
    pub fn update(&mut self, host: &dyn Host, run: &Run) -> Result<()> {
        let mut all = self.0.iter_mut();
        all.try_for_each(|baseline| baseline.update(host, run))
    }

    /// Takes the known findings out of a run.
    pub fn hide(&self, host: &dyn Host, run: &mut Run) {
        let known = self.known(host, &run.files);
        run.baselined = known.len();
        for (index, file) in run.files.iter_mut().enumerate() {
            let mut positions = (0..).map(|number| (index, number));
            file.findings
                .retain(|_| positions.next().is_none_or(|at| !known.contains(&at)));
        }
    }

    /// The findings that their entries cover.
    pub(super) fn known(&self, host: &dyn Host, files: &[Checked]) -> BTreeSet<Position> {
        let each = self.0.iter().map(|baseline| baseline.known(host, files));
        each.flatten().collect()
    }
}

impl Baseline {
    /// Takes the known findings of one text out of `findings`, and returns them.
    pub(crate) fn take_known(
        &self,
        host: &dyn Host,
        input: &Input,
        text: &str,
        findings: &mut Vec<Diagnostic>,
    ) -> Vec<Diagnostic> {
        let mut file = Checked::part(input.clone());
        if findings.iter().any(|it| !it.rendered_by.is_empty()) {
            let source = rayward_core::sources::Source::written(&file.name, text);
            file.written_objects = ObjectName::of_documents(&source);
        }
        file.findings = std::mem::take(findings);
        let known = self.known(host, std::slice::from_ref(&file));
        let mut taken = Vec::new();
        for (number, finding) in file.findings.into_iter().enumerate() {
            if known.contains(&(0, number)) {
                taken.push(finding);
            } else {
                findings.push(finding);
            }
        }
        taken
    }
}
