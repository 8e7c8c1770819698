//! Creates a workload's objects and Pods in KubeRay's order, for as long as it carries on.

use rayward_base::finding::quote;
use rayward_base::kube::Kind;
use rayward_base::settings::{Gate, Release, Target};
use rayward_kuberay::model::{BatchJob, Object, PodSpec, View};
use rayward_kuberay::render::{Creation, Workload};

use super::ledger::{Ledger, Owner};
use super::limit_range::defaults_conflict;
use super::{ClusterQuota, GroupQuota};
use crate::planned::Upgrade;
use crate::{PlannedCluster, PodSet, Stop};

const PARTIAL_REPLICA: &str = "there is room for part of a further replica, which KubeRay deletes \
                               and makes again without end";
const UNSETTLED: &str =
    "the room that is left depends on an earlier group whose counts are not certain";
const CONFLICTING_DEFAULTS: &str =
    "several LimitRanges have different defaults, and the API server may take either";

/// When KubeRay creates an object.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// Before the head, which waits for it.
    BeforePods,
    /// Once every Ray Pod runs: a RayJob's submitter Job.
    Submission,
    /// Then too, but no Pod waits for it: the Services and routes of a job or service.
    Exposure,
}

/// One workload on its way into a namespace.
struct Creator<'a, 'l> {
    ledger: &'a mut Ledger<'l>,
    /// What keeps KubeRay from going on to further Pods.
    blocker: Option<Stop>,
    /// Whether some count so far is not certain, which the later ones then rest on.
    has_doubt: bool,
}

pub(super) fn create<'a, 'c: 'a>(
    cluster: &mut PlannedCluster<'c>,
    ledger: &mut Ledger<'a>,
) -> ClusterQuota {
    let workload = cluster.workload;
    let resource = Object::of(&workload.decoded);
    let objects = objects_of(cluster);
    release(cluster, &objects, ledger);
    let in_phase = |phase| {
        let objects = objects.iter().filter(move |(own, _)| *own == phase);
        objects.map(|(_, object)| *object)
    };

    let mut creator = Creator {
        ledger,
        blocker: None,
        has_doubt: false,
    };
    let is_new = cluster.upgrade != Some(Upgrade::Second);
    creator.create_objects(is_new.then_some(resource));
    creator.create_objects(in_phase(Phase::BeforePods));
    let mut groups = creator.create_groups(workload, &mut cluster.groups);

    let mut refused_objects = Vec::new();
    let is_whole = creator.blocker.is_none();
    if let Some(submitter) = &mut cluster.submitter {
        creator.create_objects(in_phase(Phase::Submission));
        let job = workload.objects_of("Job").next();
        let sent = job.map(|job| BatchJob::of(&job.node).spec().template().spec());
        groups.push(creator.create_pods(submitter, sent, 1));
    }
    if is_whole && is_new {
        let refusals = in_phase(Phase::Exposure).map(|it| creator.ledger.create_object(it));
        refused_objects.extend(refusals.filter_map(Result::err).map(|stop| stop.reason));
    }
    if let Some(head) = groups.first_mut() {
        head.reasons.extend(refused_objects.iter().cloned());
    }
    ClusterQuota {
        name: cluster.name.clone(),
        groups,
        refused_objects,
    }
}

/// What KubeRay makes beside the Pods. While they are held back, that is only what it makes anyway.
fn objects_of<'a>(cluster: &PlannedCluster<'a>) -> Vec<(Phase, Object<'a>)> {
    let has_pods = cluster.groups.iter().any(|set| set.count() > 0);
    let mut objects = Vec::new();
    for rendered in &cluster.workload.objects {
        let object = Object::of(&rendered.node);
        let phase = phase(object, cluster.workload.kind);
        let comes_anyway = rendered.creation == Creation::Now
            && cluster.workload.kind == Kind::Cluster
            && phase == Phase::BeforePods;
        if has_pods || comes_anyway {
            objects.push((phase, object));
        }
    }
    objects
}

/// Gives back what the quotas hold for a cluster that runs already, since it is charged anew.
fn release<'a>(
    cluster: &PlannedCluster<'a>,
    objects: &[(Phase, Object<'_>)],
    ledger: &mut Ledger<'a>,
) {
    let mut is_running = cluster.upgrade == Some(Upgrade::First);
    if is_running {
        for set in &cluster.groups {
            ledger.release_unlisted(set);
        }
    }
    for name in &cluster.replaces {
        is_running |= ledger.release_pods(Owner::Cluster(name));
    }
    if !is_running {
        return;
    }
    if let Some(job) = cluster.workload.job() {
        ledger.release_pods(Owner::Job(job.metadata().name().text()));
    }
    ledger.release_object(Object::of(&cluster.workload.decoded));
    for (_, object) in objects {
        ledger.release_object(*object);
    }
}

fn phase(object: Object<'_>, workload: Kind) -> Phase {
    let owner = object.metadata().get("ownerReferences").items().next_back();
    let is_of_cluster = owner.is_some_and(|it| it.get("kind").text() == Kind::Cluster.name());
    // Under an incremental upgrade each cluster owns a Service for Serve, which its parent makes.
    let serves =
        workload == Kind::Service && object.metadata().name().text().ends_with("-serve-svc");
    match object.kind().text() {
        "Job" => Phase::Submission,
        "Service" if serves || !is_of_cluster => Phase::Exposure,
        "Gateway" | "HTTPRoute" => Phase::Exposure,
        _ => Phase::BeforePods,
    }
}

/// Whether KubeRay carries on with the later groups once a worker has been refused.
fn passes_over_refused_group(target: &Target) -> bool {
    target.release >= Release::V1_8
}

impl Creator<'_, '_> {
    /// Stops at the first object that is refused.
    fn create_objects<'o>(&mut self, objects: impl IntoIterator<Item = Object<'o>>) {
        if self.blocker.is_none() {
            let mut objects = objects.into_iter();
            let refusal = objects.find_map(|object| self.ledger.create_object(object).err());
            self.blocker = refusal.map(|stop| *stop);
        }
    }

    /// Creates the head and the workers. If any is refused, that is the blocker afterwards.
    fn create_groups(&mut self, workload: &Workload, sets: &mut [PodSet]) -> Vec<GroupQuota> {
        let target = &workload.target;
        let keeps_replicas_whole = target.is_on(Gate::MultiHostIndexing);
        let mut first_refusal = None;
        let mut groups = Vec::new();
        for (set, rendered) in sets.iter_mut().zip(&workload.groups) {
            let hosts = if keeps_replicas_whole { set.hosts } else { 1 };
            let group = self.create_pods(set, Some(rendered.pod().spec()), hosts);
            if let Some(stop) = set.stops.last()
                && group.refused > 0
                && first_refusal.is_none()
            {
                first_refusal = Some(waiting_for(set, stop));
                if rendered.group().is_head() || !passes_over_refused_group(target) {
                    self.blocker = self.blocker.take().or(first_refusal.clone());
                }
            }
            groups.push(group);
        }
        self.blocker = self.blocker.take().or(first_refusal);
        groups
    }

    /// `sent` is the Pod before any LimitRange has filled its gaps.
    fn create_pods(
        &mut self,
        set: &mut PodSet,
        sent: Option<PodSpec<'_>>,
        hosts: i64,
    ) -> GroupQuota {
        let wanted = set.count();
        let mut group = GroupQuota {
            name: set.name.clone(),
            created: 0,
            refused: 0,
            certain: true,
            reasons: Vec::new(),
        };
        if wanted == 0 {
            return group;
        }

        let mut doubts = Vec::new();
        let mut refusal = self.blocker.clone();
        if refusal.is_none() {
            if self.ledger.is_unsettled_for(set.pod().spec()) {
                doubts.push(UNSETTLED);
            }
            if sent.is_some_and(|sent| defaults_conflict(&self.ledger.ranges, sent)) {
                self.ledger.unsettle(set.pod().spec());
                doubts.push(CONFLICTING_DEFAULTS);
            }
            let admitted = self.ledger.create_pods(set, hosts);
            if admitted.has_partial_replica {
                doubts.push(PARTIAL_REPLICA);
            }
            group.created = admitted.pods;
            refusal = admitted.refusal;
        }
        group.refused = wanted - group.created;
        if let Some(stop) = refusal {
            group.reasons.push(stop.reason.clone());
            set.stop(group.refused, stop);
        }
        self.has_doubt |= !doubts.is_empty();
        group.certain = !self.has_doubt;
        group.reasons.extend(doubts.into_iter().map(str::to_owned));
        group
    }
}

/// The stop of the Pods that KubeRay does not even try, since those of `set` are refused.
fn waiting_for(set: &PodSet, stop: &Stop) -> Stop {
    Stop {
        reason: format!("KubeRay first waits for the Pods of {}", quote(&set.name)),
        ..stop.clone()
    }
}
