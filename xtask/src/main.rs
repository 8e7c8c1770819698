//! The project's chores. Each one installs what it needs, or names the one thing that is missing.

mod dist;
mod lint;
mod npm;
mod setup;
mod test;
mod wasm;

use clap::Parser;
use xshell::Shell;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build what is shipped into dist/
    Dist(dist::Args),
    /// Check formatting, lints and types in every language
    Lint,
    /// Run every test that needs no Go and no server
    Test(test::Args),
}

fn main() -> anyhow::Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    match Task::parse() {
        Task::Dist(args) => dist::run(&sh, &args),
        Task::Lint => lint::run(&sh),
        Task::Test(args) => test::run(&sh, &args),
    }
}
