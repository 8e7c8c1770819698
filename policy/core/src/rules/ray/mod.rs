//! The shell, `ray start`, the autoscaler, Jobs and Serve.

super::register!();
