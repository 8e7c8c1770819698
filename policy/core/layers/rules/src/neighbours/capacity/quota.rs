//! Pods that a namespace's ResourceQuotas and LimitRanges refuse.

use rayward_base::finding::{Finding, Report, quote, rules};
use rayward_base::tree::Place;
use rayward_index::ObjectKind;
use rayward_kuberay::render::{Workload, upgrades_incrementally};
use rayward_plan::{At, PodSet, Step, Stop, Trial};

use super::limits::Limits;
use crate::Context;
use crate::neighbours::examples::cluster_and;

macro_rules! quota {
    ($hard:literal) => {
        concat!(
            "
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: team, namespace: ml}
spec:
  hard: ",
            $hard
        )
    };
}

macro_rules! limit_range {
    ($min:literal) => {
        concat!(
            "
---
apiVersion: v1
kind: LimitRange
metadata: {name: bounds, namespace: ml}
spec:
  limits:
    - type: Container
      min: ",
            $min
        )
    };
}

macro_rules! service_and {
    ($rest:expr) => {
        concat!(
            "apiVersion: ray.io/v1
kind: RayService
metadata: {name: demo, namespace: ml}
spec:
  serveConfigV2: |
    applications:
      - {name: chat, import_path: chat:app}
  rayClusterConfig:
    headGroupSpec:
      template:
        spec:
          containers:
            - name: ray
              image: rayproject/ray:2.52.0
              resources: {limits: {cpu: 4, memory: 8Gi}}",
            $rest
        )
    };
}

rules! {
    /// A ResourceQuota refuses some of the workload's Pods, even with nothing else in the namespace.
    ///
    /// `kubectl apply` succeeds, and KubeRay then tries again for ever. The quota counts the
    /// containers that KubeRay adds, and objects such as the head's Service. One on CPU or memory
    /// also refuses any container that leaves that resource open. A cluster that autoscales is
    /// taken at its minimum, and a group at zero with one replica.
    EXCEEDS_RESOURCE_QUOTA = "exceeds-resource-quota", Pod, Warning {
        mirrors: "Kubernetes resourcequota.CheckRequest",
        scope: File,
        bad: cluster_and!(quota!("{requests.cpu: 4}")),
        good: cluster_and!(quota!("{requests.cpu: 10}")),
    }

    /// A LimitRange refuses some of the workload's Pods.
    ///
    /// Its bounds hold for the containers that KubeRay adds too: a `min` above 200m of CPU or 256Mi
    /// of memory refuses every worker for its `wait-gcs-ready`. A default limit below a container's
    /// own request makes the Pod invalid.
    OUTSIDE_LIMIT_RANGE = "outside-limit-range", Pod, Warning {
        mirrors: "Kubernetes limitranger.PodValidateLimitFunc",
        scope: File,
        bad: cluster_and!(limit_range!("{cpu: 250m}")),
        good: cluster_and!(limit_range!("{cpu: 100m}")),
    }

    /// A ResourceQuota holds a RayService's cluster, but not the second one that an upgrade starts.
    ///
    /// KubeRay keeps the old cluster until the new one serves, so an edit of the cluster never
    /// arrives.
    UPGRADE_EXCEEDS_QUOTA = "upgrade-exceeds-quota", Pod, Warning {
        mirrors: "KubeRay shouldPrepareNewCluster",
        scope: File,
        bad: service_and!(quota!("{requests.cpu: 6}")),
        good: service_and!(quota!("{requests.cpu: 8}")),
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    let Some(cluster) = workload.cluster() else {
        return;
    };
    let needed = [ObjectKind::RESOURCE_QUOTA, ObjectKind::LIMIT_RANGE];
    let Some(limits) = Limits::gather(context, &needed, &[ObjectKind::PRIORITY_CLASS]) else {
        return;
    };
    // A size that has been reported, or that a tool has yet to fill in, is not known.
    if workload
        .groups
        .iter()
        .any(|it| it.pod().spec().holds_poison())
    {
        return;
    }
    // The autoscaler takes away the idle workers that a cluster starts with.
    let at = if cluster.spec().autoscales() {
        At::Min
    } else {
        At::Desired
    };
    let Some(trial) = limits.trial(at) else {
        return;
    };

    let mut refusals = Refusals {
        workload,
        limits: &limits,
        report,
        causes: Vec::new(),
    };
    refusals.report_start(&trial, at);
    if refusals.causes.is_empty() {
        refusals.report_groups_at_zero(&trial, at);
        refusals.report_upgrade(at);
    }
}

/// Reports what the trials of one workload refuse.
struct Refusals<'a, 'r> {
    workload: &'a Workload,
    limits: &'a Limits<'a>,
    report: &'r mut Report,
    /// What has been reported: the name and field of the other object. Many groups may run into one.
    causes: Vec<String>,
}

impl Refusals<'_, '_> {
    fn report_start(&mut self, trial: &Trial, at: At) {
        let sets = trial.groups.iter().chain(&trial.submitter);
        for (position, set) in sets.enumerate() {
            let Some(stop) = refusal(set) else { continue };
            let name = quote(&set.name);
            let what = match (stop.pods, set.wanted) {
                (_, 1) => format!("the Pod of {name} is"),
                (1, all) => format!("1 of the {all} Pods of {name} is"),
                (some, all) if some < all => format!("{some} of the {all} Pods of {name} are"),
                _ => format!("the Pods of {name} are"),
            };
            self.report_stop(
                stop,
                self.size_field(position, at),
                &format!("{what} never created"),
            );
        }

        let clusters = trial.plan.quotas.iter().flatten();
        for reason in clusters
            .flat_map(|cluster| &cluster.refused_objects)
            .take(1)
        {
            self.causes.push(reason.clone());
            let name = self.workload.metadata().name();
            self.report
                .add(
                    &EXCEEDS_RESOURCE_QUOTA,
                    name,
                    format!("{reason}, so it is never created"),
                )
                .help("raise the quota");
        }
    }

    fn report_groups_at_zero(&mut self, trial: &Trial, at: At) {
        for &position in &trial.groups_at_zero {
            let Some(grown) = self.limits.trial_with_replica(at, position) else {
                continue;
            };
            // The replica may be created in place of a later group's Pods.
            let Some(stop) = grown.groups[position..].iter().find_map(refusal) else {
                continue;
            };
            let name = quote(&trial.groups[position].name);
            let field = self.workload.groups[position].group().group_name();
            self.report_stop(
                stop,
                field.place(),
                &format!("{name} can never grow from zero"),
            );
        }
    }

    fn report_upgrade(&mut self, at: At) {
        let Some(service) = self.workload.service() else {
            return;
        };
        let strategy = service.spec().upgrade_strategy();
        let is_incremental = upgrades_incrementally(service.spec(), &self.workload.target);
        let kind = strategy.kind();
        if !(kind.is_absent() || kind.text() == "NewCluster" || is_incremental) {
            return;
        }
        // An incremental upgrade shrinks one cluster as it grows the other.
        let at = if is_incremental { At::Min } else { at };
        let Some(second) = self.limits.trial_of_second_cluster(at) else {
            return;
        };
        let Some(stop) = second.groups.iter().find_map(refusal) else {
            return;
        };
        let message = format!(
            "an upgrade would hang, since its second cluster does not fit beside the first: {}",
            stop.reason
        );
        let finding = self.report.add(&UPGRADE_EXCEEDS_QUOTA, strategy, message);
        finding.help(
            "raise the quota to hold two clusters, or set `upgradeStrategy.type: None` and \
             replace the service yourself",
        );
        point_at_cause(finding, stop, self.limits);
    }

    /// The field that says how many Pods the set at this position has.
    fn size_field(&self, position: usize, at: At) -> Place {
        let Some(rendered) = self.workload.groups.get(position) else {
            let job = self.workload.job().map(|job| job.spec().submission_mode());
            return job.unwrap_or(self.workload.metadata().name()).place();
        };
        let group = rendered.group();
        if group.is_head() {
            return group.ray_container().resources().place();
        }
        let is_at_min = at == At::Min || group.replicas().int() < group.min_replicas().int();
        let field = if is_at_min {
            group.min_replicas()
        } else {
            group.replicas()
        };
        field.place()
    }

    fn report_stop(&mut self, stop: &Stop, otherwise_at: Place, outcome: &str) {
        let cause = stop.cause.as_ref();
        let cause = cause.map(|it| format!("{} {}", it.name, it.place));
        let cause = cause.unwrap_or_default();
        if self.causes.contains(&cause) {
            return;
        }
        self.causes.push(cause);

        let (rule, help) = match stop.step {
            Step::LimitRange => (
                &OUTSIDE_LIMIT_RANGE,
                "change the resources, or the LimitRange",
            ),
            _ => (
                &EXCEEDS_RESOURCE_QUOTA,
                "change what the workload asks for, or the quota",
            ),
        };
        let place = stop.at.clone().unwrap_or(otherwise_at);
        let finding = self
            .report
            .add(rule, place, format!("{outcome}: {}", stop.reason));
        finding.help(help);
        point_at_cause(finding, stop, self.limits);
    }
}

fn refusal(set: &PodSet) -> Option<&Stop> {
    let is_refusal = |stop: &&Stop| matches!(stop.step, Step::LimitRange | Step::ResourceQuota);
    set.stops.iter().find(is_refusal)
}

fn point_at_cause(finding: &mut Finding, stop: &Stop, limits: &Limits<'_>) {
    if let Some(bound) = stop.cause.as_ref().and_then(|cause| limits.locate(cause)) {
        finding.related_elsewhere(bound, "this is the bound");
    }
}
