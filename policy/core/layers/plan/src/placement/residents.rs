//! Reads the Pods that are on the nodes already.

use std::collections::{HashMap, HashSet};

use rayward_base::finding::count;
use rayward_kuberay::model::{Pod, View, views};
use rayward_kuberay::render::keys::CLUSTER;

use super::NodeId;
use super::nodes::Node;
use crate::input::Form;
use crate::inventory::Objects;
use crate::rules::INVALID_PODS;
use crate::table::Table;
use crate::{Amounts, PlannedCluster};

views! {
    /// A Pod as the API server returns it.
    LivePod { status: "status" => PodStatus }

    /// Its status.
    PodStatus { phase: "phase" }
}

/// A Pod that holds room on a node.
pub(super) struct Resident<'a> {
    pub pod: Pod<'a>,
    pub node: NodeId,
    pub requests: Amounts,
}

impl<'a> Resident<'a> {
    pub fn namespace(&self) -> &'a str {
        self.pod.metadata().namespace().str().unwrap_or("default")
    }
}

/// The Pods, unless one has an error.
pub(super) fn read<'a>(objects: &Objects<'a>) -> Option<Vec<Pod<'a>>> {
    objects.read(&INVALID_PODS, |object, form| {
        let pod = Pod::over(object);
        refuse_bad_requests(pod, form);
        pod
    })
}

fn refuse_bad_requests(pod: Pod<'_>, form: &mut Form<'_>) {
    for container in pod.spec().all_containers() {
        form.amounts(container.resources().requests());
    }
}

/// The Pods that are bound to one of the nodes and have not finished, less those that the planned
/// clusters replace.
pub(super) fn on_nodes<'a>(
    pods: &[Pod<'a>],
    nodes: &Table<NodeId, Node>,
    clusters: &[PlannedCluster<'_>],
    notes: &mut Vec<String>,
) -> Vec<Resident<'a>> {
    let by_name: HashMap<_, _> = nodes
        .iter()
        .map(|(id, node)| (node.name.as_str(), id))
        .collect();
    let mut planned = HashSet::new();
    for cluster in clusters {
        planned.extend(
            cluster
                .replaces
                .iter()
                .map(|name| (cluster.namespace, *name)),
        );
    }

    let mut residents = Vec::new();
    let mut replaced = 0;
    for &pod in pods {
        let Some(&node) = by_name.get(pod.spec().node_name().text()) else {
            continue;
        };
        if ["Succeeded", "Failed"].contains(&LivePod::over(*pod).status().phase().text()) {
            continue;
        }
        let resident = Resident {
            pod,
            node,
            requests: Amounts::requested_by(pod.spec()).with_pod(),
        };
        let cluster = pod.metadata().labels().get(CLUSTER).text();
        if planned.contains(&(resident.namespace(), cluster)) {
            replaced += 1;
        } else {
            residents.push(resident);
        }
    }
    if replaced > 0 {
        notes.push(format!(
            "the plan replaces {} of the same cluster name and namespace",
            count(replaced, "running pod")
        ));
    }
    residents
}
