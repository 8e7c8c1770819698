//! Reads YAML and JSON as kubectl does, into trees with spans.
//!
//! `split` cuts a text into documents, `parse` turns each into a flat `tape`, and `build` makes the
//! tree of that. The parser follows YAML 1.2 and kubectl does not: `dialect` covers what only
//! kubectl accepts, and `strict` what only kubectl refuses. Most documents need neither, and
//! `usual` makes their tapes without the parser.

mod batches;
mod build;
mod dialect;
mod directives;
mod document;
mod embedded;
mod encoding;
mod fault;
mod json;
pub mod limits;
pub mod lookalike;
mod offsets;
mod parse;
mod read;
mod scalar;
mod source;
mod split;
mod strict;
mod surprises;
mod syntax;
mod tape;
pub mod template;
mod tool;
mod usual;
mod write;

pub use batches::{Batch, Cutter};
pub use document::Document;
pub use embedded::{Embedded, Unreadable, embedded, embedded_json, key_within, nested, within};
pub use encoding::{Encoding, decode};
pub use fault::{NOT_A_MANIFEST, TOO_LARGE};
pub(crate) use offsets::short_value;
pub use offsets::span_within;
use rayward_base::finding::Rules;
pub use read::{read, read_for};
pub use surprises::{DUPLICATE_KEY, MERGE_OVERRIDES_KEY, RETYPED_KEY, TEXT_AFTER_DOCUMENT};
pub use tool::Tool;
pub(crate) use write::escaped;
pub use write::{write, write_flow, write_traced};

pub use crate::cluster_with;

/// The rules of this stage.
pub const RULES: Rules = Rules::Folder(&[
    fault::RULES,
    surprises::RULES,
    lookalike::RULES,
    template::RULES,
]);
