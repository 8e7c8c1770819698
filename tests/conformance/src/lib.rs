//! Holds rayward to the real systems, and derives its field tables from them.

pub mod api_server;
pub mod autoscale;
pub mod chart;
pub mod control_plane;
pub mod evidence;
pub mod fuzz;
pub mod gatekeeper;
pub mod generate;
pub mod go;
pub mod kuberay;
pub mod kubernetes;
pub mod kueue;
pub mod launcher;
pub mod placement;
pub mod python;
pub mod quotas;
pub mod ray;
pub mod running;
pub mod scenarios;
pub mod serve;
pub mod tools;
pub mod updates;
