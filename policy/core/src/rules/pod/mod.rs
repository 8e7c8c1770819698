//! The API server's validation of the objects that KubeRay creates.

super::register!();
