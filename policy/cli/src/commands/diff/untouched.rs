//! Compares the directories that an edit has left alone, before all others and side by side.
//!
//! Trees cannot leave their thread, and those of a large repository take gigabytes. So each such
//! directory is compared on its own, and only what is said of its resources is kept.

use std::collections::HashMap;

use rayward_core::diff::update::is_live;
use rayward_core::sources::Source;

use super::answer::{Answer, Options, Resource};
use super::directory::{Directory, Role};
use super::load::Listed;
use super::side::{Side, Text};
use crate::host::{self, Host};

/// Marks each directory as settled that is the same on both sides, and of which there is nothing to
/// say. The new side gets the resources.
pub fn settle(old: &mut Listed<'_>, new: &mut Listed<'_>, options: Options) {
    let old_keys = old.directories.iter().map(|directory| &directory.keys);
    let old_positions: HashMap<_, _> = old_keys.zip(0..).collect();
    let hosts = [old.host(), new.host()];
    let old_directories = &old.directories;
    let outcomes = host::map(new.host(), &new.directories, |directory| {
        let position: usize = *old_positions.get(&directory.keys)?;
        let resources = compare(hosts, &old_directories[position], directory, options)?;
        Some((position, resources))
    });
    for (directory, outcome) in new.directories.iter_mut().zip(outcomes) {
        if let Some((position, resources)) = outcome {
            old.directories[position].settled = Some(Vec::new());
            directory.settled = Some(resources);
        }
    }
}

/// The resources of a directory, unless it must be compared together with the others. That includes
/// one that cannot be read, which is then reported.
fn compare(
    [old_host, host]: [&dyn Host; 2],
    old: &Directory,
    new: &Directory,
    options: Options,
) -> Option<Vec<Resource>> {
    if old.is_idle() && new.is_idle() {
        return Some(Vec::new());
    }
    let sources = new.read(host).ok()?;
    let old_sources = old.read(old_host).ok()?;
    let old_texts = old_sources.iter().map(|source| source.text.as_str());
    let is_same = new.is_same_as(&sources, old.inputs.iter().zip(old_texts));
    // A live resource and the objects that it owns may lie in different directories.
    if !is_same || sources.iter().any(|it| it.text.contains("ownerReferences")) {
        return None;
    }
    let mut side = Side::default();
    for (role, source) in new.roles(host, &sources).into_iter().zip(sources) {
        let analysis = match role {
            Role::Compared(analysis) => analysis,
            Role::Background(_) | Role::Unrelated => continue,
            Role::Skipped(_) => return None,
        };
        if analysis.items.iter().any(|item| is_live(&item.object)) {
            return None;
        }
        let source = Source::written(source.name, source.text);
        side.texts.push(Text::new(source, analysis));
    }
    let answer = Answer::new(host, &side, &side, options, Vec::new());
    let is_silent =
        answer.changed().is_empty() && answer.findings.is_empty() && answer.unreadable.is_empty();
    is_silent.then_some(answer.changes)
}
