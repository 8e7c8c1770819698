//! Finds the running Pods of a RayJob or RayService whose RayCluster is not among the manifests.

use std::collections::{HashMap, HashSet};

use rayward_base::kube::Kind;
use rayward_kuberay::model::{Object, View};
use rayward_kuberay::render::keys::CLUSTER;

use crate::inventory::Objects;
use crate::{PlannedCluster, planned};

/// The characters that Kubernetes draws a random suffix from. Without vowels, it spells no word.
const SUFFIX_CHARACTERS: &str = "bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH: usize = 5;

/// Lets each job and service take the place of the Pods of its cluster, whose name KubeRay made up.
/// A service in mid-upgrade has two. It stands for the newer, and the older keeps its room.
pub(crate) fn claim_running_pods<'a>(clusters: &mut [PlannedCluster<'a>], pods: &Objects<'a>) {
    // By namespace and name, when the oldest Pod of each cluster was created.
    let mut running: HashMap<(&str, &str), &str> = HashMap::new();
    for pod in &pods.items {
        let metadata = Object::over(pod.field).metadata();
        if let Some(cluster) = metadata.labels().get(CLUSTER).str() {
            let namespace = metadata.namespace().str().unwrap_or("default");
            let created = metadata.get("creationTimestamp").text();
            let since = running.entry((namespace, cluster)).or_insert(created);
            *since = created.min(*since);
        }
    }
    let mut claimed = HashSet::new();
    for cluster in clusters.iter() {
        claimed.extend(
            cluster
                .replaces
                .iter()
                .map(|name| (cluster.namespace, *name)),
        );
    }

    let mut newest_by_owner: HashMap<(&str, &str), (&str, &str)> = HashMap::new();
    for (&(namespace, name), &since) in &running {
        if let Some(owner) = owner_name(name).filter(|_| !claimed.contains(&(namespace, name))) {
            let newest = newest_by_owner.entry((namespace, owner)).or_default();
            *newest = (since, name).max(*newest);
        }
    }
    for cluster in clusters {
        let is_running = |name: &&str| running.contains_key(&(cluster.namespace, *name));
        let is_owner = matches!(cluster.workload.kind, Kind::Job | Kind::Service);
        if !is_owner || cluster.replaces.iter().any(is_running) {
            continue;
        }
        let key = (cluster.namespace, planned::name(cluster.workload));
        if let Some((_, name)) = newest_by_owner.remove(&key) {
            cluster.replaces.push(name);
        }
    }
}

/// KubeRay adds a random suffix to the owner's name, and older releases a word before that.
fn owner_name(cluster: &str) -> Option<&str> {
    let (stem, suffix) = cluster.rsplit_once('-')?;
    let is_random =
        suffix.len() == SUFFIX_LENGTH && suffix.chars().all(|c| SUFFIX_CHARACTERS.contains(c));
    is_random.then(|| stem.strip_suffix("-raycluster").unwrap_or(stem))
}
