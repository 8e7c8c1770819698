//! The Ray clusters to plan, whichever kind of resource they come from.

use std::borrow::Cow;
use std::collections::HashMap;

use rayward_base::finding::quote;
use rayward_base::kube::Kind;
use rayward_base::settings::{Scheduler, Target};
use rayward_kuberay::model::{BatchJob, Cluster, Object, View};
use rayward_kuberay::render::{Creation, MANAGED_ELSEWHERE, RayGroup, Workload};
use rayward_ray::Ray;

use crate::{At, PodSet, Stop, kueue};

/// The two clusters of a RayService that is upgraded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Upgrade {
    /// It runs already, though no input lists its Pods.
    First,
    /// It comes beside that one. The service and its own objects are there already.
    Second,
}

/// One Ray cluster of a plan.
#[derive(Clone)]
pub(super) struct PlannedCluster<'a> {
    /// The name that the user wrote, qualified if another has it too.
    pub name: String,
    pub namespace: &'a str,
    pub workload: &'a Workload,
    /// What Ray makes of it, which is the same under any scheduler.
    pub ray: Ray<'a>,
    /// The RayCluster that the workload is, or that KubeRay makes of it.
    pub ray_cluster: Cluster<'a>,
    /// Whether it has no pods until somebody changes it.
    pub is_suspended: bool,
    /// The names of the RayClusters whose running pods its own take the place of.
    pub replaces: Vec<&'a str>,
    /// Its part in an upgrade, if the plan is of one.
    pub upgrade: Option<Upgrade>,
    /// The size at which it is planned.
    pub at: At,
    /// The head's Pods, then each worker group's, as in `workload.groups`.
    pub groups: Vec<PodSet>,
    /// The Pod of a RayJob's submitter Job.
    pub submitter: Option<PodSet>,
}

impl<'a> PlannedCluster<'a> {
    /// `None` for a workload without a cluster of its own, such as a job with `clusterSelector`.
    fn new(workload: &'a Workload, ray: Ray<'a>, at: At, notes: &mut Vec<String>) -> Option<Self> {
        let name = name(workload);
        let (Some(ray_cluster), Some(head)) = (workload.cluster(), workload.groups.first()) else {
            notes.push(format!(
                "{} has no cluster of its own, so it is left out",
                quote(name)
            ));
            return None;
        };
        let gets_pods =
            [Creation::Now, Creation::Later(MANAGED_ELSEWHERE)].contains(&head.creation);
        let namespace = workload.metadata().namespace().str();
        let mut cluster = Self {
            name: name.to_owned(),
            namespace: namespace.unwrap_or(workload.target.namespace()),
            workload,
            ray,
            ray_cluster,
            is_suspended: true,
            replaces: ray_cluster.metadata().name().str().into_iter().collect(),
            upgrade: None,
            at,
            groups: workload.groups.iter().map(without_pods).collect(),
            submitter: submitter(workload),
        };
        // Kueue keeps a workload suspended until it admits it, which is a later step.
        if gets_pods || kueue::will_resume(workload) {
            cluster.resume();
        }
        Some(cluster)
    }

    /// Gives a suspended cluster its Pods.
    pub fn resume(&mut self) {
        self.is_suspended = false;
        for (set, group) in self.groups.iter_mut().zip(&self.workload.groups) {
            set.wanted = set.wanted.max(self.at.pods_of(group));
        }
        if let Some(submitter) = &mut self.submitter {
            submitter.wanted = 1;
        }
    }

    /// Adds Pods to a worker group in whole replicas, and up to its maximum.
    pub fn grow(&mut self, group: &str, pods: i64) {
        let mut workers = self.groups.iter_mut().zip(&self.workload.groups).skip(1);
        if let Some((set, rendered)) = workers.find(|(set, _)| set.name == group)
            && !self.is_suspended
        {
            let replicas = pods.saturating_add(set.hosts - 1) / set.hosts;
            let grown = set.wanted.saturating_add(replicas * set.hosts);
            set.wanted = grown.min(rendered.group().most_pods()).max(set.wanted);
        }
    }

    /// The positions of the groups that have no Pods, but may get some.
    pub fn groups_at_zero(&self) -> impl Iterator<Item = usize> {
        (0..self.groups.len()).filter(|position| {
            let may_grow = self.workload.groups[*position].group().most_pods() > 0;
            !self.is_suspended && may_grow && self.groups[*position].wanted == 0
        })
    }

    /// Each group, then the submitter.
    pub fn pod_sets(&self) -> impl Iterator<Item = &PodSet> {
        self.groups.iter().chain(&self.submitter)
    }

    /// The same, to edit.
    pub fn pod_sets_mut(&mut self) -> impl Iterator<Item = &mut PodSet> {
        self.groups.iter_mut().chain(&mut self.submitter)
    }

    /// Stops every Pod that is still on its way.
    pub fn stop_all(&mut self, stop: &Stop) {
        for set in self.pod_sets_mut() {
            set.stop(set.count(), stop.clone());
        }
    }

    /// The kind and name of the Ray resource that KubeRay made it from, as a dump tells.
    fn owner(&self) -> Option<(Kind, &'a str)> {
        let (kind, name) = Object::of(&self.workload.decoded).ray_owner()?;
        let kind = Kind::named(kind)?;
        // Any other pair is not KubeRay's doing, and could form a circle.
        let is_made_by_kuberay = matches!(
            (kind, self.workload.kind),
            (Kind::Job | Kind::Service, Kind::Cluster) | (Kind::CronJob, Kind::Job)
        );
        is_made_by_kuberay.then_some((kind, name))
    }
}

/// Takes the last cluster for the second one of an upgrade, and any before it for the first.
pub(super) fn mark_upgrade(clusters: &mut [PlannedCluster<'_>]) {
    let mut part = Upgrade::Second;
    for cluster in clusters.iter_mut().rev() {
        cluster.upgrade = Some(part);
        part = Upgrade::First;
    }
}

fn without_pods(rendered: &RayGroup) -> PodSet {
    let group = rendered.group();
    PodSet::new(group.name(), rendered.pod.clone(), group.hosts(), 0)
}

fn submitter(workload: &Workload) -> Option<PodSet> {
    let job = workload.objects_of("Job").next()?;
    let template = BatchJob::of(&job.node).spec().template().node()?;
    Some(PodSet::new("submitter", template.clone(), 1, 0))
}

/// The workload under YuniKorn, unless something names its scheduler. For when queues are given.
pub(super) fn under_yunikorn<'a>(
    workload: &'a Workload,
    notes: &mut Vec<String>,
) -> Cow<'a, Workload> {
    let target = &workload.target;
    let is_settled = target.settings.scheduler.is_some()
        || target.scheduler != Scheduler::None
        || target.uses_was();
    if is_settled {
        return Cow::Borrowed(workload);
    }
    notes.push(format!(
        "the operator is taken to hand {} to YuniKorn, since queues are given",
        quote(name(workload))
    ));
    let target = Target {
        scheduler: Scheduler::YuniKorn,
        ..target.clone()
    };
    Cow::Owned(Workload::render(
        workload.kind,
        workload.stored.clone(),
        target,
    ))
}

/// The clusters of these workloads, each once and under a name of its own.
pub(super) fn clusters<'a>(
    workloads: &'a [Cow<'a, Workload>],
    rays: &[Ray<'a>],
    at: At,
    notes: &mut Vec<String>,
) -> Vec<PlannedCluster<'a>> {
    let mut clusters: Vec<_> = workloads
        .iter()
        .zip(rays)
        .filter_map(|(workload, ray)| PlannedCluster::new(workload, *ray, at, notes))
        .collect();
    merge_into_owners(&mut clusters, notes);
    rename_namesakes(&mut clusters, |cluster, _| {
        format!("{}/{}", cluster.namespace, cluster.name)
    });
    rename_namesakes(&mut clusters, |cluster, position| {
        format!("{}#{}", cluster.name, position + 1)
    });
    clusters
}

/// A dump holds both a RayService and the RayCluster that KubeRay made of it, which are one set of
/// pods. The owner stays, and takes the place of its child's running pods.
fn merge_into_owners(clusters: &mut Vec<PlannedCluster<'_>>, notes: &mut Vec<String>) {
    let mut positions = HashMap::new();
    for (position, cluster) in clusters.iter().enumerate() {
        // A suspended owner has no pods, so it cannot stand for a child that still has them.
        if !cluster.is_suspended {
            let workload = cluster.workload;
            let key = (workload.kind.name(), cluster.namespace, name(workload));
            positions.insert(key, position);
        }
    }
    let find_owner = |cluster: &PlannedCluster<'_>| {
        let (kind, name) = cluster.owner()?;
        positions
            .get(&(kind.name(), cluster.namespace, name))
            .copied()
    };
    let mut owners: Vec<Option<usize>> = clusters.iter().map(find_owner).collect();
    keep_newest_children(clusters, &mut owners, notes);

    let mut merged = Vec::new();
    for (child, owner) in owners.iter().enumerate() {
        let Some(owner) = *owner else { continue };
        // The longest chain is a RayCronJob, its RayJob, and that job's RayCluster.
        let top = owners[owner].unwrap_or(owner);
        merged.push((child, top));
        let replaced = std::mem::take(&mut clusters[child].replaces);
        clusters[top].replaces.extend(replaced);
    }
    match merged[..] {
        [] => {}
        [(child, owner)] => notes.push(format!(
            "{} belongs to {}, so it is not counted a second time",
            quote(&clusters[child].name),
            quote(&clusters[owner].name)
        )),
        _ => notes.push(format!(
            "{} resources belong to others in the input, so they are not counted a second time",
            merged.len()
        )),
    }
    let mut owners = owners.into_iter();
    clusters.retain(|_| owners.next().flatten().is_none());
}

/// An owner stands for one set of pods. A RayService in mid-upgrade has two clusters, and the jobs
/// of a RayCronJob may overlap, so all children but the newest count for themselves.
fn keep_newest_children(
    clusters: &[PlannedCluster<'_>],
    owners: &mut [Option<usize>],
    notes: &mut Vec<String>,
) {
    let created = |child: &usize| {
        let metadata = clusters[*child].workload.metadata();
        metadata.get("creationTimestamp").text()
    };
    let mut oldest_first: Vec<_> = (0..clusters.len()).collect();
    oldest_first.sort_by_key(created);
    let mut newest = HashMap::new();
    for child in oldest_first {
        let Some(owner) = owners[child] else { continue };
        if let Some(older) = newest.insert(owner, child) {
            owners[older] = None;
            notes.push(format!(
                "{} still runs beside the newer cluster of {}, so both are counted",
                quote(&clusters[older].name),
                quote(&clusters[owner].name)
            ));
        }
    }
}

/// Names the clusters that nothing has resumed.
pub(super) fn note_suspended(clusters: &[PlannedCluster<'_>], notes: &mut Vec<String>) {
    for cluster in clusters.iter().filter(|cluster| cluster.is_suspended) {
        let name = quote(&cluster.name);
        notes.push(format!("{name} is suspended, so it has no pods now"));
    }
}

pub(crate) fn name(workload: &Workload) -> &str {
    let metadata = workload.metadata();
    let written = metadata.name().str().or(metadata.generate_name().str());
    written.unwrap_or(workload.kind.name())
}

/// Renames the clusters that share a name. `rename` also gets the position of each.
fn rename_namesakes(
    clusters: &mut [PlannedCluster<'_>],
    rename: impl Fn(&PlannedCluster<'_>, usize) -> String,
) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for cluster in clusters.iter() {
        *uses.entry(cluster.name.clone()).or_default() += 1;
    }
    for (position, cluster) in clusters.iter_mut().enumerate() {
        if uses[&cluster.name] > 1 {
            cluster.name = rename(cluster, position);
        }
    }
}
