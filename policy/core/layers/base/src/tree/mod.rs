//! The one tree that holds YAML, admission JSON and rendered objects. Every node knows where it
//! came from.

mod build;
mod display;
mod edit;
mod field;
mod json;
mod lines;
mod node;
mod offset;
mod place;
mod secret;

pub use edit::FEW_KEYS;
pub use field::Field;
pub use offset::Offset;
pub use place::{Place, Span, Step, Style, Text, Written};
pub use secret::is_secret_field;

pub use self::lines::{Lines, Region};
pub use self::node::{Node, Origin, Value};
pub use crate::node;
