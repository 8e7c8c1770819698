//! `cargo xtask bench`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::wasm::{self, Effort};
use crate::{browsers, dist, npm};

#[derive(clap::Args)]
pub struct Args {
    /// What to measure; everything if none is named
    parts: Vec<Part>,
    /// The folder of manifests that `cli` works on
    #[arg(long, value_name = "FOLDER", default_value = "tests/conformance/cases")]
    manifests: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// The CLI and the npm bin, beside kubeconform, grep, a bare parser and a bare Node
    Cli,
    /// policy.wasm, beside a policy that only parses the request
    Admission,
    /// The editor in Chromium, beside a bare CodeMirror
    Editor,
    /// Large plans, and a tenth of each
    Plan,
    /// Time and memory as each part of a manifest grows
    Scale,
    /// Time and memory on dumps of the largest cluster that Kubernetes supports
    Sizes,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    let parts = if args.parts.is_empty() {
        Part::value_variants()
    } else {
        &args.parts
    };
    for part in parts {
        match part {
            Part::Cli => cli(sh, &args.manifests)?,
            Part::Admission => admission(sh)?,
            Part::Editor => editor(sh)?,
            Part::Plan => core(sh, "plan")?,
            Part::Scale => core(sh, "scale")?,
            Part::Sizes => sizes(sh)?,
        }
    }
    Ok(())
}

fn cli(sh: &Shell, manifests: &Path) -> Result<()> {
    cmd!(
        sh,
        "cargo build --release --package rayward --package parse-only"
    )
    .run()?;
    dist::build(sh, &[dist::Part::Npm], Effort::default())?;
    let package = sh.current_dir().join(npm::TARBALL);
    let options = [
        "--programs".as_ref(),
        "target/release".as_ref(),
        "--manifests".as_ref(),
        manifests,
    ];
    Ok(cmd!(
        sh,
        "cargo run --quiet --package rayward-bench -- --package {package} {options...}"
    )
    .run()?)
}

fn sizes(sh: &Shell) -> Result<()> {
    cmd!(sh, "cargo build --release --package rayward").run()?;
    let script = "tests/bench/sizes/run.js";
    Ok(cmd!(sh, "node {script} target/release/rayward target/dumps").run()?)
}

fn admission(sh: &Shell) -> Result<()> {
    dist::build(sh, &[dist::Part::Policy], Effort::default())?;
    let floor = "target/parse-only-policy.wasm";
    let module = wasm::build(sh, &wasm::PARSE_ONLY_POLICY, Effort::default())?;
    sh.copy_file(module, floor)?;
    wasm::optimise(
        sh,
        floor.as_ref(),
        &wasm::PARSE_ONLY_POLICY,
        Effort::default(),
    )?;
    Ok(cmd!(
        sh,
        "cargo run --profile host --package rayward-bench-admission -- dist/policy.wasm {floor}"
    )
    .run()?)
}

fn editor(sh: &Shell) -> Result<()> {
    dist::build(sh, &[dist::Part::Web], Effort::default())?;
    browsers::provide_chromium(sh)?;
    Ok(cmd!(sh, "node tests/bench/editor/run.js").run()?)
}

fn core(sh: &Shell, bench: &str) -> Result<()> {
    Ok(cmd!(
        sh,
        "cargo bench --profile host --package rayward-core --bench {bench}"
    )
    .run()?)
}
