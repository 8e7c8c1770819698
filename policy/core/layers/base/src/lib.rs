//! The words that every layer uses: trees, findings, settings, and plain facts about Kubernetes and
//! Ray.

pub mod finding;
pub mod inert;
pub mod kube;
pub mod needle;
pub mod ray;
pub mod settings;
pub mod slips;
pub mod tree;
pub mod wording;
