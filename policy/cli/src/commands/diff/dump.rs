//! An old side that kubectl has printed, and that is too large to hold as trees.
//!
//! It is read object by object. Only the resources that the new side names become texts. The others
//! wait compressed until all their children are known, and are then taken one at a time.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use rayward_core::analysis::InputText;
use rayward_core::diff::update::is_live;
use rayward_core::diff::{self, Checked, Children, Diff, Options};
use rayward_core::index::{Index, Neighbour};
use rayward_core::kube::Kind;
use rayward_core::model::{Object, View};
use rayward_core::plan::has_ended;
use rayward_core::sources::Source;
use rayward_core::tree::Node;
use rayward_core::yaml::{Batch, Cutter};
use rayward_core::{Analysis, analyze};

use super::side::{Side, Text};
use crate::host::{self, Host};
use crate::input::{Input, Large, Packed, batch_name, read_batch};

/// A dump of which nothing has been used yet.
pub struct Unread<'a> {
    pub input: Input,
    pub file: Large<'a>,
}

/// What is kept of a dump beside the texts of its side.
pub struct Dump {
    input: Input,
    children: Children,
    /// The resources that the new side lacks.
    removed: Vec<Packed>,
}

/// The resources of a dump whose trees are needed.
pub struct Wanted {
    /// `Kind/name`.
    titles: HashSet<String>,
    /// Whether all that run are wanted too, since they have a cost.
    is_priced: bool,
}

/// What one object leaves.
struct Part {
    fate: Fate,
    children: Children,
    neighbours: Vec<Neighbour>,
}

enum Fate {
    Compared,
    Removed(Packed),
    /// It is of another kind, or goes with its owner.
    Dropped,
}

/// Whether a large file is what a cluster holds, as against what somebody wrote or rendered.
pub fn is_live_dump(file: &Large<'_>) -> bool {
    let first = file.first_object();
    let read = first.and_then(|batch| read_batch(&file.name, &batch).ok());
    read.is_some_and(|read| read.objects().into_iter().any(is_live))
}

impl Wanted {
    pub fn new(new: &Side, is_priced: bool) -> Self {
        let items = new.texts.iter().flat_map(|text| &text.analysis.items);
        Self {
            titles: items.filter_map(|item| item.title()).collect(),
            is_priced,
        }
    }

    fn has(&self, resource: &Node) -> bool {
        let title = Object::of(resource).title();
        title.is_some_and(|title| self.titles.contains(&title))
            || (self.is_priced && !has_ended(resource))
    }
}

impl Unread<'_> {
    /// Adds it to its side. It fails at the first thing that kubectl could not have printed.
    pub fn add_to(self, side: &mut Side, wanted: &Wanted) -> Result<()> {
        let Self { input, file } = self;
        let name: Arc<str> = input.name().into();
        let mut compared = Vec::new();
        let mut removed = Vec::new();
        let mut children = Children::default();
        let mut neighbours = Index::default();
        let read = |batch: &Batch| Part::read(&input, &name, batch, wanted);
        file.for_each(Cutter::of_single_objects(), read, |batch, part| {
            let part = part?;
            children.extend(part.children);
            neighbours.extend(part.neighbours);
            match part.fate {
                Fate::Compared => compared.push(batch),
                Fate::Removed(packed) => removed.push(packed),
                Fate::Dropped => {}
            }
            Ok(())
        })?;
        for batch in compared {
            let analysis = analyse(&input, &batch, Some(&neighbours));
            let source = Source::written(&*name, batch.text);
            side.texts.push(Text {
                offset: batch.offset,
                cluster: input.cluster.clone(),
                ..Text::new(source, analysis.into())
            });
        }
        side.dump = Some(Dump {
            input,
            children,
            removed,
        });
        Ok(())
    }
}

fn analyse(input: &Input, batch: &Batch, neighbours: Option<&Index>) -> Analysis {
    let text = InputText {
        name: &batch_name(&input.name(), &batch.offset),
        text: &batch.text,
        is_found: false,
    };
    analyze(text, input.surroundings(neighbours))
}

impl Part {
    fn read(input: &Input, name: &Arc<str>, batch: &Batch, wanted: &Wanted) -> Result<Self> {
        let read = read_batch(name, batch)?;
        let mut objects = read.objects();
        let children = Children::among(objects.iter().copied());
        objects.retain(|object| Kind::named(Object::of(object).kind().text()).is_some());
        let is_child = |resource: &&Node| Object::of(resource).ray_owner().is_some();
        let fate = if objects.iter().any(|resource| wanted.has(resource)) {
            Fate::Compared
        } else if !objects.iter().all(is_child) {
            Fate::Removed(Packed::new(batch))
        } else {
            Fate::Dropped
        };
        // They show which warnings were there before the edit. A Ray resource that the new side
        // lacks is in none of its warnings, and those would take most of the room.
        let index = match fate {
            // Only an analysis tells which Services a resource needs.
            Fate::Compared => analyse(input, batch, None).index,
            _ if objects.is_empty() => read.index,
            _ => Index::default(),
        };
        let neighbours = index.into_objects_of(name, batch.offset);
        Ok(Self {
            fate,
            children,
            neighbours,
        })
    }
}

impl Dump {
    /// Compares the side that it belongs to with the new one.
    pub fn diff(&self, host: &dyn Host, old: &Side, new: &Side, options: Options) -> Diff {
        let mut diff =
            diff::diff_with_children(&old.checked(), &new.checked(), &self.children, options);
        for change in &mut diff.changes {
            let Some(text) = change.old_text else {
                continue;
            };
            let offset = old.texts[text].offset;
            for cause in &mut change.causes {
                if cause.side == diff::Side::Old {
                    cause.region = offset.region(cause.region);
                    cause.path = offset.path(&cause.path);
                }
            }
        }
        let removals = host::map(host, &self.removed, |packed| {
            let source = &Source::written(self.input.name(), packed.batch().text);
            let analysis = &analyze(source, self.input.surroundings(None));
            let text = Checked { source, analysis };
            diff::removals(text, &self.children, options, &diff.unreadable_new)
        });
        diff.changes.extend(removals.into_iter().flatten());
        diff
    }
}
