//! `cargo xtask test`.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::wasm::Effort;
use crate::{chromium, dist, reference, setup};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    effort: Effort,
}

/// Builds dist/ and the CLI, which the tests of the doors run, and then runs the Rust and the Node tests.
pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    setup::node_modules(sh)?;
    chromium::provide(sh)?;
    dist::all(sh, args.effort)?;
    cmd!(sh, "cargo build --package rayward").run()?;
    cmd!(sh, "cargo test --workspace").run()?;
    let mut suites = sh.read_dir("tests/e2e")?;
    suites.retain(|file| file.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with(".test")));
    cmd!(sh, "node --test --test-concurrency=1 {suites...}").run()?;
    reference::check(sh)
}
