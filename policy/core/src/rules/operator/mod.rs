//! KubeRay's validation and reconcile.

mod replicas;

super::register!(replicas);
