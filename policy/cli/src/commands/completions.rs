//! `rayward completions`.

use std::io::Write;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Args as _, CommandFactory};
use rayward_core::catalog;

use super::{Command, Status, explain};
use crate::host::Host;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  source <(rayward completions bash)
  rayward completions fish > ~/.config/fish/completions/rayward.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

pub fn run(host: &dyn Host, args: &Args) -> Result<Status> {
    // The generator panics if it cannot write, so it never sees the pipe.
    let mut script = Vec::new();
    let mut command = Command::command().mut_subcommand("explain", |it| it.defer(with_rules));
    clap_complete::generate(args.shell, &mut command, "rayward", &mut script);
    terminal::print(host, |out| out.write_all(&script))?;
    Ok(Status::Clean)
}

/// Adds the arguments of `explain`. Only the script lists the rules, since in the help they would
/// bury the rest.
fn with_rules(command: clap::Command) -> clap::Command {
    let rules = PossibleValuesParser::new(catalog::all().map(|rule| rule.name));
    explain::Args::augment_args(command).mut_arg("rule", |rule| rule.value_parser(rules))
}
