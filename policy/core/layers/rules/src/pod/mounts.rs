//! Where containers mount volumes, as folders or as block devices.

use rayward_base::finding::{quote, rules};
use rayward_kuberay::model::{Container, Device, Mount, PodSpec, Volume};

use super::changes::{IMAGE_VOLUMES, NO_DEVICES_WITH_OWN_USERS};
use super::faults::{Check, Declared, Faults};
use super::formats::{descending_path, relative_path};
use super::volumes::{Images, has_images};

rules! {
    /// A container mounts a volume that its Pod does not have.
    ///
    /// Each group has its own `volumes`. The mounts of `autoscalerOptions` need theirs in the
    /// head's template, and KubeRay adds the volume `ray-logs` only when it runs the autoscaler.
    UNDECLARED_VOLUME = "undeclared-volume", Pod, Error {
        mirrors: "Kubernetes validation.ValidateVolumeMounts",
        scope: Pod,
        bad: r"
containers:
  - volumeMounts:
      - name: cache
        mountPath: /cache",
        good: r"
containers:
  - volumeMounts:
      - name: cache
        mountPath: /cache
volumes:
  - name: cache
    emptyDir: {}",
    }

    /// A volume's mount or block device is not one that Kubernetes accepts.
    ///
    /// No two of a container's mounts share a path, those that KubeRay adds included. A `subPath`
    /// is relative. `Bidirectional` propagation needs a privileged container, and a block device
    /// needs a claim.
    INVALID_MOUNT = "invalid-mount", Pod, Error {
        mirrors: "Kubernetes validation.ValidateVolumeMounts",
        scope: Pod,
        bad: r"
containers:
  - volumeMounts:
      - name: cache
        mountPath: /models
        subPath: /models
volumes:
  - name: cache
    emptyDir: {}",
        good: r"
containers:
  - volumeMounts:
      - name: cache
        mountPath: /models
        subPath: models
volumes:
  - name: cache
    emptyDir: {}",
    }
}

pub(super) fn check(spec: PodSpec, faults: &mut Faults) {
    let volumes = Declared::new(
        *spec.volumes(),
        spec.volumes().iter().map(|volume| (volume.name(), volume)),
    );
    for container in spec.all_containers() {
        check_container(container, spec, &volumes, Images::Dropped, faults);
    }
    if has_images(spec) {
        faults.since(IMAGE_VOLUMES, |faults| {
            for container in spec.all_containers() {
                check_container(container, spec, &volumes, Images::Kept, faults);
            }
        });
    }
}

fn check_container<'a>(
    container: Container<'a>,
    spec: PodSpec,
    volumes: &Declared<'a, Volume<'a>>,
    images: Images,
    faults: &mut Faults,
) {
    let is_kept = |mount: &Mount<'a>| {
        volumes
            .get(mount.name())
            .is_none_or(|volume| images.keeps(volume))
    };
    let mounts = container.mounts().iter().filter(is_kept);
    let devices = container.devices().iter();

    let check = &mut faults.under(&UNDECLARED_VOLUME);
    for mount in mounts.clone() {
        volumes.require(mount.name(), "volume", "volumes", check);
    }
    for device in devices.clone() {
        volumes.require(device.name(), "volume", "volumes", check);
    }

    let check = &mut faults.under(&INVALID_MOUNT);
    let mount_paths = mounts.clone().map(Mount::path);
    let device_paths = devices.clone().map(Device::path);
    check.unique("mount path", mount_paths.chain(device_paths));
    for mount in mounts.clone() {
        check_mount(mount, container, check);
    }
    if devices.len() == 0 {
        return;
    }
    check.unique("volume", devices.clone().map(Device::name));
    let mounted = Declared::new(
        *container.mounts(),
        mounts.map(|mount| (mount.name(), mount)),
    );
    for device in devices {
        let name = device.name();
        check_device(device, volumes.get(name), mounted.get(name), check);
    }
    if spec.host_users().bool() == Some(false) {
        check.since(NO_DEVICES_WITH_OWN_USERS, |check| {
            check.conflict(
                *container.devices(),
                spec.host_users(),
                "with `hostUsers: false`",
            );
        });
    }
}

fn check_mount(mount: Mount, container: Container, check: &mut Check) {
    check.filled(mount.path());
    check.syntax(mount.sub_path(), relative_path);
    check.syntax(mount.sub_path_expr(), relative_path);
    check.at_most_one([mount.sub_path(), mount.sub_path_expr()]);
    let propagation = mount.propagation();
    let recursive = mount.recursive_read_only();
    let propagates = check.one_of(propagation, &["None", "HostToContainer", "Bidirectional"])
        && propagation.text() != "None";
    let privileged = container.security_context().privileged();
    if propagation.text() == "Bidirectional" && !privileged.is_true() {
        check.conflict(
            propagation,
            privileged,
            "in a container that is not privileged",
        );
    }
    if check.one_of(recursive, &["Disabled", "IfPossible", "Enabled"])
        && recursive.text() != "Disabled"
    {
        if !mount.read_only().is_true() {
            check.conflict(recursive, mount.read_only(), "without `readOnly: true`");
        }
        if propagates {
            check.conflict(recursive, propagation, "on a mount that propagates");
        }
    }
}

fn check_device(device: Device, volume: Option<Volume>, mount: Option<Mount>, check: &mut Check) {
    check.required(device.path(), descending_path);
    let name = quote(device.name().text());
    if let Some(volume) = volume
        && volume.claim().is_absent()
        && volume.ephemeral().is_absent()
    {
        check
            .refuse(
                device.name(),
                format!("the volume {name} is no claim, so it cannot be a block device"),
            )
            .related(volume.name(), "the volume is declared here");
    }
    if let Some(mount) = mount {
        check
            .refuse(
                device.name(),
                format!("the volume {name} is both a block device and a mount"),
            )
            .related(mount.name(), "it is mounted here");
    }
}
