//! The results of all files.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use rayward_core::analyze;
use rayward_core::finding::Severity;
use rayward_core::operator::Found;
use rayward_core::report::{Assumed, Diagnostic, FixTrial, Summary};
use rayward_core::sources::Source;
use serde::Serialize;

use super::file::{Checked, Options, Outcome};
use super::made::Made;
use super::{unit, unreadable};
use crate::config::FailOn;
use crate::host::{self, Host};
use crate::input::{Discovery, Input, Inputs, Skip};
use crate::repository::Unit;
use crate::terminal;

/// One run of `check`.
#[derive(Default)]
pub struct Run {
    pub(crate) files: Vec<Checked>,
    pub(crate) skipped: Vec<Skipped>,
    /// The hidden directories that may hold more Ray files than `skipped` names.
    pub(crate) unsearched: Vec<String>,
    /// The settings that were taken from the operator's own files.
    pub(crate) found: Vec<Found>,
    /// Where the operators are, if they differ and so none was used.
    pub(crate) rival_operators: Vec<String>,
    /// How many findings the baseline hid.
    pub(crate) baselined: usize,
    /// The files that could not be read or written, each with the cause.
    pub(crate) failures: Vec<String>,
    /// What `--diff` prints, one patch for each file.
    pub(crate) patches: Vec<Vec<u8>>,
    /// Standard input after `--fix`, if that changed it.
    pub(crate) repaired_stdin: Option<Vec<u8>>,
    /// What `--fix` would make of the findings.
    pub(crate) fix_trial: FixTrial,
    /// What `--fail-on` says, in place of each file's `rayward.yaml`.
    pub(crate) fail_on: Option<FailOn>,
    /// The absolute paths that the command line names, and `-`.
    roots: Vec<PathBuf>,
}

/// A file that was not checked.
#[derive(Serialize)]
pub struct Skipped {
    pub file: String,
    pub reason: Skip,
    /// Whether the report names it. Other files are only counted.
    #[serde(skip)]
    pub has_signs_of_ray: bool,
}

impl From<Checked> for Run {
    fn from(file: Checked) -> Self {
        Self {
            files: vec![file],
            ..Self::default()
        }
    }
}

impl Run {
    /// Checks every file. Notes and failures go to standard error, in the order of the files.
    pub(crate) fn new(
        host: &dyn Host,
        inputs: Inputs,
        units: &[Unit],
        options: Options<'_>,
    ) -> Self {
        let results = unit::check_all(host, &inputs.files, options);
        let unsearched = inputs
            .unsearched
            .iter()
            .map(|directory| host::slashed(directory))
            .collect();
        let mut run = Self {
            unsearched,
            roots: inputs.roots,
            ..Self::default()
        };
        for failure in &inputs.failures {
            run.fail(host, failure);
        }
        for result in results {
            match result {
                Ok(result) => run.add(host, result),
                Err(failure) => run.fail(host, &failure),
            }
        }
        let results = host::map(host, units, |unit| Made::of_unit(host, unit));
        run.add_units(host, units, results);
        run.warn_of_templates(host, &inputs.files);
        run
    }

    /// Replaces the findings of the units, after their files have changed. The counts stay.
    pub(super) fn check_units_again(&mut self, host: &dyn Host, units: &[Unit]) {
        for file in self.files.iter_mut().filter(|file| !file.is_unread) {
            let all = std::mem::take(&mut file.findings);
            file.findings = all.into_iter().filter(|it| file.is_own(it)).collect();
        }
        let results = host::map(host, units, |unit| {
            Made::of_unit(host, unit).map(Made::without_counts)
        });
        self.add_units(host, units, results);
    }

    /// Puts the findings of each unit with the files in which they stand.
    fn add_units(&mut self, host: &dyn Host, units: &[Unit], results: Vec<Result<Made>>) {
        let names = self.files.iter().map(|file| file.name.clone());
        let mut positions: HashMap<_, _> = names.zip(0..).collect();
        let excluded = self.skipped.iter().filter(|it| it.reason == Skip::Excluded);
        let excluded: HashSet<_> = excluded.map(|skipped| skipped.file.clone()).collect();
        for (unit, result) in units.iter().zip(results) {
            let made = match result {
                Ok(made) => made,
                // A missing tool fails every unit that needs it.
                Err(failure) if self.failures.contains(&format!("{failure:#}")) => continue,
                Err(failure) => {
                    self.fail(host, &failure);
                    continue;
                }
            };
            let mut position_of = |input: Input, files: &mut Vec<Checked>| {
                let name = host::slashed(&input.path);
                *positions.entry(name).or_insert_with(|| {
                    files.push(Checked::part(Input {
                        is_part: true,
                        ..input
                    }));
                    files.len() - 1
                })
            };
            let entry = position_of(unit.input(), &mut self.files);
            made.count_in(&mut self.files[entry]);
            for name in made.files.keys().filter(|name| !excluded.contains(*name)) {
                let input = Input {
                    path: name.into(),
                    ..unit.input_named(name)
                };
                let position = position_of(input, &mut self.files);
                made.report_in(&mut self.files[position]);
            }
        }
        self.skipped.retain(|it| !positions.contains_key(&it.file));
    }

    /// Adds a warning for each template or program with signs of Ray.
    fn warn_of_templates(&mut self, host: &dyn Host, inputs: &[Input]) {
        let names = self.skipped.iter().map(|skipped| skipped.file.clone());
        let positions: HashMap<_, _> = names.zip(0..).collect();
        for input in inputs
            .iter()
            .filter(|input| !input.is_stream && !input.is_unrelated())
        {
            let Some(position) = positions.get(&input.name()).copied() else {
                continue;
            };
            let is_template = input.skip == Some(Skip::Template)
                || self.skipped[position].reason == Skip::Template;
            if is_template && let Some(warning) = unreadable::warning(host, input) {
                self.skipped[position].reason = Skip::Template;
                self.skipped[position].has_signs_of_ray = true;
                self.add_faults(host, &warning, input);
            }
        }
    }

    /// Adds what was learnt of the operator.
    pub(crate) fn add_discovery(&mut self, host: &dyn Host, discovery: Discovery) {
        self.found = discovery.found;
        self.rival_operators = discovery.rivals;
        for (faults, input) in &discovery.contradictions {
            self.add_faults(host, faults, input);
        }
    }

    /// Adds the faults of a source without objects, under the settings of `input`.
    fn add_faults(&mut self, host: &dyn Host, source: &Rc<Source>, input: &Input) {
        let mut made = Made::default();
        made.add(source, &analyze(source, input.surroundings(None)));
        for name in made.files.keys() {
            let known = self.files.iter().position(|file| file.name == *name);
            let position = known.unwrap_or_else(|| {
                self.files.push(Checked::unread(input.beside(host, name)));
                self.files.len() - 1
            });
            made.report_in(&mut self.files[position]);
        }
    }

    fn add(&mut self, host: &dyn Host, result: Outcome) {
        if let Some(note) = &result.note {
            terminal::note(host, note);
        }
        match result.verdict {
            Ok(file) => self.files.push(*file),
            Err(skipped) => self.skipped.push(skipped),
        }
    }

    pub(super) fn fail(&mut self, host: &dyn Host, failure: &anyhow::Error) {
        terminal::complain(host, failure);
        self.failures.push(format!("{failure:#}"));
    }

    /// Whether an absolute path, or `-`, is at or below one that the run was given.
    pub(super) fn covers(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// The files that were not checked although they show signs of Ray.
    pub(crate) fn skipped_ray_files(&self) -> impl Iterator<Item = &Skipped> {
        self.skipped
            .iter()
            .filter(|skipped| skipped.has_signs_of_ray)
    }

    /// Every finding, by file and then by line.
    pub(crate) fn findings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.files.iter().flat_map(|file| &file.findings)
    }

    pub(crate) fn count(&self, severity: Severity) -> usize {
        let findings = self.findings();
        findings.filter(|it| it.severity == severity).count()
    }

    /// Whether a finding of a file makes the exit status 1.
    pub(crate) fn is_failed_by(&self, file: &Checked, finding: &Diagnostic) -> bool {
        let fail_on = self.fail_on.unwrap_or(file.input.gate.fail_on);
        fail_on.covers(finding.severity)
    }

    /// Every finding, with its file.
    pub(crate) fn findings_by_file(&self) -> impl Iterator<Item = (&Checked, &Diagnostic)> {
        let files = self.files.iter();
        files.flat_map(|file| file.findings.iter().map(move |finding| (file, finding)))
    }

    pub(crate) fn assumed(&self) -> BTreeSet<Assumed> {
        self.files
            .iter()
            .flat_map(|file| &file.assumed)
            .copied()
            .collect()
    }

    /// The releases that were played with the newest chart, since nothing names a version.
    pub(crate) fn without_version(&self) -> Vec<String> {
        let all = self.files.iter().flat_map(|file| &file.without_version);
        Vec::from_iter(all.cloned().collect::<BTreeSet<_>>())
    }

    pub(crate) fn fixed(&self) -> usize {
        self.files.iter().map(|file| file.fixed).sum()
    }

    pub(crate) fn summary(&self) -> Summary {
        Summary {
            files: self.files.iter().filter(|file| !file.is_unread).count(),
            checked: self.files.iter().map(|file| file.objects).sum(),
            skipped: self.files.iter().map(|file| file.others).sum(),
            errors: self.count(Severity::Error),
            warnings: self.count(Severity::Warning),
        }
    }
}
