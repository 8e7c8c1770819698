//! `cargo xtask test`.

use xshell::{Shell, cmd};

pub fn run(sh: &Shell) -> anyhow::Result<()> {
    cmd!(sh, "cargo test --workspace").run()?;
    Ok(())
}
