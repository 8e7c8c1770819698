//! `rayward check`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayward_core::finding::Severity;

use super::Status;
use crate::check::{Baseline, Options, Run};
use crate::config::SettingsArgs;
use crate::host::Host;
use crate::input::Inputs;
use crate::reports::Format;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  rayward check cluster.yaml --kuberay 1.7 --scheduler yunikorn
  rayward check deploy/ --format sarif > rayward.sarif
  rayward check --diff --unsafe-fixes cluster.yaml
  rayward check --baseline rayward-baseline.json --update-baseline
  kustomize build overlays/prod | rayward check -
  kubectl get rayclusters -A -o yaml | rayward check -";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files and directories, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// The form of the report
    #[arg(long, default_value = "human")]
    format: Format,
    /// The least severity that makes the exit status 1
    #[arg(long, value_name = "SEVERITY", default_value = "error")]
    fail_on: FailOn,
    /// Hide the findings that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// First write the present findings to the baseline
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
    /// Succeed even if there is nothing to check
    #[arg(long)]
    allow_empty: bool,
    /// Skip templates and unrelated files even if they are named, as in a directory
    #[arg(long)]
    skip_unrelated: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Error,
    Warning,
}

pub fn run(host: &dyn Host, args: &Args) -> Result<Status> {
    let stored = args.baseline.as_ref().filter(|_| !args.update_baseline);
    let baseline = stored.map(|file| Baseline::read(host, file)).transpose()?;
    let inputs = Inputs::find(host, &args.paths, &args.settings)?;
    let mut run = Run::new(host, inputs, Options { skip_unrelated: args.skip_unrelated });
    let is_whole = run.failures.is_empty();
    let is_enough = args.allow_empty || run.totals().checked > 0;
    match (baseline, &args.baseline) {
        (Some(baseline), _) => baseline.hide(&mut run),
        (None, Some(file)) if is_whole && is_enough => {
            let baseline = Baseline::of(&run);
            baseline.write(host, file)?;
            baseline.hide(&mut run);
        }
        (None, _) => {}
    }
    let fail_on = match args.fail_on {
        FailOn::Error => Severity::Error,
        FailOn::Warning => Severity::Warning,
    };
    terminal::print(host, |out| args.format.write(out, &run, fail_on))?;
    if !is_whole {
        return Ok(Status::CouldNotRun);
    }
    ensure!(is_enough, "found no Ray resource or VM cluster file to check; `--allow-empty` accepts that");
    Ok(Status::faulty_if(run.findings().any(|finding| finding.severity >= fail_on)))
}
