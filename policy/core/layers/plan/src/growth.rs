//! Clusters at other sizes than their own: with the Pods that the autoscaler adds, and with a first
//! replica in a group that is at zero.

use rayward_base::finding::quote;
use serde::Serialize;

use crate::json::by_name;
use crate::{At, Plan, PlannedCluster, Step, Stop, sizes};

/// So many groups get a plan of their own at most, since each costs as much as the first plan.
const MOST_TRIED_ALONE: usize = 8;

/// The groups of one cluster that are at zero and may grow. In JSON it is the object of them.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct ClusterFirstPods {
    /// The cluster's name.
    #[serde(skip)]
    pub name: String,
    /// Those groups.
    #[serde(serialize_with = "by_name")]
    pub groups: Vec<FirstPod>,
}

/// What would become of the first replica of a group, beside all that is planned.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FirstPod {
    /// The group's name.
    #[serde(skip)]
    pub name: String,
    /// Whether it would run, and every other Pod too that runs without it.
    pub starts: bool,
    /// The step that would stop it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_by: Option<Step>,
    /// Why it would.
    pub reasons: Vec<String>,
}

/// A group, by the position of its cluster and its own.
#[derive(Clone, Copy)]
struct GroupAt {
    cluster: usize,
    group: usize,
}

/// A plan in which some groups at zero have a replica.
struct Outcome<'a> {
    clusters: Vec<PlannedCluster<'a>>,
    /// The plan takes groups in their order, whereas such a replica really comes last. So where it
    /// displaces Pods that run without it, it is the one to be stopped, and this says why.
    displaced: Option<Stop>,
}

/// Adds the Pods that the autoscaler launches for the demands.
pub(super) fn add_launched(clusters: &mut [PlannedCluster<'_>], plan: &Plan) {
    let Some(answer) = &plan.autoscale else {
        return;
    };
    let Some(cluster) = clusters.iter_mut().find(|it| it.name == answer.cluster) else {
        return;
    };
    for (group, pods) in &answer.round.launch {
        // The round starts from the desired size, which a plan at the minimum falls short of.
        let mut sets = cluster.groups.iter().zip(&cluster.workload.groups);
        let Some((set, rendered)) = sets.find(|(set, _)| set.name == *group) else {
            continue;
        };
        let missing = (rendered.count - set.wanted).max(0);
        // The autoscaler asks for no replica that it would fill only in part.
        let in_whole_replicas = pods - pods % set.hosts.max(1);
        cluster.grow(group, in_whole_replicas.saturating_add(missing));
    }
}

/// Says at what size the clusters are planned, unless that is the usual one.
pub(super) fn note_size(clusters: &[PlannedCluster<'_>], at: At, notes: &mut Vec<String>) {
    match at {
        At::Desired => {}
        At::Min => notes.push("each group is planned at `minReplicas`".to_owned()),
        At::Max => {
            notes.push("each group is planned at `maxReplicas`".to_owned());
            for cluster in clusters {
                let workers = cluster.workload.workers().iter();
                for unbounded in workers.filter(|group| sizes::most_pods(group).is_none()) {
                    notes.push(format!(
                        "{} of {} has no `maxReplicas`, so it is planned at its desired size",
                        quote(unbounded.group().name()),
                        quote(&cluster.name)
                    ));
                }
            }
        }
    }
}

/// Plans once more, with one replica in each group at zero. `fresh` are the clusters before any
/// step, and `planned` the same after `run_steps`.
pub(super) fn first_pods<'a>(
    fresh: &[PlannedCluster<'a>],
    planned: &[PlannedCluster<'a>],
    run_steps: impl Fn(&mut [PlannedCluster<'a>]),
) -> Vec<ClusterFirstPods> {
    let mut idle = Vec::new();
    for (position, cluster) in planned.iter().enumerate() {
        idle.extend(cluster.groups_at_zero().map(|group| GroupAt {
            cluster: position,
            group,
        }));
    }
    if idle.is_empty() {
        return Vec::new();
    }
    let plan_with = |groups: &[GroupAt]| {
        let mut clusters = fresh.to_vec();
        for at in groups {
            let set = &mut clusters[at.cluster].groups[at.group];
            set.wanted = set.hosts;
        }
        run_steps(&mut clusters);
        Outcome::new(clusters, planned)
    };

    // Most groups start even if all do so at once, which takes one plan to find out.
    let together = plan_with(&idle);
    let mut tried_alone = 0;
    let mut answers: Vec<ClusterFirstPods> = Vec::new();
    for &at in &idle {
        let mut stop = together.obstacle(at);
        let mut caveat = None;
        if stop.is_some() && idle.len() > 1 {
            if tried_alone < MOST_TRIED_ALONE {
                tried_alone += 1;
                stop = plan_with(&[at]).obstacle(at);
            } else {
                caveat = Some("that is if every group at zero gets a replica at once".to_owned());
            }
        }
        let cluster = &planned[at.cluster];
        let first_pod = FirstPod {
            name: cluster.groups[at.group].name.clone(),
            starts: stop.is_none(),
            stopped_by: stop.as_ref().map(|stop| stop.step),
            reasons: stop.map(|it| it.reason).into_iter().chain(caveat).collect(),
        };
        match answers.last_mut() {
            Some(last) if last.name == cluster.name => last.groups.push(first_pod),
            _ => answers.push(ClusterFirstPods {
                name: cluster.name.clone(),
                groups: vec![first_pod],
            }),
        }
    }
    answers
}

impl<'a> Outcome<'a> {
    fn new(with: Vec<PlannedCluster<'a>>, without: &[PlannedCluster<'a>]) -> Self {
        let before = without.iter().flat_map(PlannedCluster::pod_sets);
        let after = with.iter().flat_map(PlannedCluster::pod_sets);
        let displaced = before.zip(after).find_map(|(before, after)| {
            let stop = after
                .stops
                .last()
                .filter(|_| after.count() < before.count())?;
            let name = quote(&after.name);
            let reason = format!("it needs the room that the Pods of {name} take");
            Some(Stop::new(stop.step, reason))
        });
        Self {
            clusters: with,
            displaced,
        }
    }

    /// What stops the new replica of a group.
    fn obstacle(&self, at: GroupAt) -> Option<Stop> {
        let own = self.clusters[at.cluster].groups[at.group].stops.first();
        own.or(self.displaced.as_ref()).cloned()
    }
}
