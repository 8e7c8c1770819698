//! A cursor that can stand on a field which is not there.

use super::{Entries, Key, Node, Origin, Place, Text, Value};
use crate::kube::Quantity;

/// A field of a tree: set, absent or poisoned. An absent one still knows where it would be.
///
/// Everything below a poisoned value is poisoned, and a null is absent.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    nearest: &'a Node,
    /// The first key that was not found below `nearest`. It is empty for a list's item.
    missing: Option<&'a str>,
}

impl Node {
    /// A cursor on this node.
    pub fn field(&self) -> Field<'_> {
        Field::new(self)
    }
}

impl<'a> Field<'a> {
    fn new(node: &'a Node) -> Self {
        Self {
            nearest: node,
            missing: None,
        }
    }

    /// The entry `key` of this map.
    #[inline]
    pub fn get(self, key: &'a str) -> Self {
        match self.map().and_then(|map| Some(&map[map.position(key)?].1)) {
            Some(node) => Self::new(node),
            None => self.without(key),
        }
    }

    /// The same for a constant, in a third of the time. It has thousands of uses, and a check
    /// already runs more code than a processor's cache holds.
    #[inline(never)]
    pub fn at(self, key: &Key) -> Self {
        match self.map().and_then(|map| map.first_candidate(key)) {
            None => self.without(key.text()),
            Some((name, node)) if key.is_common() && name.is(key) => Self::new(node),
            Some(_) => self.search(key),
        }
    }

    /// The rare end of [`Self::at`], which on its own needs no registers saved.
    #[inline(never)]
    fn search(self, key: &Key) -> Self {
        match self.map().and_then(|map| map.find(key)) {
            Some(node) => Self::new(node),
            None => self.without(key.text()),
        }
    }

    #[inline(always)]
    fn map(self) -> Option<&'a Entries> {
        match &self.nearest.value {
            Value::Map(entries) if self.missing.is_none() => Some(entries),
            _ => None,
        }
    }

    /// The field of a key that is not found here.
    #[inline(always)]
    fn without(self, key: &'a str) -> Self {
        Self {
            missing: self.missing.or((!self.is_poisoned()).then_some(key)),
            ..self
        }
    }

    /// The item `index` of this list. One that is absent is placed at the list.
    pub fn item(self, index: usize) -> Self {
        if self.missing.is_some() || self.is_poisoned() {
            return self;
        }
        match self.nearest.items().get(index) {
            Some(node) => Self::new(node),
            None => Self {
                missing: Some(""),
                ..self
            },
        }
    }

    /// The node, unless the field is absent. A poisoned node is returned, so that copies stay
    /// poisoned.
    pub fn node(self) -> Option<&'a Node> {
        (self.missing.is_none() && !matches!(self.nearest.value, Value::Null))
            .then_some(self.nearest)
    }

    /// Whether there is a usable value.
    pub fn is_set(self) -> bool {
        !self.is_absent() && !self.is_poisoned()
    }

    /// Whether there is certainly no value.
    pub fn is_absent(self) -> bool {
        self.node().is_none()
    }

    /// Whether an earlier stage has reported this value, or one above it.
    pub fn is_poisoned(self) -> bool {
        matches!(self.nearest.value, Value::Poisoned)
    }

    /// Whether it is poisoned, or anything below it is.
    pub fn holds_poison(self) -> bool {
        self.node().is_some_and(Node::holds_poison)
    }

    /// Whether there is a value, and the user wrote it.
    pub fn is_written(self) -> bool {
        self.is_set() && self.nearest.origin.is_written()
    }

    /// The field itself, if it is set.
    pub fn set(self) -> Option<Self> {
        self.is_set().then_some(self)
    }

    /// The string, if it is one.
    pub fn str(self) -> Option<&'a str> {
        self.node()?.str()
    }

    /// The string as Go reads it: empty when there is none.
    pub fn text(self) -> &'a str {
        self.str().unwrap_or_default()
    }

    /// The whole number, if it is one.
    pub fn int(self) -> Option<i64> {
        match self.node()?.value {
            Value::Int(number) => Some(number),
            _ => None,
        }
    }

    /// The number, whole or not.
    pub fn number(self) -> Option<f64> {
        match self.node()?.value {
            Value::Int(number) => Some(number as f64),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The boolean, if it is one.
    pub fn bool(self) -> Option<bool> {
        match self.node()?.value {
            Value::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    /// Whether it is the boolean `true`.
    pub fn is_true(self) -> bool {
        self.bool() == Some(true)
    }

    /// Whether it is the string `true` in any case, which is how KubeRay reads a switch in an
    /// annotation.
    pub fn says_true(self) -> bool {
        self.text().eq_ignore_ascii_case("true")
    }

    /// The Kubernetes quantity, if it is one.
    pub fn quantity(self) -> Option<Quantity> {
        self.int()
            .map(Quantity::whole)
            .or_else(|| Quantity::parse(self.str()?))
    }

    /// The items of a list, or none.
    pub fn items(
        self,
    ) -> impl ExactSizeIterator<Item = Self> + DoubleEndedIterator + Clone + use<'a> {
        self.node()
            .map_or(&[][..], Node::items)
            .iter()
            .map(Self::new)
    }

    /// The entries of a map, or none.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (&'a str, Self)> + Clone + use<'a> {
        let entries: &[(Text, Node)] = self.node().map_or(&[], Node::entries);
        entries
            .iter()
            .map(|(key, node)| (key.as_str(), Self::new(node)))
    }

    /// The entries of a map in the order of their keys, as Go and the API server give them.
    pub fn sorted_entries(self) -> Vec<(&'a str, Self)> {
        let mut entries: Vec<_> = self.entries().collect();
        entries.sort_unstable_by_key(|(key, _)| *key);
        entries
    }

    /// A map of those of its entries that have one of these keys. It is null if there are none.
    pub fn only(self, keys: &[&str]) -> Node {
        let mut kept = Node::default();
        for (key, value) in self.entries().filter(|(key, _)| keys.contains(key)) {
            kept.set(key, value);
        }
        kept
    }

    /// Whether it is a list or map with something in it.
    pub fn has_content(self) -> bool {
        self.items().len() + self.entries().len() > 0
    }

    /// Where in the manifest the value is, would be, or was caused.
    pub fn place(self) -> Place {
        let origin = &self.nearest.origin;
        match self.missing {
            Some(key) if !key.is_empty() && origin.reason.is_none() => origin.place.key(key),
            _ => origin.place.clone(),
        }
    }

    /// Why the value is there, if the user did not write it.
    pub fn reason(self) -> Option<&'static str> {
        self.node()?.origin.reason
    }

    /// The origin of a value that is added because of this field.
    pub fn causes(self, reason: &'static str) -> Origin {
        Origin {
            place: self.place(),
            reason: Some(reason),
        }
    }
}
