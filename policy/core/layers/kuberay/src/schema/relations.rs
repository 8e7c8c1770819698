//! The CRDs' CEL rules, which tie the fields of one map together.

use rayward_base::finding::{Report, list, rules};
use rayward_base::tree::{Field, Node};

use super::Schema;
use super::table::{Constraint, Relation};
use super::wording::describe_place;

rules! {
    /// Two fields that exclude each other are both set.
    ///
    /// The API server refuses the resource. This concerns the two styles of a RayJob's
    /// `deletionStrategy`, the two statuses of a deletion rule's `condition`, and a RayService's
    /// `gatewayClassName` and `gatewayRef`.
    EXCLUSIVE_FIELDS = "exclusive-fields", ApiServer, Error {
        mirrors: "KubeRay config/crd/bases, x-kubernetes-validations",
        scope: Job,
        bad: r"
spec:
  shutdownAfterJobFinishes: null
  deletionStrategy:
    deletionRules:
      - policy: DeleteCluster
        condition: {jobStatus: FAILED, jobDeploymentStatus: Failed}
",
        good: r"
spec:
  shutdownAfterJobFinishes: null
  deletionStrategy:
    deletionRules:
      - policy: DeleteCluster
        condition: {jobStatus: FAILED}
",
    }

    /// A map needs one of several fields, and has none of them.
    ///
    /// The API server refuses the resource. A RayJob's `deletionStrategy` needs `deletionRules`, or
    /// both `onSuccess` and `onFailure`; a deletion rule's `condition` needs a status;
    /// `clusterUpgradeOptions` needs a gateway.
    MISSING_ALTERNATIVE = "missing-alternative", ApiServer, Error {
        mirrors: "KubeRay config/crd/bases, x-kubernetes-validations",
        scope: Job,
        bad: r"
spec:
  shutdownAfterJobFinishes: null
  deletionStrategy:
    deletionRules:
      - policy: DeleteCluster
        condition: {ttlSeconds: 60}
",
        good: r"
spec:
  shutdownAfterJobFinishes: null
  deletionStrategy:
    deletionRules:
      - policy: DeleteCluster
        condition: {jobStatus: SUCCEEDED, ttlSeconds: 60}
",
    }

    /// The timings of the head's leader election are out of order.
    ///
    /// The lease must be longer than the deadline to renew it, and that longer than the pause
    /// between tries. The defaults, 15, 10 and 2 seconds, count too. The API server refuses the
    /// resource.
    LEASE_TIMINGS_OUT_OF_ORDER = "lease-timings-out-of-order", ApiServer, Error {
        mirrors: "KubeRay config/crd/bases, x-kubernetes-validations",
        settings: "featureGates: {GCSFaultToleranceActivePassiveHead: true}",
        scope: Spec,
        bad: r"
gcsFaultToleranceOptions:
  redisAddress: redis:6379
  activePassiveHeadOptions:
    leaseDurationSeconds: 10
",
        good: r"
gcsFaultToleranceOptions:
  redisAddress: redis:6379
  activePassiveHeadOptions:
    leaseDurationSeconds: 30
",
    }
}

/// Reports the first relation that the map breaks, and returns the poison for the map.
pub(super) fn check(node: &Node, schema: Schema, report: &mut Report) -> Option<Node> {
    for constraint in schema.constraints() {
        if let Constraint::Relation(relation) = *constraint
            && report_if_broken(node.field(), relation, report)
        {
            return Some(report.poison(node.origin.place.clone()));
        }
    }
    None
}

fn report_if_broken(map: Field<'_>, relation: Relation, report: &mut Report) -> bool {
    const STATUSES: [&str; 2] = ["jobStatus", "jobDeploymentStatus"];
    const GATEWAYS: [&str; 2] = ["gatewayClassName", "gatewayRef"];
    match relation {
        Relation::OneDeletionStyle => {
            report_if_both(map, ["deletionRules", "onSuccess"], report)
                || report_if_both(map, ["deletionRules", "onFailure"], report)
        }
        Relation::WholeDeletionStyle => {
            report_if_neither(map, ["deletionRules", "onSuccess"], report)
                || report_if_neither(map, ["deletionRules", "onFailure"], report)
        }
        Relation::AtMostOneStatus => report_if_both(map, STATUSES, report),
        Relation::AtLeastOneStatus => report_if_neither(map, STATUSES, report),
        Relation::LeaseOutlastsRenewal => {
            report_if_not_above(map, "leaseDurationSeconds", "renewDeadlineSeconds", report)
        }
        Relation::RenewalOutlastsRetry => {
            report_if_not_above(map, "renewDeadlineSeconds", "retryPeriodSeconds", report)
        }
        Relation::OneGateway => {
            report_if_both(map, GATEWAYS, report) || report_if_neither(map, GATEWAYS, report)
        }
    }
}

fn is_blank(field: Field<'_>) -> bool {
    field.is_absent() || field.str() == Some("")
}

fn report_if_both(map: Field<'_>, keys: [&str; 2], report: &mut Report) -> bool {
    let [first, second] = keys.map(|key| map.get(key));
    let broken = [first, second]
        .into_iter()
        .all(|field| field.is_set() && !is_blank(field));
    if broken {
        let message = format!(
            "{} are both set, but the API server takes only one",
            list(keys, "and")
        );
        report
            .add(&EXCLUSIVE_FIELDS, second, message)
            .on_key()
            .related(first, "the other one is set here")
            .help("remove one of them");
    }
    broken
}

fn report_if_neither(map: Field<'_>, keys: [&str; 2], report: &mut Report) -> bool {
    let broken = keys.into_iter().all(|key| is_blank(map.get(key)));
    if broken {
        let owner = describe_place(&map.place());
        let [first, second] = keys;
        let message = format!(
            "{owner} has neither `{first}` nor `{second}`, so the API server refuses the \
             resource"
        );
        report
            .add(&MISSING_ALTERNATIVE, map, message)
            .help(format!("add {}", list(keys, "or")));
    }
    broken
}

fn report_if_not_above(
    map: Field<'_>,
    long_key: &str,
    short_key: &str,
    report: &mut Report,
) -> bool {
    let longer = map.get(long_key);
    let shorter = map.get(short_key);
    let (Some(long), Some(short)) = (longer.int(), shorter.int()) else {
        return false;
    };
    if long > short {
        return false;
    }
    // Either may be a default, which has no line to point at.
    let (at, other) = if longer.is_written() {
        (longer, shorter)
    } else {
        (shorter, longer)
    };
    let note = if other.is_written() {
        "the other timing is set here"
    } else {
        "the other timing is a default"
    };
    let message = format!(
        "`{long_key}` ({long}) is not above `{short_key}` ({short}), so the API server refuses it"
    );
    report
        .add(&LEASE_TIMINGS_OUT_OF_ORDER, at, message)
        .related(other, note)
        .help(format!("raise `{long_key}` or lower `{short_key}`"));
    true
}
