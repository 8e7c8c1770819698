//! Every rule and all rendering of rayward. No files, clock or network: text goes in, findings and objects come out.
//!
//! Data flows one way, and a module imports only from those before it:
//!
//! ```text
//! tree, kube, ray, finding, settings -> yaml -> schema -> model -> render -> rules -> analysis -> plan, report, admission
//! ```

pub mod admission;
pub mod analysis;
pub mod catalog;
pub mod finding;
pub mod kube;
pub mod model;
#[cfg(feature = "authoring")]
pub mod plan;
pub mod ray;
pub mod render;
pub mod report;
pub mod rules;
pub mod schema;
pub mod settings;
pub mod tree;
pub mod yaml;

pub use analysis::{Analysis, analyze, analyze_object};
pub use settings::Settings;
