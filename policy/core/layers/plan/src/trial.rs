//! Whether one workload could start in an empty cluster, which is what `check` asks.

use std::borrow::Cow;

use rayward_base::tree::Node;
use rayward_ray::Ray;

use crate::input::SideText;
use crate::inventory::Inventory;
use crate::{At, Plan, PlannedCluster, PodSet, Step, Stop, planned};

/// What becomes of a workload that has the cluster to itself.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The parts of a plan that the objects give rise to.
    pub plan: Plan,
    /// The head's Pods, then each worker group's, as in `Workload::groups`.
    pub groups: Vec<PodSet>,
    /// The Pod of a RayJob's submitter Job.
    pub submitter: Option<PodSet>,
    /// The positions in `groups` of those that have no Pods, but may get some.
    pub groups_at_zero: Vec<usize>,
}

impl Trial {
    /// Runs the steps that need no Nodes. What the `status` of an object shows as used is passed
    /// over. `None` for a workload without a cluster of its own.
    pub fn run(ray: Ray<'_>, objects: &[Node], at: At) -> Option<Self> {
        Self::run_after(ray, objects, at, |_| {})
    }

    /// The same with one replica in the group at `position`, which is at zero.
    pub fn with_replica(ray: Ray<'_>, objects: &[Node], at: At, position: usize) -> Option<Self> {
        Self::run_after(ray, objects, at, |clusters| {
            for set in clusters
                .iter_mut()
                .filter_map(|it| it.groups.get_mut(position))
            {
                set.wanted = set.hosts;
            }
        })
    }

    /// The same for the cluster that a RayService's upgrade starts beside the first.
    pub fn of_second_cluster(ray: Ray<'_>, objects: &[Node], at: At) -> Option<Self> {
        Self::run_after(ray, objects, at, |clusters| {
            clusters.extend_from_within(..);
            planned::mark_upgrade(clusters);
        })
    }

    /// The trial of the last cluster, once `prepare` has changed them.
    fn run_after(
        ray: Ray<'_>,
        objects: &[Node],
        at: At,
        prepare: impl FnOnce(&mut Vec<PlannedCluster<'_>>),
    ) -> Option<Self> {
        let text = SideText::of_objects(objects.iter().cloned().map(without_status));
        let inventory = Inventory::of_text(&text);
        let mut plan = Plan::default();
        let workloads = [Cow::Borrowed(ray.workload)];
        let mut clusters = planned::clusters(&workloads, &[ray], at, &mut plan.notes);
        prepare(&mut clusters);
        crate::create_pods(&mut clusters, &inventory, &mut plan);
        let cluster = clusters.pop()?;
        Some(Self {
            plan,
            groups_at_zero: cluster.groups_at_zero().collect(),
            groups: cluster.groups,
            submitter: cluster.submitter,
        })
    }

    /// What one step stops, in the order of creation.
    pub fn stopped_by(&self, step: Step) -> impl Iterator<Item = (&PodSet, &Stop)> {
        let sets = self.groups.iter().chain(&self.submitter);
        sets.flat_map(|set| set.stops.iter().map(move |stop| (set, stop)))
            .filter(move |(_, stop)| stop.step == step)
    }
}

fn without_status(mut object: Node) -> Node {
    object.remove("status");
    object
}
