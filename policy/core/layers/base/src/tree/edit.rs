//! Editing a tree. An edit copies only the lists and maps on its way down.

use std::rc::Rc;

use super::{Entries, Node, Text, Value};

impl Node {
    /// The entries of a map, to edit. A null becomes a map; any other value has none.
    pub fn entries_mut(&mut self) -> Option<&mut Vec<(Text, Node)>> {
        self.map_mut().map(Entries::list_mut)
    }

    fn map_mut(&mut self) -> Option<&mut Entries> {
        if matches!(self.value, Value::Null) {
            self.value = Value::Map(Rc::default());
        }
        match &mut self.value {
            Value::Map(entries) => Some(Rc::make_mut(entries)),
            _ => None,
        }
    }

    /// The items of a list, to edit. A null becomes a list; any other value has none.
    pub fn items_mut(&mut self) -> Option<&mut Vec<Node>> {
        if matches!(self.value, Value::Null) {
            self.value = Value::List(Rc::default());
        }
        match &mut self.value {
            Value::List(items) => Some(Rc::make_mut(items)),
            _ => None,
        }
    }

    /// The entry `key`, to edit. One that is missing starts as a null, placed where the user would
    /// write it. On a poisoned value this returns the value itself, which ignores every edit.
    pub fn entry(&mut self, key: &str) -> &mut Node {
        if matches!(self.value, Value::Null) {
            self.value = Value::Map(Rc::default());
        }
        // The borrow checker does not allow this return in the `else` below.
        if !matches!(self.value, Value::Map(_)) {
            return self;
        }
        let Self {
            value: Value::Map(entries),
            origin,
        } = self
        else {
            unreachable!("checked to be a map")
        };
        let entries = Rc::make_mut(entries);
        if let Some(index) = entries.position(key) {
            return entries.node_mut(index);
        }
        let null = if origin.is_written() {
            Node::new(Value::Null, origin.place.key(key))
        } else {
            Node {
                value: Value::Null,
                origin: origin.clone(),
            }
        };
        entries.push(key.into(), null)
    }

    /// The item `index`, to edit.
    pub fn item_mut(&mut self, index: usize) -> Option<&mut Node> {
        // Without this check, asking for a missing item would turn a null into a list.
        self.items().get(index)?;
        self.items_mut()?.get_mut(index)
    }

    /// Sets the entry `key` of a map. A null removes it.
    pub fn set(&mut self, key: &str, node: impl Into<Node>) {
        self.set_node(key, node.into());
    }

    fn set_node(&mut self, key: &str, node: Node) {
        if matches!(node.value, Value::Null) {
            self.remove(key);
        } else if let Some(entries) = self.map_mut() {
            match entries.position(key) {
                Some(index) => *entries.node_mut(index) = node,
                None => _ = entries.push(key.into(), node),
            }
        }
    }

    /// Sets the entry `key` of a map, unless it is there.
    pub fn set_default(&mut self, key: &str, node: impl Into<Node>) {
        if self.field().get(key).is_absent() {
            self.set(key, node);
        }
    }

    /// Takes the entry `key` out of a map.
    pub fn remove(&mut self, key: &str) -> Option<Node> {
        let index = self.position(key)?;
        Some(self.map_mut()?.remove(index))
    }

    /// Appends to a list.
    pub fn push(&mut self, item: Node) {
        if let Some(items) = self.items_mut() {
            items.push(item);
        }
    }

    /// Sets each of `others` in this map.
    pub fn overlay<'a>(&mut self, others: impl IntoIterator<Item = &'a (Text, Node)>) {
        let Some(entries) = self.map_mut() else {
            return;
        };
        for (key, node) in others {
            entries.set(key, node.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::node;

    #[test]
    fn an_edit_leaves_copies_alone() {
        let original = node!({"a": {"b": 1}});
        let mut copy = original.clone();
        copy.entry("a").set("b", 2);
        copy.entry("list").push(node!("x"));
        assert_eq!(original, node!({"a": {"b": 1}}));
        assert_eq!(copy, node!({"a": {"b": 2}, "list": ["x"]}));
    }

    #[test]
    fn poison_survives_edits_below_it() {
        let mut tree = node!({"a": (Value::Poisoned)});
        tree.entry("a").entry("b").set("c", 1);
        assert!(tree.field().get("a").get("b").is_poisoned());
    }

    #[test]
    fn overlay_replaces_in_place_and_appends() {
        let map = |keys: std::ops::Range<usize>, value: i64| {
            keys.map(move |key| (key.to_string().into(), value.into()))
        };
        for size in [2, 16, 200] {
            let mut tree = Node::map(map(0..size, 1));
            tree.overlay(Node::map(map(size / 2..size * 2, 2)).entries());
            assert_eq!(
                tree,
                Node::map(map(0..size / 2, 1).chain(map(size / 2..size * 2, 2)))
            );
        }
    }
}
