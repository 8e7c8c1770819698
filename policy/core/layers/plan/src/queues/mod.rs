//! What YuniKorn does with each cluster: which queue takes it, and whether its gang fits there.

mod access;
mod admit;
mod config;
mod ledger;
mod route;
mod rule_config;

use std::collections::BTreeMap;

use rayward_base::finding::quote;
use rayward_base::kube::Quantity;
use serde::Serialize;

use super::{Amounts, Plan, PlannedCluster};
use crate::inventory::Objects;
use crate::{Step, Stop};

/// What Kueue or YuniKorn does with one cluster.
#[derive(Clone, Debug, Serialize)]
pub struct Gang {
    /// The cluster's name.
    #[serde(skip)]
    pub name: String,
    /// Kueue's ClusterQueue, or the full name of the queue that YuniKorn's placement rules choose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queue: Option<String>,
    /// What becomes of it.
    pub verdict: Verdict,
    /// What it needs in order to start: the gang, or without one the head and each group's minimum.
    pub needs: Amounts,
    /// What the queue had left when it arrived, of each resource that the queue or an ancestor
    /// limits.
    pub left: Amounts,
    /// For each of those resources, the limit that leaves the least. Only YuniKorn has one such.
    #[serde(skip)]
    pub limits: BTreeMap<String, QueueLimit>,
    /// The resources that there is too little of.
    pub short: Vec<String>,
    /// The same in words.
    pub reasons: Vec<String>,
    /// The first of those that tells of too little of a resource in a queue of YuniKorn.
    #[serde(skip)]
    pub(crate) shortfall: Option<String>,
    /// The rest of the answer, if Kueue's queues are given.
    #[serde(flatten)]
    pub kueue: Option<crate::KueueAnswer>,
}

/// The `max` of one resource in a queue.
#[derive(Clone, Debug)]
pub struct QueueLimit {
    /// The queue's full name.
    pub queue: String,
    /// The most that it may hold.
    pub max: Quantity,
}

/// What becomes of a gang.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The head and each group's minimum get their quota.
    Starts,
    /// Some of them do not, for now.
    Waits,
    /// YuniKorn fails the application, or Kueue would not admit it even to an empty cluster.
    Rejected,
}

impl Verdict {
    /// The name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Starts => "starts",
            Self::Waits => "waits",
            Self::Rejected => "rejected",
        }
    }
}

/// A queue once every cluster has arrived. What YuniKorn calls `vcore` is `cpu` here.
#[derive(Clone, Debug, Serialize)]
pub struct QueueUse {
    /// Its full name.
    #[serde(skip)]
    pub name: String,
    /// Its own limits. A resource that is not listed has none.
    pub max: Amounts,
    /// What pods and placeholders hold in it and below it.
    pub used: Amounts,
}

pub(super) fn answer(clusters: &mut [PlannedCluster<'_>], objects: &Objects<'_>, plan: &mut Plan) {
    let Some(config) = config::read(objects) else {
        return;
    };
    plan.notes
        .push("the queues are taken to be empty at first, and the nodes to have room".to_owned());
    if config.has_user_limits {
        plan.notes
            .push("the `limits` on users and groups are not applied".to_owned());
    }
    let mut scheduler = admit::Scheduler::new(config);
    let mut gangs = Vec::new();
    for cluster in clusters {
        // YuniKorn learns of a cluster from its head.
        let Some(head) = cluster.groups.first().filter(|head| head.count() > 0) else {
            continue;
        };
        let head = head.pod();
        if head.spec().scheduler_name().str() != Some("yunikorn") {
            let name = quote(&cluster.name);
            plan.notes.push(format!(
                "the pods of {name} do not name YuniKorn, but are planned as if they reached it"
            ));
        }
        let (gang, bound) = scheduler.admit(cluster, head);
        let reason = gang.shortfall.as_ref().or(gang.reasons.last());
        let reason = reason.map_or("its queue is full", String::as_str);
        for (set, bound) in cluster.pod_sets_mut().zip(bound) {
            set.stop(set.count() - bound, Stop::new(Step::Queue, reason));
        }
        gangs.push(gang);
    }
    let used_queues = gangs.iter().filter_map(|gang| gang.queue.as_deref());
    plan.queues = Some(scheduler.ledger.summary(used_queues));
    plan.gangs.get_or_insert_default().extend(gangs);
}
