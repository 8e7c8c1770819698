//! The keys and values that Ray takes in a Serve config and in a runtime environment. The rules
//! check against these tables, and completion and hovers draw on them.
//!
//! A release is the minor number of a Ray 2. The tables follow each release from [`OLDEST`] to
//! [`LATEST`].

mod engine;
mod llm;
mod runtime_env;
mod serve;
mod values;

pub use engine::{ENGINE, ENGINE_ARGUMENTS, FORMER_ENGINE_ARGUMENTS};
pub use llm::{LLM_CONFIG, builder_args};
use rayward_kuberay::model::RayVersion;
pub use runtime_env::RUNTIME_ENV;
pub use serve::{APPLICATION, SERVE};

/// The first release that the tables follow.
pub const OLDEST: u64 = 44;
/// The last release that the tables follow.
pub const LATEST: u64 = 61;
/// From this release on, Serve no longer turns a number into a string or cuts off a fraction.
pub const STRICT_SINCE: u64 = 55;

/// The release that the tables know a version by.
pub fn release(version: Option<RayVersion>) -> Option<u64> {
    let RayVersion(major, minor, _) = version?;
    (major == 2).then_some(minor)
}
