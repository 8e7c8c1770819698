//! Workloads that could not start even in an empty cluster. The answers are those of `plan`.

mod limits;

mod kueue;
mod pools;
mod quota;

crate::register!(kueue, pools, quota);
