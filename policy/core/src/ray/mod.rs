//! Ray's small vocabularies.

pub mod flags;
