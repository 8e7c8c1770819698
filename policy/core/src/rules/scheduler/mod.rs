//! Batch schedulers, Kueue and kube-scheduler.

super::register!();
