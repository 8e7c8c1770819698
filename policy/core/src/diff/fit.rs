//! Whether a RayService's second cluster gets nodes while the first still runs.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Change, Effect};
use crate::analysis::Item;
use crate::kube::{Kind, Quantity};
use crate::plan::{self, Input, Inputs, Plan};
use crate::tree::Field;
use crate::{Analysis, analyze, yaml};

/// What the placement of `plan` says of the peak.
#[derive(Debug, Serialize)]
pub struct Fit {
    /// Whether every Pod of both clusters gets a node.
    pub fits: bool,
    /// Why some Pods get no node.
    pub reasons: Vec<String>,
}

impl Fit {
    /// The answer for the change from `running` to `second`, given what the cluster holds. `None`
    /// without Nodes, and where the answer depends on the scheduler's choices.
    pub fn of(
        change: &Change,
        running: &Item,
        second: &Item,
        cluster: &[Input<'_>],
    ) -> Option<Self> {
        if change.effect != Effect::SecondCluster {
            return None;
        }
        let workload = second.workload.as_ref()?;
        if workload.kind != Kind::Service {
            return None;
        }

        let mut analyses = Vec::new();
        let name = second.object.field().get("metadata").get("name").text();
        // Pods that the cluster lists take their room already.
        if !lists_pods_of(cluster, name, &change.namespace) {
            analyses.push(alone(running)?);
        }
        analyses.push(alone(second)?);
        let fit = Self::place(&analyses, cluster, second)?;

        // An incremental upgrade shrinks one cluster as it grows the other, so it may need less.
        let strategy = second.object.field().get("spec").get("upgradeStrategy");
        let is_incremental = strategy.get("type").text() == "NewClusterWithIncrementalUpgrade";
        (fit.fits || !is_incremental).then_some(fit)
    }

    fn place(analyses: &[Analysis], cluster: &[Input<'_>], second: &Item) -> Option<Self> {
        let inputs = Inputs {
            cluster,
            ..Inputs::default()
        };
        let settings = &second.workload.as_ref()?.target.settings;
        let plan = plan::plan(analyses, &inputs, settings);

        let clusters = plan.placement.as_ref()?.iter();
        let groups: Vec<_> = clusters.flat_map(|cluster| &cluster.groups).collect();
        let fits = groups.iter().all(|it| it.certain && it.pending == 0);
        let is_certain_shortage = groups.iter().any(|it| it.certain && it.pending > 0);
        if !fits && !is_certain_shortage && !lacks_room_in_all(&plan) {
            return None;
        }
        let mut reasons = Vec::new();
        for group in groups.iter().filter(|group| group.pending > 0) {
            // The first reason of an uncertain group only says that another may wait in its place.
            let causes = group.reasons.iter().skip(usize::from(!group.certain));
            reasons.extend(causes.map(|cause| format!("{}: {cause}", group.name)));
        }
        Some(Self { fits, reasons })
    }

    /// The answer in one sentence.
    pub fn sentence(&self) -> &'static str {
        if self.fits {
            "That fits on the cluster's nodes."
        } else {
            "That does not fit on the cluster's nodes."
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

/// One object without the others of its text, since a plan takes whole analyses.
fn alone(item: &Item) -> Option<Analysis> {
    let object = serde_json::to_value(&item.object).ok()?;
    Some(analyze(&object, &item.workload.as_ref()?.target.settings))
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
    let mut documents = cluster.iter().flat_map(|it| yaml::read(it.text));
    documents.any(|document| {
        let root = document.root.field();
        is_its_pod(root) || root.get("items").items().any(is_its_pod)
    })
}
