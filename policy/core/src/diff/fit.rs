//! Whether a RayService's second cluster gets quota and nodes while the first still runs.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Change, Effect};
use crate::analysis::Item;
use crate::kube::{Kind, Quantity};
use crate::plan::{Input, Inputs, ParseCache, Plan, Step};
use crate::tree::Field;
use crate::yaml;

/// What `plan` says of the peak.
#[derive(Debug, Serialize)]
pub struct Fit {
    /// Whether every Pod of both clusters is created and gets a node.
    pub fits: bool,
    /// What it fits or does not fit into.
    pub room: Room,
    /// Why some Pods are refused or get no node.
    pub reasons: Vec<String>,
}

/// What the peak was held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Room {
    /// The LimitRanges and ResourceQuotas of the namespace.
    Quotas,
    /// The nodes, after those.
    Nodes,
}

impl Fit {
    /// The answer for the change from `running` to `second`, given what the cluster holds. `None`
    /// without Nodes or quotas, and where the answer depends on the scheduler's choices.
    pub fn of(
        change: &Change,
        running: &Item,
        second: &Item,
        cluster: &[Input<'_>],
        cache: Option<&ParseCache>,
    ) -> Option<Self> {
        if change.effect != Effect::SecondCluster {
            return None;
        }
        let workload = second.workload.as_ref()?;
        if workload.kind != Kind::Service {
            return None;
        }

        let mut rays = Vec::new();
        let name = second.object.field().get("metadata").get("name").text();
        // Pods that the cluster lists take their room already.
        if !lists_pods_of(cluster, name, &change.namespace) {
            rays.push(running.ray()?);
        }
        rays.push(second.ray()?);
        let inputs = Inputs {
            cluster,
            is_second_cluster: true,
            cache,
            ..Inputs::default()
        };
        let plan = rayward_plan::plan(&rays, &[], Vec::new(), &inputs, &workload.target.settings);
        let fit = Self::of_plan(&plan)?;

        // An incremental upgrade shrinks one cluster as it grows the other, so it may need less.
        let strategy = second.object.field().get("spec").get("upgradeStrategy");
        let is_incremental = strategy.get("type").text() == "NewClusterWithIncrementalUpgrade";
        (fit.fits || !is_incremental).then_some(fit)
    }

    fn of_plan(plan: &Plan) -> Option<Self> {
        let of_quotas = Self::of_quotas(plan);
        let is_refused = of_quotas.as_ref().is_some_and(|fit| !fit.fits);
        if is_refused || plan.placement.is_none() {
            return of_quotas;
        }
        // Pods that an earlier step holds back never reach the nodes, which then seem to have room.
        let mut steps = plan.stopped.values().flat_map(BTreeMap::keys);
        if steps.any(|step| *step < Step::Nodes) {
            return None;
        }
        Self::of_nodes(plan)
    }

    /// `None` without quotas, and where their answer is not certain.
    fn of_quotas(plan: &Plan) -> Option<Self> {
        let second = plan.quotas.as_ref()?.last()?;
        let head = second.groups.first()?;
        let is_held_by_kueue = head.created + head.refused == 0;
        if is_held_by_kueue || second.groups.iter().any(|group| !group.certain) {
            return None;
        }
        let mut reasons = Vec::new();
        for group in &second.groups {
            let causes = group.reasons.iter();
            reasons.extend(causes.map(|cause| format!("{}: {cause}", group.name)));
        }
        Some(Self {
            fits: second.fits(),
            room: Room::Quotas,
            reasons,
        })
    }

    fn of_nodes(plan: &Plan) -> Option<Self> {
        let clusters = plan.placement.as_ref()?.iter();
        let groups: Vec<_> = clusters.flat_map(|cluster| &cluster.groups).collect();
        // Whether the cloud has the machines that a pool would add is not known.
        let mut of_pools = groups.iter().filter_map(|group| group.new_nodes.as_ref());
        let lists_nodes = plan.nodes.as_ref().is_some_and(|nodes| !nodes.is_empty());
        if of_pools.any(|added| added.pods > 0 || !added.certain || !lists_nodes) {
            return None;
        }
        let fits = groups.iter().all(|it| it.certain && it.pending == 0);
        let is_certain_shortage = groups.iter().any(|it| it.certain && it.pending > 0);
        if !fits && !is_certain_shortage && !lacks_room_in_all(plan) {
            return None;
        }
        let mut reasons = Vec::new();
        for group in groups.iter().filter(|group| group.pending > 0) {
            reasons.extend(
                group
                    .causes()
                    .map(|cause| format!("{}: {cause}", group.name)),
            );
        }
        Some(Self {
            fits,
            room: Room::Nodes,
            reasons,
        })
    }

    /// The answer in one sentence.
    pub fn sentence(&self) -> &'static str {
        match (self.room, self.fits) {
            (Room::Quotas, true) => "That fits in the namespace's quotas.",
            (Room::Quotas, false) => "That does not fit in the namespace's quotas.",
            (Room::Nodes, true) => "That fits on the cluster's nodes.",
            (Room::Nodes, false) => "That does not fit on the cluster's nodes.",
        }
    }
}

/// Whether the pending Pods need more of some resource than all nodes together have left. Then some
/// Pod waits in any layout, even where it is uncertain which.
fn lacks_room_in_all(plan: &Plan) -> bool {
    let sizes = plan.sizes.iter().flat_map(|cluster| &cluster.groups);
    let placements = plan.placement.iter().flatten().flat_map(|it| &it.groups);
    let mut needed = BTreeMap::<&str, Quantity>::new();
    for (size, placement) in sizes.zip(placements) {
        for (resource, each) in size.each.iter() {
            let sum = needed.entry(resource).or_default();
            *sum = *sum + each * placement.pending;
        }
    }
    needed.into_iter().any(|(resource, needed)| {
        let left = plan.nodes.iter().flatten().map(|node| {
            let free = node.allocatable.of(resource) + node.requested.of(resource) * -1;
            free.max(Quantity::default())
        });
        needed > left.sum::<Quantity>()
    })
}

/// Whether the cluster's texts hold a Pod of the RayService with this name.
fn lists_pods_of(cluster: &[Input<'_>], service: &str, namespace: &str) -> bool {
    let is_its_pod = |object: Field<'_>| {
        let metadata = object.get("metadata");
        let ray_cluster = metadata.get("labels").get("ray.io/cluster").text();
        // KubeRay adds five random characters to the name, and older releases a word before them.
        let stem = ray_cluster.rsplit_once('-').map_or("", |(stem, _)| stem);
        object.get("spec").get("nodeName").is_set()
            && metadata.get("namespace").str().unwrap_or("default") == namespace
            && (stem == service || stem.strip_suffix("-raycluster") == Some(service))
    };
    let with_placed_pods = cluster.iter().filter(|it| it.text.contains("nodeName"));
    let mut documents = with_placed_pods.flat_map(|it| yaml::read(it.text));
    documents.any(|document| {
        let root = document.root.field();
        is_its_pod(root) || root.get("items").items().any(is_its_pod)
    })
}
