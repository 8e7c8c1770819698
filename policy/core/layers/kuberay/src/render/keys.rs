//! The labels and annotations that KubeRay and the schedulers read or write.

macro_rules! keys {
    ($($name:ident = $key:literal),* $(,)?) => {$(
        #[doc = concat!("`", $key, "`")]
        pub const $name: &str = $key;
    )*};
}

keys! {
    APP_NAME = "app.kubernetes.io/name",
    CREATED_BY = "app.kubernetes.io/created-by",
    INGRESS_CLASS = "kubernetes.io/ingress.class",

    CLUSTER = "ray.io/cluster",
    GROUP = "ray.io/group",
    NODE_TYPE = "ray.io/node-type",
    IS_RAY_NODE = "ray.io/is-ray-node",
    IDENTIFIER = "ray.io/identifier",
    SERVE = "ray.io/serve",
    REPLICA_INDEX = "ray.io/worker-group-replica-index",
    REPLICA_NAME = "ray.io/worker-group-replica-name",
    HOST_INDEX = "ray.io/replica-host-index",
    PARENT_NAME = "ray.io/originated-from-cr-name",
    PARENT_KIND = "ray.io/originated-from-crd",
    SUBMISSION_MODE = "ray.io/job-submission-mode",
    KUBERAY_VERSION = "ray.io/kuberay-version",
    RECREATE_HASH = "ray.io/upgrade-strategy-recreate-hash",
    OVERWRITE_COMMAND = "ray.io/overwrite-container-cmd",
    FAULT_TOLERANCE = "ray.io/ft-enabled",
    STORAGE_NAMESPACE = "ray.io/external-storage-namespace",
    ENABLE_SERVE_SERVICE = "ray.io/enable-serve-service",
    INITIALIZING_TIMEOUT = "ray.io/initializing-timeout",
    GANG = "ray.io/gang-scheduling-enabled",
    PRIORITY_CLASS = "ray.io/priority-class-name",

    YUNIKORN_APP_ID = "yunikorn.apache.org/app-id",
    YUNIKORN_QUEUE = "yunikorn.apache.org/queue",
    TASK_GROUPS = "yunikorn.apache.org/task-groups",
    TASK_GROUP_NAME = "yunikorn.apache.org/task-group-name",
    VOLCANO_QUEUE = "volcano.sh/queue-name",
    VOLCANO_TOPOLOGY_MODE = "volcano.sh/network-topology-mode",
    VOLCANO_HIGHEST_TIER = "volcano.sh/network-topology-highest-tier-allowed",
    KAI_QUEUE = "kai.scheduler/queue",
    KUEUE_QUEUE = "kueue.x-k8s.io/queue-name",
    KUEUE_ELASTIC = "kueue.x-k8s.io/elastic-job",
    SCHEDULER_NAME = "ray.io/scheduler-name",
}
