//! Findings with their lines and edits, in the shape that every door shows.

mod diagnostic;
mod lines;
mod underline;

pub use diagnostic::{Diagnostic, Edit, Note, Repair, Summary, diagnostics};
pub use lines::{Lines, Region};
pub use underline::underline;
