//! The entries of a map, and how a key is found among them.

use std::ops::Deref;

use super::{Key, Node, Text, Value};

/// Most copies are made to add a few entries.
const ROOM_IN_COPY: usize = 3;

/// The entries of a map in the order written. No key occurs twice.
///
/// A check looks up thousands of keys, and most of them are absent. So each key falls into one of a
/// few buckets, and a search starts at the first key of its bucket.
#[derive(Debug)]
pub struct Entries {
    list: Vec<(Text, Node)>,
    /// For each bucket, a position before which none of its keys stands. One that is too low costs
    /// only time.
    starts: [u8; Key::BUCKETS],
}

impl Entries {
    /// The node of a constant key.
    #[inline(always)]
    pub(super) fn find(&self, key: &Key) -> Option<&Node> {
        let (name, node) = self.list.get(usize::from(self.starts[key.bucket()]))?;
        if key.is_common() && name.is(key) {
            return Some(node);
        }
        self.search(key)
    }

    #[cold]
    fn search(&self, key: &Key) -> Option<&Node> {
        let mut rest = self.list.iter().skip(self.starts[key.bucket()].into());
        rest.find(|(name, _)| name.is(key)).map(|(_, node)| node)
    }

    /// Where any key is.
    #[inline]
    pub(super) fn position(&self, key: &str) -> Option<usize> {
        let start = usize::from(self.starts[Key::bucket_of(key)]);
        let rest = self.list.get(start..)?;
        Some(start + rest.iter().position(|(name, _)| name == key)?)
    }

    /// The same for a key that is a [`Text`] already.
    pub(super) fn position_of(&self, key: &Text) -> Option<usize> {
        let start = usize::from(self.starts[key.bucket()]);
        let rest = self.list.get(start..)?;
        Some(start + rest.iter().position(|(name, _)| name == key)?)
    }

    /// Appends an entry whose key is not there yet, and returns its node.
    pub(super) fn push(&mut self, key: Text, node: Node) -> &mut Node {
        note(&mut self.starts, &key, self.list.len());
        &mut self.list.push_mut((key, node)).1
    }

    /// Sets an entry, in its place if it is there.
    pub(super) fn set(&mut self, key: &Text, node: Node) {
        match self.position_of(key) {
            Some(index) => self.list[index].1 = node,
            None => _ = self.push(key.clone(), node),
        }
    }

    pub(super) fn remove(&mut self, index: usize) -> Node {
        let mut list = std::mem::take(&mut self.list);
        let (_, node) = list.remove(index);
        *self = list.into();
        node
    }

    pub(super) fn without_nulls(self) -> Self {
        let mut list = self.list;
        list.retain(|(_, node)| !matches!(node.value, Value::Null));
        list.into()
    }

    /// The node of the entry at a position, to edit.
    pub(super) fn node_mut(&mut self, index: usize) -> &mut Node {
        &mut self.list[index].1
    }

    pub(super) fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.list.iter_mut().map(|(_, node)| node)
    }

    /// For any edit. The keys may change, so from now on each search starts at the first.
    pub(super) fn list_mut(&mut self) -> &mut Vec<(Text, Node)> {
        self.starts = [0; Key::BUCKETS];
        &mut self.list
    }
}

#[inline]
fn note(starts: &mut [u8; Key::BUCKETS], key: &Text, index: usize) {
    let start = &mut starts[key.bucket()];
    *start = u8::try_from(index).map_or(*start, |index| index.min(*start));
}

impl From<Vec<(Text, Node)>> for Entries {
    fn from(list: Vec<(Text, Node)>) -> Self {
        let mut starts = [u8::MAX; Key::BUCKETS];
        for (index, (key, _)) in list.iter().enumerate() {
            note(&mut starts, key, index);
        }
        Self { list, starts }
    }
}

impl FromIterator<(Text, Node)> for Entries {
    fn from_iter<T: IntoIterator<Item = (Text, Node)>>(entries: T) -> Self {
        Vec::from_iter(entries).into()
    }
}

impl Default for Entries {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl Clone for Entries {
    fn clone(&self) -> Self {
        let mut list = Vec::with_capacity(self.list.len() + ROOM_IN_COPY);
        list.extend_from_slice(&self.list);
        Self {
            list,
            starts: self.starts,
        }
    }
}

impl PartialEq for Entries {
    fn eq(&self, other: &Self) -> bool {
        self.list == other.list
    }
}

impl Deref for Entries {
    type Target = [(Text, Node)];

    fn deref(&self) -> &Self::Target {
        &self.list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_finds_each_key(entries: &Entries) {
        for (index, (key, _)) in entries.iter().enumerate() {
            assert_eq!(entries.position(key), Some(index), "{key}");
            let constant = Key::new(key.to_string().leak());
            assert!(std::ptr::eq(
                entries.find(&constant).unwrap(),
                &entries[index].1
            ));
        }
        assert_eq!(entries.position("absent"), None);
    }

    #[test]
    fn finds_each_key_after_each_sort_of_edit() {
        // Past 255 entries, a position no longer fits a start.
        for size in [0, 1, 40, 255, 256, 600] {
            let entry = |number: usize| (format!("k{number:03}x").into(), Node::default());
            let mut entries: Entries = (0..size).map(entry).collect();
            assert_finds_each_key(&entries);
            entries.push("name".into(), Node::default());
            entries.push("".into(), Node::default());
            assert_finds_each_key(&entries);
            entries.remove(0);
            assert_finds_each_key(&entries.clone());
            entries.list_mut().reverse();
            entries.push("last".into(), Node::default());
            assert_finds_each_key(&entries);
        }
    }
}
