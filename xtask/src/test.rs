//! `cargo xtask test`.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::job::Job;
use crate::wasm::Effort;
use crate::{browsers, dist, reference, setup};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    effort: Effort,
}

/// Builds dist/, and then runs the Rust tests and the Node tests, which drive it and the CLI.
pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    setup::node_modules(sh)?;
    browsers::provide_chromium(sh)?;
    browsers::provide_firefox(sh)?;
    let effort = args.effort;
    Job::finish_all([
        Job::start(sh, move |sh| dist::all(sh, effort)),
        Job::start(sh, setup::build_workspace),
    ])?;
    cmd!(sh, "cargo test --workspace").run()?;
    end_to_end(sh)?;
    reference::check(sh, &setup::workspace_program(sh, "rayward")?)
}

/// Node finds every `*.test.js` below the folder that it runs in.
fn end_to_end(sh: &Shell) -> Result<()> {
    let _path = sh.push_env("PATH", setup::path_with_renderers(sh)?);
    let _folder = sh.push_dir("tests/e2e");
    Ok(cmd!(sh, "node --test --test-concurrency=1").run()?)
}
