//! What is worked out from a session. Nothing here touches the browser.

pub mod admission;
pub mod assist;
mod checked;
pub mod diff;
pub mod edits;
pub mod effects;
pub mod listing;
pub mod marks;
pub mod report;
mod trace;
mod utf16;

pub use checked::{Checked, Choice};
pub use trace::{Lit, Resource, Trace};
pub use utf16::Utf16Range;
