//! Batch schedulers, Kueue and kube-scheduler.

mod gang;
mod kai;
pub(crate) mod kueue;
mod misspelt_labels;
mod queue;
mod selectors;
mod volcano;
pub(crate) mod yunikorn;

super::register!(
    gang,
    kai,
    kueue,
    misspelt_labels,
    queue,
    selectors,
    volcano,
    yunikorn
);
