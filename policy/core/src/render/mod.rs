//! The objects that KubeRay makes of a resource. Every field of them knows where it came from.

mod node_types;
mod workload;

pub use node_types::{ConfigFault, ConfigProblem, NodeType};
pub use workload::{Creation, PodGroup, Rendered, Workload};
