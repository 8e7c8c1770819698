//! Turns files and directories into a list of files, in a stable order, each with its settings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use rayward_core::Settings;

use super::is_stdin;
use super::kustomize::Patches;
use crate::config::{Config, Configs, Patterns, SettingsArgs};
use crate::host::{self, Host, Kind};

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
const NEVER_ENTERED: [&str; 2] = [".git", "node_modules"];

/// One file to look at.
pub struct Input {
    /// Its path as the user would write it, or `-`.
    pub path: PathBuf,
    /// Whether the command line names it, rather than a directory above it.
    pub named: bool,
    /// Why it is not even read.
    pub skip: Option<Skip>,
    pub settings: Arc<Settings>,
}

/// Why a file is not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skip {
    Unrelated,
    Template,
    Patch,
    Excluded,
}

/// What the paths on the command line stand for.
#[derive(Default)]
pub struct Inputs {
    pub files: Vec<Input>,
    /// The paths that could not be looked into. They do not stop the others.
    pub failures: Vec<anyhow::Error>,
}

struct Walk<'a> {
    host: &'a dyn Host,
    configs: Configs<'a>,
    patches: Patches<'a>,
    /// The `.gitignore` files that apply, outermost first.
    ignores: Vec<Patterns>,
    /// Where in `inputs` each absolute path is, so that none is checked twice.
    seen: HashMap<PathBuf, usize>,
    inputs: Inputs,
}

impl Inputs {
    /// Fails only on bad settings.
    pub fn find(host: &dyn Host, paths: &[PathBuf], settings: &SettingsArgs) -> Result<Self> {
        let (configs, patches) = (Configs::new(host, settings)?, Patches::new(host));
        let mut walk =
            Walk { host, configs, patches, ignores: Vec::new(), seen: HashMap::new(), inputs: Self::default() };
        paths.iter().try_for_each(|path| walk.named(path))?;
        Ok(walk.inputs)
    }
}

impl Walk<'_> {
    fn named(&mut self, path: &Path) -> Result<()> {
        let is_directory = !is_stdin(path) && self.host.kind(path).is_ok_and(|kind| kind == Kind::Directory);
        match if is_directory { self.host.resolve(path) } else { host::locate(self.host, path) } {
            Err(error) => self.inputs.failures.push(host::failure("read", path, &error)),
            Ok(absolute) if is_directory => {
                self.ignores = self.ignores_above(&absolute);
                self.directory(path, &absolute)?;
            }
            Ok(absolute) => {
                let directory = host::parent(&absolute);
                let (config, patches) = (self.configs.of(directory)?, self.patches.of(directory));
                self.file(path, absolute, true, &config, &patches)?;
            }
        }
        Ok(())
    }

    fn directory(&mut self, path: &Path, absolute: &Path) -> Result<()> {
        let mut entries = self.host.list(path).unwrap_or_else(|error| {
            self.inputs.failures.push(host::failure("read", path, &error));
            Vec::new()
        });
        entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        let (config, patches, depth) = (self.configs.of(absolute)?, self.patches.of(absolute), self.ignores.len());
        self.ignores.extend(self.gitignore(absolute));
        for (name, kind) in entries {
            let (path, absolute) = (path.strip_prefix(".").unwrap_or(path).join(&name), absolute.join(&name));
            if kind == Kind::Directory {
                let left_out = NEVER_ENTERED.iter().any(|never| name == *never) || config.excludes(&absolute, true);
                if !left_out && !self.is_ignored(&absolute, true) {
                    self.directory(&path, &absolute)?;
                }
            } else if self.is_candidate(&path, kind) && !self.is_ignored(&absolute, false) {
                self.file(&path, absolute, false, &config, &patches)?;
            }
        }
        self.ignores.truncate(depth);
        Ok(())
    }

    fn file(
        &mut self,
        path: &Path,
        absolute: PathBuf,
        named: bool,
        config: &Config,
        patches: &[PathBuf],
    ) -> Result<()> {
        if let Some(index) = self.seen.get(&absolute) {
            self.inputs.files[*index].named |= named;
            return Ok(());
        }
        let excluded = !is_stdin(path) && config.excludes(&absolute, false);
        let skip = if excluded { Some(Skip::Excluded) } else { patches.contains(&absolute).then_some(Skip::Patch) };
        let input = Input { path: path.to_owned(), named, skip, settings: config.settings(&absolute)? };
        self.seen.insert(absolute, self.inputs.files.len());
        self.inputs.files.push(input);
        Ok(())
    }

    /// A link counts if it leads to a file, or nowhere, which reading it will then say.
    fn is_candidate(&self, path: &Path, kind: Kind) -> bool {
        let extension = path.extension().unwrap_or_default();
        EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
            && (kind == Kind::File || kind == Kind::Link && self.host.kind(path).unwrap_or(Kind::File) == Kind::File)
    }

    fn is_ignored(&self, absolute: &Path, is_directory: bool) -> bool {
        self.ignores.iter().rev().find_map(|patterns| patterns.verdict(absolute, is_directory)) == Some(true)
    }

    /// The `.gitignore` files from the root of the repository, if there is one, down to a directory's parent.
    fn ignores_above(&self, directory: &Path) -> Vec<Patterns> {
        let upward: Vec<_> = directory.ancestors().collect();
        let root = upward.iter().position(|above| self.host.kind(&above.join(".git")).is_ok()).unwrap_or(0);
        upward[1..=root].iter().rev().filter_map(|above| self.gitignore(above)).collect()
    }

    fn gitignore(&self, directory: &Path) -> Option<Patterns> {
        let file = directory.join(".gitignore");
        self.host.kind(&file).ok().filter(|kind| *kind == Kind::File)?;
        Some(Patterns::new(directory, host::read_text(self.host, &file).ok()?.lines()))
    }
}
