//! The objects that KubeRay makes of a resource. Every field of them knows where it came from.

mod workload;

pub use workload::{Creation, PodGroup, Rendered, Workload};
