//! Kubernetes' small vocabularies: kinds, quantities, and the syntax of names and labels.

mod kind;
mod quantity;
pub mod ray_label;
pub mod syntax;

pub use kind::Kind;
pub use quantity::Quantity;
