//! The project's chores. Each one installs what it needs, or names the one thing that is missing.

mod bench;
mod browsers;
mod conformance;
mod dist;
mod job;
mod lint;
mod npm;
mod policy;
mod reference;
mod serve;
mod setup;
mod test;
mod wasm;
mod web;

use clap::Parser;
use xshell::Shell;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure rayward beside its peers
    Bench(bench::Args),
    /// Compare rayward with the real systems, which are started on loopback
    #[command(disable_help_flag = true)]
    Conformance(conformance::Args),
    /// Build what is shipped into dist/
    Dist(dist::Args),
    /// Write the field tables and JSON Schemas in schemas/ anew, from KubeRay's Go module
    Generate,
    /// Check formatting, lints and types in every language
    Lint,
    /// Build the editor and serve it on this machine
    Serve(serve::Args),
    /// Write docs/rules/ anew, from the records of the rules
    Rules,
    /// Run every test that needs no Go and no server
    Test(test::Args),
}

fn main() -> anyhow::Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    match Task::parse() {
        Task::Bench(args) => bench::run(&sh, &args),
        Task::Conformance(args) => conformance::run(&sh, &args),
        Task::Dist(args) => dist::run(&sh, &args),
        Task::Generate => conformance::generate(&sh),
        Task::Lint => lint::run(&sh),
        Task::Serve(args) => serve::run(&sh, &args),
        Task::Rules => reference::write(&sh),
        Task::Test(args) => test::run(&sh, &args),
    }
}
