//! The variables that every Ray container gets.

use rayward_base::kube::Kind;
use rayward_base::settings::{Change, Release};
use rayward_base::tree::Node;

use super::PodBuilder;
use crate::render::container::{add_env, containers, default_env, env, field_env};
use crate::render::context::ClusterContext;

/// About so many entries are added to a Ray container.
const USUAL_ADDITIONS: usize = 16;

/// The entries that tell a container its cluster.
pub(super) fn cluster_env() -> [Node; 2] {
    [
        field_env("RAY_CLUSTER_NAME", "metadata.labels['ray.io/cluster']"),
        field_env("RAY_CLUSTER_NAMESPACE", "metadata.namespace"),
    ]
}

/// The entries that name the head's Service, in full and without its domain.
fn head_address_env(context: &ClusterContext<'_>) -> [Node; 2] {
    let service = context.head_host.split('.').next().unwrap_or_default();
    [env("FQ_RAY_IP", &context.head_host), env("RAY_IP", service)]
}

impl PodBuilder<'_> {
    /// The order is KubeRay's, and matters: `$(NAME)` expands only from an earlier entry.
    pub(super) fn add_environment(&mut self, ray_start: &str) {
        let context = self.context;
        let is_head = self.is_head;
        let forced = self
            .ray_origin("KubeRay always sets this, after any entry of yours with the same name");
        let default = self.ray_origin("KubeRay's default, unless the container has its own");
        let configured =
            self.ray_origin("The operator is configured to add this to every Ray container");
        for container in containers(&mut self.pod, "initContainers") {
            add_env(container, head_address_env(context), &forced);
        }

        let ray = self.ray_container_mut();
        if let Some(entries) = ray.entry("env").items_mut() {
            entries.reserve(USUAL_ADDITIONS);
        }
        if context.has(Change::DefaultContainerEnvs) {
            let of_operator = &context.target.operator().default_container_envs;
            default_env(ray, of_operator.iter().map(Node::from), &configured);
        }
        if context.since(Release::V1_8) {
            default_env(ray, [env("RAY_AUTH_MODE", "disabled")], &default);
        }
        if !is_head {
            add_env(ray, head_address_env(context), &forced);
        }

        let [cluster_name, cluster_namespace] = cluster_env();
        add_env(ray, [cluster_name], &forced);
        if context.since(Release::V1_6) {
            add_env(ray, [cluster_namespace], &forced);
        }
        let identity = [
            field_env("RAY_CLOUD_INSTANCE_ID", "metadata.name"),
            field_env("RAY_NODE_TYPE_NAME", "metadata.labels['ray.io/group']"),
            env("KUBERAY_GEN_RAY_START_CMD", ray_start),
        ];
        add_env(ray, identity, &forced);

        default_env(ray, [env("RAY_PORT", context.head_port())], &default);
        if context.made_for() == Kind::Service {
            let timeouts = [
                env("RAY_timeout_ms_task_wait_for_death_info", "0"),
                env("RAY_gcs_server_request_timeout_seconds", "5"),
                env("RAY_SERVE_KV_TIMEOUT_S", "5"),
            ];
            default_env(ray, timeouts, &default);
        }
        let gcs_host = if is_head {
            "127.0.0.1"
        } else {
            &context.head_host
        };
        let address = [gcs_host, ":", context.head_port()].concat();
        default_env(ray, [env("RAY_ADDRESS", address)], &default);

        default_env(ray, [env("RAY_USAGE_STATS_KUBERAY_IN_USE", "1")], &default);
        if is_head {
            let version = context.target.reported_version();
            let kind = context.made_for().name();
            let tags = format!("kuberay_version={version};kuberay_crd={kind}");
            add_env(ray, [env("RAY_USAGE_STATS_EXTRA_TAGS", tags)], &forced);
        }
        let disk_usage = env("RAY_DASHBOARD_ENABLE_K8S_DISK_USAGE", "1");
        default_env(ray, [disk_usage], &default);
        self.add_event_export();
    }
}
