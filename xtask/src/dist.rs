//! `cargo xtask dist`.

use anyhow::Result;
use clap::ValueEnum;
use xshell::Shell;

use crate::wasm::Effort;

#[derive(clap::Args)]
pub struct Args {
    /// What to build; everything if none is named
    parts: Vec<Part>,
    #[command(flatten)]
    effort: Effort,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// dist/rayward-*.tgz, the npm package
    Npm,
    /// dist/policy.wasm, the admission policy
    Policy,
    /// dist/web/, the editor
    Web,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    if args.parts.is_empty() { all(sh, args.effort) } else { build(sh, &args.parts, args.effort) }
}

/// Builds every part.
pub fn all(sh: &Shell, effort: Effort) -> Result<()> {
    build(sh, Part::value_variants(), effort)
}

fn build(sh: &Shell, parts: &[Part], effort: Effort) -> Result<()> {
    sh.create_dir("dist")?;
    parts.iter().try_for_each(|part| match part {
        Part::Npm => crate::npm::dist(sh, effort),
        Part::Policy => crate::policy::dist(sh, effort),
        Part::Web => crate::web::dist(sh, effort),
    })
}
