//! `cargo xtask bench`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::ValueEnum;
use xshell::{Shell, cmd};

use crate::npm;
use crate::wasm::Effort;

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
    /// The CLI and the npm bin, beside kubeconform, a bare parser and a bare Node
    Cli,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    let parts = if args.parts.is_empty() { Part::value_variants() } else { &args.parts };
    parts.iter().try_for_each(|part| match part {
        Part::Cli => cli(sh, &args.manifests),
    })
}

fn cli(sh: &Shell, manifests: &Path) -> Result<()> {
    cmd!(sh, "cargo build --release --package rayward --package parse-only").run()?;
    npm::dist(sh, Effort::default())?;
    let package = sh.current_dir().join(concat!("dist/rayward-", env!("CARGO_PKG_VERSION"), ".tgz"));
    let options = ["--programs".as_ref(), "target/release".as_ref(), "--manifests".as_ref(), manifests];
    Ok(cmd!(sh, "cargo run --quiet --package rayward-bench -- --package {package} {options...}").run()?)
}
