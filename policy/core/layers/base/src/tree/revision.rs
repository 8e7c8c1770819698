//! Passes over a tree that change little of it. What stays as it is, is not copied.

use std::rc::Rc;

use super::{Entries, Node, Text, Value};

/// The changes to one map. Positions are those of the original.
pub struct Revision<'a> {
    original: &'a Node,
    /// Made for the first change. A null in it stands for an entry that is removed.
    copy: Option<Entries>,
    has_removed: bool,
}

impl<'a> Revision<'a> {
    /// No changes yet.
    pub fn of(original: &'a Node) -> Self {
        Self {
            original,
            copy: None,
            has_removed: false,
        }
    }

    /// Gives an entry another node.
    pub fn replace(&mut self, index: usize, node: Node) {
        *self.copy().node_mut(index) = node;
    }

    /// Removes an entry, and with it all others that are null.
    pub fn remove(&mut self, index: usize) {
        self.replace(index, Node::default());
        self.has_removed = true;
    }

    /// Appends an entry for a key that the map lacks, or that is removed.
    pub fn add(&mut self, key: &'static str, node: Node) {
        self.copy().push(Text::new_static(key), node);
    }

    /// The changed map, if anything has changed.
    #[inline]
    pub fn finish(self) -> Option<Node> {
        let mut entries = self.copy?;
        if self.has_removed {
            entries = Entries::without_nulls(entries.into_list());
        }
        Some(Node {
            value: Value::Map(Rc::new(entries)),
            origin: self.original.origin.clone(),
        })
    }

    fn copy(&mut self) -> &mut Entries {
        self.copy.get_or_insert_with(|| match &self.original.value {
            Value::Map(entries) => Entries::clone(entries),
            _ => Entries::default(),
        })
    }
}

impl Node {
    /// This list with each item for which `revise` has a new one, if it has any.
    pub fn with_items_revised<'a>(
        &'a self,
        mut revise: impl FnMut(&'a Node) -> Option<Node>,
    ) -> Option<Node> {
        let mut copy = None;
        for (index, item) in self.items().iter().enumerate() {
            if let Some(new) = revise(item) {
                copy.get_or_insert_with(|| self.items().to_vec())[index] = new;
            }
        }
        Some(Node {
            value: Value::List(Rc::new(copy?)),
            origin: self.origin.clone(),
        })
    }
}
