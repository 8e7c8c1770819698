//! Where things are: the project, and the programs that the suites run.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayward_core::settings::Kubernetes;
use xshell::{Shell, cmd};

/// The Kubernetes version of the suites that do not vary it.
pub const KUBERNETES: Kubernetes = Kubernetes::V1_34;

/// A path in the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// A folder for installed tools, which outlives the checkout.
pub fn cache(folder: &str) -> Result<PathBuf> {
    let base = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let base = base
        .or_else(|| Some(std::env::home_dir()?.join(".cache")))
        .context("there is no home folder")?;
    Ok(base.join("rayward").join(folder))
}

/// `etcd`, `kube-apiserver`, `kube-scheduler` or `kubectl`: the one on `PATH`, or else
/// conda-forge's.
pub fn kubernetes(program: &str) -> Result<PathBuf> {
    let (server, client) = (
        format!("kubernetes-server={KUBERNETES}"),
        format!("kubernetes-client={KUBERNETES}"),
    );
    find_or_install(program, "kube", &[&server, &client, "etcd"])
}

/// The Go toolchain on `PATH`, or else conda-forge's.
pub fn go() -> Result<PathBuf> {
    find_or_install("go", "go", &["go-nocgo"])
}

/// Helm on `PATH`, or else conda-forge's.
pub fn helm() -> Result<PathBuf> {
    find_or_install("helm", "helm", &["kubernetes-helm"])
}

/// Bubblewrap on `PATH`, or else conda-forge's.
pub fn bubblewrap() -> Result<PathBuf> {
    find_or_install("bwrap", "bubblewrap", &["bubblewrap"])
}

fn find_or_install(program: &str, folder: &str, packages: &[&str]) -> Result<PathBuf> {
    which::which(program).or_else(|_| install(program, folder, packages))
}

/// A program of conda-forge's `packages`, which are installed into a `folder` of the cache.
pub fn install(program: &str, folder: &str, packages: &[&str]) -> Result<PathBuf> {
    let prefix = cache(folder)?;
    let installed = prefix.join("bin").join(program);
    if installed.exists() {
        return Ok(installed);
    }
    let micromamba = which::which("micromamba")
        .with_context(|| format!("put `micromamba` on PATH, to install `{program}`"))?;
    let sh = Shell::new()?;
    cmd!(
        sh,
        "{micromamba} create --yes --quiet --prefix {prefix} --channel conda-forge {packages...}"
    )
    .run()?;
    Ok(installed)
}
