//! What rules are, and what they report.

mod fix;
mod list;
mod record;
mod report;
mod rule;
mod wording;

pub use fix::{Fix, Patch};
pub(crate) use list::{Declared, Rules};
pub use record::{Finding, Focus, Locate, Related};
pub use report::Report;
pub(crate) use rule::rules;
#[cfg(feature = "authoring")]
pub use rule::{Manual, ManualOf, Scope};
pub use rule::{Rule, Severity, Stage};
pub use wording::{count, list, quote, suggest};
