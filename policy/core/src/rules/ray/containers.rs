//! Whether Ray can run in the container that KubeRay starts it in.

use crate::finding::{Report, quote, rules};
use crate::model::{Container, Group};
use crate::ray::image::Image;
use crate::render::{PodGroup, Workload};

rules! {
    /// The container that looks like Ray's is not the first of its Pod.
    ///
    /// KubeRay puts `ray start`, the probes and the shared memory into the first container, whatever its name.
    RAY_CONTAINER_NOT_FIRST = "ray-container-not-first", Ray, Warning {
        mirrors: "KubeRay common.BuildPod",
        scope: Pod,
        bad: r"
containers:
  - name: logs
    image: fluent/fluent-bit:3.2.2
  - name: worker
    image: rayproject/ray:2.56.0
",
        good: r"
containers:
  - name: worker
    image: rayproject/ray:2.56.0
  - name: logs
    image: fluent/fluent-bit:3.2.2
",
    }

    /// The Ray container's file system is read-only, and no volume covers Ray's temporary directory.
    ///
    /// Ray keeps its logs and sockets in `/tmp/ray`, so `ray start` exits.
    READ_ONLY_TEMP_DIR = "read-only-temp-dir", Ray, Warning {
        mirrors: "Ray Node._init_temp",
        scope: Container,
        bad: "securityContext: {readOnlyRootFilesystem: true}",
        good: "securityContext: {readOnlyRootFilesystem: false}",
    }
}

pub(super) fn check(workload: &Workload, report: &mut Report) {
    for group in &workload.groups {
        order(group.group(), report);
        temp_dir(group, report);
    }
}

fn order(group: Group<'_>, report: &mut Report) {
    let first = group.ray_container();
    let has_ray_name = |container: Container<'_>| matches!(container.name().text(), "ray" | "ray-head" | "ray-worker");
    let has_ray_image = |container: Container<'_>| Image::new(container.image().text()).is_ray();
    if has_ray_name(first) || has_ray_image(first) || !first.image().is_set() {
        return;
    }
    let is_ray = |other: &Container<'_>| {
        let is_sidecar = other.words().next().is_some() || other.image().str() == first.image().str();
        other.is_written() && (has_ray_name(*other) || (has_ray_image(*other) && !is_sidecar))
    };
    if let Some(ray) = group.template().spec().containers().iter().find(is_ray) {
        let (name, meant) = (quote(first.name().text()), quote(ray.name().text()));
        report
            .add(&RAY_CONTAINER_NOT_FIRST, first.name(), format!("KubeRay starts Ray in {name}, not in {meant}"))
            .related(ray.name(), "this looks like the Ray container")
            .help(format!("list {meant} first"));
    }
}

fn temp_dir(group: &PodGroup, report: &mut Report) {
    let container = group.ray_container();
    let read_only = container.security_context().read_only_root();
    let dir = std::path::Path::new(group.param("temp-dir").str().unwrap_or("/tmp/ray"));
    let is_moved = container.may_have("RAY_TMPDIR") || container.may_have("TMPDIR") || !dir.has_root();
    let is_mounted = container.mounts().iter().any(|mount| dir.starts_with(mount.path().text()));
    if read_only.is_true() && group.runs_ray_start && !is_moved && !is_mounted {
        report
            .add(&READ_ONLY_TEMP_DIR, read_only, "Ray cannot write its temporary directory, so `ray start` exits")
            .related(container.mounts(), "no mount covers it")
            .help("mount an `emptyDir` at `/tmp`");
    }
}
