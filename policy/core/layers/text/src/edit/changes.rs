//! The patches of one fix, grouped by the node that each one changes.

use std::ops::Range;

use indexmap::IndexMap;
use rayward_base::finding::Patch;
use rayward_base::tree::{Node, Place, Step, Text, Value};

use super::layout::owns_all_text;
use super::splice::Splice;

/// What happens to one node that is in the text.
pub(super) enum Change<'a> {
    Replace(&'a Node),
    Quote,
    /// Parts of a string, each with what takes its place.
    Within(Vec<(Range<usize>, &'a str)>),
    /// Entries or items go and come.
    Children(Children<'a>),
}

#[derive(Default)]
pub(super) struct Children<'a> {
    pub removed: Vec<&'a Node>,
    pub added: Additions<'a>,
}

pub(super) type Additions<'a> = IndexMap<Step, Addition<'a>>;

/// What is written at a place where nothing is.
pub(super) enum Addition<'a> {
    New(&'a Node),
    /// A node from elsewhere in the text.
    Moved(&'a Node),
    /// A map or list that only leads to other additions.
    Around(Additions<'a>),
}

#[derive(Default)]
pub(super) struct Changes<'a> {
    pub nodes: IndexMap<Place, (&'a Node, Change<'a>)>,
    pub renames: Vec<(&'a Node, &'a Text)>,
    pub splices: Vec<Splice>,
    pub creates: Vec<Place>,
}

impl<'a> Changes<'a> {
    /// `None` if the patches do not fit the tree, or contradict each other.
    pub fn of(root: &'a Node, patches: &'a [Patch]) -> Option<Self> {
        let mut changes = Self::default();
        for patch in patches {
            changes.add(root, patch)?;
        }
        changes.drop_emptied(root);
        Some(changes)
    }

    /// Removes with its key a list or map that loses all that it holds, where an empty one would
    /// only be clutter.
    fn drop_emptied(&mut self, root: &'a Node) {
        let mut emptied = Vec::new();
        for (node, change) in self.nodes.values() {
            if let Change::Children(Children { removed, added }) = change
                && added.is_empty()
                && removed.len() == node.children().count()
                && matches!(
                    node.origin.place.last_key(),
                    Some("annotations" | "labels" | "env")
                )
            {
                emptied.push(*node);
            }
        }
        for node in emptied {
            let place = &node.origin.place;
            // If it cannot be removed, it stays as an empty list or map.
            if self.remove(root, place).is_some() {
                self.nodes.shift_remove(place);
            }
        }
    }

    fn add(&mut self, root: &'a Node, patch: &'a Patch) -> Option<()> {
        match patch {
            Patch::Set(place, value) => match find(root, place) {
                Some(node) => self.add_sole_change(node, Change::Replace(value))?,
                None => self.create(root, place, Addition::New(value))?,
            },
            Patch::Rename(place, key) => {
                let target = place.parent()?.key(key);
                if find(root, &target).is_some() {
                    return None;
                }
                self.renames.push((find(root, place)?, key));
                self.creates.push(target);
            }
            Patch::Remove(place) => self.remove(root, place)?,
            Patch::Move { from, to } => {
                self.remove(root, from)?;
                self.create(root, to, Addition::Moved(find(root, from)?))?;
            }
            Patch::Quote(place) => self.add_sole_change(find(root, place)?, Change::Quote)?,
            Patch::Within(place, range, text) => {
                let node = find(root, place)?;
                let Change::Within(parts) = self.change_or(node, Change::Within(Vec::new())) else {
                    return None;
                };
                parts.push((range.clone(), text));
            }
            Patch::Text(span, text) => self.splices.push(Splice {
                span: *span,
                text: text.clone(),
            }),
        }
        Some(())
    }

    /// Records a change that no other patch of the node can go with.
    fn add_sole_change(&mut self, node: &'a Node, change: Change<'a>) -> Option<()> {
        let earlier = self.nodes.insert(node.origin.place.clone(), (node, change));
        earlier.is_none().then_some(())
    }

    /// The change of a node, which starts as `initial` if it has none yet.
    fn change_or(&mut self, node: &'a Node, initial: Change<'a>) -> &mut Change<'a> {
        let place = node.origin.place.clone();
        let (_, change) = self.nodes.entry(place).or_insert((node, initial));
        change
    }

    fn children(&mut self, parent: &'a Node) -> Option<&mut Children<'a>> {
        match self.change_or(parent, Change::Children(Children::default())) {
            Change::Children(children) => Some(children),
            _ => None,
        }
    }

    fn remove(&mut self, root: &'a Node, place: &Place) -> Option<()> {
        let node = find(root, place)?;
        let siblings = self.children(find(root, place.parent()?)?)?;
        if !owns_all_text(node) || siblings.removes(node) {
            return None;
        }
        siblings.removed.push(node);
        Some(())
    }

    /// Records an addition at `place`, with the maps and lists that are missing on the way there.
    fn create(&mut self, root: &'a Node, place: &Place, addition: Addition<'a>) -> Option<()> {
        let (parent, _) = root.nearest(place);
        let missing_steps = place.steps().split_off(parent.origin.place.steps().len());
        let first = *missing_steps.first()?;
        let fits_parent = matches!(
            (&parent.value, first),
            (Value::Null, _) | (Value::Map(_), Step::Key(_)) | (Value::List(_), Step::Index(_))
        );
        if !fits_parent {
            return None;
        }
        self.creates
            .push(parent.origin.place.child(first.clone(), None));

        let (&last, leading) = missing_steps.split_last()?;
        let mut additions = &mut self.children(parent)?.added;
        for &step in leading {
            let on_the_way = additions
                .entry(step.clone())
                .or_insert_with(|| Addition::Around(Additions::new()));
            let Addition::Around(inner) = on_the_way else {
                return None;
            };
            additions = inner;
        }
        let earlier = additions.insert(last.clone(), addition);
        earlier.is_none().then_some(())
    }
}

/// The node at exactly this place.
fn find<'a>(root: &'a Node, place: &Place) -> Option<&'a Node> {
    let (node, is_found) = root.nearest(place);
    is_found.then_some(node)
}

impl Children<'_> {
    pub fn removes(&self, node: &Node) -> bool {
        self.removed
            .iter()
            .any(|removed| std::ptr::eq(*removed, node))
    }
}

/// Additions as one list or map.
pub(super) fn collection(additions: &Additions) -> Node {
    let node = |addition: &Addition| match addition {
        Addition::New(node) | Addition::Moved(node) => (*node).clone(),
        Addition::Around(inner) => collection(inner),
    };
    let entries = additions.iter().map(|(step, addition)| match step {
        Step::Key(key) => Some((key.clone(), node(addition))),
        Step::Index(_) => None,
    });
    match entries.collect::<Option<Vec<_>>>() {
        Some(entries) => Value::map(entries).into(),
        None => Node::list(additions.values().map(node)),
    }
}
