//! Turns files and directories into a list of files, in a stable order, each with its settings.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use foldhash::HashMap;
use rayward_core::analysis::Surroundings;
use rayward_core::index::Index;
use rayward_core::{Settings, holds};
use serde::Serialize;

use super::hidden::{Hidden, Search};
use super::kustomize::Patches;
use super::tracked::Tracked;
use super::{Cluster, Clusters, Glance, is_stdin};
use crate::config::{Config, Configs, Gate, Patterns, SettingsArgs, ToolUse};
use crate::host::{self, Host, Kind};

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
/// What templating tools add to such a name, as in `cluster.yaml.j2`.
const TEMPLATE_EXTENSIONS: [&str; 9] = [
    "j2", "jinja", "jinja2", "tpl", "tmpl", "gotmpl", "tftpl", "template", "in",
];
/// The extensions of programs that make manifests.
const PROGRAM_EXTENSIONS: [&str; 5] = ["jsonnet", "libsonnet", "cue", "tf", "tftpl"];

/// One file to look at.
#[derive(Clone, Default)]
pub struct Input {
    /// Its path as the user would write it, or `-`.
    pub path: PathBuf,
    /// Its absolute path. If it is a link, that is where the link is.
    pub absolute: PathBuf,
    /// For `-`, the file that it stands for.
    pub stdin_name: Option<PathBuf>,
    /// Whether the command line names it, rather than a directory above it.
    pub named: bool,
    /// Whether it is standard input or a pipe, which can be read only once.
    pub is_stream: bool,
    /// Whether it is a link to another manifest of its directory.
    pub is_alias: bool,
    /// Whether it is checked only through the overlays and releases that it is part of.
    pub is_part: bool,
    /// Why it is not checked, whatever it holds.
    pub skip: Option<Skip>,
    /// What it seems to hold, once [`Inputs::glance`] has looked.
    pub glance: Option<Glance>,
    pub settings: Arc<Settings>,
    /// Whether `helm` and `kustomize` may run for it.
    pub tools: ToolUse,
    pub gate: Gate,
    /// What its cluster holds already.
    pub cluster: Option<Arc<Cluster>>,
}

impl Input {
    /// What reports call it.
    pub fn name(&self) -> String {
        match &self.stdin_name {
            Some(name) => host::slashed(name),
            None if is_stdin(&self.path) => super::STDIN_NAME.to_owned(),
            None => host::slashed(&self.path),
        }
    }

    /// The file that reports call `name`, with the same settings.
    pub fn beside(&self, host: &dyn Host, name: &str) -> Self {
        if name == self.name() {
            return self.clone();
        }
        Self {
            path: name.into(),
            stdin_name: None,
            is_stream: false,
            glance: None,
            absolute: host::locate(host, name.as_ref()).unwrap_or_else(|_| name.into()),
            ..self.clone()
        }
    }

    /// Whether it may reach a cluster as YAML, whole or as a patch.
    pub fn may_be_applied(&self) -> bool {
        matches!(self.skip, None | Some(Skip::Patch))
    }

    /// Whether it may take part in an overlay or a release.
    pub fn may_be_part(&self) -> bool {
        !is_stdin(&self.path) && self.may_be_applied()
    }

    /// What its check depends on, given the objects that are applied with it.
    pub fn surroundings<'a>(&'a self, unit: Option<&'a Index>) -> Surroundings<'a> {
        Surroundings {
            settings: &self.settings,
            unit,
            cluster: self.cluster.as_ref().map(|cluster| &cluster.index),
        }
    }
}

/// Why a file is not checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Skip {
    Unrelated,
    Template,
    /// A kustomization lists it as a patch.
    Patch,
    /// It looks like values for KubeRay's chart, but belongs to another.
    Values,
    /// `exclude` in `rayward.yaml` matches it.
    Excluded,
    /// A `.gitignore` matches it, and git does not track it.
    Ignored,
    /// It is behind a link to a directory.
    Linked,
    /// It says what the cluster holds.
    Cluster,
    /// It needs `helm` or `kustomize`, and those are switched off.
    Tools,
}

impl Skip {
    /// In a few words.
    pub fn cause(self) -> &'static str {
        match self {
            Self::Unrelated => "unrelated",
            Self::Template => "unrendered template",
            Self::Patch => "kustomize patch",
            Self::Values => "values of another chart",
            Self::Excluded => "excluded by rayward.yaml",
            Self::Ignored => "hidden by .gitignore",
            Self::Linked => "behind a link to a directory",
            Self::Tools => "helm and kustomize are switched off",
            Self::Cluster => "what the cluster holds",
        }
    }
}

/// What the paths on the command line stand for.
#[derive(Default)]
pub struct Inputs {
    pub files: Vec<Input>,
    /// The paths that could not be looked into. They do not stop the others.
    pub failures: Vec<anyhow::Error>,
    /// The hidden directories that were not searched for Ray files, or not to their end.
    pub unsearched: Vec<PathBuf>,
    /// The absolute form of each path on the command line, and `-` as it is.
    pub roots: Vec<PathBuf>,
    /// The settings that the files without a `rayward.yaml` share.
    pub unconfigured: Arc<Settings>,
}

struct Walk<'a> {
    host: &'a dyn Host,
    configs: Configs<'a>,
    /// The paths of `--cluster`, which take the place of those in `rayward.yaml`.
    cluster_flags: &'a [PathBuf],
    clusters: &'a mut Clusters,
    /// What the flags say. `rayward.yaml` may still switch the tools off.
    tools: ToolUse,
    patches: Patches<'a>,
    tracked: Tracked<'a>,
    /// The `.gitignore` files that apply, outermost first.
    ignores: Vec<Patterns>,
    /// Where in `inputs` each absolute path is, so that none is checked twice. Text is quicker to
    /// hash than a path.
    seen: HashMap<OsString, usize>,
    /// The absolute directories that were walked.
    entered: HashSet<PathBuf>,
    /// What was left out. It is looked at last, since a later path on the command line may still
    /// name it.
    hidden_files: Vec<Hidden>,
    hidden_directories: Vec<Hidden>,
    inputs: Inputs,
}

impl Inputs {
    /// Fails only on bad settings, or on a cluster that cannot be read.
    /// The caller keeps the `clusters` from one search to the next.
    pub fn find_with(
        host: &dyn Host,
        paths: &[PathBuf],
        settings: &SettingsArgs,
        clusters: &mut Clusters,
    ) -> Result<Self> {
        let names_stdin = |paths: &[PathBuf]| paths.iter().any(|path| is_stdin(path));
        ensure!(
            !(names_stdin(paths) && names_stdin(&settings.cluster)),
            "only one input can come from standard input"
        );
        let mut walk = Walk {
            host,
            configs: Configs::new(host, settings)?,
            cluster_flags: &settings.cluster,
            clusters,
            tools: settings.tool_use(),
            patches: Patches::new(host),
            tracked: Tracked::new(host),
            ignores: Vec::new(),
            seen: HashMap::default(),
            entered: HashSet::new(),
            hidden_files: Vec::new(),
            hidden_directories: Vec::new(),
            inputs: Self::default(),
        };
        if let Some(name) = &settings.stdin_filename {
            ensure!(
                matches!(paths, [only] if is_stdin(only)),
                "`--stdin-filename` needs `-` as the only path"
            );
            walk.add_named_stdin(name)?;
            return Ok(walk.finish());
        }
        for path in paths {
            walk.add_named(path)?;
        }
        Ok(walk.finish())
    }

    /// For a command to which every path matters: fails if one could not be looked into.
    pub fn or_failure(mut self) -> Result<Self> {
        match self.failures.pop() {
            Some(failure) => Err(failure),
            None => Ok(self),
        }
    }
}

impl Walk<'_> {
    /// Adds a path of the command line.
    fn add_named(&mut self, path: &Path) -> Result<()> {
        let kind = if is_stdin(path) {
            Some(Kind::Special)
        } else {
            self.host.kind(path).ok()
        };
        let is_directory = kind == Some(Kind::Directory);
        let located = if is_directory {
            self.host.resolve(path)
        } else {
            host::locate(self.host, path)
        };
        let absolute = match located {
            Ok(absolute) => absolute,
            Err(error) => {
                self.note_failure(path, &error);
                return Ok(());
            }
        };
        let root = if is_stdin(path) { path } else { &absolute };
        self.inputs.roots.push(root.to_owned());
        if is_directory {
            self.ignores = self.ignores_above(&absolute);
            return self.add_directory(path, &absolute, false);
        }
        let directory = host::parent(&absolute);
        let config = self.configs.of(directory)?;
        let patches = self.patches.of(directory, None);
        let position = self.add_file(path, absolute, &config, &patches)?;
        let input = &mut self.inputs.files[position];
        input.named = true;
        input.is_stream = kind == Some(Kind::Special);
        // A directory before it on the command line may have taken it for a template by its name.
        input.skip.take_if(|skip| *skip == Skip::Template);
        Ok(())
    }

    /// Adds standard input as a file that need not exist, and nor need its directory.
    fn add_named_stdin(&mut self, name: &Path) -> Result<()> {
        ensure!(
            name.file_name().is_some(),
            "`--stdin-filename` must name a file"
        );
        let mut above = name.ancestors().skip(1);
        let located = above.find_map(|directory| {
            let real = self.host.resolve(&Path::new(".").join(directory)).ok()?;
            Some(real.join(name.strip_prefix(directory).ok()?))
        });
        let absolute = located.unwrap_or_else(|| name.to_owned());
        self.inputs.roots.push(absolute.clone());
        let config = self.configs.of(host::parent(&absolute))?;
        let patches = self.patches.of(host::parent(&absolute), None);
        let position = self.add_file(Path::new("-"), absolute, &config, &patches)?;
        let input = &mut self.inputs.files[position];
        input.named = true;
        input.is_stream = true;
        input.stdin_name = Some(name.to_owned());
        Ok(())
    }

    /// A directory that `is_ignored` is walked only for the sake of the files in it that git
    /// tracks.
    fn add_directory(&mut self, directory: &Path, absolute: &Path, is_ignored: bool) -> Result<()> {
        self.entered.insert(absolute.to_owned());
        let mut entries = self.host.list(directory).unwrap_or_else(|error| {
            self.note_failure(directory, &error);
            Vec::new()
        });
        entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        let config = self.configs.of_listed(absolute, Some(&entries))?;
        let patches = self.patches.of(absolute, Some(&entries));
        let outer_ignores = self.ignores.len();
        if host::has_entry(self.host, absolute, Some(&entries), ".gitignore") {
            self.ignores.extend(self.gitignore(absolute));
        }
        let shown = directory.strip_prefix(".").unwrap_or(directory);
        for (name, kind) in entries {
            let path = shown.join(&name);
            let absolute = absolute.join(&name);
            // A link that leads nowhere counts as a file, and reading it will then say so.
            let target = if kind == Kind::Link {
                self.host.kind(&path).unwrap_or(Kind::File)
            } else {
                kind
            };
            let is_directory = target == Kind::Directory && name != ".git";
            let is_manifest = has_manifest_extension(name.as_ref());
            let is_template = if is_manifest {
                is_helmfile(&path)
            } else {
                is_template_name(&path) || is_program(&path)
            };
            let is_candidate =
                target == Kind::File && (is_manifest || is_template || name == "Kustomization");
            if !is_directory && !is_candidate {
                continue;
            }
            let is_ignored = is_ignored || self.matches_gitignore(&absolute, is_directory);
            let reason = if config.excludes(&absolute, is_directory) {
                Skip::Excluded
            } else if (is_ignored && !self.tracked.holds(&absolute)) || name == "node_modules" {
                Skip::Ignored
            } else if is_directory && kind == Kind::Link {
                Skip::Linked
            } else if is_directory {
                self.add_directory(&path, &absolute, is_ignored)?;
                continue;
            } else if is_template {
                let position = self.add_file(&path, absolute, &config, &[])?;
                let input = &mut self.inputs.files[position];
                if !input.named {
                    input.skip = Some(Skip::Template);
                }
                continue;
            } else {
                let is_alias = kind == Kind::Link && leads_to_sibling(self.host, &absolute);
                let position = self.add_file(&path, absolute, &config, &patches)?;
                self.inputs.files[position].is_alias = is_alias;
                continue;
            };
            let hidden = Hidden {
                path,
                absolute,
                reason,
            };
            if is_directory {
                self.hidden_directories.push(hidden);
            } else {
                self.hidden_files.push(hidden);
            }
        }
        self.ignores.truncate(outer_ignores);
        Ok(())
    }

    /// Adds a file unless it is there already, and returns its position.
    fn add_file(
        &mut self,
        path: &Path,
        absolute: PathBuf,
        config: &Config,
        patches: &[PathBuf],
    ) -> Result<usize> {
        if let Some(position) = self.seen.get(absolute.as_os_str()) {
            return Ok(*position);
        }
        let skip = if !is_stdin(path) && config.excludes(&absolute, false) {
            Some(Skip::Excluded)
        } else if patches.contains(&absolute) {
            Some(Skip::Patch)
        } else {
            None
        };
        let cluster_paths = if self.cluster_flags.is_empty() {
            config.cluster(&absolute)
        } else {
            self.cluster_flags
        };
        let position = self.inputs.files.len();
        self.seen.insert(absolute.clone().into(), position);
        self.inputs.files.push(Input {
            path: path.to_owned(),
            stdin_name: None,
            named: false,
            is_stream: false,
            is_alias: false,
            is_part: false,
            skip,
            glance: None,
            settings: config.settings(&absolute)?,
            gate: config.gate.clone(),
            tools: if config.allows_tools {
                self.tools
            } else {
                ToolUse::Off
            },
            cluster: self.clusters.load(self.host, cluster_paths)?,
            absolute,
        });
        Ok(position)
    }

    fn note_failure(&mut self, path: &Path, error: &std::io::Error) {
        self.inputs
            .failures
            .push(host::failure("read", path, error));
    }

    /// Sets the clusters' own files aside, and adds those that were left out, so that the report
    /// can name the ones with signs of Ray.
    fn finish(mut self) -> Inputs {
        for input in &mut self.inputs.files {
            if !input.named && self.clusters.have_read(&input.absolute) {
                input.skip = Some(Skip::Cluster);
            }
        }
        let mut search = Search::new(self.host, self.entered);
        // A link may lead to a directory that is hidden itself, which is better known by its own
        // name.
        self.hidden_directories
            .sort_by_key(|directory| directory.reason == Skip::Linked);
        for directory in &self.hidden_directories {
            search.search_below(directory);
        }
        for hidden in self.hidden_files.into_iter().chain(search.files) {
            let position = self.inputs.files.len();
            if self
                .seen
                .insert(hidden.absolute.clone().into(), position)
                .is_none()
            {
                self.inputs.files.push(Input {
                    path: hidden.path,
                    absolute: hidden.absolute,
                    skip: Some(hidden.reason),
                    ..Input::default()
                });
            }
        }
        Inputs {
            unsearched: search.unsearched,
            unconfigured: self.configs.unconfigured,
            ..self.inputs
        }
    }

    fn matches_gitignore(&self, absolute: &Path, is_directory: bool) -> bool {
        self.ignores
            .iter()
            .rev()
            .find_map(|patterns| patterns.verdict(absolute, is_directory))
            == Some(true)
    }

    /// The `.gitignore` files from the root of the repository, if there is one, down to a
    /// directory's parent.
    fn ignores_above(&self, directory: &Path) -> Vec<Patterns> {
        let upward: Vec<_> = directory.ancestors().collect();
        let root = upward
            .iter()
            .position(|above| self.host.kind(&above.join(".git")).is_ok())
            .unwrap_or(0);
        upward[1..=root]
            .iter()
            .rev()
            .filter_map(|above| self.gitignore(above))
            .collect()
    }

    fn gitignore(&self, directory: &Path) -> Option<Patterns> {
        let file = directory.join(".gitignore");
        if !self.host.kind(&file).is_ok_and(|kind| kind == Kind::File) {
            return None;
        }
        let text = host::read_text(self.host, &file).ok()?;
        Some(Patterns::new(directory, text.lines()))
    }
}

/// Whether a link leads to a manifest in its own directory.
pub fn leads_to_sibling(host: &dyn Host, link: &Path) -> bool {
    let Ok(target) = host.resolve(link) else {
        return false;
    };
    let directory = host.resolve(host::parent(link));
    has_manifest_extension(&target)
        && directory.is_ok_and(|directory| directory == host::parent(&target))
}

/// Whether a file is named as YAML or JSON.
pub fn has_manifest_extension(path: &Path) -> bool {
    has_extension(path, &EXTENSIONS)
}

pub(super) fn is_template_name(path: &Path) -> bool {
    has_extension(path, &TEMPLATE_EXTENSIONS) && has_manifest_extension(&path.with_extension(""))
}

/// Whether a file is for a tool that makes manifests of it, although it is no template of one.
fn is_program(path: &Path) -> bool {
    let is_bare_template = has_extension(path, &["j2", "jinja", "jinja2"])
        && path.with_extension("").extension().is_none();
    has_extension(path, &PROGRAM_EXTENSIONS) || is_bare_template || is_helmfile(path)
}

/// Whether a file is named as one of Helmfile's.
pub fn is_helmfile(path: &Path) -> bool {
    if !holds!(host::slashed(path), "helmfile") {
        return false;
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_yaml = has_extension(path, &["yaml", "yml", "gotmpl"]);
    is_yaml && (name.starts_with("helmfile") || host::parent(path).ends_with("helmfile.d"))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
