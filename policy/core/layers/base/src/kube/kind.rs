//! KubeRay's kinds.

/// A kind of the `ray.io` API group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A RayCluster.
    Cluster,
    /// A RayJob.
    Job,
    /// A RayService.
    Service,
    /// A RayCronJob.
    CronJob,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Cluster, Self::Job, Self::Service, Self::CronJob];

    /// The fields that lead from a resource of any kind to its cluster's spec. Each map on the way
    /// has one of them, and `spec` may come twice.
    pub const WAY_TO_CLUSTER: [&str; 4] =
        ["spec", "jobTemplate", "rayClusterSpec", "rayClusterConfig"];

    /// The name in a manifest's `kind`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Cluster => "RayCluster",
            Self::Job => "RayJob",
            Self::Service => "RayService",
            Self::CronJob => "RayCronJob",
        }
    }

    /// The field of `spec` by which the kind can be recognised.
    pub const fn signature(self) -> &'static str {
        match self {
            Self::Cluster => "headGroupSpec",
            Self::Job => "rayClusterSpec",
            Self::Service => "rayClusterConfig",
            Self::CronJob => "jobTemplate",
        }
    }

    /// The kind with exactly this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}
