//! Reads the files of a repository for one job, and nothing outside it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix_ignore::glob::wildmatch;
use rayward_core::sources::Source;
use rayward_core::sources::releases::{Repository, path};

use super::survey::Survey;
use super::{Unit, copies};
use crate::host::{self, Host, Kind};
use crate::input::Signs;

/// The files of a repository. Each path starts at its root.
///
/// A file is read once, so that all stages trace their findings to the same [`Source`].
pub struct Files<'a> {
    pub host: &'a dyn Host,
    pub(super) survey: &'a Survey,
    read: RefCell<BTreeMap<String, Rc<Source>>>,
}

impl<'a> Files<'a> {
    /// For the stages of a unit.
    pub fn of(host: &'a dyn Host, unit: &'a Unit) -> Self {
        Self::new(host, &unit.survey)
    }

    pub(super) fn new(host: &'a dyn Host, survey: &'a Survey) -> Self {
        Self {
            host,
            survey,
            read: RefCell::default(),
        }
    }

    /// The absolute directory of the repository.
    pub fn root(&self) -> &Path {
        &self.survey.root
    }

    /// What reports call a file or a directory.
    pub fn name(&self, path: &str) -> String {
        self.survey.name(path)
    }

    /// The absolute path without links, and what is there, unless that is outside the repository.
    pub fn resolve(&self, path: &str) -> Option<(PathBuf, Kind)> {
        let real = self.host.resolve(&self.root().join(path)).ok()?;
        if !real.starts_with(self.root()) {
            return None;
        }
        let kind = self.host.kind(&real).ok()?;
        Some((real, kind))
    }

    /// The paths of the files that have been read.
    pub(super) fn paths_read(&self) -> Vec<String> {
        self.read.borrow().keys().cloned().collect()
    }

    /// What a file seems to hold, whether or not a walk has met it.
    pub(super) fn signs(&self, path: &str) -> Signs {
        let read = || Some(Signs::of(&self.text(path)?));
        self.survey.signs(path).or_else(read).unwrap_or_default()
    }

    /// The text of a file, which is not kept.
    pub(super) fn text(&self, path: &str) -> Option<String> {
        match self.resolve(path)? {
            (real, Kind::File) => host::read_text(self.host, &real).ok(),
            _ => None,
        }
    }
}

impl Repository for Files<'_> {
    fn file(&self, path: &str) -> Option<Rc<Source>> {
        if let Some(source) = self.read.borrow().get(path) {
            return Some(source.clone());
        }
        let source = Source::written(self.name(path), self.text(path)?);
        let mut read = self.read.borrow_mut();
        read.insert(path.to_owned(), source.clone());
        Some(source)
    }

    fn matching(&self, glob: &str) -> Vec<String> {
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        let paths = self.survey.files().map(|(path, _)| path);
        let matches = paths.filter(|path| wildmatch(glob.into(), (*path).into(), mode));
        matches.map(str::to_owned).collect()
    }

    fn texts_with(&self, kind: &str, name: &str) -> Vec<Rc<Source>> {
        let holds_object = |source: &Source| {
            source.trees().iter().any(|tree| {
                let object = tree.root.field();
                object.get("kind").text() == kind
                    && object.get("metadata").get("name").text() == name
            })
        };
        let mut texts = Vec::new();
        for (path, signs) in self.survey.files() {
            if signs.named_kind
                && let Some(text) = self.text(path)
                && text.contains(kind)
                && text.contains(name)
                && holds_object(&Source::written(path, text))
            {
                texts.extend(self.file(path));
            }
        }
        texts
    }

    fn has_ray_templates(&self, chart: &str) -> bool {
        self.survey.files_below(chart).any(|(file, signs)| {
            signs.ray
                && chart_of_template(chart, file)
                    .is_some_and(|owner| self.copied_version(&owner).is_none())
        })
    }

    fn copied_version(&self, chart: &str) -> Option<&'static str> {
        copies::version(self, chart)
    }
}

/// The directory of the chart, `chart` itself or one of its subcharts, that has a file among its
/// templates.
pub(super) fn chart_of_template(chart: &str, file: &str) -> Option<String> {
    let below = path::below(chart, file)?;
    if below.starts_with("templates/") {
        return Some(chart.to_owned());
    }
    let (subchart, _) = below.strip_prefix("charts/")?.split_once('/')?;
    chart_of_template(&path::child(chart, &format!("charts/{subchart}")), file)
}
