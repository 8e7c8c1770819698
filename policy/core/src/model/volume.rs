//! Volumes and their mounts.

use super::views;

views! {
    /// A volume of a Pod.
    Volume { name: "name", empty_dir: "emptyDir" => EmptyDir }

    /// An `emptyDir` volume.
    EmptyDir { medium: "medium", size_limit: "sizeLimit" }

    /// A volume's mount in a container.
    Mount { name: "name", path: "mountPath", sub_path: "subPath", read_only: "readOnly" }
}
