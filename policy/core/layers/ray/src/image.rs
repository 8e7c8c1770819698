//! What the name of a container image tells.

use rayward_kuberay::model::{Container, RayVersion};

/// The release of Ray that a container's image tag names.
pub fn ray_version(container: Container<'_>) -> Option<RayVersion> {
    RayVersion::parse(Image::new(container.image().str()?).release()?)
}

/// Docker's official images that people start from.
const LIBRARY_BASES: [&str; 10] = [
    "almalinux",
    "alpine",
    "amazonlinux",
    "busybox",
    "centos",
    "debian",
    "fedora",
    "python",
    "rockylinux",
    "ubuntu",
];

/// Other such images, each with its owner.
const VENDOR_BASES: [(&str, &str); 12] = [
    ("amazonlinux", "amazonlinux"),
    ("bitnami", "python"),
    ("condaforge", "miniforge3"),
    ("continuumio", "miniconda3"),
    ("curlimages", "curl"),
    ("lts", "ubuntu"),
    ("nvidia", "cuda"),
    ("pytorch", "pytorch"),
    ("tensorflow", "tensorflow"),
    ("ubi8", "ubi"),
    ("ubi9", "ubi"),
    ("ubuntu", "ubuntu"),
];

/// Whether the images below this part of a repository are Docker's official ones.
fn stands_for_library(owner: &str) -> bool {
    matches!(owner, "library" | "mirror.gcr.io")
        || owner.ends_with("docker.io")
        || owner.replace(['-', '_'], "").contains("dockerhub")
}

/// An image reference, without its digest.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a> {
    repository: &'a str,
    tag: &'a str,
}

impl<'a> Image<'a> {
    /// Splits a reference. Any text is one.
    pub fn new(reference: &'a str) -> Self {
        let at_sign = reference.bytes().position(|byte| byte == b'@');
        let name = &reference[..at_sign.unwrap_or(reference.len())];
        // In `host:5000/ray` the colon is that of a port.
        match name.bytes().rposition(|byte| matches!(byte, b':' | b'/')) {
            Some(colon) if name[colon..].starts_with(':') => Self {
                repository: &name[..colon],
                tag: &name[colon + 1..],
            },
            _ => Self {
                repository: name,
                tag: "",
            },
        }
    }

    /// The last part of the repository: `ray` for `rayproject/ray`.
    pub fn name(self) -> &'a str {
        let slash = self.repository.bytes().rposition(|byte| byte == b'/');
        &self.repository[slash.map_or(0, |slash| slash + 1)..]
    }

    /// Whether it has the name of one of Ray's own images, in any registry.
    pub fn is_ray(self) -> bool {
        matches!(self.name(), "ray" | "ray-ml" | "ray-llm")
    }

    /// Whether Ray's makers publish it, so that anyone can pull it and its content is known.
    pub fn is_official(self) -> bool {
        let repository = self.repository.trim_start_matches("docker.io/");
        self.is_ray() && repository.starts_with("rayproject/")
    }

    /// Whether it is one of Ray's own images or a mirror's copy of one, so that its content is
    /// known.
    pub fn is_stock_ray(self) -> bool {
        self.is_ray() && self.owner() == Some("rayproject")
    }

    /// The part of the repository before the name: `nvidia` for `nvcr.io/nvidia/cuda`.
    fn owner(self) -> Option<&'a str> {
        self.repository.rsplit('/').nth(1)
    }

    /// Whether it is a well-known image that holds no Ray, from any registry.
    pub fn is_base(self) -> bool {
        // A team may push its own build under such a name, as in `library/python:3.11-ray`.
        if self.tag.contains("ray") {
            return false;
        }
        let name = self.name();
        match self.owner() {
            Some(owner) if VENDOR_BASES.contains(&(owner, name)) => true,
            // Elsewhere, as in `example.com/python`, it may be anybody's image.
            Some(owner) => LIBRARY_BASES.contains(&name) && stands_for_library(owner),
            None => LIBRARY_BASES.contains(&name),
        }
    }

    /// Whether it is one of Ray's own images under a tag that moves on with each release.
    pub fn floats(self) -> bool {
        self.is_stock_ray() && matches!(self.tag.split('-').next(), Some("" | "latest" | "nightly"))
    }

    /// Whether the two differ at most in their tag.
    pub fn shares_repository(self, other: Self) -> bool {
        self.repository == other.repository
    }

    /// The release of Ray 2 that the tag of a Ray image starts with.
    pub fn release(self) -> Option<&'a str> {
        if !self.is_ray() {
            return None;
        }
        self.version()
    }

    /// The start of the tag, where that has the form of such a release: `2.52.0` of
    /// `2.52.0.9527a5-py311`.
    pub fn version(self) -> Option<&'a str> {
        let mut dots = 0;
        let length = self.tag.bytes().position(|byte| {
            dots += usize::from(byte == b'.');
            byte == b'-' || dots == 3
        });
        let release = &self.tag[..length.unwrap_or(self.tag.len())];
        let mut numbers = release.split(['.']).map(|part| part.parse::<u8>().ok());
        let is_release = numbers.next() == Some(Some(2)) && numbers.flatten().count() == 2;
        is_release.then_some(release)
    }

    /// The release of KubeRay, if this is its light submitter.
    pub fn light_submitter_version(self) -> Option<RayVersion> {
        if self.owner() != Some("kuberay") || self.name() != "submitter" {
            return None;
        }
        RayVersion::parse(self.tag.trim_start_matches('v'))
    }

    /// The minor version of Python 3 that the tag names: 11 for `-py311`.
    pub fn python(self) -> Option<u8> {
        self.tag.split('-').find_map(|part| {
            let minor = part.strip_prefix("py3")?.trim_start_matches('.');
            minor.parse().ok()
        })
    }

    /// Whether it is one of Ray's images on top of CUDA, which ask the container runtime for every
    /// GPU of the host.
    pub fn has_cuda(self) -> bool {
        // The tag has `-gpu`, or a version of CUDA as in `-cu121`.
        let is_cuda = |part: &str| match part.strip_prefix("cu") {
            Some(version) => version.parse::<u16>().is_ok(),
            None => part == "gpu",
        };
        self.is_ray() && self.tag.split('-').any(is_cuda)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tags_of_ray_images_are_releases() {
        let release = |text| Image::new(text).release();
        assert_eq!(
            release("host:5000/team/ray-ml:2.46.0.0e19ea-py39-gpu@sha256:ab"),
            Some("2.46.0")
        );
        assert_eq!(release("anyscale/ray-llm:0.5.0"), None);
        assert_eq!(release("team/trainer:2.1.0"), None);
        assert_eq!(release("rayproject/ray:nightly"), None);
    }
}
