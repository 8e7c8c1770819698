//! Runs the scripts that put questions to the real Ray.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xshell::{Shell, cmd};

use crate::tools;

/// The release of Ray that the rules follow.
pub const RAY: &str = "2.61.0";
const MOTO: &str = "5.2.7";

/// Gives a script of `python/` one line of JSON for each question, and reads one from it for each
/// answer.
pub fn ask<A: DeserializeOwned>(script: &str, questions: &[impl Serialize]) -> Result<Vec<A>> {
    let (sh, script) = (
        Shell::new()?,
        tools::project("tests/conformance/python").join(script),
    );
    let (python, home) = (python_with_ray(&sh)?, sh.create_temp_dir()?);
    let lines = questions
        .iter()
        .map(serde_json::to_string)
        .collect::<Result<Vec<_>, _>>()?;
    // Ray must not report usage, ask a cloud about this machine, or take its tuning from the
    // environment.
    let answers = cmd!(sh, "{python} -B {script}")
        .env("HOME", home.path())
        .envs([
            ("RAY_USAGE_STATS_ENABLED", "0"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("RAY_AUTH_MODE", "disabled"),
        ])
        .env_remove("AUTOSCALER_CONSERVE_GPU_NODES")
        .stdin(lines.join("\n"))
        .read()?;
    Ok(answers
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?)
}

/// The Python on `PATH` if it has these packages, or else that of an environment made for them.
fn python_with_ray(sh: &Shell) -> Result<PathBuf> {
    let check = format!(
        "from importlib.metadata import version as v; assert (v('ray'), v('moto')) == ('{RAY}', \
         '{MOTO}'); v('fastapi')"
    );
    let has_ray = |python: &PathBuf| cmd!(sh, "{python} -c {check}").quiet().output().is_ok();
    let (system, folder) = (
        which::which("python3").context("put `python3` on PATH")?,
        tools::cache("ray")?,
    );
    let installed = folder.join("bin/python");
    if let Some(found) = [&system, &installed]
        .into_iter()
        .find(|python| has_ray(python))
    {
        return Ok(found.clone());
    }
    let requirements = [
        format!("ray[default,serve]=={RAY}"),
        format!("moto[ec2,iam]=={MOTO}"),
    ];
    cmd!(sh, "{system} -m venv {folder}").run()?;
    cmd!(sh, "{installed} -m pip install --quiet {requirements...}").run()?;
    Ok(installed)
}

/// The folder of an environment with a release of Ray, on a `version` of Python or else on the one
/// on `PATH`.
pub fn environment_with(sh: &Shell, release: &str, version: Option<&str>) -> Result<PathBuf> {
    let (python, folder) = match version {
        Some(version) => {
            let (name, package) = (format!("python-{version}"), format!("python={version}"));
            let python = tools::install("python", &name, &[&package])?;
            (python, tools::cache(&format!("ray-{release}-{name}"))?)
        }
        None => ("python3".into(), tools::cache(&format!("ray-{release}"))?),
    };
    if !folder.join("bin/ray").exists() {
        cmd!(sh, "{python} -m venv {folder}").run()?;
        install_ray(sh, &folder, release, "default,serve")?;
    }
    Ok(folder)
}

/// Installs a release of Ray with these `extras` into an environment.
pub fn install_ray(sh: &Shell, folder: &Path, release: &str, extras: &str) -> Result<()> {
    let ray = format!("ray[{extras}]=={release}");
    // In older releases, a newer click breaks the command line, and a newer protobuf breaks Serve.
    let wanted = [&ray, "click<8.3", "protobuf<7"];
    Ok(cmd!(sh, "{folder}/bin/pip install -q --no-compile {wanted...}").run()?)
}
