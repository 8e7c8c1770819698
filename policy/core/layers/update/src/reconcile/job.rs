//! The reconciler of a RayJob. It makes its children once, and then reads only a few fields.

use rayward_base::settings::{Change, Gate, Target};
use rayward_kuberay::model::{JobSpec, Submission};
use rayward_kuberay::render::RayGroup;

use super::{Decision, Pass, cluster, objects};
use crate::goal::{Goal, kind_of};
use crate::refusal::Refused;
use crate::releases::Behaviour;
use crate::state::{Cluster, JobPhase, State};
use crate::{assumptions, hash};

/// One step of the cleanup after a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cleanup {
    /// The seconds after the job's end.
    delay: i64,
    deletes: Deletes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Deletes {
    Workers,
    Cluster,
    Job,
}

pub fn fail_validation(state: &mut State, goal: &Goal) {
    if Behaviour::InvalidJobFailsForGood.holds_for(goal.target()) {
        state.job = JobPhase::ValidationFailed;
    }
}

pub fn reconcile(state: &mut State, goal: &Goal, pass: &mut Pass<'_>) -> Decision {
    let Some(spec) = goal.workload.job().map(|job| job.spec()) else {
        return Decision::Invalid;
    };
    match state.job {
        JobPhase::New if spec.suspend().is_true() => Decision::Suspended,
        JobPhase::New => {
            start(state, goal, pass);
            Decision::Starts
        }
        // KubeRay looks at neither `suspend` nor the deadline while it waits for the user.
        JobPhase::Waiting => {
            // No other mode has this status, so KubeRay takes the status for invalid.
            if spec.submission() != Some(Submission::Interactive) {
                fail_validation(state, goal);
                return Decision::Invalid;
            }
            if spec.job_id().is_absent() {
                return Decision::KeepsCluster;
            }
            state.job = JobPhase::Running;
            reconcile(state, goal, pass)
        }
        JobPhase::Initializing | JobPhase::Running => {
            if spec.suspend().is_true() {
                suspend(state, spec);
                return Decision::Suspended;
            }
            if is_past_deadline(state, spec, pass) {
                state.job = JobPhase::Failed;
                state.since = pass.now;
                clean_up(state, goal, spec, pass);
                return Decision::FailsJob;
            }
            advance(state, goal, spec);
            Decision::KeepsCluster
        }
        JobPhase::Succeeded | JobPhase::Failed => {
            clean_up(state, goal, spec, pass);
            Decision::JobIsOver
        }
        JobPhase::ValidationFailed => Decision::JobIsOver,
    }
}

/// Makes the cluster and, once that is ready, the rest.
pub fn start(state: &mut State, goal: &Goal, pass: &mut Pass<'_>) {
    let Some(spec) = goal.workload.job().map(|job| job.spec()) else {
        return;
    };
    if let Some(wanted) = &goal.cluster {
        let mut added = Cluster::new(wanted.clone());
        cluster::reconcile(&mut added, goal, pass);
        state.clusters.push(added);
    }
    state.job = JobPhase::Initializing;
    advance(state, goal, spec);
}

/// Takes a job as far towards running as it gets.
fn advance(state: &mut State, goal: &Goal, spec: JobSpec<'_>) {
    let of_kind = |kind| goal.own_objects().filter(move |it| kind_of(it) == kind);
    if state.job == JobPhase::Initializing {
        for gang in of_kind("PodGroup") {
            objects::ensure(&mut state.objects, gang, &goal.refusals, goal.target());
        }
        if !state.clusters.iter().all(is_ready) {
            return;
        }
        if spec.submission() == Some(Submission::Interactive) && spec.job_id().is_absent() {
            state.job = JobPhase::Waiting;
            return;
        }
        for submitter in of_kind("Job") {
            if !objects::ensure(&mut state.objects, submitter, &goal.refusals, goal.target()) {
                return;
            }
        }
        state.job = JobPhase::Running;
    }
    let has_new_cluster = state.clusters.iter().any(|cluster| cluster.is_new);
    for service in of_kind("Service") {
        if has_new_cluster {
            objects::switch_service(&mut state.objects, service, &goal.refusals);
        } else {
            objects::ensure(&mut state.objects, service, &goal.refusals, goal.target());
        }
    }
}

fn is_ready(cluster: &Cluster) -> bool {
    let goal = &cluster.goal;
    let holds_up = |workers: &RayGroup| {
        let group = workers.group();
        // KubeRay 1.3 waits for exactly one Pod per replica, however many hosts that has.
        let is_miscounted = group.hosts() > 1 && !goal.target().has(Change::CountsHosts);
        workers.count > 0 && (is_miscounted || goal.refusals.has_pods_of(group.name()))
    };
    cluster.has_head()
        && !goal.workload.workers().iter().any(holds_up)
        && !goal.refusals.has(&Refused::RayRequests)
}

/// Deletes the cluster and the submitter. The job's head Service stays.
fn suspend(state: &mut State, spec: JobSpec<'_>) {
    state.clusters.clear();
    // KubeRay goes by the present mode, whichever the job was started in.
    let has_submitter = !matches!(
        spec.submission(),
        Some(Submission::Http | Submission::Sidecar)
    );
    state.objects.retain(|child| match kind_of(&child.node) {
        "Job" => !has_submitter,
        _ => true,
    });
    state.job = JobPhase::New;
}

fn is_past_deadline(state: &State, spec: JobSpec<'_>, pass: &mut Pass<'_>) -> bool {
    let Some(deadline) = spec.active_deadline().int() else {
        return false;
    };
    if let (Some(now), Some(start)) = (pass.now, state.since) {
        return now.saturating_sub(start) >= deadline;
    }
    let old_job = pass.old.and_then(|old| old.workload.job());
    let old_deadline = old_job.and_then(|job| job.spec().active_deadline().int());
    if old_deadline.is_none_or(|old| deadline < old) {
        pass.assumptions.add(assumptions::BEFORE_DEADLINE);
    }
    false
}

/// Takes the steps of the cleanup that are due.
fn clean_up(state: &mut State, goal: &Goal, spec: JobSpec<'_>, pass: &mut Pass<'_>) {
    let elapsed = pass
        .now
        .zip(state.since)
        .map(|(now, end)| now.saturating_sub(end));
    for step in cleanup_after(state.job, spec, goal.target()) {
        if step.delay > elapsed.unwrap_or(0).max(0) {
            if elapsed.is_none() {
                pass.assumptions.add(assumptions::BEFORE_CLEANUP);
            }
            return;
        }
        match step.deletes {
            Deletes::Workers => {
                for running in &mut state.clusters {
                    running.goal = running.goal.edited(|node| {
                        hash::edit_workers(node.entry("spec"), |group| group.set("suspend", true));
                    });
                    cluster::reconcile(running, goal, pass);
                }
            }
            Deletes::Cluster => state.clusters.clear(),
            Deletes::Job => {
                state.clusters.clear();
                state.objects.clear();
            }
        }
    }
}

/// What KubeRay deletes after a job has ended in `phase`, in order.
pub fn cleanup_after(phase: JobPhase, spec: JobSpec<'_>, target: &Target) -> Vec<Cleanup> {
    let has_failed = phase == JobPhase::Failed;
    let ttl = spec.ttl().int().unwrap_or(0);
    let step = |policy: &str, delay| {
        let deletes = match policy {
            "DeleteWorkers" => Deletes::Workers,
            "DeleteCluster" => Deletes::Cluster,
            "DeleteSelf" => Deletes::Job,
            _ => return None,
        };
        Some(Cleanup { delay, deletes })
    };
    let strategy = spec.deletion();
    let has_policy = strategy.is_set() || spec.deletion_policy().is_set();
    if !has_policy || !target.is_on(Gate::DeletionPolicy) {
        if !spec.shutdown().is_true() || spec.selects_cluster() {
            return Vec::new();
        }
        return Vec::from_iter(step("DeleteCluster", ttl));
    }
    if !strategy.rules().has_content() {
        let for_phase = if has_failed {
            strategy.on_failure()
        } else {
            strategy.on_success()
        };
        let policy = spec.deletion_policy().set().unwrap_or(for_phase.policy());
        return Vec::from_iter(step(policy.text(), ttl));
    }
    let mut steps = Vec::new();
    for rule in strategy.rules().iter() {
        let condition = rule.condition();
        let is_for_success = condition.job_status().text() == "SUCCEEDED";
        if is_for_success != has_failed {
            let delay = condition.ttl().int().unwrap_or(0);
            steps.extend(step(rule.policy().text(), delay));
        }
    }
    steps.sort_unstable();
    steps
}
