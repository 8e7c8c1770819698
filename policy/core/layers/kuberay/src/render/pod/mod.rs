//! The Pods of the head and of a worker group. The order of the steps is the order of env entries
//! and volumes.

pub(super) mod auth;
mod autoscaler;
mod collector;
mod command;
mod environment;
pub(super) mod gcs;
mod metadata;
mod params;
mod probes;
mod tls;
mod volumes;

pub use collector::COLLECTOR;
pub use gcs::{GCS_ENV, GCS_PATH, GCS_VOLUME};
pub use params::{accelerator, is_gpu, is_passed_as_gpu, parse_resources};
use rayward_base::tree::{Node, Origin, node};
pub use tls::{TLS_ENV, TLS_PATH, TLS_VOLUME};

use super::container::{self, bash, resources};
use super::context::ClusterContext;
use super::services::METRICS_PORT;
use super::{Creation, RayGroup};
use crate::model::{Container, Group, Pod, View};

const WAIT_FOR_GCS: &str = "wait-gcs-ready";

/// A Pod under construction.
struct PodBuilder<'a> {
    context: &'a ClusterContext<'a>,
    group: Group<'a>,
    /// The Ray container as the manifest has it.
    written: Container<'a>,
    is_head: bool,
    pod: Node,
    params: params::Params,
}

/// The first Pod of a group, before a batch scheduler has had its say.
pub(super) fn build(context: &ClusterContext<'_>, group: Group<'_>) -> RayGroup {
    let template = group.template();
    let pod = node!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": (template.metadata().node()),
        "spec": (template.spec().node()),
    });
    let mut pod = pod.because(&template.causes("KubeRay makes Pods from this template"));
    // The Pod as a whole stands for the template that the user wrote, so it has no reason.
    pod.origin = Origin {
        place: template.place(),
        reason: None,
    };
    let mut builder = PodBuilder {
        context,
        group,
        written: group.ray_container(),
        is_head: group.is_head(),
        pod,
        params: params::Params::new(group),
    };

    // Poisons a template without containers, before a sidecar can pass for the Ray container.
    builder.ray_container_mut();
    builder.add_metadata();
    if builder.is_head {
        builder.add_autoscaler();
    } else {
        builder.add_wait_for_gcs();
    }
    builder.set_restart_policy();
    builder.add_fault_tolerance();
    builder.add_metrics_port();
    builder.add_auth();
    builder.add_tls();
    builder.add_collector();
    builder.add_operator_sidecars();
    builder.complete_params();
    builder.add_scratch_volumes();
    let ray_start = builder
        .params
        .command_line(builder.is_head, context.target.release);
    let runs_ray_start = builder.wrap_command(&ray_start);
    builder.add_environment(&ray_start);
    builder.add_probes();

    RayGroup {
        spec: node!(*group),
        params: builder.params.into_node(group),
        pod: builder.pod,
        ray_start,
        runs_ray_start,
        count: 0,
        first_replica: 0,
        written_container: builder.written.node().cloned(),
        creation: Creation::Now,
    }
}

impl PodBuilder<'_> {
    fn view(&self) -> Pod<'_> {
        Pod::of(&self.pod)
    }

    fn ray_container_mut(&mut self) -> &mut Node {
        container::first(&mut self.pod)
    }

    /// The origin of something that every Ray container gets.
    fn ray_origin(&self, reason: &'static str) -> Origin {
        self.written.causes(reason)
    }

    fn node_type(&self) -> &'static str {
        if self.is_head { "head" } else { "worker" }
    }

    /// An init container that runs in the Ray container's image, as the same user.
    fn init_container(&self, name: &str, command: Node, stand_in: &str, size: [&str; 2]) -> Node {
        let ray = self.written;
        node!({
            "name": name,
            "image": (ray.image()),
            "imagePullPolicy": (ray.image_pull_policy()),
            "command": command,
            "args": [stand_in],
            "resources": (resources(size, size)),
            "securityContext": (ray.security_context().node()),
        })
    }

    fn add_wait_for_gcs(&mut self) {
        if !self.context.target.operator().init_container_injection {
            return;
        }
        let host = &self.context.head_host;
        let port = self.context.head_port();
        let ray = self.written;
        let stand_in =
            format!("# KubeRay's script, which waits until the GCS at {host}:{port} is healthy");
        let mut waiter = self.init_container(
            WAIT_FOR_GCS,
            bash("", self.context.target),
            &stand_in,
            ["200m", "256Mi"],
        );
        waiter.set("env", *ray.env());
        waiter.set("volumeMounts", *ray.mounts());
        let why = self.ray_origin("KubeRay holds each worker back until the head answers");
        self.pod
            .entry("spec")
            .entry("initContainers")
            .push(waiter.because(&why));
    }

    fn set_restart_policy(&mut self) {
        if !self.context.features.never_restarts {
            return;
        }
        let version = self.context.spec.autoscaler().version();
        let why = version.causes("Autoscaler v2 replaces a failed Pod, so KubeRay stops restarts");
        let spec = self.pod.entry("spec");
        spec.set("restartPolicy", node!("Never").because(&why));
    }

    fn add_metrics_port(&mut self) {
        let own = self.written.ports().named("metrics");
        // KubeRay's lookup answers -1 for "not found", so a port with that number counts as absent.
        if own.is_some_and(|port| port.number().int() != Some(-1)) {
            return;
        }
        let why = self
            .ray_origin("KubeRay adds this port to a Ray container that has none named `metrics`");
        let port = node!({"name": "metrics", "containerPort": METRICS_PORT}).because(&why);
        self.ray_container_mut().entry("ports").push(port);
    }

    fn add_operator_sidecars(&mut self) {
        let operator = self.context.target.operator();
        let why = self
            .group
            .template()
            .causes("The operator is configured to add this container");
        let sidecars = if self.is_head {
            &operator.head_sidecar_containers
        } else {
            &operator.worker_sidecar_containers
        };
        for sidecar in sidecars {
            self.pod
                .entry("spec")
                .entry("containers")
                .push(Node::from(sidecar).because(&why));
        }
    }
}
