//! The command line, and one file per subcommand.

mod check;
mod completions;
mod diff;
mod explain;
mod init;
mod lsp;
mod plan;
mod render;

use std::ffi::OsString;
use std::io::Write;

use anyhow::Result;
use clap::Parser;
use clap::error::{ContextKind, ContextValue};

use crate::host::{Host, Stream};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  rayward check cluster.yaml            Find its faults
  rayward check --fix .                 Check a directory, and repair what is clear
  helm template . | rayward check -     Check what a chart renders
  rayward render cluster.yaml           Show the Pods that KubeRay will make
  rayward plan a.yaml --nodes n.yaml    See whether they get nodes
  rayward explain min-above-max         Read about a rule

Exit status: 0 no errors, 1 errors found, 2 could not run.";

/// Know what a Ray cluster will do before you apply it
#[derive(Parser)]
#[command(name = "rayward", bin_name = "rayward", version, after_help = EXAMPLES)]
// Only the flags of the subcommand that runs are built. A doc comment on one of their structs would
// then replace the first line of its help, so those have none.
#[command(defer = true)]
enum Command {
    /// Find the faults in manifests and VM cluster files
    Check(check::Args),
    /// Show what KubeRay will make of a manifest
    Render(render::Args),
    /// Show whether the pods get nodes, the gang starts, and what the autoscaler adds
    Plan(plan::Args),
    /// Write a rayward.yaml from the files that install the operator
    Init(init::Args),
    /// Show what an edit will do to the running cluster
    Diff(diff::Args),
    /// Describe a rule, or list them all
    Explain(explain::Args),
    /// Serve an editor over the Language Server Protocol
    Lsp(lsp::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// How a command ended. The numbers are the exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Clean = 0,
    Faulty = 1,
    CouldNotRun = 2,
}

impl Status {
    fn faulty_if(faulty: bool) -> Self {
        if faulty { Self::Faulty } else { Self::Clean }
    }
}

/// Runs the command with the arguments that follow its name, and returns the exit status.
pub fn run(host: &dyn Host, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments: Vec<_> = std::iter::once("rayward".into()).chain(arguments).collect();
    let ended = match Command::try_parse_from(&arguments) {
        Ok(Command::Check(args)) => check::run(host, &args),
        Ok(Command::Render(args)) => render::run(host, &args),
        Ok(Command::Plan(args)) => plan::run(host, &args),
        Ok(Command::Init(args)) => init::run(host, &args),
        Ok(Command::Diff(args)) => diff::run(host, &args),
        Ok(Command::Explain(args)) => explain::run(host, &args),
        Ok(Command::Lsp(args)) => lsp::run(host, &args),
        Ok(Command::Completions(args)) => completions::run(host, &args),
        Err(usage) if usage.use_stderr() => {
            let usage = with_printable_arguments(&arguments).unwrap_or(usage);
            let returned = check::return_text_of_filter(host, &arguments);
            let shown = show_usage(host, &with_tip(host, usage));
            returned.and(shown)
        }
        Err(help) => show_usage(host, &help),
    };
    match ended {
        Ok(status) => status as u8,
        Err(error) => {
            terminal::complain(host, &error);
            Status::CouldNotRun as u8
        }
    }
}

/// The same complaint in words that are safe to print. clap repeats a bad argument, which may be
/// any file's name.
fn with_printable_arguments(arguments: &[OsString]) -> Option<clap::Error> {
    let printable = arguments
        .iter()
        .map(|argument| terminal::printable(&argument.to_string_lossy()));
    Command::try_parse_from(printable).err()
}

/// Tells a user who gave a path, but no command, what to type.
fn with_tip(host: &dyn Host, mut usage: clap::Error) -> clap::Error {
    if let Some(ContextValue::String(word)) = usage.get(ContextKind::InvalidSubcommand)
        && host.kind(word.as_ref()).is_ok()
        && let Ok(path) = shlex::try_quote(word)
    {
        let tip = format!(
            "to check it, run `rayward check {}`",
            terminal::printable(&path)
        );
        usage.insert(
            ContextKind::Suggested,
            ContextValue::StyledStrs(vec![tip.into()]),
        );
    }
    usage
}

/// Shows the help, the version, or what is wrong with the arguments.
fn show_usage(host: &dyn Host, usage: &clap::Error) -> Result<Status> {
    let (stream, status) = if usage.use_stderr() {
        (Stream::Err, Status::CouldNotRun)
    } else {
        (Stream::Out, Status::Clean)
    };
    let text = usage.render();
    terminal::print_to(host, stream, |out| {
        if out.is_styled() {
            write!(out, "{}", text.ansi())
        } else {
            write!(out, "{text}")
        }
    })?;
    Ok(status)
}
