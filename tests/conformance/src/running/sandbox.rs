//! Runs scenes where they can reach nothing: in a network with only loopback, and in a process
//! namespace that ends with the run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use xshell::{Shell, cmd};

use super::proof::Answers;
use super::scene::Scene;
use crate::{python, tools};

/// Where the suite's stand-in for the Kubernetes API listens.
const API_SERVER: &str = "127.3.0.1";

/// A scene, and what to find out about it.
#[derive(Serialize)]
pub struct Run<'a> {
    pub scene: &'a Scene,
    pub questions: BTreeSet<&'a str>,
}

/// What a run showed.
#[derive(Deserialize)]
pub struct Outcome {
    pub answers: Answers,
    /// The folders of its Pods' logs.
    pub pods: Vec<String>,
}

/// An image of the Ray project, such as `rayproject/ray:2.56.0-py312`.
pub struct RayImage<'a> {
    pub release: &'a str,
    python: Option<String>,
}

impl<'a> RayImage<'a> {
    /// Any other image is taken to have no Ray.
    pub fn parse(image: &'a str) -> Option<Self> {
        let mut parts = image.strip_prefix("rayproject/ray:")?.split('-');
        let release = parts.next()?;
        let minor = parts.find_map(|part| part.strip_prefix("py3"));
        let python = minor.map(|minor| format!("3.{minor}"));
        Some(Self { release, python })
    }
}

/// The folder with the logs of the last run.
pub fn work_folder() -> Result<PathBuf> {
    tools::cache("running/last")
}

/// Makes the runs one after the other, and hands over each outcome with its index as it comes.
pub fn observe(runs: &[Run], mut take: impl FnMut(usize, Outcome) -> Result<()>) -> Result<()> {
    let sh = Shell::new()?;
    let work = work_folder()?;
    sh.remove_path(&work)?;
    build_libraries(&sh, &work)?;
    write_account(&sh, &work)?;
    let bwrap = tools::bubblewrap()?;
    let setup = json!({
        "work": work,
        "bwrap": bwrap,
        "apiServer": API_SERVER,
        "app": tools::project("tests/conformance/running/app"),
        "bytecode": sh.create_dir(tools::cache("running/bytecode")?)?,
        "images": install_images(&sh, runs)?,
    });
    let input: String = runs.iter().map(|run| format!("{}\n", json!(run))).collect();
    fs::write(work.join("runs.jsonl"), input)?;

    let mut observer = Command::new(&bwrap)
        .args(["--unshare-net", "--unshare-pid", "--die-with-parent"])
        .args(["--dev-bind", "/", "/", "--proc", "/proc"])
        .args(["--setenv", "no_proxy", "*", "python3", "-B"])
        .arg(tools::project(
            "tests/conformance/python/running/observe.py",
        ))
        .arg(setup.to_string())
        .stdin(File::open(work.join("runs.jsonl"))?)
        .stdout(Stdio::piped())
        .spawn()?;
    let output = observer
        .stdout
        .take()
        .context("the observer has no output")?;
    for (index, line) in BufReader::new(output).lines().enumerate() {
        take(index, serde_json::from_str(&line?)?)?;
    }
    ensure!(observer.wait()?.success(), "the observer has failed");
    Ok(())
}

fn build_libraries(sh: &Shell, work: &Path) -> Result<()> {
    sh.create_dir(work.join("suite/driver"))?;
    for (source, library) in [
        ("pod_network.c", "suite/pod_network.so"),
        ("fake_gpus.c", "suite/driver/libnvidia-ml.so.1"),
    ] {
        let source = tools::project("tests/conformance/running").join(source);
        let library = work.join(library);
        cmd!(sh, "cc -shared -fPIC -o {library} {source}")
            .quiet()
            .run()?;
    }
    Ok(())
}

/// Writes what a Pod finds of its service account, and the key of the API's stand-in.
fn write_account(sh: &Shell, work: &Path) -> Result<()> {
    let identity = rcgen::generate_simple_self_signed([API_SERVER.into()])?;
    sh.write_file(work.join("account/ca.crt"), identity.cert.pem())?;
    sh.write_file(work.join("account/token"), "unchecked")?;
    sh.write_file(work.join("api.key"), identity.signing_key.serialize_pem())?;
    Ok(())
}

/// The folders that stand for each Ray image: an environment with its Ray, and its Python.
fn install_images<'a>(
    sh: &Shell,
    runs: &[Run<'a>],
) -> Result<BTreeMap<&'a str, serde_json::Value>> {
    let names: BTreeSet<_> = runs.iter().flat_map(|run| run.scene.images()).collect();
    let mut images = BTreeMap::new();
    for name in names {
        let Some(image) = RayImage::parse(name) else {
            continue;
        };
        let environment = python::environment_with(sh, image.release, image.python.as_deref())?;
        let code = "import sys; print(sys.base_prefix)";
        let python = cmd!(sh, "{environment}/bin/python -c {code}").read()?;
        images.insert(name, json!({"environment": environment, "python": python}));
    }
    Ok(images)
}
