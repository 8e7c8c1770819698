//! Completion and hovers, for the web editor and the language server. They work in text that is
//! half typed.

mod complete;
mod cursor;
mod describe;
mod embedded;
mod hover;
mod keys;
mod outline;
mod prose;
mod snippet;
mod values;

pub use complete::{Completion, CompletionKind, Completions, complete};
pub use hover::{Hover, hover, place_at};
pub use snippet::Snippet;
pub use values::ChartValues;
