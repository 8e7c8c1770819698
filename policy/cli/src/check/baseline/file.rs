//! One baseline file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayward_core::finding::count;
use rayward_core::yaml;
use serde::{Deserialize, Serialize};

use super::entry::{self, Entry, Fault, Owner};
use super::{Position, moves, version1};
use crate::check::{Checked, Run};
use crate::host::{self, Host, Kind, READ_LIMIT};
use crate::terminal;

const VERSION: u64 = 2;

pub(super) type Recorded = BTreeMap<Owner, Vec<Fault>>;

/// A baseline file.
pub struct Baseline {
    file: PathBuf,
    /// The absolute directory of the file. The paths in its entries start here.
    base: PathBuf,
    /// The file as it was read, unless there was none.
    bytes: Option<Vec<u8>>,
    entries: Entries,
    /// Whether it is only for the files whose `rayward.yaml` names it.
    pub is_configured: bool,
}

enum Entries {
    Version1(version1::Counts),
    Version2(Recorded),
}

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u64,
    findings: Vec<Entry>,
}

/// The findings of one object in a run. The two lists run side by side.
#[derive(Default)]
pub(super) struct Found {
    pub faults: Vec<Fault>,
    positions: Vec<Position>,
}

impl Baseline {
    /// Reads a baseline to check against.
    pub fn read(host: &dyn Host, file: &Path) -> Result<Self> {
        let bytes = host
            .read(file, READ_LIMIT)
            .map_err(|error| host::failure("read", file, &error))?;
        let name = file.display();
        let entries =
            Entries::parse(&bytes).with_context(|| format!("{name} is not a usable baseline"))?;
        if matches!(entries, Entries::Version1(_)) {
            let risk = "which also hides faults of the same name elsewhere";
            terminal::note(
                host,
                &format!("{name} has version 1, {risk}; `--update-baseline` writes version 2"),
            );
        }
        Self::new(host, file, Some(bytes), entries)
    }

    /// Reads a baseline that is to be updated. It may be missing or empty, but no other file is
    /// given up for it.
    pub fn read_for_update(host: &dyn Host, file: &Path) -> Result<Self> {
        let nothing = Entries::Version2(Recorded::new());
        let refusal = || {
            format!(
                "will not overwrite {}, which is not a usable baseline",
                file.display()
            )
        };
        match host.kind(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Self::new(host, file, None, nothing);
            }
            Ok(Kind::Directory | Kind::Special) => bail!(refusal()),
            _ => {}
        }
        let bytes = host
            .read(file, READ_LIMIT)
            .map_err(|error| host::failure("read", file, &error))?;
        let entries = if bytes.trim_ascii().is_empty() {
            nothing
        } else {
            Entries::parse(&bytes).with_context(refusal)?
        };
        Self::new(host, file, Some(bytes), entries)
    }

    fn new(host: &dyn Host, file: &Path, bytes: Option<Vec<u8>>, entries: Entries) -> Result<Self> {
        let base = host
            .resolve(host::parent(file))
            .map_err(|error| host::failure("write", file, &error))?;
        Ok(Self {
            file: file.to_owned(),
            base,
            bytes,
            entries,
            is_configured: false,
        })
    }

    /// Records the findings of a run, and writes the file. Entries for files that the run was not
    /// given stay.
    pub fn update(&mut self, host: &dyn Host, run: &Run) -> Result<()> {
        let found = self.found(&run.files);
        let mut recorded = self.entries_to_keep(host, run, &found);
        for (owner, found) in found {
            recorded.insert(owner, found.faults);
        }
        let stored = Stored {
            version: VERSION,
            findings: entry::sorted(&recorded),
        };
        let text = serde_json::to_string_pretty(&stored)? + "\n";
        host::rewrite(host, &self.file, self.bytes.as_deref(), text.as_bytes())?;
        self.bytes = Some(text.into_bytes());
        self.entries = Entries::Version2(recorded);
        Ok(())
    }

    /// The old entries that a run says nothing about. Those of version 1 name no file, so none can
    /// be kept, and a note says how many are lost.
    fn entries_to_keep(
        &self,
        host: &dyn Host,
        run: &Run,
        found: &BTreeMap<Owner, Found>,
    ) -> Recorded {
        let old = match &self.entries {
            Entries::Version2(old) => old,
            Entries::Version1(counts) => {
                let still_found = counts.known(&run.files).len();
                let dropped = counts.total().saturating_sub(still_found);
                if dropped > 0 {
                    let dropped = count(dropped, "finding");
                    let note =
                        format!("dropping {dropped} of version 1 that these paths do not have");
                    terminal::note(host, &note);
                }
                return Recorded::new();
            }
        };
        let mut kept = old.clone();
        kept.retain(|owner, _| !run.covers(&owner.location(&self.base)));
        for former in moves::follow(host, &self.base, old, found).into_values() {
            kept.remove(former);
        }
        kept
    }

    /// The findings that the entries cover.
    pub(super) fn known(&self, host: &dyn Host, files: &[Checked]) -> BTreeSet<Position> {
        let recorded = match &self.entries {
            Entries::Version1(counts) => {
                let mut known = counts.known(files);
                known.retain(|(index, _)| self.is_for(&files[*index]));
                return known;
            }
            Entries::Version2(recorded) => recorded,
        };
        let found = self.found(files);
        let moved = moves::follow(host, &self.base, recorded, &found);
        let mut known = BTreeSet::new();
        for (owner, Found { faults, positions }) in &found {
            let former = moved.get(owner).copied().unwrap_or(owner);
            if let Some(allowed) = recorded.get(former) {
                known.extend(
                    entry::covered(allowed, faults)
                        .into_iter()
                        .map(|index| positions[index]),
                );
            }
        }
        known
    }

    fn is_for(&self, file: &Checked) -> bool {
        !self.is_configured || file.input.gate.baseline.as_deref() == Some(&self.file)
    }

    fn found(&self, files: &[Checked]) -> BTreeMap<Owner, Found> {
        let mut all = BTreeMap::<Owner, Found>::new();
        for (index, file) in files.iter().enumerate() {
            if !self.is_for(file) {
                continue;
            }
            for (number, finding) in file.findings.iter().enumerate() {
                let found = all.entry(Owner::of(finding, file, &self.base)).or_default();
                found.faults.push(Fault::of(finding));
                found.positions.push((index, number));
            }
        }
        all
    }
}

impl Entries {
    fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, _) = yaml::decode(bytes);
        let Header { version, .. } = serde_json::from_str(&text)?;
        if version == 1 {
            return Ok(Self::Version1(version1::Counts::parse(&text)?));
        }
        ensure!(
            version == VERSION,
            "it has version {version}, and this rayward reads versions 1 to {VERSION}"
        );
        let mut recorded = Recorded::new();
        for Entry { owner, fault } in serde_json::from_str::<Stored>(&text)?.findings {
            recorded.entry(owner).or_default().push(fault);
        }
        Ok(Self::Version2(recorded))
    }
}
