//! What rules are, and what they report.

mod fix;
mod list;
mod record;
mod report;
mod rule;

pub use fix::{Fix, Patch};
pub use list::Rules;
pub use record::{Elsewhere, Finding, Focus, Locate, Related, RelatedElsewhere};
pub use report::Report;
pub use rule::{Manual, Rule, Scope, Severity, Stage};

pub use crate::rules;
pub use crate::slips::suggest;
pub use crate::wording::{count, list, quote};
