//! A worker group's replica bounds.

use crate::finding::{Fix, Patch, Report, rules};
use crate::render::Workload;

rules! {
    /// A worker group's `minReplicas` is above its `maxReplicas`.
    ///
    /// KubeRay refuses the whole cluster and creates nothing. The only trace is an event on the resource.
    MIN_ABOVE_MAX = "min-above-max", Operator, Error {
        mirrors: "KubeRay utils.ValidateRayClusterSpec",
        scope: Worker,
        bad: "minReplicas: 5\nmaxReplicas: 2",
        good: "minReplicas: 1\nmaxReplicas: 5",
    }
}

pub(super) fn check(workload: &Workload, report: &mut Report) {
    let Some(cluster) = workload.cluster() else { return };
    for group in cluster.spec().workers().iter() {
        if let (Some(min), Some(max)) = (group.min_replicas().int(), group.max_replicas().int())
            && min > max
        {
            let raise = Patch::Set(group.max_replicas().place(), min.into());
            report
                .add(
                    &MIN_ABOVE_MAX,
                    group.min_replicas(),
                    format!("`minReplicas` is {min}, above `maxReplicas` ({max})"),
                )
                .related(group.max_replicas(), "the maximum is set here")
                .help("lower `minReplicas` or raise `maxReplicas`")
                .fix(Fix::guess(format!("Raise `maxReplicas` to {min}"), [raise]));
        }
    }
}
