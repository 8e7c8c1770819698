//! The one tree that holds YAML, admission JSON and rendered objects. Every node knows where it
//! came from.

mod build;
mod display;
mod edit;
mod entries;
mod field;
mod json;
mod key;
mod lines;
mod node;
mod offset;
mod place;
mod revision;
mod secret;
mod text;

pub use entries::Entries;
pub use field::Field;
pub use key::Key;
pub use offset::Offset;
pub use place::{Place, Span, Step, Style, Written};
pub use revision::Revision;
pub use secret::is_secret_field;
pub use text::Text;

pub use self::lines::{Lines, LinesCache, Region};
pub use self::node::{Node, Origin, Value};
pub use crate::{key, node};

/// Up to this many keys, comparing each pair is quicker than hashing.
pub const FEW_KEYS: usize = 16;
