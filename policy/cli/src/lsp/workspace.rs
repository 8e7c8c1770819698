//! The open documents, and what lies around them on disk.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::Result;
use lsp_types::Uri;
use rayward_core::index::{Index, Neighbour};

use super::document::Document;
use super::releases::Releases;
use super::uri;
use crate::check::Baseline;
use crate::config::SettingsArgs;
use crate::host::{self, Host, Kind};
use crate::input::{Clusters, Input, Inputs, Source, has_manifest_extension, leads_to_sibling};
use crate::repository::{self, Edited};
use crate::terminal;

/// The summaries of each file of a directory, by its path.
type Summaries = BTreeMap<PathBuf, Vec<Neighbour>>;

pub struct Workspace<'a> {
    host: &'a dyn Host,
    flags: &'a SettingsArgs,
    /// By URI.
    open: BTreeMap<String, Document>,
    /// The directories of open workloads. Like the clusters, they are not read for each keystroke.
    saved: HashMap<PathBuf, Summaries>,
    clusters: Clusters,
    /// By their path. One that cannot be read hides nothing.
    baselines: HashMap<PathBuf, Option<Baseline>>,
    /// The files whose units are known, each with whether its text then showed chart values.
    planned: HashMap<PathBuf, bool>,
}

impl<'a> Workspace<'a> {
    pub fn new(host: &'a dyn Host, flags: &'a SettingsArgs) -> Self {
        Self {
            host,
            flags,
            open: BTreeMap::new(),
            saved: HashMap::new(),
            clusters: Clusters::default(),
            baselines: HashMap::new(),
            planned: HashMap::new(),
        }
    }

    pub fn get(&self, uri: &Uri) -> Option<&Document> {
        self.open.get(uri.as_str())
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.open.values()
    }

    /// Has every file read anew when it is next needed.
    pub fn forget_disk(&mut self) {
        self.saved.clear();
        self.baselines.clear();
        self.planned.clear();
        self.clusters = Clusters::default();
    }

    pub fn close(&mut self, uri: &Uri) {
        if let Some(path) = self.open.remove(uri.as_str()).and_then(|it| it.path) {
            self.planned.remove(&path);
        }
    }

    /// Checks a document's new text. The settings are read anew, so that a change to `rayward.yaml`
    /// needs no restart.
    pub fn update(&mut self, uri: Uri, text: String) {
        let path = uri::to_path(&uri).filter(|file| host::locate(self.host, file).is_ok());
        let input = self.find_input(path.as_deref());
        let mut document = Document::new(uri, path, text, input);
        if document.has_questions()
            && let Some(path) = &document.path
        {
            let unit = self.unit_of(path, document.analysis.index.objects());
            document.check_among(unit);
        }
        let earlier = self.get(&document.uri).map(|it| it.releases.clone());
        let mut releases = earlier.unwrap_or_default();
        if document.is_applied() && Releases::may_concern(document.as_input().name, &document.text)
        {
            self.plan(&document, &mut releases);
            document.check_releases(self.host, releases);
        } else {
            document.releases = releases;
        }
        self.hide_known(&mut document);
        self.open.insert(document.uri.as_str().to_owned(), document);
    }

    fn hide_known(&mut self, document: &mut Document) {
        let Some(file) = document.gate().baseline.as_deref() else {
            return;
        };
        let host = self.host;
        let read = || Baseline::read(host, file).map_err(|error| terminal::complain(host, &error));
        let entry = self.baselines.entry(file.to_owned());
        if let Some(baseline) = entry.or_insert_with(|| read().ok()) {
            document.hide_known(host, baseline);
        }
    }

    /// Finds the units of a document. That takes a walk of its repository, so it is done again only
    /// when the disk has changed, or the text has come to show chart values.
    fn plan(&mut self, document: &Document, releases: &mut Releases) {
        let Some(path) = document.saved_path(self.host) else {
            return;
        };
        let shows_values = Releases::are_shown_by(&document.text);
        if self
            .planned
            .get(path)
            .is_some_and(|showed| *showed || !shows_values)
        {
            return;
        }
        self.planned.insert(path.to_owned(), shows_values);
        let edited = Edited::new(self.host, [(path, &*document.text)]);
        let files = [path.to_owned()];
        let units = repository::units_with(&edited, &files, self.flags, &mut self.clusters);
        releases.set_units(&edited, units.unwrap_or_default());
    }

    pub fn host(&self) -> &dyn Host {
        self.host
    }

    /// The other open documents whose findings may depend on this one.
    pub fn dependants(&self, changed: &Uri) -> Vec<Uri> {
        let Some(changed_path) = uri::to_path(changed) else {
            return Vec::new();
        };
        let is_beside =
            |path: &Path| path != changed_path && path.parent() == changed_path.parent();
        self.documents()
            .filter(|other| other.has_questions() && other.path.as_deref().is_some_and(is_beside))
            .map(|other| other.uri.clone())
            .collect()
    }

    /// A document without a file has the settings of standard input.
    fn find_input(&mut self, path: Option<&Path>) -> Result<Input> {
        let path = path.unwrap_or(Path::new("-")).to_owned();
        let mut inputs = Inputs::find_with(self.host, &[path], self.flags, &mut self.clusters)?;
        Ok(inputs.files.pop().unwrap_or_default())
    }

    /// The objects of a document's directory. An open buffer takes the place of its file.
    fn unit_of(&mut self, path: &Path, own_objects: &[Neighbour]) -> Index {
        let directory = host::parent(path);
        if !self.saved.contains_key(directory) {
            let summaries = self.read_directory(directory);
            self.saved.insert(directory.to_owned(), summaries);
        }
        let mut files: BTreeMap<&Path, &[Neighbour]> = BTreeMap::new();
        for (file, objects) in &self.saved[directory] {
            files.insert(file, objects);
        }
        for document in self.open.values().filter(|document| document.is_applied()) {
            if let Some(file) = &document.path
                && host::parent(file) == directory
            {
                files.insert(file, document.analysis.index.objects());
            }
        }
        files.insert(path, own_objects);
        Index::of_directory(files.into_values().flatten().cloned().collect())
    }

    /// What cannot be read is no neighbour. Bad settings are reported on the document itself.
    fn read_directory(&mut self, directory: &Path) -> Summaries {
        let mut files = Vec::new();
        for (name, kind) in self.host.list(directory).unwrap_or_default() {
            let file = directory.join(name);
            let is_file = match kind {
                Kind::File => true,
                Kind::Link => {
                    self.host
                        .kind(&file)
                        .is_ok_and(|target| target == Kind::File)
                        && !leads_to_sibling(self.host, &file)
                }
                Kind::Directory | Kind::Special => false,
            };
            if is_file && has_manifest_extension(&file) {
                files.push(file);
            }
        }
        let mut inputs = Inputs::find_with(self.host, &files, self.flags, &mut self.clusters)
            .unwrap_or_default()
            .files;
        inputs.retain(|input| input.skip.is_none() && !self.clusters.have_read(&input.absolute));
        let host = self.host;
        let summaries = host::map(host, &inputs, |input| {
            Source::read(host, &input.path)
                .map(|source| source.neighbours())
                .unwrap_or_default()
        });
        inputs
            .into_iter()
            .map(|input| input.path)
            .zip(summaries)
            .collect()
    }

    /// The URI and the present text of a file that a finding names.
    pub fn other_file(&self, name: &str) -> Option<(Uri, String)> {
        let path = Path::new(name);
        if let Some(open) = self
            .documents()
            .find(|open| open.path.as_deref() == Some(path))
        {
            return Some((open.uri.clone(), open.text.clone()));
        }
        // `is_absolute` never says yes in wasm.
        let absolute = if path.has_root() {
            path.to_owned()
        } else {
            host::locate(self.host, path).ok()?
        };
        Some((
            uri::from_path(&absolute)?,
            host::read_text(self.host, path).ok()?,
        ))
    }
}
