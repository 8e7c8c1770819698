//! Checks many files, and gathers what the reports need.

mod baseline;
mod file;
mod repair;
mod run;

pub(crate) use baseline::Baseline;
pub use file::Checked;
pub(crate) use file::Options;
pub(crate) use repair::Repairs;
pub use run::Run;
