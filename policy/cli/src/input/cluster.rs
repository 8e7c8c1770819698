//! What the cluster holds already: `--cluster`, and `cluster` in `rayward.yaml`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rayward_core::index::Index;

use super::dump::Dump;
use super::{Opened, Source, has_manifest_extension, is_stdin};
use crate::host::{self, Host, Kind};

/// The objects of one cluster.
#[derive(Default)]
pub struct Cluster {
    pub index: Index,
    /// The texts that they were read from. A large one is condensed to what a plan reads.
    pub sources: Vec<Source>,
    /// The parts of those large ones that may show the operator.
    pub excerpts: Vec<Source>,
    /// The absolute path of each text, or `-`.
    files: HashSet<PathBuf>,
}

/// The clusters that have been read, each under the list of paths that names it.
#[derive(Default)]
pub struct Clusters(HashMap<Vec<PathBuf>, Arc<Cluster>>);

impl Clusters {
    /// The cluster that some files and directories describe, if there are any.
    pub fn load(&mut self, host: &dyn Host, paths: &[PathBuf]) -> Result<Option<Arc<Cluster>>> {
        if paths.is_empty() {
            return Ok(None);
        }
        if let Some(cluster) = self.0.get(paths) {
            return Ok(Some(cluster.clone()));
        }
        let cluster = Cluster::read(host, paths).context("cannot learn what the cluster holds")?;
        let cluster = Arc::new(cluster);
        self.0.insert(paths.to_vec(), cluster.clone());
        Ok(Some(cluster))
    }

    /// Whether an absolute path, or `-`, was read as part of a cluster.
    pub fn have_read(&self, file: &Path) -> bool {
        self.0.values().any(|cluster| cluster.files.contains(file))
    }
}

impl Cluster {
    fn read(host: &dyn Host, paths: &[PathBuf]) -> Result<Self> {
        let mut cluster = Self::default();
        for path in paths {
            let path = shortened(host, path);
            if is_stdin(path) || !host.kind(path).is_ok_and(|kind| kind == Kind::Directory) {
                cluster.add(host, path)?;
                continue;
            }
            let mut files = Vec::new();
            find_files(host, path, &mut HashSet::new(), &mut files)?;
            ensure!(
                !files.is_empty(),
                "{} holds no YAML or JSON file",
                path.display()
            );
            for file in &files {
                cluster.add(host, file)?;
            }
        }
        Ok(cluster)
    }

    fn add(&mut self, host: &dyn Host, file: &Path) -> Result<()> {
        let absolute = if is_stdin(file) {
            file.to_owned()
        } else {
            host::locate(host, file).map_err(|error| host::failure("read", file, &error))?
        };
        // A file may be named, and lie in a directory that is named too.
        if !self.files.insert(absolute) {
            return Ok(());
        }
        let dump = Dump::read(Opened::new(host, file)?)?;
        self.index.extend(dump.objects);
        self.sources.push(dump.for_plan);
        self.excerpts.extend(dump.excerpts);
        Ok(())
    }
}

/// The paths of `rayward.yaml` are absolute. Reports name a file from the current directory, if it
/// lies below that.
fn shortened<'a>(host: &dyn Host, path: &'a Path) -> &'a Path {
    let Ok(here) = host.resolve(Path::new(".")) else {
        return path;
    };
    match path.strip_prefix(here) {
        Ok(below) if !below.as_os_str().is_empty() && !is_stdin(below) => below,
        _ => path,
    }
}

/// Adds the manifests at any depth below a directory, in the order of their names. A dump is often
/// kept out of git, so `.gitignore` does not apply.
fn find_files(
    host: &dyn Host,
    directory: &Path,
    entered: &mut HashSet<PathBuf>,
    files: &mut Vec<PathBuf>,
) -> Result<()> {
    let cannot_read = |error| host::failure("read", directory, &error);
    // Links may lead in a circle.
    if !entered.insert(host.resolve(directory).map_err(cannot_read)?) {
        return Ok(());
    }
    let mut entries = host.list(directory).map_err(cannot_read)?;
    entries.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
    for (name, _) in entries {
        let path = directory.join(&name);
        // A link that leads nowhere counts as a file, and reading it will then say so.
        match host.kind(&path).unwrap_or(Kind::File) {
            Kind::Directory if name != ".git" => find_files(host, &path, entered, files)?,
            Kind::File if has_manifest_extension(&path) => files.push(path),
            _ => {}
        }
    }
    Ok(())
}
