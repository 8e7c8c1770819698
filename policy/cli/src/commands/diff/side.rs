//! The texts of the old or the new version.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use rayward_core::Analysis;
use rayward_core::analysis::Item;
use rayward_core::diff::{Change, Checked};
use rayward_core::sources::Source;
use rayward_core::tree::Offset;
use serde::Serialize;

use super::answer::Resource;
use super::dump::Dump;
use crate::input::{Cluster, Input};
use crate::repository::Unit;

/// What a file is known by on both sides, such as its path below OLD and below NEW.
pub type Key = PathBuf;

/// One of the two versions.
#[derive(Default)]
pub struct Side {
    pub texts: Vec<Text>,
    /// The files that may hold Ray resources, but are not analysed.
    pub skipped: BTreeMap<Key, Skipped>,
    /// The files that show no sign of Ray.
    pub unrelated: BTreeMap<Key, Input>,
    /// The overlays and releases of which nothing could be made, by key and name.
    pub unmade: BTreeMap<Key, String>,
    /// All overlays, substitutions and releases.
    pub units: Vec<Unit>,
    /// The resources of the directories that have been compared already, and so have no texts here.
    pub settled: Vec<Resource>,
    /// The rest of a large dump, of which `texts` has only some resources.
    pub dump: Option<Dump>,
}

/// A written or made text.
pub struct Text {
    /// That of its file, or of the file that stands for its unit. A stream has none.
    pub key: Option<Key>,
    pub source: Rc<Source>,
    /// Both sides may share it.
    pub analysis: Rc<Analysis>,
    pub cluster: Option<Arc<Cluster>>,
    /// How many of its side's settled resources come before it.
    pub settled_before: usize,
    /// What comes before it, if it is one object of a large dump.
    pub offset: Offset,
}

/// A file that is not analysed.
pub struct Skipped {
    pub name: String,
    pub reason: &'static str,
    /// Its text, unless the user has hidden it and so wants to hear of no edit.
    pub text: Option<String>,
}

/// A file or an overlay whose edits are missing from the answer.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct NotCompared {
    pub file: String,
    pub reason: &'static str,
}

impl Side {
    /// The texts as the core takes them.
    pub fn checked(&self) -> Vec<Checked<'_>> {
        let checked = self.texts.iter().map(|text| Checked {
            source: &text.source,
            analysis: &text.analysis,
        });
        checked.collect()
    }

    /// The objects that a change may be about. Overlays for several clusters may each have one.
    pub fn versions_of(&self, change: &Change) -> Vec<(&Text, &Item)> {
        let mut versions = Vec::new();
        for text in &self.texts {
            for item in &text.analysis.items {
                if change.is_about(item) {
                    versions.push((text, item));
                }
            }
        }
        versions
    }

    /// The text of the file that findings call `name`. It is empty if there is none.
    pub fn written_text(&self, name: &str) -> &str {
        let sources = self.texts.iter().flat_map(|text| {
            let traces = text.analysis.items.iter().flat_map(|item| &item.traces);
            let traced = traces.map(|traced| &traced.trail.spot.source);
            traced.chain([&text.source])
        });
        let mut written = sources.filter(|source| source.trace().is_none());
        let found = written.find(|source| source.name == name);
        found.map_or("", |source| &source.text)
    }

    /// Takes the files that this side skips from the other side too, where their resources would
    /// look created or deleted. Returns those in which an edit may hide.
    fn hide_skipped_in(&self, other: &mut Self) -> Vec<NotCompared> {
        let mut not_compared = Vec::new();
        for (key, skipped) in &self.skipped {
            let was_analysed = other.remove_objects(key);
            let other_text = other.skipped.get(key).and_then(|it| it.text.as_ref());
            let is_edited = skipped.text.is_some() && skipped.text.as_ref() != other_text;
            if was_analysed || is_edited {
                not_compared.push(NotCompared {
                    file: skipped.name.clone(),
                    reason: skipped.reason,
                });
            }
        }
        not_compared
    }

    /// Drops the texts with objects that come from a file, and says whether there were any.
    fn remove_objects(&mut self, key: &Key) -> bool {
        let before = self.texts.len();
        self.texts
            .retain(|text| text.key.as_ref() != Some(key) || !text.has_objects());
        self.texts.len() < before
    }

    /// The keys and contents of the written files in which no object could be read.
    fn unreadable_files(&self) -> Vec<(Option<Key>, String)> {
        let written = self.texts.iter().filter(|it| it.source.trace().is_none());
        let unreadable = written.filter(|text| text.key.is_some() && !text.has_objects());
        unreadable
            .map(|text| (text.key.clone(), text.source.text.clone()))
            .collect()
    }
}

impl Text {
    /// One without a key, a cluster or anything before it.
    pub fn new(source: Rc<Source>, analysis: Rc<Analysis>) -> Self {
        Self {
            key: None,
            source,
            analysis,
            cluster: None,
            settled_before: 0,
            offset: Offset::default(),
        }
    }

    /// Whether it holds any object with a name.
    pub fn has_objects(&self) -> bool {
        let mut items = self.analysis.items.iter();
        items.any(|item| item.title().is_some())
    }
}

/// Makes the two sides cover the same files, and returns what is left out of the comparison.
pub fn align(old: &mut Side, new: &mut Side) -> Vec<NotCompared> {
    drop_untouched_unreadable(old, new);
    let mut not_compared = new.hide_skipped_in(old);
    not_compared.extend(old.hide_skipped_in(new));
    let mut unmade = std::mem::take(&mut old.unmade);
    unmade.append(&mut new.unmade);
    for (key, file) in unmade {
        old.remove_objects(&key);
        new.remove_objects(&key);
        let reason = "it cannot be rendered on one side, or on both";
        not_compared.push(NotCompared { file, reason });
    }
    not_compared.sort();
    not_compared.dedup();
    not_compared
}

/// A file that was unreadable before and has not been touched cannot be where a missing resource
/// has gone.
fn drop_untouched_unreadable(old: &mut Side, new: &mut Side) {
    let before = old.unreadable_files();
    let mut untouched = new.unreadable_files();
    untouched.retain(|file| before.contains(file));
    let is_untouched = |text: &Text| {
        let mut files = untouched.iter();
        files.any(|(key, content)| *key == text.key && *content == text.source.text)
    };
    old.texts.retain(|text| !is_untouched(text));
    new.texts.retain(|text| !is_untouched(text));
}
