//! The Pods of a plan on their way to a node, and what stops them.

use std::collections::BTreeMap;

use rayward_base::tree::{Field, Node, Place};
use rayward_kuberay::model::{Object, Pod, View};
use serde::Serialize;

use crate::PlannedCluster;

/// Equal Pods: those of one group, or a RayJob's submitter.
#[derive(Clone, Debug)]
pub struct PodSet {
    /// The group's name, `headgroup` or `submitter`.
    pub name: String,
    /// The first Pod, with what the steps so far have added to it.
    pub template: Node,
    /// The Pods in one replica, at least 1.
    pub hosts: i64,
    /// The Pods that KubeRay is to create.
    pub wanted: i64,
    /// What has stopped some of them, in the order of the steps.
    pub stops: Vec<Stop>,
}

/// A step of the way from a manifest to a running Pod that can stop it, in the real order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Step {
    /// Kueue refuses the workload, or keeps it suspended.
    Kueue,
    /// The API server refuses the Pod because of a LimitRange.
    LimitRange,
    /// The API server refuses the Pod, or an object before it, because of a ResourceQuota.
    ResourceQuota,
    /// The batch scheduler's queue has no room.
    Queue,
    /// No node takes the Pod, and no pool adds one that would.
    Nodes,
}

/// Why some Pods of a set get no further.
#[derive(Clone, Debug)]
pub struct Stop {
    /// The step that stops them.
    pub step: Step,
    /// How many they are.
    pub pods: i64,
    /// Why, as a clause without a full stop.
    pub reason: String,
    /// The field of the workload to edit, if one stands out.
    pub at: Option<Place>,
    /// The field of another object that stops them.
    pub cause: Option<Cause>,
}

/// A field of an object that the cluster holds.
#[derive(Clone, Debug)]
pub struct Cause {
    /// The object's kind.
    pub kind: String,
    /// Its namespace, if it names one.
    pub namespace: Option<String>,
    /// Its name.
    pub name: String,
    /// The field.
    pub place: Place,
}

/// How far the Pods of one cluster get.
#[derive(Clone, Debug)]
pub struct ClusterPods {
    /// The cluster's name.
    pub name: String,
    /// The head, each worker group, and then a RayJob's `submitter`.
    pub groups: Vec<GroupPods>,
}

/// How far the Pods of one group get.
#[derive(Clone, Debug)]
pub struct GroupPods {
    /// The group's name.
    pub name: String,
    /// The Pods that KubeRay is to create.
    pub wanted: i64,
    /// How many of them are stopped where, in the order of the steps.
    stops: Vec<(Step, i64)>,
}

impl ClusterPods {
    pub(crate) fn of(cluster: &PlannedCluster<'_>) -> Self {
        let groups = cluster.pod_sets().map(|set| GroupPods {
            name: set.name.clone(),
            wanted: set.wanted,
            stops: set.stops.iter().map(|it| (it.step, it.pods)).collect(),
        });
        Self {
            name: cluster.name.clone(),
            groups: groups.collect(),
        }
    }
}

impl GroupPods {
    /// The Pods that a step stops.
    pub fn stopped_at(&self, step: Step) -> i64 {
        let stops = self.stops.iter().filter(|(at, _)| *at == step);
        stops.map(|(_, pods)| pods).sum()
    }

    /// The Pods that get past a step.
    pub fn past(&self, step: Step) -> i64 {
        let stops = self.stops.iter().filter(|(at, _)| *at <= step);
        self.wanted - stops.map(|(_, pods)| pods).sum::<i64>()
    }
}

/// By cluster, how many Pods each step stops.
pub(crate) fn stopped(clusters: &[PlannedCluster<'_>]) -> BTreeMap<String, BTreeMap<Step, i64>> {
    let mut stopped: BTreeMap<String, BTreeMap<Step, i64>> = BTreeMap::new();
    for cluster in clusters {
        for stop in cluster.pod_sets().flat_map(|set| &set.stops) {
            let steps = stopped.entry(cluster.name.clone()).or_default();
            let pods = steps.entry(stop.step).or_default();
            *pods = pods.saturating_add(stop.pods);
        }
    }
    stopped
}

impl PodSet {
    pub(crate) fn new(name: &str, template: Node, hosts: i64, wanted: i64) -> Self {
        Self {
            name: name.to_owned(),
            template,
            hosts: hosts.max(1),
            wanted: wanted.max(0),
            stops: Vec::new(),
        }
    }

    /// The first Pod.
    pub fn pod(&self) -> Pod<'_> {
        Pod::of(&self.template)
    }

    /// The Pods that no step has stopped so far.
    pub fn count(&self) -> i64 {
        self.wanted - self.stops.iter().map(|stop| stop.pods).sum::<i64>()
    }

    /// Takes Pods out of the plan, so that later steps never see them. It takes no more than are
    /// left, and records nothing if that is none.
    pub(crate) fn stop(&mut self, pods: i64, stop: Stop) {
        let pods = pods.min(self.count());
        if pods > 0 {
            self.stops.push(Stop { pods, ..stop });
        }
    }
}

impl Stop {
    pub(crate) fn new(step: Step, reason: impl Into<String>) -> Self {
        Self {
            step,
            pods: 0,
            reason: reason.into(),
            at: None,
            cause: None,
        }
    }

    /// Names the field of the workload to edit.
    pub(crate) fn at(mut self, field: Field<'_>) -> Self {
        self.at = Some(field.place());
        self
    }

    /// Names the field of `object` that stops the Pods.
    pub(crate) fn caused_by(mut self, object: Field<'_>, field: Field<'_>) -> Self {
        self.cause = Some(Cause::new(object, field));
        self
    }
}

impl Cause {
    pub(crate) fn new(object: Field<'_>, field: Field<'_>) -> Self {
        let object = Object::over(object);
        let namespace = object.metadata().namespace().str();
        Self {
            kind: object.kind().text().to_owned(),
            namespace: namespace.filter(|it| !it.is_empty()).map(str::to_owned),
            name: object.metadata().name().text().to_owned(),
            place: field.place(),
        }
    }
}
