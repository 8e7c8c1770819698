//! How large one cluster may become.

use crate::finding::{Report, Rule, quote, rules};
use crate::kube::Quantity;
use crate::model::{ClusterSpec, Group, PodSpec};
use crate::render::{PodGroup, Workload};
use crate::settings::{Ceiling, Limits};
use crate::tree::Field;

rules! {
    /// A cluster can reach more Pods than `limits.maxPods` allows.
    ///
    /// A group counts at `maxReplicas` if the cluster autoscales, and otherwise at `replicas` held within its
    /// bounds, times `numOfHosts`. The head is one more. The policy denies such a cluster; one that is stored
    /// already may change, but not grow.
    TOO_MANY_PODS = "too-many-pods", ApiServer, Error {
        mirrors: "rayward's admission policy",
        settings: "limits:\n  maxPods: 4",
        scope: Worker,
        bad: "replicas: 4",
        good: "replicas: 3",
    }

    /// A cluster's Pods can request more CPUs than `limits.maxCpus` allows.
    ///
    /// Pods are counted as for `too-many-pods`. Each requests what kube-scheduler would hold for it, with its
    /// sidecars, its init containers and the containers that KubeRay adds.
    TOO_MANY_CPUS = "too-many-cpus", ApiServer, Error {
        mirrors: "rayward's admission policy",
        settings: "limits:\n  maxCpus: 16",
        scope: Worker,
        bad: "replicas: 4",
        good: "replicas: 3",
    }

    /// A cluster's Pods can request more memory than `limits.maxMemory` allows.
    ///
    /// It is summed as for `too-many-cpus`.
    TOO_MUCH_MEMORY = "too-much-memory", ApiServer, Error {
        mirrors: "rayward's admission policy",
        settings: "limits:\n  maxMemory: 32Gi",
        scope: Worker,
        bad: "replicas: 4",
        good: "replicas: 3",
    }

    /// A cluster's Pods can request more GPUs than `limits.maxGpus` allows.
    ///
    /// They are summed as for `too-many-cpus`. Every resource whose name ends in `gpu` counts, and so does each
    /// NVIDIA MIG slice.
    TOO_MANY_GPUS = "too-many-gpus", ApiServer, Error {
        mirrors: "rayward's admission policy",
        settings: "limits:\n  maxGpus: 8",
        scope: Container,
        bad: r"
resources:
  limits:
    nvidia.com/gpu: 8",
        good: r"
resources:
  limits:
    nvidia.com/gpu: 4",
    }
}

/// Something that a cluster can have too much of.
struct Measure {
    rule: &'static Rule,
    unit: &'static str,
    ceiling: fn(&Limits) -> &Option<Ceiling>,
    of_pod: fn(PodSpec<'_>) -> Quantity,
}

static MEASURES: [Measure; 4] = [
    Measure { rule: &TOO_MANY_PODS, unit: "Pods", ceiling: |all| &all.max_pods, of_pod: |_| Quantity::whole(1) },
    Measure { rule: &TOO_MANY_CPUS, unit: "CPUs", ceiling: |all| &all.max_cpus, of_pod: |pod| pod.request("cpu") },
    Measure {
        rule: &TOO_MUCH_MEMORY,
        unit: "of memory",
        ceiling: |all| &all.max_memory,
        of_pod: |pod| pod.request("memory"),
    },
    Measure { rule: &TOO_MANY_GPUS, unit: "GPUs", ceiling: |all| &all.max_gpus, of_pod: gpus },
];

fn gpus(pod: PodSpec<'_>) -> Quantity {
    let is_gpu = |name: &str| name.ends_with("gpu") || name.starts_with("nvidia.com/mig-");
    pod.requests().filter(|(name, _)| is_gpu(name)).map(|(_, amount)| amount).sum()
}

pub(super) fn check(workload: &Workload, report: &mut Report) {
    let Some(spec) = workload.cluster().map(|cluster| cluster.spec()) else { return };
    for measure in &MEASURES {
        let Some(Ceiling(Some(most))) = super::rail(workload, measure.ceiling) else { continue };
        let shares: Vec<_> = measure.shares(workload, spec).collect();
        let total: Quantity = shares.iter().map(|(_, share)| *share).sum();
        let largest = shares.into_iter().max_by_key(|(_, share)| *share);
        let Some((group, share)) = largest.filter(|_| total > *most) else { continue };
        let (total, share, unit) = (figure(total), figure(share), measure.unit);
        let message = format!(
            "the cluster can reach {total} {unit}, above the limit of {}; group {} accounts for {share}",
            figure(*most),
            quote(group.name()),
        );
        let (at, help) = match bound(spec, group) {
            _ if group.is_head() => (*group, "ask for less in the head, or have the limit raised"),
            bound if !spec.autoscales() => (bound, "lower `replicas`, ask for less per Pod, or have the limit raised"),
            bound if bound.is_written() => {
                (bound, "lower `maxReplicas`, ask for less per Pod, or have the limit raised")
            }
            bound => (bound, "set `maxReplicas`: without it the autoscaler has no bound"),
        };
        report.add(measure.rule, at, message).on_key().help(help);
    }
}

/// How much the cluster can reach of what `rule` limits. `None` for a rule that limits no amount.
pub(crate) fn size(rule: &Rule, workload: &Workload) -> Option<Quantity> {
    let measure = MEASURES.iter().find(|measure| measure.rule.name == rule.name)?;
    Some(measure.shares(workload, workload.cluster()?.spec()).map(|(_, share)| share).sum())
}

impl Measure {
    /// What each group can reach. A value that is not known counts as none, so the sum is never too high.
    fn shares<'a>(&self, workload: &'a Workload, spec: ClusterSpec<'a>) -> impl Iterator<Item = (Group<'a>, Quantity)> {
        workload.groups.iter().map(move |pods: &PodGroup| {
            let (group, each) = (pods.group(), (self.of_pod)(pods.pod().spec()).max(Quantity::default()));
            (group, each * most_replicas(spec, group).max(0) * group.hosts().max(0))
        })
    }
}

/// A suspended cluster counts as running, so that whoever resumes it is not the one to be denied.
fn most_replicas(spec: ClusterSpec<'_>, group: Group<'_>) -> i64 {
    match group.max_replicas() {
        max if max.is_poisoned() || group.suspend().is_poisoned() => 0,
        max if spec.autoscales() && !group.is_head() && !group.suspend().is_true() => {
            max.int().unwrap_or(i32::MAX.into())
        }
        _ => group.desired_replicas(),
    }
}

/// The field that decides how many replicas a worker group can reach.
fn bound<'a>(spec: ClusterSpec<'a>, group: Group<'a>) -> Field<'a> {
    if spec.autoscales() { group.max_replicas() } else { group.replicas() }
}

/// Kubernetes would write 2000 Pods as `2k`, and 2.5 CPUs as `2500m`.
fn figure(amount: Quantity) -> String {
    let written = amount.to_string();
    if written.ends_with(['i', 'M', 'G', 'T', 'P', 'E']) { written } else { amount.to_f64().to_string() }
}
