//! The one tree that holds YAML, admission JSON and rendered objects. Every node knows where it came from.

mod build;
mod edit;
mod field;
mod json;
mod node;
mod place;

pub(crate) use build::node;
pub(crate) use edit::FEW_KEYS;
pub use field::Field;
pub use node::{Node, Origin, Text, Value};
pub use place::{Place, Span, Step, Style, Written};

/// Like `collect`, for a `BTreeMap` or `BTreeSet`. That would link a sort for each type, at 6 KB of wasm.
pub(crate) fn inserted<T, C: Default + Extend<T>>(items: impl Iterator<Item = T>) -> C {
    let mut collection = C::default();
    collection.extend(items);
    collection
}
