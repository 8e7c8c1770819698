//! What Kueue 0.17 does with each workload: whether it admits it, and on which flavors.
//!
//! `route` follows a resource past the webhook's `objections` to a ClusterQueue, and `pod_sets`
//! sizes it. The `scheduler` takes the workloads in their order, and has `flavors` look for quota
//! in the `ledger`. `outcome` turns the result into answers, and hands the Pods to the next step.

mod config;
mod doubts;
mod flavors;
mod held;
mod labels;
mod ledger;
mod objections;
mod objects;
mod outcome;
mod pod_sets;
mod route;
mod scheduler;
mod submit;

use std::collections::BTreeMap;

use rayward_base::finding::quote;
use rayward_base::kube::Kind;
use rayward_base::tree::Field;
use rayward_kuberay::model::{Object, View};
use rayward_kuberay::render::Workload;
use rayward_ray::Ray;
use serde::Serialize;

pub use self::objections::{Ending, Objection};
use self::objects::Setup;
use self::route::{Applicant, Route};
use self::scheduler::Scheduler;
use crate::inventory::Inventory;
use crate::json::by_name;
use crate::{Gang, Plan, PlannedCluster, Size, Verdict, planned};

/// What a [`Gang`] holds besides if the answer is Kueue's.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KueueAnswer {
    /// Whether Kueue has a say in it at all.
    pub managed: bool,
    /// Whether nothing that the plan leaves out could change the answer.
    pub certain: bool,
    /// By group and resource, once it is admitted.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub flavors: BTreeMap<String, BTreeMap<String, String>>,
    /// The head, each worker group, and a job's submitter.
    #[serde(serialize_with = "by_name")]
    pub pod_sets: Vec<Reservation>,
}

impl Gang {
    /// Whether nothing that the plan leaves out could change the verdict.
    pub fn is_certain(&self) -> bool {
        self.kueue.as_ref().is_none_or(|answer| answer.certain)
    }

    /// Whether all its Pods get past the queues. One that Kueue leaves alone has nothing to pass.
    pub fn fits(&self) -> bool {
        let starts = self.verdict == Verdict::Starts;
        match &self.kueue {
            Some(answer) if !answer.managed => true,
            Some(answer) => starts && answer.pod_sets.iter().all(|set| set.gated == 0),
            None => starts,
        }
    }
}

/// What Kueue counts for one group, beside what KubeRay makes of it.
#[derive(Clone, Debug, Serialize)]
pub struct Reservation {
    /// The group's name.
    #[serde(skip)]
    pub name: String,
    /// What Kueue asks of the queue to admit it.
    pub reserved: Size,
    /// What its Pods request.
    pub created: Size,
    /// The Pods that the autoscaler adds and that get no quota.
    pub gated: i64,
}

/// The field that Kueue suspends and resumes a resource by.
fn suspend_switch(workload: &Workload) -> Field<'_> {
    match (workload.job(), workload.service()) {
        (Some(job), _) => job.spec().suspend(),
        (_, Some(service)) => service.spec().cluster().suspend(),
        _ => workload.decoded.field().get("spec").get("suspend"),
    }
}

/// Whether a field that Kueue never touches keeps the resource from getting Pods.
fn is_suspended_otherwise(workload: &Workload) -> bool {
    let Some(spec) = workload.cluster().map(|cluster| cluster.spec()) else {
        return false;
    };
    let outer = workload.decoded.field().get("spec").get("suspend");
    let is_suspended = match workload.kind {
        Kind::Cluster => false,
        Kind::Job => spec.suspend().is_true(),
        Kind::Service => outer.is_true(),
        Kind::CronJob => outer.is_true() || spec.suspend().is_true(),
    };
    is_suspended || spec.idle_suspend().is_true()
}

/// Whether the resource comes from a dump.
fn is_stored(workload: &Workload) -> bool {
    workload.stored.field().get("metadata").get("uid").is_set()
}

/// Whether it is the cluster of a job or service, which is admitted as a part of that.
fn follows_owner(workload: &Workload) -> bool {
    workload.kind == Kind::Cluster && Object::of(&workload.decoded).ray_owner().is_some()
}

/// Whether Kueue will give a suspended resource its Pods once its queue has room.
pub(super) fn will_resume(workload: &Workload) -> bool {
    let is_hopeless = |objection: &Objection| !objection.depends_on_release;
    labels::queue_of(workload).is_some()
        && !is_suspended_otherwise(workload)
        && !Objection::to_queued(workload).iter().any(is_hopeless)
}

fn is_given(inventory: &Inventory<'_>) -> bool {
    inventory.kueue.cluster_queues.is_given
}

pub(super) fn answer(
    clusters: &mut [PlannedCluster<'_>],
    inventory: &Inventory<'_>,
    plan: &mut Plan,
) {
    if !is_given(inventory) {
        for cluster in clusters.iter().filter(|cluster| !cluster.is_suspended) {
            if labels::queue_of(cluster.workload).is_some() {
                let name = quote(&cluster.name);
                plan.notes
                    .push(format!("{name} is planned as if Kueue had admitted it"));
            }
        }
        return;
    }
    let Some(setup) = Setup::read(inventory) else {
        return;
    };
    let mut scheduler = Scheduler::new(&setup);
    let mut fates = Vec::new();
    for cluster in clusters.iter_mut() {
        fates.push(submit::submit(cluster, &setup, &mut scheduler));
    }
    for (cluster, fate) in clusters.iter_mut().zip(fates) {
        if let Some(fate) = fate {
            let gang = outcome::conclude(cluster, fate, &setup, &mut scheduler);
            plan.gangs.get_or_insert_default().push(gang);
        }
    }
    let has_status = setup.statuses.iter().any(|status| status.is_set());
    plan.notes.push(format!(
        "Kueue's queues are taken to {}, and their cohorts to have no other members",
        if has_status {
            "hold what their `status` shows"
        } else {
            "be empty at first"
        }
    ));
}

/// Adds the answers for the jobs that have no cluster of their own, and so no other part in a plan.
pub(super) fn answer_without_cluster(rays: &[Ray<'_>], inventory: &Inventory<'_>, plan: &mut Plan) {
    let workloads = rays.iter().map(|ray| ray.workload);
    let jobs: Vec<_> = workloads
        .filter(|it| it.job().is_some() && it.cluster().is_none())
        .collect();
    if jobs.is_empty() || !is_given(inventory) {
        return;
    }
    let Some(setup) = Setup::read(inventory) else {
        return;
    };
    let gangs = plan.gangs.get_or_insert_default();
    for workload in jobs {
        let namespace = workload.metadata().namespace().str();
        let applicant = Applicant {
            setup: &setup,
            workload,
            namespace: namespace.unwrap_or(workload.target.namespace()),
        };
        let mut name = planned::name(workload).to_owned();
        if gangs.iter().any(|gang| gang.name == name) {
            name = format!("{}/{name}", applicant.namespace);
        }
        gangs.push(match applicant.route() {
            Route::Rejected(queue, rejections) => {
                outcome::rejected(&name, &setup, queue, &rejections)
            }
            Route::Unmanaged | Route::To(_) => {
                outcome::unmanaged(&name, suspend_switch(workload).is_true())
            }
        });
    }
}

/// Where Kueue admits a cluster and YuniKorn then schedules it, the one answer is YuniKorn's, and
/// gains the details of Kueue's.
pub(super) fn merge_with_batch_scheduler(plan: &mut Plan) {
    let Some(gangs) = &mut plan.gangs else { return };
    let (of_kueue, mut others): (Vec<_>, Vec<_>) =
        gangs.drain(..).partition(|it| it.kueue.is_some());
    for mut gang in of_kueue {
        let Some(position) = others.iter().position(|other| other.name == gang.name) else {
            gangs.push(gang);
            continue;
        };
        let mut other = others.remove(position);
        if gang.verdict != Verdict::Starts {
            gangs.push(gang);
            continue;
        }
        if let Some(queue) = &gang.queue {
            gang.reasons
                .insert(0, format!("Kueue admits it to {} first", quote(queue)));
            other.reasons.splice(..0, gang.reasons);
            other.kueue = gang.kueue;
        }
        gangs.push(other);
    }
    gangs.append(&mut others);
}
