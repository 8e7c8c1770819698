//! What the files that install KubeRay's operator tell of the settings.
//!
//! `deployment`, `chart` and `kustomize` each read one way to install it, and make `claim`s.
//! `evidence` keeps those on which all agree.

mod chart;
mod claim;
mod deployment;
mod evidence;
mod kustomize;
mod options;

pub use claim::{Fact, Key};
pub use evidence::{Evidence, FindFile, kubernetes_of_nodes, may_show_operator, newest_kubelet};
