//! Nodes, and reading them.

use std::rc::Rc;

use super::{Entries, Place, Step, Text};

/// Where a node came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// The place in the manifest that holds the value or, with a reason, the one that caused it.
    pub place: Place,
    /// Why the value is there although the user did not write it, as a sentence for them to read.
    pub reason: Option<&'static str>,
}

impl Origin {
    /// Whether the user wrote this very value.
    pub fn is_written(&self) -> bool {
        self.reason.is_none() && self.place.is_known()
    }

    pub(super) fn is_known(&self) -> bool {
        self.reason.is_some() || self.place.is_known()
    }
}

/// What a node holds. Copies share their lists and maps until one is edited.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// `null`, `~` or nothing.
    #[default]
    Null,
    /// A boolean.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any other number.
    Float(f64),
    /// A string.
    Str(Text),
    /// A list.
    List(Rc<Vec<Node>>),
    /// A map.
    Map(Rc<Entries>),
    /// A value that already has a finding. It is neither set nor absent, so rules that read it stay
    /// silent.
    Poisoned,
}

impl Value {
    /// A map of these entries, nulls included. The keys must differ.
    pub fn map(entries: impl IntoIterator<Item = (Text, Node)>) -> Self {
        Self::Map(Rc::new(Vec::from_iter(entries).into()))
    }
}

/// A value and its origin. Nodes are equal when their values are.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// What it holds.
    pub value: Value,
    /// Where it came from.
    pub origin: Origin,
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.shares_content_with(other) || self.value == other.value
    }
}

impl Node {
    /// A value that the user wrote at `place`.
    pub fn new(value: Value, place: Place) -> Self {
        Self {
            value,
            origin: Origin {
                place,
                reason: None,
            },
        }
    }

    /// The entry of a map.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&Node> {
        Some(&self.entries()[self.position(key)?].1)
    }

    /// Where a key is among the entries of a map.
    #[inline]
    pub fn position(&self, key: &str) -> Option<usize> {
        match &self.value {
            Value::Map(entries) => entries.position(key),
            _ => None,
        }
    }

    /// Whether both are copies of one list or map, which neither has edited.
    pub fn shares_content_with(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::List(ours), Value::List(theirs)) => Rc::ptr_eq(ours, theirs),
            (Value::Map(ours), Value::Map(theirs)) => Rc::ptr_eq(ours, theirs),
            _ => false,
        }
    }

    /// Whether this node is poisoned, or any below it.
    pub fn holds_poison(&self) -> bool {
        match &self.value {
            Value::Poisoned => true,
            Value::List(items) => items.iter().any(Self::holds_poison),
            Value::Map(entries) => entries.iter().any(|(_, node)| node.holds_poison()),
            _ => false,
        }
    }

    /// The entries of a map, or none.
    pub fn entries(&self) -> &[(Text, Node)] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The items of a list, or none.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// The items of a list, or the values of a map.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = &Node> {
        self.items()
            .iter()
            .chain(self.entries().iter().map(|(_, node)| node))
    }

    /// This node and all below it, in the order written.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            let node = waiting.pop()?;
            waiting.extend(node.children().rev());
            Some(node)
        })
    }

    /// Shows this node and all below it to `look`, in the order written. For a whole object, this
    /// is several times as quick as [`Self::descendants`].
    pub fn visit<'a>(&'a self, look: &mut impl FnMut(&'a Node)) {
        look(self);
        match &self.value {
            Value::List(items) => items.iter().for_each(|item| item.visit(look)),
            Value::Map(entries) => entries.iter().for_each(|(_, node)| node.visit(look)),
            _ => {}
        }
    }

    /// The string, if it is one.
    pub fn str(&self) -> Option<&str> {
        match &self.value {
            Value::Str(text) => Some(text),
            _ => None,
        }
    }

    /// Follows `place` down from this root as far as it leads, and says whether that is all the
    /// way.
    pub fn nearest(&self, place: &Place) -> (&Node, bool) {
        let mut node = self;
        for step in place.steps() {
            let next = match step {
                Step::Key(key) => node.get(key),
                Step::Index(index) => node.items().get(*index),
            };
            match next {
                Some(next) => node = next,
                None => return (node, false),
            }
        }
        (node, true)
    }
}
