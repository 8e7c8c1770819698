//! Putting things in order. The standard library links a sort for each type, at up to 6 KB of wasm.

use std::cmp::Ordering;

/// Like `collect`, for a `BTreeMap` or `BTreeSet`, which would sort.
pub(crate) fn inserted<T, C: Default + Extend<T>>(items: impl Iterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}

/// Like the method of slices, and as stable. All types share one sort, of indices.
pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    if !items.is_sorted_by_key(&key) {
        let swaps = swaps(items.len(), &|one, other| key(&items[one]).cmp(&key(&items[other])));
        swaps.into_iter().enumerate().for_each(|(one, other)| items.swap(one, other));
    }
}

/// For each index in turn, the index to swap it with.
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut from: Vec<_> = (0..count).collect();
    from.sort_unstable_by(|one, other| compare(*one, *other).then(one.cmp(other)));
    for at in 0..count {
        // An earlier swap has moved what stood at a lower index.
        while from[at] < at {
            from[at] = from[from[at]];
        }
    }
    from
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorts_as_the_standard_library_does() {
        let mut random = fastrand::Rng::with_seed(8);
        for count in 0..200 {
            let mut ours: Vec<_> = (0..count).map(|index| (random.u8(..20), index)).collect();
            let mut theirs = ours.clone();
            sort_by_key(&mut ours, |(key, _)| *key);
            theirs.sort_by_key(|(key, _)| *key);
            assert_eq!(ours, theirs);
        }
    }
}
