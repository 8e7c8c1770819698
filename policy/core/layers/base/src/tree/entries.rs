//! The entries of a map, and how a key is found among them.

use std::cell::OnceCell;
use std::ops::Deref;

use foldhash::HashMap;

use super::{Key, Node, Text, Value};

/// Most copies are made to add a few entries.
const ROOM_IN_COPY: usize = 3;
/// In a map with more entries, keys are found by their hash.
const MOST_SEARCHED: usize = 64;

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
    /// For a large map, the position of each key, from the first search on. The box keeps the
    /// other maps small.
    positions: OnceCell<Box<HashMap<Text, usize>>>,
}

impl Entries {
    /// The entry at which the search for a constant key starts. Without one, the key is absent.
    #[inline(always)]
    pub(super) fn first_candidate(&self, key: &Key) -> Option<&(Text, Node)> {
        self.list.get(usize::from(self.starts[key.bucket()]))
    }

    /// The node of a constant key.
    pub(super) fn find(&self, key: &Key) -> Option<&Node> {
        let position = self.search(key.text(), key.bucket(), |name| name.is(key))?;
        Some(&self.list[position].1)
    }

    /// Where any key is.
    #[inline]
    pub(super) fn position(&self, key: &str) -> Option<usize> {
        self.search(key, Key::bucket_of(key), |name| name == key)
    }

    #[inline(always)]
    fn search(&self, key: &str, bucket: usize, is_key: impl Fn(&Text) -> bool) -> Option<usize> {
        let start = usize::from(self.starts[bucket]);
        let rest = self.list.get(start..)?;
        if rest.len() > MOST_SEARCHED {
            return self.position_by_hash(key);
        }
        Some(start + rest.iter().position(|(name, _)| is_key(name))?)
    }

    #[cold]
    fn position_by_hash(&self, key: &str) -> Option<usize> {
        let keys = self.list.iter().map(|(key, _)| key.clone());
        let positions = self
            .positions
            .get_or_init(|| Box::new(keys.zip(0..).collect()));
        positions.get(key).copied()
    }

    /// Appends an entry whose key is not there yet, and returns its node.
    pub(super) fn push(&mut self, key: Text, node: Node) -> &mut Node {
        note(&mut self.starts, &key, self.list.len());
        if let Some(positions) = self.positions.get_mut() {
            positions.insert(key.clone(), self.list.len());
        }
        &mut self.list.push_mut((key, node)).1
    }

    /// Sets an entry, in its place if it is there.
    pub(super) fn set(&mut self, key: &Text, node: Node) {
        match self.search(key, key.bucket(), |name| name == key) {
            Some(index) => self.list[index].1 = node,
            None => _ = self.push(key.clone(), node),
        }
    }

    pub(super) fn remove(&mut self, index: usize) -> Node {
        let (key, node) = self.list.remove(index);
        self.starts = starts_of(&self.list);
        if let Some(positions) = self.positions.get_mut() {
            positions.remove(&key);
            for later in positions.values_mut().filter(|at| **at > index) {
                *later -= 1;
            }
        }
        node
    }

    /// The entries of a list that are not null.
    pub(super) fn without_nulls(mut list: Vec<(Text, Node)>) -> Self {
        let is_null = |(_, node): &(Text, Node)| matches!(node.value, Value::Null);
        // Nearly no list has one, and this test is quicker than `retain`.
        if list.iter().any(is_null) {
            list.retain(|entry| !is_null(entry));
        }
        list.into()
    }

    pub(super) fn into_list(self) -> Vec<(Text, Node)> {
        self.list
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
        self.positions.take();
        &mut self.list
    }
}

#[inline]
fn note(starts: &mut [u8; Key::BUCKETS], key: &Text, index: usize) {
    let start = &mut starts[key.bucket()];
    *start = u8::try_from(index).map_or(*start, |index| index.min(*start));
}

fn starts_of(list: &[(Text, Node)]) -> [u8; Key::BUCKETS] {
    let mut starts = [u8::MAX; Key::BUCKETS];
    for (index, (key, _)) in list.iter().enumerate() {
        note(&mut starts, key, index);
    }
    starts
}

impl From<Vec<(Text, Node)>> for Entries {
    fn from(list: Vec<(Text, Node)>) -> Self {
        Self {
            starts: starts_of(&list),
            list,
            positions: OnceCell::new(),
        }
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
            positions: OnceCell::new(),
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
        for size in [0, 1, 40, MOST_SEARCHED, 255, 256, 600] {
            let entry = |number: usize| (format!("k{number:03}x").into(), Node::default());
            let mut entries: Entries = (0..size).map(entry).collect();
            assert_finds_each_key(&entries);
            entries.push("name".into(), Node::default());
            entries.push("".into(), Node::default());
            assert_finds_each_key(&entries);
            entries.remove(0);
            assert_finds_each_key(&entries);
            assert_finds_each_key(&entries.clone());
            entries.list_mut().reverse();
            entries.push("last".into(), Node::default());
            assert_finds_each_key(&entries);
        }
    }
}
