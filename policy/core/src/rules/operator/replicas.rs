//! A worker group's replica bounds.

use crate::finding::{Fix, Patch, Report, rules};
use crate::model::Group;
use crate::render::Workload;
use crate::settings::Release;

rules! {
    /// A worker group's `minReplicas` is above its `maxReplicas`.
    ///
    /// KubeRay refuses the whole cluster and creates nothing. The only trace is an event on the resource.
    /// KubeRay 1.5 runs `maxReplicas` instead, so there this is a warning.
    MIN_ABOVE_MAX = "min-above-max", Operator, Error {
        mirrors: "KubeRay utils.ValidateRayClusterSpec",
        scope: Worker,
        bad: "minReplicas: 5\nmaxReplicas: 2",
        good: "minReplicas: 2\nmaxReplicas: 5",
    }

    /// `minReplicas` or `maxReplicas` is below zero.
    ///
    /// KubeRay refuses the whole cluster. There is no value for "unlimited": leave `maxReplicas` out.
    NEGATIVE_REPLICA_BOUND = "negative-replica-bound", Operator, Error {
        mirrors: "KubeRay utils.ValidateRayClusterSpec",
        scope: Worker,
        bad: "maxReplicas: -1",
        good: "maxReplicas: 100",
    }
}

pub(super) fn check(workload: &Workload, report: &mut Report) {
    let Some((spec, _)) = workload.cluster_spec() else { return };
    let doubt = (workload.target.release < Release::V1_6).then_some("from KubeRay 1.6 on");
    report.doubting(doubt, |report| spec.workers().iter().for_each(|group| check_bounds(group, report)));
}

fn check_bounds(group: Group<'_>, report: &mut Report) {
    for (name, bound) in [("minReplicas", group.min_replicas()), ("maxReplicas", group.max_replicas())] {
        if let Some(negative @ ..0) = bound.int() {
            report
                .add(&NEGATIVE_REPLICA_BOUND, bound, format!("`{name}` is {negative}, so KubeRay refuses the cluster"))
                .help("use 0 or more, or leave it out to have no bound")
                .fix(Fix::guess(format!("Remove `{name}`"), [Patch::Remove(bound.place())]));
        }
    }
    if let (Some(min), Some(max @ 0..)) = (group.min_replicas().int(), group.max_replicas().int())
        && min > max
    {
        let raise = Patch::Set(group.max_replicas().place(), min.into());
        report
            .add(
                &MIN_ABOVE_MAX,
                group.min_replicas(),
                format!("`minReplicas` is {min}, above `maxReplicas` ({max}), so KubeRay refuses the cluster"),
            )
            .related(group.max_replicas(), "the maximum is set here")
            .help("lower `minReplicas` or raise `maxReplicas`")
            .fix(Fix::guess(format!("Raise `maxReplicas` to {min}"), [raise]));
    }
}
