//! From the states before and after an edit to its effect.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayward_base::kube::{Kind, Quantity};
use rayward_base::tree::{Node, node};
use rayward_kuberay::model::{ClusterSpec, Pod, View};
use rayward_kuberay::render::{RayGroup, Workload};

use crate::goal::{Goal, is_namesake};
use crate::likeness::{is_alike, is_same};
use crate::reconcile::{Decision, cleanup_after};
use crate::refusal::Refused;
use crate::schedule::Schedule;
use crate::state::{self, JobPhase, Pods, State};
use crate::{Effect, Fate, GroupChange, Update, Verdict, hash};

/// The three states that the crate's documentation describes.
#[derive(Clone, Copy)]
pub struct States<'a> {
    pub before: &'a State,
    pub after: &'a State,
    pub fresh: &'a State,
}

/// An object other than a Pod, and other than the resource.
pub struct Listed<'a> {
    pub node: &'a Node,
    is_switched: bool,
    is_new: bool,
    /// Whether it is a live RayCluster whose `replicas` are the autoscaler's.
    is_autoscaled: bool,
}

impl Listed<'_> {
    fn is_like(&self, fresh: &Node) -> bool {
        if !self.is_autoscaled {
            return is_alike(self.node, fresh);
        }
        let unscaled = |cluster: &Node| {
            let mut cluster = cluster.clone();
            hash::edit_workers(cluster.entry("spec"), |group| {
                group.remove("replicas");
                group.remove("scaleStrategy");
            });
            cluster
        };
        is_alike(&unscaled(self.node), &unscaled(fresh))
    }
}

impl<'a> States<'a> {
    /// For a change that leaves nothing stale.
    pub fn between(before: &'a State, after: &'a State) -> Self {
        Self {
            before,
            after,
            fresh: after,
        }
    }

    /// The Pods and objects that come, change and go.
    pub fn count(self) -> Update {
        let mut clusters = self.after.clusters.iter();
        let mut update = Update {
            groups: self.count_pods(),
            new_cluster: clusters.any(|it| it.is_new && it.goal.is_child),
            objects: self.fates(),
            ..Update::default()
        };
        update.peak = self.peak(update.new_cluster);
        update
    }

    /// The same with the verdict, the effect and what is stale.
    pub fn compare(self, old: &Goal, new: &Goal, decision: Decision) -> Update {
        let mut update = self.count();
        let has_invalid_child = self.after.clusters.iter().any(|it| it.goal.is_invalid());
        if decision == Decision::Invalid || has_invalid_child {
            update.verdict = Verdict::RefusedByOperator;
        }
        let is_applied = update.verdict == Verdict::Applied;
        let is_reconciled = is_applied && decision != Decision::ManagedElsewhere;

        let loses_head = self.before.clusters.iter().any(state::Cluster::has_head)
            && !self.after.clusters.iter().any(state::Cluster::has_head);
        let clusters = self.before.clusters.iter().map(|it| it.copies);
        let added = self.after.clusters.iter().filter(|it| it.is_new);
        let most_clusters: i64 = clusters.chain(added.map(|it| it.copies)).sum();
        let groups = || update.groups.values();
        update.effect = if loses_head {
            Effect::Stops
        } else if update.new_cluster && most_clusters > 1 {
            Effect::SecondCluster
        } else if groups().any(|pods| pods.deleted > 0 && pods.created > 0) {
            Effect::RestartsPods
        } else if is_reconciled && (self.changes_next_pods() || changes_next_run(old, new)) {
            Effect::NewPodsOnly
        } else if groups().any(|pods| pods.deleted > 0 || pods.created > 0)
            || !update.objects.is_empty()
            || (is_applied && self.changes_live_settings(old, new))
        {
            Effect::InPlace
        } else {
            Effect::None
        };

        // Without a cluster that KubeRay would run, there is nothing to hold what exists against.
        let mut fresh_clusters = self.fresh.clusters.iter();
        if is_applied && fresh_clusters.any(|it| it.goal.is_reconciled()) {
            self.mark_stale(&mut update);
        }
        update
    }

    fn count_pods(self) -> BTreeMap<String, GroupChange> {
        let mut groups = BTreeMap::<_, GroupChange>::new();
        for (pods, count) in self.before.pods() {
            groups.entry(pods.group.clone()).or_default().deleted += count;
        }
        for (pods, count) in self.after.pods() {
            let group = groups.entry(pods.group.clone()).or_default();
            if pods.is_new {
                group.created += count;
            } else {
                group.kept += count;
                group.deleted -= count;
            }
        }
        groups
    }

    fn fates(self) -> BTreeMap<String, Fate> {
        let before = children(self.before);
        let after = children(self.after);
        let mut fates = BTreeMap::new();
        for title in before.keys().filter(|title| !after.contains_key(*title)) {
            fates.insert(title.clone(), Fate::Deleted);
        }
        for (title, child) in after {
            let fate = match before.get(&title) {
                None => Fate::Created,
                Some(old) if child.is_switched || !is_alike(old.node, child.node) => Fate::Updated,
                Some(_) => continue,
            };
            fates.insert(title, fate);
        }
        fates
    }

    fn mark_stale(self, update: &mut Update) {
        let fresh_groups = groups_by_name(self.fresh);
        for (pods, count) in self.after.pods().filter(|(pods, _)| !pods.is_new) {
            let stale = match fresh_groups.get(pods.group.as_str()) {
                Some(fresh) => count_stale(pods, count, fresh),
                None => count,
            };
            update.groups.entry(pods.group.clone()).or_default().stale += stale;
        }
        let fresh = children(self.fresh);
        for (title, child) in children(self.after) {
            let is_twin =
                |twin: &Listed<'_>| is_namesake(twin.node, child.node) && child.is_like(twin.node);
            if !child.is_new && !fresh.values().any(is_twin) {
                update.objects.insert(title, Fate::Stale);
            }
        }
    }

    /// A second cluster is ready before the first is deleted. Within one cluster, Pods that are
    /// replaced go first.
    fn peak(self, has_new_cluster: bool) -> BTreeMap<String, Quantity> {
        if has_new_cluster {
            let created = self.after.pods().filter(|(pods, _)| pods.is_new);
            return requests(self.before.pods().chain(created));
        }
        let mut peak = requests(self.before.pods());
        for (resource, amount) in requests(self.after.pods()) {
            let most = peak.entry(resource).or_default();
            *most = amount.max(*most);
        }
        peak
    }

    /// Whether a group that is there before and after would get another Pod than it would have.
    fn changes_next_pods(self) -> bool {
        let before = groups_by_name(self.before);
        groups_by_name(self.after).iter().any(|(name, new)| {
            let old = before.get(name);
            old.is_some_and(|old| !makes_same_pods(old, new))
        })
    }

    /// Whether anything changes that KubeRay or the autoscaler reads as it goes.
    fn changes_live_settings(self, old: &Goal, new: &Goal) -> bool {
        let mut clusters = self.before.clusters.iter().zip(&self.after.clusters);
        if clusters.any(|(old, new)| changes_autoscaling(old.goal.spec(), new.goal.spec())) {
            return true;
        }
        match new.kind() {
            Kind::Cluster => false,
            Kind::Service if new.workload.is_managed_elsewhere() => false,
            Kind::Service => {
                let has_head = self.after.clusters.iter().all(state::Cluster::has_head);
                has_head && !self.after.clusters.is_empty() && changes_serving(old, new)
            }
            Kind::Job => {
                let cleanup = |goal: &Goal| {
                    if goal.workload.is_managed_elsewhere() {
                        return Some(Vec::new());
                    }
                    let spec = goal.workload.job()?.spec();
                    Some(cleanup_after(JobPhase::Succeeded, spec, goal.target()))
                };
                self.after.job != JobPhase::ValidationFailed && cleanup(old) != cleanup(new)
            }
            Kind::CronJob => ticks(&old.workload) != ticks(&new.workload),
        }
    }
}

/// The children of a state by title.
pub fn children(state: &State) -> BTreeMap<String, Listed<'_>> {
    let mut children = BTreeMap::new();
    for child in &state.objects {
        children.insert(state::title(&child.node, child.is_new), listed(child));
    }
    for cluster in &state.clusters {
        for child in &cluster.objects {
            children.insert(cluster.title(&child.node), listed(child));
        }
        if cluster.goal.is_child {
            let itself = Listed {
                node: cluster.goal.node(),
                is_switched: false,
                is_new: cluster.is_new,
                is_autoscaled: cluster.is_autoscaled,
            };
            children.insert(cluster.title(itself.node), itself);
        }
    }
    children
}

fn listed(child: &state::Child) -> Listed<'_> {
    Listed {
        node: &child.node,
        is_switched: child.is_switched,
        is_new: child.is_new,
        is_autoscaled: false,
    }
}

/// The groups that KubeRay would make Pods for, those of the latest cluster winning.
fn groups_by_name(state: &State) -> HashMap<&str, &RayGroup> {
    let clusters = state.clusters.iter().filter(|it| it.goal.is_reconciled());
    let groups = clusters.flat_map(|cluster| &cluster.goal.workload.groups);
    groups.map(|group| (group.group().name(), group)).collect()
}

pub fn makes_same_pods(one: &RayGroup, other: &RayGroup) -> bool {
    is_alike(&one.pod, &other.pod) && Pods::new(one, 0).hosts == Pods::new(other, 0).hosts
}

fn count_stale(pods: &Pods, count: i64, fresh: &RayGroup) -> i64 {
    if !is_alike(&pods.pod, &fresh.pod) {
        return count;
    }
    // Of a replica that had 4 hosts and should have 2, the last two have no place.
    let Some(hosts) = pods.hosts else { return 0 };
    count / hosts * (hosts - fresh.group().hosts()).max(0)
}

fn requests<'a>(all: impl Iterator<Item = (&'a Pods, i64)>) -> BTreeMap<String, Quantity> {
    let mut sums = BTreeMap::<_, Quantity>::new();
    for (pods, count) in all {
        for (resource, amount) in Pod::of(&pods.pod).spec().requests() {
            let sum = sums.entry(resource.to_owned()).or_default();
            *sum = *sum + amount * count;
        }
    }
    sums
}

fn changes_next_run(old: &Goal, new: &Goal) -> bool {
    if new.kind() != Kind::CronJob || old.refusals.has(&Refused::Spec) {
        return false;
    }
    match (old.workload.job(), new.workload.job()) {
        (Some(old), Some(new)) => !is_alike(&node!(*old), &node!(*new)),
        _ => false,
    }
}

/// Whether a running autoscaler reads other settings.
pub fn changes_autoscaling(old: ClusterSpec<'_>, new: ClusterSpec<'_>) -> bool {
    if !old.autoscales() || !new.autoscales() {
        return false;
    }
    let old_groups: HashMap<_, _> = old.workers().iter().map(|it| (it.name(), *it)).collect();
    let groups = new.workers().iter();
    let mut pairs: Vec<_> = groups
        .filter_map(|group| Some((*old_groups.get(group.name())?, *group)))
        .collect();
    pairs.push((*old.autoscaler(), *new.autoscaler()));
    let settings = [
        "minReplicas",
        "maxReplicas",
        "idleTimeoutSeconds",
        "priority",
        "upscalingMode",
    ];
    pairs.iter().any(|(old, new)| {
        let differs = |key: &&'static str| old.get(key).node() != new.get(key).node();
        settings.iter().any(differs)
    })
}

/// Whether a RayService sends its Serve config again, or relabels its head.
fn changes_serving(old: &Goal, new: &Goal) -> bool {
    let differs = |key| {
        let value = |goal: &Goal| node!(goal.workload.decoded.field().get("spec").get(key));
        !is_same(&value(old), &value(new))
    };
    differs("excludeHeadPodFromServeSvc")
        || (differs("serveConfigV2") && !new.refusals.has(&Refused::RayRequests))
}

/// When a RayCronJob runs, and in which zone.
fn ticks(workload: &Workload) -> Option<(Schedule, &str)> {
    let spec = workload.cron_job()?.spec();
    if spec.suspend().is_true() {
        return None;
    }
    let text = spec.schedule().text();
    let leading_zone = text.split(' ').next().and_then(|it| it.split_once("TZ="));
    let zone = leading_zone.map_or(spec.time_zone().text(), |(_, zone)| zone);
    Some((Schedule::parse(text).ok()?, zone))
}
