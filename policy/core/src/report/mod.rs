//! Findings with their lines and edits, in the shape that every front end shows.

mod assumed;
mod closing;
mod diagnostic;
mod fix;
mod list;
mod overview;
mod secret;
mod snippet;
mod traced;

pub use assumed::Assumed;
pub use closing::{Closing, FixTrial, assumed_chart, closing};
pub use diagnostic::{Summary, diagnostics};
pub use fix::{
    Fixed, Fixes, Texts, fix, fix_one, fix_only, fix_sources, fix_with_releases, patched,
};
pub use list::List;
pub use overview::{GroupOverview, Overview, TaskGroup};
pub use rayward_text::diagnostic::{Diagnostic, Edit, Note, Repair, underline};
pub use snippet::snippet;
pub use traced::renderings;

pub use crate::tree::{Lines, Region};
