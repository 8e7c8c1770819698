//! Kinds of Kubernetes objects.

use rayward_base::kube::Kind;

/// A kind together with its API group, since Knative has a `Service` too, and Calico a
/// `NetworkPolicy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectKind {
    /// The API group. Kubernetes' own oldest kinds have none.
    pub group: &'static str,
    /// The name in an object's `kind`.
    pub name: &'static str,
}

impl ObjectKind {
    /// A ConfigMap.
    pub const CONFIG_MAP: Self = Self::core("ConfigMap");
    /// A Namespace.
    pub const NAMESPACE: Self = Self::core("Namespace");
    /// A PersistentVolumeClaim.
    pub const CLAIM: Self = Self::core("PersistentVolumeClaim");
    /// A LimitRange.
    pub const LIMIT_RANGE: Self = Self::core("LimitRange");
    /// A ResourceQuota.
    pub const RESOURCE_QUOTA: Self = Self::core("ResourceQuota");
    /// A PriorityClass.
    pub const PRIORITY_CLASS: Self = Self::new("scheduling.k8s.io", "PriorityClass");
    /// A Secret.
    pub const SECRET: Self = Self::core("Secret");
    /// A Service.
    pub const SERVICE: Self = Self::core("Service");
    /// The content of a `kustomization.yaml`.
    pub const KUSTOMIZATION: Self = Self::new("kustomize.config.k8s.io", "Kustomization");
    /// The settings of Kueue's controller.
    pub const KUEUE_CONFIGURATION: Self = Self::new("config.kueue.x-k8s.io", "Configuration");

    /// A kind of this API group.
    pub const fn new(group: &'static str, name: &'static str) -> Self {
        Self { group, name }
    }

    /// One of Kueue's kinds.
    pub const fn kueue(name: &'static str) -> Self {
        Self::new("kueue.x-k8s.io", name)
    }

    /// A kind whose `apiVersion` is just `v1`.
    pub const fn core(name: &'static str) -> Self {
        Self::new("", name)
    }
}

impl From<Kind> for ObjectKind {
    fn from(kind: Kind) -> Self {
        Self::new("ray.io", kind.name())
    }
}
