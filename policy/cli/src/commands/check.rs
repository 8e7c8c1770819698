//! `rayward check`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayward_core::finding::Severity;
use rayward_core::report::Fixes;

use super::Status;
use crate::check::{Baseline, Options, Repairs, Run};
use crate::config::SettingsArgs;
use crate::host::{Host, Stream};
use crate::input::{Inputs, is_stdin};
use crate::reports::{Format, diff};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  rayward check cluster.yaml --kuberay 1.7 --scheduler yunikorn
  rayward check deploy/ --format sarif > rayward.sarif
  rayward check --diff --unsafe-fixes cluster.yaml
  rayward check --baseline rayward-baseline.json --update-baseline
  kustomize build overlays/prod | rayward check -
  kubectl get rayclusters -A -o yaml | rayward check -

To ignore one finding, end its line with `# rayward: ignore[RULE]`. Settings can stand in a rayward.yaml.
Exit status: 0 no errors, 1 errors found, 2 could not run or found nothing to check.";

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
    /// Apply the safe fixes, then report what is left
    #[arg(long)]
    fix: bool,
    /// Show what --fix would change, and write nothing
    #[arg(long, conflicts_with_all = ["fix", "format", "update_baseline"])]
    diff: bool,
    /// With --fix or --diff, add the fixes that guess what was meant
    #[arg(long)]
    unsafe_fixes: bool,
    /// Hide the findings that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record the present findings in the --baseline file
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
    let mut run = Run::new(host, Inputs::find(host, &args.paths, &args.settings)?, args.options());
    let is_whole = run.failures.is_empty();
    let is_enough = args.allow_empty || run.summary().checked > 0;
    match (baseline, &args.baseline) {
        (Some(baseline), _) => baseline.hide(&mut run),
        (None, Some(file)) if is_whole && is_enough => {
            let baseline = Baseline::of(&run);
            baseline.write(host, file)?;
            baseline.hide(&mut run);
        }
        (None, _) => {}
    }
    report(host, args, &run)?;
    if !is_whole {
        return Ok(Status::CouldNotRun);
    }
    ensure!(is_enough, "found no Ray resource or VM cluster file to check; `--allow-empty` accepts that");
    Ok(Status::faulty_if(run.findings().any(|finding| finding.severity >= args.fail_on())))
}

/// Where standard output is taken by a patch or by a repaired text, the report goes to standard error.
fn report(host: &dyn Host, args: &Args, run: &Run) -> Result<()> {
    if args.diff {
        terminal::print(host, |out| diff::write(out, run, host.is_terminal(Stream::Out)))?;
    }
    let is_taken = args.diff || args.fix && args.paths.iter().any(|path| is_stdin(path));
    let stream = if is_taken { Stream::Err } else { Stream::Out };
    terminal::print_to(host, stream, |out| args.format.write(out, run, args.fail_on()))
}

impl Args {
    fn options(&self) -> Options {
        let which = if self.unsafe_fixes { Fixes::All } else { Fixes::Safe };
        let repairs = (self.fix || self.diff).then_some(Repairs { which, write: self.fix });
        Options { skip_unrelated: self.skip_unrelated, repairs }
    }

    fn fail_on(&self) -> Severity {
        match self.fail_on {
            FailOn::Error => Severity::Error,
            FailOn::Warning => Severity::Warning,
        }
    }
}
