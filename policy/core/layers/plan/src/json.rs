//! Writes lists of named things as JSON objects.

use rayward_ray::NodeType;
use serde::{Serialize, Serializer};

use crate::{
    ClusterPlacement, ClusterSizes, DemandFlow, FleetMember, FleetSum, Gang, GroupPlacement,
    GroupSizes, NodeSummary, QueueUse, Reservation,
};

/// An item of a list that is an object in JSON, keyed by name and in the list's order.
pub(crate) trait Named: Serialize {
    fn name(&self) -> &str;
}

macro_rules! named {
    ($($type:ty),+) => {$(
        impl Named for $type {
            fn name(&self) -> &str {
                &self.name
            }
        }
    )+};
}
named!(
    ClusterSizes,
    GroupSizes,
    crate::ClusterQuota,
    crate::GroupQuota,
    crate::ClusterFirstPods,
    crate::FirstPod,
    ClusterPlacement,
    GroupPlacement,
    NodeSummary,
    FleetMember,
    FleetSum,
    Gang,
    QueueUse,
    Reservation,
    DemandFlow,
    crate::ServiceReplicas,
    crate::DeploymentReplicas,
    crate::ServiceGroups,
    crate::ServingGroup,
    NodeType
);

pub(crate) fn by_name<T: Named, S: Serializer>(
    items: &[T],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(items.iter().map(|item| (item.name(), item)))
}

pub(crate) fn some_by_name<T: Named, S: Serializer>(
    items: &Option<Vec<T>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    by_name(items.as_deref().unwrap_or_default(), serializer)
}
