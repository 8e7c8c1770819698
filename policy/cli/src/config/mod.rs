//! Where settings come from: `rayward.yaml`, its overrides by path, and the flags, each laid over
//! the one before.

mod file;
mod finder;
mod flags;
mod gate;
mod misnamed;
mod patterns;
mod settings;

pub(crate) use file::Config;
pub(crate) use finder::{Configs, FILE_NAME};
pub(crate) use flags::{SettingsArgs, ToolUse};
pub(crate) use gate::{FailOn, Gate, GateArgs};
pub(crate) use patterns::Patterns;
pub use settings::parse_settings;
