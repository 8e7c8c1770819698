//! What `cargo xtask conformance` and `cargo xtask generate` run. Each suite is a subcommand.

use clap::Parser;
use rayward_conformance::generate;

#[derive(Parser)]
#[command(bin_name = "cargo xtask conformance")]
enum Command {
    /// Write schemas/fields.json from KubeRay's CRDs and Go types
    #[command(hide = true)]
    FieldTables,
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::FieldTables => generate::fields::write(),
    }
}
