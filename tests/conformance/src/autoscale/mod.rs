//! Puts generated clusters and demands to Ray's real scheduler, and compares its answers with the plan's.

mod scenario;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
pub use scenario::Scenario;
use serde_json::{Value as Json, json};
use xshell::{Shell, cmd};

use crate::scenarios::Args;
use crate::tools;

const RAY: &str = "2.61.0";

/// Fails unless every answer agrees.
pub fn run(args: &Args, quick: bool) -> Result<()> {
    let scenarios: Vec<_> = args.seeds(quick).map(Scenario::new).collect();
    let answers = ask_ray(&scenarios)?;
    ensure!(answers.len() == scenarios.len(), "Ray answered {} of {} scenarios", answers.len(), scenarios.len());
    let mut differences = 0;
    for ((seed, scenario), real) in args.seeds(quick).zip(&scenarios).zip(answers) {
        let planned = comparable(json!(scenario.plan().autoscale));
        if planned != real {
            differences += 1;
            println!("seed {seed} differs\n  input:   {}\n  Ray:     {real}\n  rayward: {planned}", json!(scenario));
        }
    }
    println!("autoscale: {} of {} scenarios agree with Ray {RAY}", scenarios.len() - differences, scenarios.len());
    ensure!(differences == 0, "the plan differs from Ray's scheduler");
    Ok(())
}

/// The answer, less what only explains it.
fn comparable(mut answer: Json) -> Json {
    if let Some(entries) = answer.as_object_mut() {
        entries.retain(|key, _| !["cluster", "demands"].contains(&key.as_str()));
        if let Some(primary) = entries.get_mut("primaryOnly") {
            *primary = comparable(primary.take());
        }
    }
    answer
}

fn ask_ray(scenarios: &[Scenario]) -> Result<Vec<Json>> {
    let (sh, script) = (Shell::new()?, tools::project("tests/conformance/python/autoscale.py"));
    let (python, home) = (python_with_ray(&sh)?, sh.create_temp_dir()?);
    let lines: Vec<_> = scenarios.iter().map(|scenario| json!(scenario).to_string()).collect();
    // Ray must not report usage, ask a cloud about this machine, or take its tuning from the environment.
    let answers = cmd!(sh, "{python} -B {script}")
        .env("HOME", home.path())
        .envs([("RAY_USAGE_STATS_ENABLED", "0"), ("AWS_EC2_METADATA_DISABLED", "true")])
        .env_remove("AUTOSCALER_CONSERVE_GPU_NODES")
        .stdin(lines.join("\n"))
        .read()?;
    Ok(answers.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

/// The Python on `PATH` if it has this release of Ray, or else that of an environment made for it.
fn python_with_ray(sh: &Shell) -> Result<PathBuf> {
    let check = format!("import importlib.metadata as m; assert m.version('ray') == '{RAY}'");
    let has_ray = |python: &PathBuf| cmd!(sh, "{python} -c {check}").quiet().output().is_ok();
    let (system, folder) = (which::which("python3").context("put `python3` on PATH")?, tools::cache("ray")?);
    let installed = folder.join("bin/python");
    if let Some(found) = [&system, &installed].into_iter().find(|python| has_ray(python)) {
        return Ok(found.clone());
    }
    let requirement = format!("ray[default]=={RAY}");
    cmd!(sh, "{system} -m venv {folder}").run()?;
    cmd!(sh, "{installed} -m pip install --quiet {requirement}").run()?;
    Ok(installed)
}
