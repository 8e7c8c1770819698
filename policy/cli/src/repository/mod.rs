//! What a repository makes of its files: overlays, substitutions and the releases of charts.
//!
//! `survey` lists the files that may take part, with their signs. `plan` turns them into units,
//! with the help of `overlays` and `environments`. `stages` renders one unit, and reads through
//! `files`. `written` sorts the files that are part of no unit.

mod copies;
mod edited;
mod environments;
mod files;
mod manifest;
mod overlays;
mod plan;
mod stages;
mod survey;
mod tools;
mod unit;
mod unplayed;
mod variables;
pub mod written;

pub use edited::Edited;
pub use files::Files;
pub use manifest::{Manifest, Use};
pub use plan::{Plan, Purpose, plan, units_with};
pub use stages::{analyses, needs_tool, played_releases};
pub use unit::Unit;
