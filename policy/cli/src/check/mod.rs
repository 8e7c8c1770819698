//! Checks many files, and gathers what the reports need.

mod baseline;
mod file;
mod large;
mod made;
mod patch;
mod repair;
mod run;
mod source_repair;
mod text;
mod unit;
mod unreadable;

pub(crate) use baseline::{Baseline, Baselines};
pub use file::Checked;
pub(crate) use file::Options;
pub(crate) use made::findings_in;
pub(crate) use repair::{Action, Repairs, try_fixes};
pub use run::Run;
pub(crate) use run::Skipped;
pub(crate) use source_repair::SourceRepairs;
