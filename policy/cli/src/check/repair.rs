//! `--fix` and `--diff`.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayward_core::analysis::Item;
use rayward_core::analyze;
use rayward_core::finding::Finding;
use rayward_core::report::{Diagnostic, FixTrial, Fixed, Fixes, fix_only, fix_with_releases};

use super::baseline::Position;
use super::{Baselines, Checked, Run, patch};
use crate::host::{self, Host};
use crate::input::is_stdin;
use crate::terminal;

/// Which fixes to make, and what to do with them.
#[derive(Clone, Copy)]
pub struct Repairs {
    pub which: Fixes,
    pub action: Action,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Change the files.
    Write,
    /// Make patches that git applies.
    Patch,
    /// Make patches for a person to read, whatever the encoding and the place of the file.
    Show,
}

/// What becomes of one file.
pub(super) enum Change {
    /// New bytes in place of the old ones, and the findings that are left in them.
    Rewrite {
        old: Vec<u8>,
        new: Vec<u8>,
        left: Box<Checked>,
    },
    Patch {
        target: PathBuf,
        patch: Vec<u8>,
    },
}

impl Repairs {
    /// Repairs the findings of a run that the baseline does not hide, and brings the run up to
    /// date. Returns the files for which it has made a patch.
    pub fn apply(self, host: &dyn Host, run: &mut Run, baselines: &Baselines) -> HashSet<PathBuf> {
        // No fix is made in such a text, and its findings do not say why.
        for file in &run.files {
            if has_lone_carriage_return(&file.text) {
                let why = "a line ends in a lone CR; save it with LF or CRLF";
                terminal::note(host, &format!("cannot fix {}: {why}", file.name));
            }
        }
        let known = baselines.known(host, &run.files);
        let numbered: Vec<_> = run.files.iter().enumerate().collect();
        let changes = host::map(host, &numbered, |(index, file)| {
            let fixed = fixed(
                file,
                &file.text,
                self.which,
                &Baselined::new(file, *index, &known),
            )?;
            Some(self.change(host, file, &fixed))
        });
        // One after the other, since links may give one file several names.
        let mut patched = HashSet::new();
        for (index, change) in changes.into_iter().enumerate() {
            let Some(change) = change else { continue };
            let done = change.and_then(|change| carry_out(host, run, index, change, &mut patched));
            if let Err(failure) = done {
                run.fail(host, &failure);
            }
        }
        patched
    }

    pub(super) fn change(self, host: &dyn Host, file: &Checked, fixed: &Fixed) -> Result<Change> {
        let Checked {
            name,
            text,
            input,
            encoding,
            ..
        } = file;
        let encode = |text| {
            encoding
                .and_then(|encoding| encoding.encode(text))
                .with_context(|| {
                    format!(
                        "cannot fix {name}: it has bytes that are not valid text, and writing it \
                         would destroy them"
                    )
                })
        };
        let old = encode(text)?;
        let new = encode(&fixed.text)?;
        match self.action {
            Action::Write => {
                let again = check_again(file, &fixed.text);
                let left = Checked {
                    // These include those of the units for which the file stands.
                    objects: again.objects.max(file.objects),
                    assumed: &again.assumed | &file.assumed,
                    fixed: file.fixed + fixed.applied,
                    without_version: file.without_version.clone(),
                    input: input.clone(),
                    encoding: *encoding,
                    is_found: file.is_found,
                    unit: file.unit.clone(),
                    ..again
                };
                Ok(Change::Rewrite {
                    old,
                    new,
                    left: Box::new(left),
                })
            }
            Action::Patch => {
                let target = if is_stdin(&input.path) {
                    input.name().into()
                } else {
                    patch::target(host, &input.path)?
                };
                Ok(Change::Patch {
                    patch: patch::unified(&target, &old, &new),
                    target,
                })
            }
            Action::Show => {
                let patch = patch::unified(Path::new(name), text.as_bytes(), fixed.text.as_bytes());
                Ok(Change::Patch {
                    patch,
                    target: name.into(),
                })
            }
        }
    }
}

/// The file's own findings in a new text.
fn check_again(file: &Checked, text: &str) -> Checked {
    if file.input.is_part {
        return Checked::part(file.input.clone());
    }
    let surroundings = file.input.surroundings(file.unit.as_deref());
    match &file.chart {
        Some(chart) => Checked::with_releases(file.with_text(text), surroundings, chart),
        None => Checked::new(
            &file.name,
            text,
            &analyze(file.with_text(text), surroundings),
        ),
    }
}

/// Makes the repairs in memory, to learn how many of them the closing lines may promise.
pub fn try_fixes(host: &dyn Host, run: &Run, baselines: &Baselines) -> FixTrial {
    // Trying these would take further runs of helm and kustomize.
    let has_fix_in_source = |file: &Checked| {
        let mut made = file.findings.iter().filter(|it| !file.is_own(it));
        made.any(|finding| finding.fix.is_some())
    };
    if run.files.iter().any(has_fix_in_source) {
        return FixTrial::TooLarge;
    }
    let fixable: Vec<_> = run
        .files
        .iter()
        .enumerate()
        .filter(|(_, file)| file.has_fixes())
        .collect();
    if fixable.is_empty() {
        return FixTrial::Made { safe: 0, all: 0 };
    }
    let bytes: usize = fixable.iter().map(|(_, file)| file.text_length()).sum();
    if bytes > FixTrial::MOST_BYTES || fixable.iter().any(|(_, file)| file.is_text_partial) {
        return FixTrial::TooLarge;
    }
    let known = baselines.known(host, &run.files);
    let count = |which| {
        let counts = host::map(host, &fixable, |(index, file)| {
            let baselined = Baselined::new(file, *index, &known);
            let fixed = fixed(file, &file.text_again(host), which, &baselined)?;
            // A file with bytes that are no text is never written.
            file.encoding?.encode(&fixed.text)?;
            Some(fixed.applied)
        });
        counts.into_iter().flatten().sum()
    };
    let safe = count(Fixes::Safe);
    let has_guesses = run
        .findings()
        .filter_map(|finding| finding.fix.as_ref())
        .any(|fix| !fix.safe);
    let all = if has_guesses { count(Fixes::All) } else { safe };
    FixTrial::Made { safe, all }
}

/// The text of a file after its fixes, if they change it.
fn fixed(file: &Checked, old: &str, which: Fixes, baselined: &Baselined<'_>) -> Option<Fixed> {
    if !file.has_fixes() {
        return None;
    }
    let is_wanted = |item: &Item, finding: &Finding| !baselined.hides(item, finding);
    let surroundings = file.input.surroundings(file.unit.as_deref());
    let text = file.with_text(old);
    let fixed = match &file.chart {
        Some(chart) => {
            let is_new = |finding: &Diagnostic| {
                let at_path = (finding.document, finding.rule, finding.path.as_str());
                !baselined.paths.contains(&at_path)
            };
            fix_with_releases(text, surroundings, chart, which, &is_wanted, &is_new)
        }
        None => fix_only(text, surroundings, which, &is_wanted),
    };
    (fixed.text != old).then_some(fixed)
}

pub(super) fn has_lone_carriage_return(text: &str) -> bool {
    text.split('\r').skip(1).any(|rest| !rest.starts_with('\n'))
}

pub(super) fn carry_out(
    host: &dyn Host,
    run: &mut Run,
    index: usize,
    change: Change,
    patched: &mut HashSet<PathBuf>,
) -> Result<()> {
    let path = &run.files[index].input.path;
    match change {
        Change::Rewrite { old, new, left } => {
            if is_stdin(path) {
                run.repaired_stdin = Some(new);
            } else {
                host::rewrite(host, path, Some(&old), &new)?;
            }
            run.files[index] = *left;
        }
        Change::Patch { target, patch } => {
            if is_stdin(path) {
                terminal::note(
                    host,
                    "git cannot apply a patch to standard input; `--fix -` gives the repaired text",
                );
            }
            // A second patch for one file would not apply after the first.
            if patched.insert(target) {
                run.patches.push(patch);
            }
        }
    }
    Ok(())
}

/// A finding's document and rule, and its path or its group.
type FindingKey<'a, T> = (usize, &'a str, T);

/// The findings of one file that the baseline hides. It knows them again after other fixes have
/// changed the text.
#[derive(Default)]
struct Baselined<'a> {
    paths: HashSet<FindingKey<'a, &'a str>>,
    groups: HashSet<FindingKey<'a, Option<&'a str>>>,
    new_paths: HashSet<FindingKey<'a, &'a str>>,
}

impl<'a> Baselined<'a> {
    fn new(file: &'a Checked, index: usize, known: &BTreeSet<Position>) -> Self {
        let mut baselined = Self::default();
        for (number, finding) in file.findings.iter().enumerate() {
            let at_path = (finding.document, finding.rule, finding.path.as_str());
            if known.contains(&(index, number)) {
                baselined.paths.insert(at_path);
                baselined
                    .groups
                    .insert((finding.document, finding.rule, finding.group.as_deref()));
            } else {
                baselined.new_paths.insert(at_path);
            }
        }
        baselined
    }

    fn hides(&self, item: &Item, finding: &Finding) -> bool {
        let path = finding.place.to_string();
        let at_path = (item.document, finding.rule.name, path.as_str());
        let in_group = (
            item.document,
            finding.rule.name,
            item.group_at(&finding.place),
        );
        // Another fix may have shifted the path. So the group counts too, unless the finding is one
        // of the new ones.
        self.paths.contains(&at_path)
            || (self.groups.contains(&in_group) && !self.new_paths.contains(&at_path))
    }
}
