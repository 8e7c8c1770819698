//! Writing to the standard streams.

mod output;
mod progress;
pub mod style;
mod table;

pub use output::{Output, complain, eprint, note, print, print_json, print_to};
pub use progress::Progress;
pub use rayward_core::report::printable;
pub use table::table;
