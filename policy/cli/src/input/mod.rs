//! From the paths on the command line to texts.

mod kustomize;
mod manifest;
mod source;
mod values;
mod walk;

pub use manifest::Manifest;
pub use source::{Source, is_stdin};
pub use values::helm_advice;
pub use walk::{Input, Inputs, Skip};
