//! `--fix` and `--diff` for the findings of overlays and releases, in the files that they are made
//! from.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayward_core::report::{Diagnostic, Fixed, Texts, fix_sources};

use super::made::Made;
use super::repair::{carry_out, has_lone_carriage_return};
use super::{Action, Baselines, Repairs, Run};
use crate::config::SettingsArgs;
use crate::host::{self, Host};
use crate::input::{Clusters, Source};
use crate::repository::{self, Edited, Unit};

/// Generators say so in a comment at the top of what they write.
const GENERATED_MARK: &str = "DO NOT EDIT";
const HEADER_LINES: usize = 5;

/// The repairs of one run's units.
pub struct SourceRepairs<'a> {
    pub repairs: Repairs,
    pub units: &'a [Unit],
    pub settings: &'a SettingsArgs,
    pub clusters: &'a mut Clusters,
}

impl SourceRepairs<'_> {
    /// Repairs the findings that the baseline does not hide, and brings the run up to date.
    pub fn apply(
        &mut self,
        host: &dyn Host,
        run: &mut Run,
        baselines: &Baselines,
        patched: &mut HashSet<PathBuf>,
    ) {
        if self.units.is_empty() {
            return;
        }
        // A file that has been rewritten has only its own findings left.
        if run.fixed() > 0 {
            run.check_units_again(host, self.units);
        }
        let texts = match self.fixed_texts(host, run, baselines) {
            Ok(texts) => texts,
            Err(failure) => return run.fail(host, &failure),
        };
        for index in 0..run.files.len() {
            let file = &run.files[index];
            let Some(fixed) = texts.get(&file.name) else {
                continue;
            };
            let change = self.repairs.change(host, file, fixed);
            let done = change.and_then(|change| carry_out(host, run, index, change, patched));
            if let Err(failure) = done {
                run.fail(host, &failure);
            }
        }
        if self.repairs.action == Action::Write && !texts.is_empty() {
            run.check_units_again(host, self.units);
        }
    }

    /// The new texts of the files that the fixes change.
    fn fixed_texts(
        &mut self,
        host: &dyn Host,
        run: &mut Run,
        baselines: &Baselines,
    ) -> Result<Texts> {
        let known = baselines.known(host, &run.files);
        let mut texts = Texts::new();
        // A fix may shift a path, and one may follow another, so findings are known by their lines.
        let mut due = HashSet::new();
        let mut hidden = HashSet::new();
        for (index, file) in run.files.iter_mut().enumerate() {
            for (number, finding) in file.findings.iter().enumerate() {
                if known.contains(&(index, number)) {
                    hidden.insert((file.name.clone(), finding.region.line, finding.rule));
                } else if !file.is_own(finding) && finding.fix.is_some() && may_edit(&file.text) {
                    due.insert((file.name.clone(), finding.region.line));
                    texts
                        .entry(file.name.clone())
                        .or_insert_with(|| Fixed::unchanged(&file.text));
                }
            }
            if texts.contains_key(&file.name) {
                file.encoding = Some(Source::read(host, &file.input.path)?.encoding);
            }
        }
        if texts.is_empty() {
            return Ok(texts);
        }

        // These files may reach overlays and releases that the run was not given.
        let mut units = self.units.to_vec();
        if self.settings.chart.is_none() {
            let files: Vec<_> = texts.keys().map(PathBuf::from).collect();
            let mut all = repository::units_with(host, &files, self.settings, self.clusters)?;
            all.retain(|unit| !units.iter().any(|checked| checked.is_same(unit)));
            units.extend(all);
        }
        let check = |texts: &Texts| {
            let files = texts.iter();
            let edited = Edited::new(host, files.map(|(name, it)| (Path::new(name), &*it.text)));
            let mut findings = Vec::new();
            for made in host::map(host, &units, |unit| Made::of_unit(&edited, unit)) {
                findings.extend(made.ok()?.findings);
            }
            Some(findings)
        };
        let is_wanted = |finding: &Diagnostic| {
            let line = finding.region.line;
            due.contains(&(finding.file.clone(), line))
                && !hidden.contains(&(finding.file.clone(), line, finding.rule))
        };
        let mut fixed = fix_sources(texts, self.repairs.which, &is_wanted, &check);
        fixed.retain(|_, fixed| fixed.applied > 0);
        Ok(fixed)
    }
}

fn may_edit(text: &str) -> bool {
    let mut header = text.lines().take(HEADER_LINES);
    !header.any(|line| line.contains(GENERATED_MARK)) && !has_lone_carriage_return(text)
}
