//! All that KubeRay makes of a RayJob.

use std::collections::HashMap;

use rayward_base::kube::Kind;
use rayward_base::settings::{Change, Release, Scheduler};
use rayward_base::tree::{Node, node};

use super::context::ClusterContext;
use super::object::{Owner, annotate, label};
use super::submitter::Submitter;
use super::workload::is_managed_elsewhere;
use super::{MANAGED_ELSEWHERE, Workload, child, gang, keys, services};
use crate::model::{Cluster, HEAD_GROUP, Job, Pod, Submission, View};

impl Workload {
    pub(super) fn add_job(&mut self, mut node: Node) {
        // Go drops an empty mode when KubeRay adds its finalizer, and the API server then fills in
        // the default.
        if Job::of(&node).spec().is_set() && Job::of(&node).spec().submission_mode().is_absent() {
            let why = Job::of(&node)
                .spec()
                .submission_mode()
                .causes("An empty mode becomes the default");
            node.entry("spec")
                .set("submissionMode", node!("K8sJobMode").because(&why));
        }
        self.job = Some(node.clone());
        let job = Job::of(&node);
        let spec = job.spec();
        let owner = Owner {
            kind: Kind::Job,
            metadata: job.metadata(),
        };
        let target = self.target.clone();
        self.postpone(is_managed_elsewhere(spec.managed_by()), MANAGED_ELSEWHERE);
        let creation = self.postpone(spec.suspend().is_true(), "once the job is resumed");
        let submitter = Submitter::new(owner, spec, &target);
        let submitter_pod = match spec.submission_under(&target) {
            Some(Submission::Job | Submission::Sidecar) => Some(Pod::of(&submitter.template)),
            _ => None,
        };
        let pod_group = gang::pod_group_of_job(owner, spec, submitter_pod, &target);
        self.create(pod_group, creation);

        if spec.selects_cluster() {
            let creation = creation.later_if(true, "once the selected cluster exists");
            self.create(submitter.job(None), creation);
            return;
        }
        if !spec.cluster().is_set() {
            return;
        }
        let cluster = self.create_child(Kind::Cluster, cluster_of(&submitter), *spec.cluster());
        self.add_cluster(cluster, |workload, context, creation| {
            let creation =
                creation.later_if(!workload.becomes_ready(), "once the cluster is ready");
            workload.create(submitter.job(Some(context)), creation);
            if !context.has(Change::JobHeadService) {
                return;
            }
            let waits =
                spec.submission() == Some(Submission::Interactive) && spec.job_id().is_absent();
            workload.create(
                [services::head_of_parent(context, owner)],
                creation.later_if(waits, "once a job is submitted"),
            );
        });
    }

    /// Whether the cluster gets just the Pods that KubeRay waits for before it submits a job.
    pub fn becomes_ready(&self) -> bool {
        let autoscales = self.cluster().is_some_and(|it| it.spec().autoscales());
        let mut missing = 0;
        let mut pods_by_name = HashMap::new();
        for pods in self.workers() {
            let group = pods.group();
            // KubeRay takes the head for a surplus worker of this group, and deletes it.
            if group.name() == HEAD_GROUP && group.desired_pods() == 0 && !autoscales {
                return false;
            }
            // It also deletes the Pods that an earlier group of the same name has just got.
            let earlier = pods_by_name.insert(group.name(), group.desired_pods());
            if earlier.is_some_and(|earlier| earlier > group.desired_pods()) && !autoscales {
                return false;
            }
            // KubeRay 1.3 waits for one Pod per replica, however many hosts that has.
            let awaited = if self.target.has(Change::CountsHosts) {
                group.desired_pods()
            } else {
                group.desired_replicas()
            };
            // Groups of one name share their Pods, so they may have too few. A count that has
            // wrapped round is negative, and KubeRay waits for that too.
            missing += awaited - pods.count;
        }
        missing == 0
    }
}

/// The job's RayCluster.
fn cluster_of(submitter: &Submitter<'_>) -> Node {
    let spec = submitter.spec;
    let target = submitter.target;
    let mut cluster = child::cluster(submitter.owner, *spec.cluster(), target);
    if !target.has(Change::SchedulesJobs) {
        return cluster;
    }
    // Under Volcano, KubeRay has added up the job's gang before it copies the spec.
    if target.scheduler == Scheduler::Volcano {
        gang::leak_limits(cluster.entry("spec"), target.release);
    }
    if target.release >= Release::V1_6 {
        let mode = node!({(keys::SUBMISSION_MODE): (spec.submission_mode())});
        label(&mut cluster, &mode);
    }
    match spec.submission() {
        Some(Submission::Job) => submitter.scheduling().mark_cluster(&mut cluster),
        Some(Submission::Sidecar) => add_sidecar(&mut cluster, submitter),
        _ => {}
    }
    cluster
}

/// Puts the submitter into the head's template.
fn add_sidecar(cluster: &mut Node, submitter: &Submitter<'_>) {
    let mode = submitter.spec.submission_mode();
    let why = mode.causes("In SidecarMode the job lives and dies with the head Pod");
    if submitter.target.release >= Release::V1_6 {
        let no_restart = node!({"ray.io/disable-provisioned-head-restart": "true"});
        annotate(cluster, &no_restart.because(&why));
    }
    // In an empty list, the sidecar would be taken for the Ray container.
    if !submitter.spec.cluster().head().ray_container().is_set() {
        return;
    }
    let sidecar = submitter.sidecar(&ClusterContext::new(Cluster::of(cluster), submitter.target));
    let head = cluster.entry("spec").entry("headGroupSpec");
    let pod_spec = head.entry("template").entry("spec");
    pod_spec.entry("containers").push(sidecar);
    pod_spec.set("restartPolicy", node!("Never").because(&why));
}
