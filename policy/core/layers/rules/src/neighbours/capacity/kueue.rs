//! Workloads that Kueue's queues never admit.

use rayward_base::finding::{Report, rules};
use rayward_index::{KUEUE_CONFIG_MAP, Neighbour, ObjectKind};
use rayward_kuberay::render::keys;
use rayward_plan::{At, Objection, Step};

use super::limits::Limits;
use crate::Context;
use crate::neighbours::lookup::{governs, namespace, ray_owner};
use crate::scheduler::kueue::report_objection;

const CLUSTER_QUEUE: ObjectKind = ObjectKind::kueue("ClusterQueue");
const LOCAL_QUEUE: ObjectKind = ObjectKind::kueue("LocalQueue");
/// What else has a say once there is a ClusterQueue.
const OTHERS: [ObjectKind; 5] = [
    LOCAL_QUEUE,
    ObjectKind::kueue("ResourceFlavor"),
    ObjectKind::kueue("Cohort"),
    ObjectKind::NAMESPACE,
    ObjectKind::LIMIT_RANGE,
];

macro_rules! example {
    ($cpu:literal) => {
        concat!(
            "apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: demo
  namespace: ml
  labels: {kueue.x-k8s.io/queue-name: research}
spec:
  headGroupSpec:
    rayStartParams: {}
    template:
      spec:
        containers:
          - name: ray
            image: rayproject/ray:2.52.0
            resources: {limits: {cpu: 4, memory: 8Gi}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata: {name: research, namespace: ml}
spec: {clusterQueue: team}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: team}
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors:
        - name: plain
          resources:
            - {name: memory, nominalQuota: 64Gi}
            - {name: cpu, nominalQuota: ",
            $cpu,
            "}"
        )
    };
}

rules! {
    /// Kueue never admits the workload, even with nothing else in its queue.
    ///
    /// `kubectl apply` succeeds, and the workload stays suspended. All Pods of a group must fit one
    /// flavor, whose taints they tolerate and whose labels they do not rule out, and the queue must
    /// cover every resource that they ask for. A queue in a cohort is taken to borrow up to its
    /// `borrowingLimit`, unless a dump shows the cohort's other queues. If Kueue is set to leave a
    /// resource out, give its ConfigMap `kueue-manager-config` to `--cluster`.
    NEVER_ADMITTED_BY_KUEUE = "never-admitted-by-kueue", Scheduler, Warning {
        mirrors: "Kueue flavorassigner.FlavorAssigner.Assign",
        scope: File,
        bad: example!("2"),
        good: example!("16"),
    }
}

pub(super) fn check(context: &Context, report: &mut Report) {
    let workload = context.workload;
    let label = workload.own_metadata().labels().get(keys::KUEUE_QUEUE);
    // Kueue admits a child together with its owner.
    if label.is_poisoned() || ray_owner(workload.stored.field()).is_some() {
        return;
    }
    if context.neighbours.all(LOCAL_QUEUE).is_empty() {
        return;
    }
    let objections = Objection::to_queued(workload);
    if objections.iter().all(|it| it.depends_on_release) {
        check_admission(context, report);
    }
    // With the label, they are reported without a look at the neighbours.
    if label.text().is_empty()
        && let Some(queue) = default_queue(context)
    {
        for objection in objections {
            report_objection(objection, report).related_elsewhere(
                queue.locate_name(),
                "this queue takes each workload of the namespace that names none",
            );
        }
    }
}

fn default_queue<'a>(context: &Context<'a>) -> Option<&'a Neighbour> {
    let mut queues = context.neighbours.named(LOCAL_QUEUE, "default").into_iter();
    queues.find(|queue| governs(queue, namespace(context.workload)))
}

fn check_admission(context: &Context, report: &mut Report) {
    let (workload, neighbours) = (context.workload, context.neighbours);
    // A size that is not known could be any.
    let is_unknown = workload.decoded.field().get("spec").holds_poison();
    if is_unknown || !Objection::to_any(workload).is_empty() {
        return;
    }
    let Some(mut limits) = Limits::gather(context, &[CLUSTER_QUEUE], &OTHERS) else {
        return;
    };
    limits.extend(&neighbours.all(ObjectKind::KUEUE_CONFIGURATION));
    limits.extend(&neighbours.named(ObjectKind::CONFIG_MAP, KUEUE_CONFIG_MAP));
    let Some(trial) = limits.trial(At::Desired) else {
        return;
    };
    let Some((_, stop)) = trial.stopped_by(Step::Kueue).next() else {
        return;
    };
    // The API server refuses such a Pod too, which has a rule of its own.
    if stop
        .cause
        .as_ref()
        .is_some_and(|cause| cause.kind == ObjectKind::LIMIT_RANGE.name)
    {
        return;
    }
    let name = workload.metadata().name().place();
    let message = format!("Kueue never admits this: {}", stop.reason);
    let finding = report.add(
        &NEVER_ADMITTED_BY_KUEUE,
        stop.at.clone().unwrap_or(name),
        message,
    );
    finding.help("`rayward plan` shows what Kueue counts, and what each flavor lacks");
    if let Some(place) = stop.cause.as_ref().and_then(|cause| limits.locate(cause)) {
        finding.related_elsewhere(place, "this is in the way");
    }
}
