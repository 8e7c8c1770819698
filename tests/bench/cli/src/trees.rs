//! The directories that are measured.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;
use xshell::Shell;

pub const MANIFESTS: usize = 10_000;
pub const MIXED_FILES: usize = 20_000;
pub const RESOURCES: usize = 2_000;

/// In the mixed repository, one file of so many is Ray's.
const FILES_FOR_EACH_OF_RAY: usize = 50;
/// Between the two trees, one resource of so many is edited.
const RESOURCES_FOR_EACH_EDIT: usize = 100;
const FILES_IN_DIRECTORY: usize = 10;

/// What else a repository holds. `NAME` stands for the name of an application.
const OTHERS: [(&str, &str); 5] = [
    ("deployment", include_str!("../others/deployment.yaml")),
    ("service", include_str!("../others/service.yaml")),
    ("settings", include_str!("../others/settings.yaml")),
    ("values", include_str!("../others/values.yaml")),
    ("workflow", include_str!("../others/workflow.yaml")),
];

/// The content of each YAML file below a folder.
pub fn read_manifests(sh: &Shell, folder: &Path) -> Result<Vec<Vec<u8>>> {
    let mut manifests = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path
            .extension()
            .is_some_and(|it| it == "yaml" || it == "yml")
        {
            manifests.push(sh.read_binary_file(path)?);
        }
    }
    ensure!(
        !manifests.is_empty(),
        "there is no YAML file below {}",
        folder.display()
    );
    Ok(manifests)
}

/// One directory of copies of the manifests, taken in turn.
pub fn of_manifests(sh: &Shell, manifests: &[Vec<u8>], scratch: &Path) -> Result<PathBuf> {
    let root = scratch.join("manifests");
    for (number, manifest) in (0..MANIFESTS).zip(manifests.iter().cycle()) {
        sh.write_file(root.join(format!("{number:05}.yaml")), manifest)?;
    }
    Ok(root)
}

/// A repository of many applications. No two of its Ray manifests share a directory, so each brings
/// as many neighbours as it can.
pub fn mixed(sh: &Shell, manifests: &[Vec<u8>], scratch: &Path) -> Result<PathBuf> {
    let root = scratch.join("mixed");
    for number in 0..MIXED_FILES {
        let directory = root.join(format!("app-{:04}", number / FILES_IN_DIRECTORY));
        if number % FILES_FOR_EACH_OF_RAY == 0 {
            let manifest = &manifests[number / FILES_FOR_EACH_OF_RAY % manifests.len()];
            sh.write_file(directory.join("ray.yaml"), manifest)?;
            continue;
        }
        let (kind, text) = OTHERS[number % OTHERS.len()];
        let text = text.replace("NAME", &format!("app-{number}"));
        sh.write_file(directory.join(format!("{kind}-{number}.yaml")), text)?;
    }
    Ok(root)
}

/// An old and a new tree, with copies of one manifest in a namespace each.
pub fn two_versions(sh: &Shell, manifest: &str, scratch: &Path) -> Result<[PathBuf; 2]> {
    let roots = ["old", "new"].map(|side| scratch.join(side));
    let edited = manifest.replace("rayproject/", "registry.example.com/");
    ensure!(edited != manifest, "the manifest has no image to edit");
    let namespace = manifest
        .lines()
        .find(|line| line.starts_with("  namespace:"))
        .context("the manifest names no namespace")?;
    for number in 0..RESOURCES {
        let file = format!("team-{:03}/{number}.yaml", number / FILES_IN_DIRECTORY);
        let is_edited = number % RESOURCES_FOR_EACH_EDIT == 0;
        let versions = [manifest, if is_edited { &edited } else { manifest }];
        for (root, text) in roots.iter().zip(versions) {
            let text = text.replace(namespace, &format!("  namespace: team-{number}"));
            sh.write_file(root.join(&file), text)?;
        }
    }
    Ok(roots)
}
