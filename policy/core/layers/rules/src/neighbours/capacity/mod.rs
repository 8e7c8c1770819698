//! Workloads that could not start even in an empty cluster. The answers are those of `plan`.

mod limits;

mod pools;
mod kueue;
mod quota;

crate::register!(kueue, pools, quota);
