//! All of rayward that needs no files, clock or network: text goes in, findings and objects come
//! out.
//!
//! This crate is the pipeline and its answers. It stands on the crates in `layers/`, and hands on
//! their modules.

pub mod admission;
pub mod analysis;
pub mod assist;
pub mod catalog;
pub mod diff;
pub mod ignore;
pub mod operator;
pub mod plan;
pub mod report;
pub mod standalone;

pub use analysis::{Analysis, analyze};
pub use rayward_base::settings::Settings;
pub use rayward_base::{finding, holds, inert, kube, settings, slips, tree};
pub use rayward_index as index;
pub use rayward_kuberay::{model, render, schema};
pub use rayward_launcher as launcher;
pub use rayward_ray as ray;
use rayward_rules as rules;
pub use rayward_sources as sources;
use rayward_text::edit;
pub use rayward_text::yaml;
pub use report::fix;
