//! The object store and Ray's idea of memory, against the container's limit and `/dev/shm`.

use std::path::Path;

use rayward_base::finding::{Fix, Patch, Report, Severity, count, rules};
use rayward_base::kube::Kind;
use rayward_base::tree::Field;
use rayward_kuberay::model::Volume;
use rayward_ray::RayNode;

use super::inside_pod::mount_of;
use crate::Context;

rules! {
    /// The object store would be smaller than the 75 MiB that Ray demands.
    ///
    /// `ray start` exits. By default the store gets 30% of the memory limit. `512m` is about half a
    /// byte; mebibytes are written `512Mi`.
    OBJECT_STORE_TOO_SMALL = "object-store-too-small", Ray, Warning {
        mirrors: "Ray services.determine_plasma_store_config",
        scope: Container,
        bad: "resources: {limits: {memory: 200Mi}}",
        good: "resources: {limits: {memory: 2Gi}}",
    }

    /// The head's memory limit is below what Ray's own processes take before any work arrives.
    ///
    /// An idle head of Ray 2.56 or 2.61 takes at least 670 MiB, and 1,000 MiB once Serve runs.
    /// Ray kills tasks and actors at 95% of the limit, and the kernel kills the container at 100%.
    /// The object store, drivers and replicas come on top. So a Serve head of these releases needs
    /// more than 2Gi: KubeRay's own sample was killed at that size, and takes about 3.5 GB.
    HEAD_MEMORY_TOO_SMALL = "head-memory-too-small", Ray, Warning {
        mirrors: "Ray node.Node.start_head_processes",
        scope: Head,
        bad: "template: {spec: {containers: [{resources: {limits: {memory: 512Mi}}}]}}",
        good: "template: {spec: {containers: [{resources: {limits: {memory: 8Gi}}}]}}",
    }

    /// Ray is told to use more memory than the container's limit.
    ///
    /// With a larger `object-store-memory`, `ray start` exits. With a larger `memory`, Ray places
    /// more tasks than fit, and they are killed. An object store of nearly the whole limit leaves
    /// Ray's own processes no room.
    RAY_MEMORY_ABOVE_LIMIT = "ray-memory-above-limit", Ray, Warning {
        mirrors: "Ray services.determine_plasma_store_config",
        scope: Worker,
        bad: r#"rayStartParams: {object-store-memory: "9000000000"}"#,
        good: r#"rayStartParams: {object-store-memory: "2000000000"}"#,
    }

    /// The object store does not fit the volume at `/dev/shm`, or that volume is not in memory.
    ///
    /// Above 10 GB `ray start` exits. Below, Ray keeps its objects on disk, which is far slower.
    /// Without a mount of your own, KubeRay adds one as large as the memory limit. From 1.6 it adds
    /// none beside `plasma-directory`, which leaves the 64 MiB of any container: too little for a
    /// store there, or for NCCL between the GPUs of one Pod.
    SHARED_MEMORY_TOO_SMALL = "shared-memory-too-small", Ray, Warning {
        mirrors: "Ray services.determine_plasma_store_config",
        scope: Pod,
        bad: r"
containers:
  - volumeMounts:
      - name: shm
        mountPath: /dev/shm
volumes:
  - name: shm
    emptyDir:
      medium: Memory
      sizeLimit: 1Gi
",
        good: "volumes: []",
    }

    /// The Ray container has a memory request but no limit.
    ///
    /// Ray reads only the limit. Without one it sizes itself and its object store by the whole
    /// node, while KubeRay sizes `/dev/shm` by the request.
    MEMORY_REQUEST_WITHOUT_LIMIT = "memory-request-without-limit", Ray, Warning {
        mirrors: "KubeRay common.generateRayStartCommand",
        scope: Container,
        bad: "resources: {requests: {memory: 8Gi}, limits: {memory: null}}",
        good: "resources: {requests: {memory: 8Gi}, limits: {memory: 8Gi}}",
    }
}

const MIB: i64 = 1 << 20;
const GIB: i64 = 1 << 30;

const STORE: &str = "object-store-memory";
const SMALLEST_STORE: i64 = 75 * MIB;
/// Up to this size Ray falls back from `/dev/shm` to disk. It is also the least that a default
/// store is cut to.
const LARGEST_STORE_ON_DISK: i64 = 10_000_000_000;

/// The least that the processes of a head were measured to take. See docs/conformance.md.
const IDLE_HEAD: i64 = 670 * MIB;
const IDLE_SERVE_HEAD: i64 = 1000 * MIB;
/// Serve heads of this size are reported to be killed at work, as in KubeRay's pull request 4089.
const TIGHT_SERVE_HEAD: i64 = 2 * GIB;

/// Variables that change the size of the default store.
const STORE_VARIABLES: [&str; 2] = [
    "RAY_DEFAULT_OBJECT_STORE_MEMORY_PROPORTION",
    "RAY_DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES",
];

/// Ray gives the store 30% of the memory.
fn default_store(memory: i64) -> i64 {
    memory / 10 * 3
}

/// Above 95% of the memory, Ray starts to kill its workers.
fn usable(memory: i64) -> i64 {
    memory / 20 * 19
}

pub(super) fn check(context: &Context, report: &mut Report) {
    for node in context.ray.started_nodes() {
        let bytes = memory_limit(node).quantity().map(|limit| limit.ceil());
        // To Kubernetes a limit of 0 is no limit.
        let limit = bytes.filter(|bytes| *bytes > 0);
        check_store(node, limit, report);
        if node.is_head()
            && let Some(limit) = limit
        {
            check_head(node, limit, report);
        }
        check_without_shared_memory(node, report);
        match (node.number("memory"), limit) {
            (Some(memory), Some(limit)) if memory > limit => {
                report_above_limit(node, "memory", report);
            }
            (None, None) if node.param("memory").is_absent() => check_request(node, report),
            _ => {}
        }
    }
}

fn memory_limit(node: RayNode<'_>) -> Field<'_> {
    node.container().resources().limits().get("memory")
}

/// The bytes of the object store, if they are known.
fn store_size(node: RayNode<'_>, limit: Option<i64>) -> Option<i64> {
    let is_set = |name: &&str| node.container().variable(name).is_some();
    if STORE_VARIABLES.iter().any(is_set) {
        return node.number(STORE);
    }
    node.number_or(STORE, limit.map(default_store))
}

fn check_store(node: RayNode<'_>, limit: Option<i64>, report: &mut Report) {
    // A negative size is an invalid parameter.
    let Some(store @ 0..) = store_size(node, limit) else {
        return;
    };
    if store < SMALLEST_STORE {
        report_small_store(node, store, report);
        return;
    }
    // A store in a directory of the user's choice may be on disk.
    if !node.param("plasma-directory").is_absent() {
        return;
    }
    if limit.is_some_and(|limit| store > usable(limit)) {
        report_above_limit(node, STORE, report);
    } else {
        check_shared_memory(node, store, report);
    }
}

fn check_head(head: RayNode<'_>, limit: i64, report: &mut Report) {
    // Older releases, and a head without a dashboard, may take less.
    let is_measured = head.version().is_some() && !head.ray.is_before(2, 56);
    if !is_measured || !head.param("include-dashboard").is_absent() {
        return;
    }
    // With so small a store, Ray does not start at all.
    if store_size(head, Some(limit)).is_some_and(|store| store < SMALLEST_STORE) {
        return;
    }
    let is_service = head.ray.workload.kind == Kind::Service;
    let (needed, what) = if is_service {
        (IDLE_SERVE_HEAD, "Ray and Serve take")
    } else {
        (IDLE_HEAD, "Ray takes")
    };
    let outcome = if needed > usable(limit) {
        "so this one runs out of memory"
    } else if is_service && limit <= TIGHT_SERVE_HEAD {
        "and several GB on a busy one, so this one will likely be killed"
    } else {
        return;
    };
    let least = describe_size(needed);
    let message = format!("{what} at least {least} on an idle head, {outcome}");
    report
        .add(&HEAD_MEMORY_TOO_SMALL, memory_limit(head), message)
        .help("give the head 4Gi or more; its object store counts towards the limit");
}

fn describe_size(bytes: i64) -> String {
    match bytes {
        ..MIB => count(bytes, "byte"),
        MIB..GIB => format!("{} MiB", bytes / MIB),
        GIB.. => format!("{:.1} GiB", bytes as f64 / GIB as f64),
    }
}

fn report_small_store(node: RayNode<'_>, store: i64, report: &mut Report) {
    let limit = memory_limit(node);
    let (field, help) = match node.param(STORE).set() {
        Some(field) => (field, "give the size in bytes: at least 78643200"),
        None if limit.text().ends_with('m') => {
            (limit, "`m` means thousandths of a byte; write `Mi`")
        }
        None => (limit, "raise the limit; Ray's own processes need about 1Gi"),
    };
    let message = format!(
        "the object store would get {}, below Ray's 75 MiB, so `ray start` exits",
        describe_size(store)
    );
    report
        .add(&OBJECT_STORE_TOO_SMALL, field, message)
        .help(help);
}

fn report_above_limit(node: RayNode<'_>, flag: &str, report: &mut Report) {
    let limit = memory_limit(node);
    let (Some(asked), Some(most)) = (node.number(flag), limit.quantity()) else {
        return;
    };
    let (relation, outcome) = if flag != STORE {
        ("above", "Ray admits tasks that are then killed")
    } else if asked > most.ceil() {
        ("above", "`ray start` exits")
    } else {
        (
            "nearly all of",
            "the container is killed as the store fills",
        )
    };
    let message = format!(
        "`{flag}` is {}, {relation} the container's limit of {most}, so {outcome}",
        describe_size(asked)
    );
    report
        .add(&RAY_MEMORY_ABOVE_LIMIT, node.param(flag), message)
        .related(limit, "the limit is set here")
        .help("lower it or raise the limit; the object store counts towards the limit");
}

/// The volume at `/dev/shm`, be it the user's or the one that KubeRay adds.
fn shared_memory_volume(node: RayNode<'_>) -> Option<Volume<'_>> {
    let mut mounts = node.rendered_container().mounts().iter();
    let mount = mounts.find(|mount| mount.path().str() == Some("/dev/shm"))?;
    node.group.pod().spec().volumes().named(mount.name().str()?)
}

/// Reports a `plasma-directory` that costs the Pod a volume at `/dev/shm` which it needs.
fn check_without_shared_memory(node: RayNode<'_>, report: &mut Report) {
    let directory = node.param("plasma-directory");
    let container = node.rendered_container();
    // With `hostIPC`, the Pod has the shared memory of its node.
    if !directory.is_set()
        || container.mounts().holds_poison()
        || mount_of(container, "/dev/shm").is_some()
        || node.group.pod().spec().host_ipc().is_true()
    {
        return;
    }
    let is_in_shared_memory = Path::new(directory.text()).starts_with("/dev/shm")
        && mount_of(container, directory.text()).is_none();
    let has_several_gpus = node.number("num-gpus").is_some_and(|gpus| gpus > 1);
    let user = if is_in_shared_memory {
        "the object store"
    } else if has_several_gpus && !container.may_have("NCCL_SHM_DISABLE") {
        "NCCL between the Pod's GPUs"
    } else {
        return;
    };
    let message =
        format!("with this, KubeRay mounts no `/dev/shm`, and 64 MiB is too little for {user}");
    report
        .add(&SHARED_MEMORY_TOO_SMALL, directory, message)
        .help("mount an `emptyDir` with `medium: Memory` at `/dev/shm`");
}

fn check_shared_memory(node: RayNode<'_>, store: i64, report: &mut Report) {
    let Some(dir) = shared_memory_volume(node).map(Volume::empty_dir) else {
        return;
    };
    if !dir.is_set() {
        return;
    }
    if dir.medium().is_absent() || dir.medium().str() == Some("") {
        let message = "the volume at `/dev/shm` is on disk, so Ray's object store is far slower \
                       than in memory";
        let in_memory = Patch::Set(dir.medium().place(), "Memory".into());
        report
            .add(&SHARED_MEMORY_TOO_SMALL, dir, message)
            .help("add `medium: Memory`")
            .fix(Fix::guess("Add `medium: Memory`", [in_memory]));
        return;
    }

    // Ray shrinks a default store to fit the volume, but never one whose size it is given.
    let (cause, needed) = match node.param(STORE).set() {
        Some(given) => (given, store),
        None => (memory_limit(node), store.min(LARGEST_STORE_ON_DISK)),
    };
    let Some(room) = dir.size_limit().quantity() else {
        return;
    };
    // A `sizeLimit` of 0 is no limit.
    if !(1..needed).contains(&room.ceil()) {
        return;
    }
    let container = node.rendered_container();
    let allows_disk = container
        .variable("RAY_OBJECT_STORE_ALLOW_SLOW_STORAGE")
        .is_some();
    let outcome = if needed > LARGEST_STORE_ON_DISK && !allows_disk {
        "`ray start` exits"
    } else {
        "it goes to disk"
    };
    let message = format!(
        "`/dev/shm` holds {room}, but the object store needs {}, so {outcome}",
        describe_size(needed)
    );
    let finding = report
        .add(&SHARED_MEMORY_TOO_SMALL, dir.size_limit(), message)
        .related(cause, "the store's size follows from this")
        .help("raise `sizeLimit`, or set a smaller `object-store-memory`");
    if allows_disk {
        finding.at_most(Severity::Info);
    }
}

/// Reports a request that has no limit beside it.
fn check_request(node: RayNode<'_>, report: &mut Report) {
    let resources = node.container().resources();
    let request = resources.requests().get("memory");
    // The Pod as a whole may have the limit.
    let has_pod_resources = !node.group.pod().spec().resources().is_absent();
    if !request.is_set() || !memory_limit(node).is_absent() || has_pod_resources {
        return;
    }
    let message = "without a memory limit, Ray counts on the whole node's memory";
    let finding = report
        .add(&MEMORY_REQUEST_WITHOUT_LIMIT, request, message)
        .help("set a limit equal to the request");

    // Under a limit that is too small for the object store, `ray start` exits.
    let bytes = request.quantity().unwrap_or_default().ceil();
    let store = node.number_or(STORE, default_store(bytes));
    if store.is_some_and(|store| (SMALLEST_STORE..=usable(bytes)).contains(&store)) {
        let copy = Patch::Set(resources.limits().place().key("memory"), request.into());
        finding.fix(Fix::guess("Add a limit equal to the request", [copy]));
    }
}
