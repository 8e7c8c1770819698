//! The labels and annotations that Kueue reads on a Ray resource and its templates.

use rayward_kuberay::render::{Workload, keys};

pub(super) const PREBUILT_WORKLOAD: &str = "kueue.x-k8s.io/prebuilt-workload-name";
pub(super) const MAX_EXEC_TIME: &str = "kueue.x-k8s.io/max-exec-time-seconds";
pub(super) const PRIORITY_CLASS: &str = "kueue.x-k8s.io/priority-class";
/// The annotations that ask for topology-aware scheduling. A template may have one of them.
pub(super) const TOPOLOGIES: [&str; 3] = [
    "kueue.x-k8s.io/podset-required-topology",
    "kueue.x-k8s.io/podset-preferred-topology",
    "kueue.x-k8s.io/podset-unconstrained-topology",
];
/// The pair of annotations that asks for the same for each slice of a pod set.
pub(super) const SLICE: [&str; 2] = [
    "kueue.x-k8s.io/podset-slice-required-topology",
    "kueue.x-k8s.io/podset-slice-size",
];

/// The LocalQueue that a workload names.
pub(super) fn queue_of(workload: &Workload) -> Option<&str> {
    let label = workload.own_metadata().labels().get(keys::KUEUE_QUEUE);
    label.str().filter(|name| !name.is_empty())
}
