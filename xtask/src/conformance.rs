//! `cargo xtask conformance` and `cargo xtask generate`. Both are the work of the crate in tests/conformance.

use xshell::{Shell, cmd};

#[derive(clap::Args)]
pub struct Args {
    /// A suite and its options; `--help` lists them
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

pub fn run(sh: &Shell, Args { words }: &Args) -> anyhow::Result<()> {
    Ok(cmd!(sh, "cargo run --quiet --package rayward-conformance -- {words...}").run()?)
}

pub fn generate(sh: &Shell) -> anyhow::Result<()> {
    run(sh, &Args { words: vec!["field-tables".into()] })
}
