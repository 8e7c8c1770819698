//! Finds or installs the tools that the tasks run.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

/// The target of every wasm module.
pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// A program that the user has to bring. `advice` says where from.
pub fn require(program: &str, advice: &str) -> Result<PathBuf> {
    which::which(program)
        .ok()
        .with_context(|| format!("`{program}` is not on PATH: {advice}"))
}

/// Where tools that are not on PATH are installed.
pub fn cache_dir() -> Result<PathBuf> {
    let base = env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base
        .context("neither XDG_CACHE_HOME nor HOME is set")?
        .join("rayward"))
}

/// Where cargo puts what it builds.
pub fn target_dir(sh: &Shell) -> PathBuf {
    sh.current_dir()
        .join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Builds the tests, and with them every program of the workspace.
pub fn build_workspace(sh: &Shell) -> Result<()> {
    Ok(cmd!(sh, "cargo test --workspace --no-run --quiet").run()?)
}

/// A program of the workspace, built as the tests build it.
///
/// Cargo chooses the features of dependencies by the packages that it is asked for, so
/// `cargo run --package` would compile most of them a second time.
pub fn workspace_program(sh: &Shell, name: &str) -> Result<PathBuf> {
    build_workspace(sh)?;
    Ok(target_dir(sh).join("debug").join(name))
}

/// Adds the standard library for [`WASM_TARGET`], unless it is there.
pub fn wasm_target(sh: &Shell) -> Result<()> {
    if !sh.path_exists(cmd!(sh, "rustc --print target-libdir --target {WASM_TARGET}").read()?) {
        let rustup = require(
            "rustup",
            "install it, or Rust's wasm32-unknown-unknown target by other means",
        )?;
        cmd!(sh, "{rustup} target add {WASM_TARGET}").run()?;
    }
    Ok(())
}

/// npm itself.
pub fn npm() -> Result<PathBuf> {
    require("npm", "install Node.js 20 or newer")
}

/// Installs the packages of package.json, unless the lockfile is as it was last time.
pub fn node_modules(sh: &Shell) -> Result<()> {
    let installed = "node_modules/.rayward-lock.json";
    let wanted = sh.read_file("package-lock.json")?;
    if sh.read_file(installed).ok().as_ref() != Some(&wanted) {
        let npm = npm()?;
        cmd!(sh, "{npm} ci").run()?;
        sh.write_file(installed, wanted)?;
    }
    Ok(())
}

/// A program from the packages of package.json.
pub fn node_tool(sh: &Shell, program: &str) -> Result<PathBuf> {
    node_modules(sh)?;
    let root = sh.current_dir();
    which::which_in(program, Some(root.join("node_modules/.bin")), &root)
        .with_context(|| format!("no package in package.json provides `{program}`"))
}

/// The programs that `rayward check` runs, each with its conda-forge package and its Go package.
const RENDERERS: [(&str, &str, &str); 2] = [
    ("helm", "kubernetes-helm", "helm.sh/helm/v4/cmd/helm@v4.2.0"),
    (
        "kustomize",
        "kustomize",
        "sigs.k8s.io/kustomize/kustomize/v5@v5.8.1",
    ),
];

/// `PATH`, with Helm and kustomize on it. One that is missing is installed by micromamba, or else
/// built by Go.
pub fn path_with_renderers(sh: &Shell) -> Result<OsString> {
    let mut path: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    for (program, conda_package, go_package) in RENDERERS {
        if which::which(program).is_ok() {
            continue;
        }
        let prefix = cache_dir()?.join(program);
        let bin = prefix.join("bin");
        path.push(bin.clone());
        if bin.join(program).exists() {
            continue;
        }
        if let Ok(micromamba) = which::which("micromamba") {
            cmd!(sh, "{micromamba} create --yes --quiet --prefix {prefix}")
                .args(["--channel", "conda-forge", conda_package])
                .run()?;
        } else {
            let advice = format!("install it or micromamba, or put `{program}` on PATH");
            let go = require("go", &advice)?;
            cmd!(sh, "{go} install {go_package}")
                .env("GOBIN", bin)
                .run()?;
        }
    }
    Ok(env::join_paths(path)?)
}

/// A program from the Python package of the same name.
pub fn python_tool(sh: &Shell, program: &str) -> Result<PathBuf> {
    if let Ok(path) = which::which(program) {
        return Ok(path);
    }
    let venv = cache_dir()?.join("python-tools");
    let bin = venv.join("bin");
    if !bin.join(program).exists() {
        let python = require("python3", "install Python 3.11 or newer")?;
        cmd!(sh, "{python} -m venv {venv}").run()?;
        cmd!(sh, "{bin}/pip install --quiet {program}").run()?;
    }
    Ok(bin.join(program))
}
