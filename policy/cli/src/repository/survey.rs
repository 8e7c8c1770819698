//! The files of a repository, each with what it seems to hold. No text is kept.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use rayward_core::sources::releases::path;

use crate::host;
use crate::input::{Input, KUSTOMIZATION_NAMES, Signs};

pub fn is_kustomization(path: &str) -> bool {
    KUSTOMIZATION_NAMES.contains(&path::file_name(path))
}

pub fn is_chart_description(path: &str) -> bool {
    path::file_name(path) == "Chart.yaml"
}

/// The files of one repository.
pub struct Survey {
    /// Its absolute directory. Nothing outside is read.
    pub root: PathBuf,
    /// How the absolute paths of its files start.
    prefix: String,
    /// The current directory.
    here: PathBuf,
    /// Whether reports give absolute paths, as the command line did.
    has_absolute_names: bool,
    /// By their paths from the root.
    files: BTreeMap<String, (Input, Signs)>,
    /// Those paths by what reports call the files, where that is not plain to see.
    paths: HashMap<String, String>,
}

impl Survey {
    pub fn new(root: PathBuf, here: PathBuf, has_absolute_names: bool) -> Self {
        Self {
            prefix: format!("{}/", host::slashed(&root).trim_end_matches('/')),
            root,
            here,
            has_absolute_names,
            files: BTreeMap::new(),
            paths: HashMap::default(),
        }
    }

    /// Adds a file below the root, unless it is there already.
    pub fn add(&mut self, input: Input, signs: Signs) {
        if let Some(path) = self.path_at(&input.absolute)
            && let Entry::Vacant(entry) = self.files.entry(path)
        {
            // Mostly a file is called by its path from the root, or by its absolute one.
            let name = host::slashed(&input.path);
            if name != *entry.key() && name.strip_prefix(&self.prefix) != Some(entry.key()) {
                self.paths.insert(name, entry.key().clone());
            }
            entry.insert((input, signs));
        }
    }

    /// Every file, in the order of the paths.
    pub fn files(&self) -> impl Iterator<Item = (&str, Signs)> {
        self.files_below("")
    }

    /// The files at any depth below a directory.
    pub fn files_below<'a>(
        &'a self,
        directory: &str,
    ) -> impl Iterator<Item = (&'a str, Signs)> + use<'a> {
        let prefix = path::child(directory, "");
        self.files
            .range(prefix.clone()..)
            .take_while(move |(path, _)| path.starts_with(&prefix))
            .map(|(path, (_, signs))| (path.as_str(), *signs))
    }

    pub fn signs(&self, path: &str) -> Option<Signs> {
        self.files.get(path).map(|(_, signs)| *signs)
    }

    /// The path from the root to an absolute one.
    pub fn path_at(&self, absolute: &Path) -> Option<String> {
        // Neither has a `.` or a `..`, so they can be compared as text, which is much quicker.
        let absolute = host::slashed(absolute);
        if absolute == self.prefix.trim_end_matches('/') {
            return Some(String::new());
        }
        absolute.strip_prefix(&self.prefix).map(str::to_owned)
    }

    /// The path from the root to the file that reports call `name`.
    pub fn path_of(&self, name: &str) -> String {
        if let Some(path) = self.paths.get(name) {
            return path.clone();
        }
        let plain = name.strip_prefix(&self.prefix).unwrap_or(name);
        if (self.files.get(plain)).is_some_and(|(input, _)| host::slashed(&input.path) == name) {
            return plain.to_owned();
        }
        let absolute = host::slashed(&self.here.join(name));
        let root = path::join("", &host::slashed(&self.root)).unwrap_or_default();
        let whole = path::join("", &absolute).unwrap_or_default();
        path::below(&root, &whole).unwrap_or(name).to_owned()
    }

    /// What reports call a file or a directory.
    pub fn name(&self, path: &str) -> String {
        host::slashed(&self.shown(path))
    }

    /// A path as the user would write it.
    pub fn shown(&self, path: &str) -> PathBuf {
        if let Some((input, _)) = self.files.get(path) {
            return input.path.clone();
        }
        let absolute = self.root.join(path);
        if self.has_absolute_names {
            return absolute;
        }
        let relative = host::relative(&absolute, &self.here);
        if relative.as_os_str().is_empty() {
            return ".".into();
        }
        relative
    }

    /// A file with its settings, or with those of `entry` if no walk has met it.
    pub fn input(&self, path: &str, entry: &str) -> Input {
        if let Some((input, _)) = self.files.get(path) {
            return input.clone();
        }
        let of_entry = self.files.get(entry).map(|(input, _)| input.clone());
        Input {
            path: self.shown(path),
            absolute: self.root.join(path),
            named: false,
            glance: None,
            ..of_entry.unwrap_or_default()
        }
    }
}
