//! From the paths on the command line to texts.

mod cluster;
mod dump;
mod excerpts;
mod hidden;
mod kustomize;
mod large;
mod operator;
mod signs;
mod source;
mod tracked;
mod walk;
mod words;

pub use cluster::{Cluster, Clusters};
pub use dump::{read_batch, read_for_plan};
pub use excerpts::Excerpts;
pub use kustomize::KUSTOMIZATION_NAMES;
pub use large::{BATCHES_AT_ONCE, Large, Opened, Packed, batch_name};
pub use operator::{Discovery, Texts, discover};
pub use signs::{Glance, Signs};
pub use source::{STDIN_NAME, Source, is_stdin};
pub use walk::{Input, Inputs, Skip, has_manifest_extension, is_helmfile, leads_to_sibling};
pub use words::may_concern_ray;
