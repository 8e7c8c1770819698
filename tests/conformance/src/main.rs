//! What `cargo xtask conformance` and `cargo xtask generate` run. Each suite is a subcommand.

use anyhow::Result;
use clap::{Parser, Subcommand};
use rayward_conformance::{generate, kuberay};

/// Compare rayward with the real systems, which are started on loopback. Without a suite, all of them run
#[derive(Parser)]
#[command(bin_name = "cargo xtask conformance")]
struct Cli {
    /// Make a short pass, as CI does
    #[arg(long, global = true)]
    quick: bool,
    #[command(subcommand)]
    suite: Option<Suite>,
}

#[derive(Subcommand)]
enum Suite {
    /// Compare verdicts and objects with the API server's and KubeRay's, on the recorded cases
    Kuberay(kuberay::Args),
    /// Write schemas/fields.json from KubeRay's CRDs and Go types
    #[command(hide = true)]
    FieldTables,
}

impl Suite {
    /// What runs when no suite is named.
    fn all() -> Vec<Self> {
        vec![Self::Kuberay(kuberay::Args::default())]
    }

    fn run(&self, quick: bool) -> Result<()> {
        match self {
            Self::Kuberay(args) => kuberay::run(args, quick),
            Self::FieldTables => generate::fields::write(),
        }
    }
}

fn main() -> Result<()> {
    let Cli { quick, suite } = Cli::parse();
    suite.map_or_else(Suite::all, |suite| vec![suite]).iter().try_for_each(|suite| suite.run(quick))
}
