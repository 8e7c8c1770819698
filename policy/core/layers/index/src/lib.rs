//! The objects around a workload: those that are applied with it, and those that the cluster holds
//! already.
//!
//! An [`Index`] keeps a small summary of each object, which can pass between threads and outlives
//! the object's text. Rules ask through [`Neighbours`].
//!
//! An object that is not here may still exist, so absence proves nothing.

mod index;
mod kept;
mod kinds;
mod links;
mod near;
mod neighbour;
mod neighbours;
mod questions;
mod routes;
mod summary;

pub use index::Index;
pub use kinds::ObjectKind;
pub use links::Relation;
pub use neighbour::Neighbour;
pub use neighbours::Neighbours;
pub use questions::Questions;
pub use routes::{Backend, backends, service_of_host};
pub use summary::KUEUE_CONFIG_MAP;
