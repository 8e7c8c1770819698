//! `cargo xtask dist`.

use anyhow::Result;
use clap::ValueEnum;
use xshell::Shell;

use crate::job::Job;
use crate::wasm::Effort;
use crate::{npm, policy, setup, web};

#[derive(clap::Args)]
pub struct Args {
    /// What to build; everything if none is named
    parts: Vec<Part>,
    #[command(flatten)]
    effort: Effort,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Part {
    /// dist/rayward-*.tgz, the npm package
    Npm,
    /// dist/policy.wasm, the admission policy
    Policy,
    /// dist/web/, the editor
    Web,
}

pub fn run(sh: &Shell, args: &Args) -> Result<()> {
    if args.parts.is_empty() {
        all(sh, args.effort)
    } else {
        build(sh, &args.parts, args.effort)
    }
}

/// Builds every part.
pub fn all(sh: &Shell, effort: Effort) -> Result<()> {
    build(sh, Part::value_variants(), effort)
}

/// Builds these parts side by side, since the last minute of each keeps only one core busy.
pub fn build(sh: &Shell, parts: &[Part], effort: Effort) -> Result<()> {
    sh.create_dir("dist")?;
    // Two jobs must not install the same thing at once.
    setup::wasm_target(sh)?;
    setup::node_modules(sh)?;
    let jobs: Vec<_> = (parts.iter().copied())
        .map(|part| Job::start(sh, move |sh| part.build(sh, effort)))
        .collect();
    Job::finish_all(jobs)
}

impl Part {
    fn build(self, sh: &Shell, effort: Effort) -> Result<()> {
        match self {
            Self::Npm => npm::dist(sh, effort),
            Self::Policy => policy::dist(sh, effort),
            Self::Web => web::dist(sh, effort),
        }
    }
}
