//! The Serve part of a plan.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::json::by_name;

/// The deployments of one RayService.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct ServiceReplicas {
    /// The name of the service.
    #[serde(skip)]
    pub name: String,
    /// In the order of the config.
    #[serde(serialize_with = "by_name")]
    pub deployments: Vec<DeploymentReplicas>,
}

impl ServiceReplicas {
    /// Whether every deployment can start.
    pub fn fits(&self) -> bool {
        self.deployments.iter().all(|deployment| deployment.fits)
    }
}

/// What one deployment asks for, and how much of that it gets.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeploymentReplicas {
    /// Its name, after `APPLICATION/` if there are several applications.
    #[serde(skip)]
    pub name: String,
    /// The name of its application.
    #[serde(skip)]
    pub application: String,
    /// The fewest replicas.
    pub min_replicas: i64,
    /// The most.
    pub max_replicas: i64,
    /// What a replica reserves, or its actor asks for. A long list is cut short.
    pub bundles: Vec<BTreeMap<String, f64>>,
    /// The length of the whole list.
    pub bundle_count: i64,
    /// The strategy of the placement group, if there is one.
    pub strategy: Option<&'static str>,
    /// How many replicas start together, if that is more than one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gang_size: Option<i64>,
    /// Up to the maximum, beside the minimums of the other deployments as far as those fit.
    pub replicas_that_fit: i64,
    /// Whether its minimum fits, and at least one replica if it may have any.
    pub fits: bool,
    /// What the next replica lacks, unless the maximum fits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub short: Option<String>,
    /// One way to place the minimums of all deployments. A long list is cut short.
    pub layout: Vec<BundlePlace>,
}

/// The Pod of one bundle. All positions count from 0.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct BundlePlace {
    /// The position of the replica.
    pub replica: i64,
    /// The position in `bundles`.
    pub bundle: i64,
    /// The group of the Pod.
    pub group: String,
    /// The position of the Pod in its group.
    pub pod: i64,
}

/// The groups of one RayService, as its layouts use them.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct ServiceGroups {
    /// The name of the service.
    #[serde(skip)]
    pub name: String,
    /// The head, then each worker group.
    #[serde(serialize_with = "by_name")]
    pub groups: Vec<ServingGroup>,
}

/// The Pods that one group offers to Serve.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServingGroup {
    /// The name of the group.
    #[serde(skip)]
    pub name: String,
    /// The Ray resources of one running Pod. `None` where the manifest does not settle one.
    pub resources: BTreeMap<String, Option<f64>>,
    /// The Pods that run anyway.
    pub running: i64,
    /// Those that the autoscaler adds for the minimums.
    pub added: i64,
    /// The most that there can be.
    pub max_pods: i64,
}
