//! How large a cluster is at its minimum, now and at its maximum, and how large its gang is.

use rayward_base::settings::Scheduler;
use rayward_kuberay::model::{View, views};
use rayward_kuberay::render::{RayGroup, template_size};
use serde::{Deserialize, Serialize};

use crate::json::by_name;
use crate::{Amounts, PlannedCluster, PodSet, task_groups};

views! {
    /// The PodGroup of Volcano or of the scheduler plugins.
    SchedulerGroup { spec: "spec" => SchedulerGroupSpec }

    /// Its spec.
    SchedulerGroupSpec { min_member: "minMember", min_resources: "minResources" }
}

/// The size at which the clusters are planned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum At {
    /// Each group at `minReplicas`.
    Min,
    /// Each group at `replicas`, held within its bounds.
    #[default]
    Desired,
    /// Each group at `maxReplicas`, and one without a bound at its desired size.
    Max,
}

impl At {
    /// The Pods of a group at this size.
    pub(super) fn pods_of(self, group: &RayGroup) -> i64 {
        let desired = group.count.max(0);
        match self {
            Self::Min => fewest_pods(group),
            Self::Desired => desired,
            Self::Max => most_pods(group).unwrap_or(desired),
        }
    }
}

/// The sizes of one cluster.
#[derive(Clone, Debug, Serialize)]
pub struct ClusterSizes {
    /// The resource's name, after its namespace if another has that name too.
    #[serde(skip)]
    pub name: String,
    /// The resource's kind.
    pub kind: &'static str,
    /// The head, then each worker group.
    #[serde(serialize_with = "by_name")]
    pub groups: Vec<GroupSizes>,
    /// Their sum.
    pub total: Sizes,
    /// What a gang scheduler wants to place at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gang: Option<GangSize>,
}

/// The sizes of one group.
#[derive(Clone, Debug, Serialize)]
pub struct GroupSizes {
    /// The group's name.
    #[serde(skip)]
    pub name: String,
    /// What one pod requests, with the containers that KubeRay adds.
    pub each: Amounts,
    /// What all of its pods request.
    #[serde(flatten)]
    pub sizes: Sizes,
}

/// Three sizes.
#[derive(Clone, Debug, Serialize)]
pub struct Sizes {
    /// At `minReplicas`.
    pub min: Size,
    /// At `replicas`, held within its bounds.
    pub desired: Size,
    /// At `maxReplicas`. `None` if there is no upper bound.
    pub max: Option<Size>,
}

/// A number of pods and what they request together.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Size {
    /// The number of pods.
    pub pods: i64,
    /// Their requests.
    pub resources: Amounts,
}

/// A gang, and the terms of its sum.
#[derive(Clone, Debug, Serialize)]
pub struct GangSize {
    /// The scheduler that it is announced to.
    pub scheduler: Scheduler,
    /// The whole gang.
    #[serde(flatten)]
    pub total: Size,
    /// What it is made of.
    pub parts: Vec<GangPart>,
    /// Why the scheduler ignores it, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignored: Option<String>,
}

/// The members that one group adds to a gang.
#[derive(Clone, Debug, Serialize)]
pub struct GangPart {
    /// The group's name.
    pub name: String,
    /// Its members.
    pub pods: i64,
    /// What the gang reserves for each.
    pub each: Amounts,
}

impl Size {
    pub(super) fn new(pods: i64, each: &Amounts) -> Self {
        Self {
            pods,
            resources: each.times(pods),
        }
    }

    /// The size of a gang of these parts.
    pub(super) fn of_gang(parts: &[GangPart]) -> Self {
        parts
            .iter()
            .map(|part| Self::new(part.pods, &part.each))
            .sum()
    }
}

impl std::iter::Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), |mut sum, size| {
            sum.resources.add(&size.resources, 1);
            Self {
                pods: sum.pods.saturating_add(size.pods),
                ..sum
            }
        })
    }
}

pub(super) fn of(cluster: &PlannedCluster<'_>) -> ClusterSizes {
    let groups = cluster.workload.groups.iter().zip(&cluster.groups);
    let groups: Vec<_> = groups.map(of_group).collect();
    let sizes = || groups.iter().map(|group| &group.sizes);
    let total = Sizes {
        min: sizes().map(|sizes| sizes.min.clone()).sum(),
        desired: sizes().map(|sizes| sizes.desired.clone()).sum(),
        max: sizes().map(|sizes| sizes.max.clone()).sum(),
    };
    let gang = yunikorn_gang(cluster).or_else(|| pod_group_gang(cluster, &groups));
    ClusterSizes {
        name: cluster.name.clone(),
        kind: cluster.workload.kind.name(),
        groups,
        total,
        gang,
    }
}

/// The pods of a group at `minReplicas`.
pub(super) fn fewest_pods(group: &RayGroup) -> i64 {
    group.group().fewest_pods().max(0)
}

/// The pods of a group at `maxReplicas`, if it has that bound.
pub(super) fn most_pods(group: &RayGroup) -> Option<i64> {
    let group = group.group();
    // The CRD's default for `maxReplicas` is the largest 32-bit number, which means no bound.
    let is_bounded = group.suspend().is_true() || group.replica_bounds().1 < i32::MAX.into();
    is_bounded.then(|| group.most_pods())
}

fn of_group((rendered, set): (&RayGroup, &PodSet)) -> GroupSizes {
    let each = Amounts::requested_by(set.pod().spec());
    let sizes = Sizes {
        min: Size::new(fewest_pods(rendered), &each),
        desired: Size::new(rendered.count.max(0), &each),
        max: most_pods(rendered).map(|pods| Size::new(pods, &each)),
    };
    GroupSizes {
        name: set.name.clone(),
        each,
        sizes,
    }
}

fn yunikorn_gang(cluster: &PlannedCluster<'_>) -> Option<GangSize> {
    let parts = task_groups::announced_by(cluster.workload.head()?.pod())?;
    Some(GangSize {
        scheduler: Scheduler::YuniKorn,
        total: Size::of_gang(&parts),
        ignored: task_groups::why_ignored(&parts),
        parts,
    })
}

/// A PodGroup states only its sum, which is over either the fewest or the desired pods of each
/// group.
fn pod_group_gang(cluster: &PlannedCluster<'_>, groups: &[GroupSizes]) -> Option<GangSize> {
    let object = &cluster.workload.objects_of("PodGroup").next()?.node;
    let spec = SchedulerGroup::of(object).spec();
    let total = Size {
        pods: spec.min_member().int()?,
        resources: Amounts::listed_in(spec.min_resources()),
    };
    let at_min: Size = groups.iter().map(|group| group.sizes.min.clone()).sum();
    let is_at_min = at_min.pods == total.pods;
    let part = |(sizes, rendered): (&GroupSizes, &RayGroup)| {
        let each = template_size(rendered.group().template())
            .0
            .into_iter()
            .collect();
        let size = if is_at_min {
            &sizes.sizes.min
        } else {
            &sizes.sizes.desired
        };
        GangPart {
            name: sizes.name.clone(),
            pods: size.pods,
            each,
        }
    };
    let parts = groups
        .iter()
        .zip(&cluster.workload.groups)
        .map(part)
        .collect();
    Some(GangSize {
        scheduler: cluster.workload.target.scheduler,
        total,
        parts,
        ignored: None,
    })
}
