//! Finds the files that a kustomization applies as patches. Each is only part of an object.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rayward_core::yaml;

use crate::host::{self, Host, Listing};

/// The names that kustomize looks for in a directory.
pub const KUSTOMIZATION_NAMES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const LISTS: [&str; 3] = ["patches", "patchesStrategicMerge", "patchesJson6902"];

/// The patches of each directory's kustomization, read once.
pub struct Patches<'a> {
    host: &'a dyn Host,
    known: HashMap<OsString, Rc<[PathBuf]>>,
}

impl<'a> Patches<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self {
            host,
            known: HashMap::new(),
        }
    }

    /// The absolute paths that the kustomizations at and above an absolute directory list.
    pub fn of(&mut self, directory: &Path, listing: Option<&Listing>) -> Rc<[PathBuf]> {
        if let Some(patches) = self.known.get(directory.as_os_str()) {
            return patches.clone();
        }
        let above = directory
            .parent()
            .map(|above| self.of(above, None))
            .unwrap_or_default();
        let patches: Rc<[_]> = self
            .listed(directory, listing)
            .into_iter()
            .chain(above.iter().cloned())
            .collect();
        self.known.insert(directory.into(), patches.clone());
        patches
    }

    fn listed(&self, directory: &Path, listing: Option<&Listing>) -> Vec<PathBuf> {
        let mut names = KUSTOMIZATION_NAMES.into_iter();
        let name = names.find(|name| host::has_entry(self.host, directory, listing, name));
        let file = name.map(|name| directory.join(name));
        let Some(text) = file.and_then(|file| host::read_text(self.host, &file).ok()) else {
            return Vec::new();
        };
        let mut patches = Vec::new();
        for document in yaml::read(&text) {
            for entry in LISTS
                .iter()
                .flat_map(|list| document.root.field().get(list).items())
            {
                // `patchesStrategicMerge` lists paths, and the other two maps with a `path`. An
                // inline patch names no file.
                if let Some(path) = entry.str().or(entry.get("path").str()) {
                    patches.extend(host::locate(self.host, &directory.join(path)).ok());
                }
            }
        }
        patches
    }
}
