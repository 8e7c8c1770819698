//! Shared memory for the object store, and the log folder that sidecars read.

use rayward_base::settings::Release;
use rayward_base::tree::{Node, Origin, node};

use super::autoscaler::AUTOSCALER;
use super::{COLLECTOR, PodBuilder};
use crate::render::container::{add_mount, containers, default_volume};

/// The position of the Ray container among a Pod's containers.
const RAY_CONTAINER: usize = 0;

impl PodBuilder<'_> {
    pub(super) fn add_scratch_volumes(&mut self) {
        self.add_shared_memory();
        if self.is_head && self.context.spec.autoscales() {
            self.share_logs_with(AUTOSCALER);
        }
        if self.has_collector() {
            self.share_logs_with(COLLECTOR);
        }
    }

    fn add_shared_memory(&mut self) {
        // From 1.6, KubeRay notices that the user keeps the object store elsewhere.
        if self.context.since(Release::V1_6) && self.params.get("plasma-directory").is_some() {
            return;
        }
        let size = self.written.resources();
        let limit = size.limits().get("memory").node();
        let request = size.requests().get("memory").node();
        let source = node!({"medium": "Memory", "sizeLimit": (limit.or(request))});
        let why = self.ray_origin(
            "KubeRay gives Ray's object store shared memory, unless the container mounts its own",
        );
        self.mount_empty_dir(RAY_CONTAINER, "shared-mem", "/dev/shm", source, &why);
    }

    fn share_logs_with(&mut self, sidecar: &str) {
        let containers = self.view().spec().containers();
        let Some(position) = containers
            .iter()
            .position(|container| container.name().text() == sidecar)
        else {
            return;
        };
        let why = self.ray_origin("KubeRay shares Ray's logs with its sidecars");
        for container in [RAY_CONTAINER, position] {
            self.mount_empty_dir(container, "ray-logs", "/tmp/ray", node!({}), &why);
        }
    }

    /// Mounts an `emptyDir` in the container at `position`, unless that has a mount at `path`.
    fn mount_empty_dir(
        &mut self,
        position: usize,
        name: &str,
        path: &str,
        source: Node,
        why: &Origin,
    ) {
        let Some(container) = self.view().spec().containers().iter().nth(position) else {
            return;
        };
        if container
            .mounts()
            .iter()
            .any(|mount| mount.path().text() == path)
        {
            return;
        }
        let volume = node!({"name": name, "emptyDir": source});
        default_volume(&mut self.pod, volume, why);
        let container = &mut containers(&mut self.pod, "containers")[position];
        add_mount(container, node!({"name": name, "mountPath": path}), why);
    }
}
