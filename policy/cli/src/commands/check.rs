//! `rayward check`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayward_core::report::Fixes;
use rayward_core::yaml;

use super::Status;
use crate::check::{Action, Baselines, Options, Repairs, Run, SourceRepairs, try_fixes};
use crate::config::{GateArgs, SettingsArgs};
use crate::host::{Host, READ_LIMIT, Stdin, Stream};
use crate::input::{Clusters, Inputs, Source, is_stdin};
use crate::reports::{Format, Shown, diff};
use crate::repository::{self, Plan, Purpose};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  rayward check cluster.yaml --kuberay 1.7 --scheduler yunikorn
  rayward check deploy/ --format sarif > rayward.sarif
  rayward check deploy/ --cluster cluster-dump.yaml
  rayward check --diff --unsafe-fixes cluster.yaml
  rayward check --baseline rayward-baseline.json --update-baseline
  kustomize build overlays/prod | rayward check -
  kubectl get rayclusters -A -o yaml | rayward check -

To ignore one finding, end its line with `# rayward: ignore[RULE]`. \
Settings can stand in a rayward.yaml.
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
    /// List the infos, which the terminal otherwise only counts
    #[arg(long)]
    infos: bool,
    /// Print only the findings that make the run fail
    #[arg(long, short, conflicts_with = "infos")]
    quiet: bool,
    #[command(flatten)]
    gate: GateArgs,
    /// Apply the safe fixes, then report what is left
    #[arg(long)]
    fix: bool,
    /// Show what --fix would change, and write nothing
    #[arg(long, conflicts_with_all = ["fix", "format", "update_baseline"])]
    diff: bool,
    /// With --fix or --diff, add the fixes that guess what was meant
    #[arg(long)]
    unsafe_fixes: bool,
    /// Succeed even if there is nothing to check
    #[arg(long)]
    allow_empty: bool,
    /// Skip templates and unrelated files even if they are named, as in a directory
    #[arg(long)]
    skip_unrelated: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(host: &dyn Host, args: &Args) -> Result<Status> {
    let run = if args.is_filter() {
        filter(host, args)?
    } else {
        check(host, args, None)?
    };
    report(host, args, &run)?;
    if !run.failures.is_empty() {
        return Ok(Status::CouldNotRun);
    }
    ensure!(
        args.has_checked_enough(&run),
        "{}; `--allow-empty` accepts that",
        why_nothing_is_checked(&run)
    );
    let mut findings = run.findings_by_file();
    let fails = findings.any(|(file, finding)| run.is_failed_by(file, finding));
    Ok(Status::faulty_if(fails))
}

fn why_nothing_is_checked(run: &Run) -> &'static str {
    let has_skipped_ray = run.skipped.iter().any(|file| file.has_signs_of_ray);
    if has_skipped_ray || run.findings().next().is_some() {
        return "no Ray resource could be checked, and the report says what was left out";
    }
    "found no Ray resource or VM cluster file to check"
}

fn check(host: &dyn Host, args: &Args, stdin: Option<&[u8]>) -> Result<Run> {
    let mut clusters = Clusters::default();
    let mut inputs = Inputs::find_with(host, &args.paths, &args.settings, &mut clusters)?;
    // The operator may be in the same stream as its workloads.
    let is_piped = args.paths.iter().any(|path| is_stdin(path));
    let read = match stdin {
        None if is_piped => Some(Source::bytes(host, Path::new("-"))?),
        _ => None,
    };
    let stdin = stdin.or(read.as_deref());
    let Plan {
        units,
        discovery,
        settings,
    } = repository::plan(
        host,
        &mut inputs,
        stdin.map(|it| yaml::decode(it).0).as_deref(),
        &args.settings,
        &mut clusters,
        Purpose::Check,
    )?;
    let settings = &settings;
    let options = Options {
        skip_unrelated: args.skip_unrelated,
        will_repair: args.fix || args.diff,
        stdin,
        chart: &settings.chart_options(),
    };
    let mut run = Run::new(host, inputs, &units, options);
    run.fail_on = args.gate.fail_on;
    let mut baselines = Baselines::open(host, &run, &args.gate)?;
    if let Some(repairs) = args.repairs(host) {
        let mut patched = repairs.apply(host, &mut run, &baselines);
        let mut sources = SourceRepairs {
            repairs,
            units: &units,
            settings,
            clusters: &mut clusters,
        };
        sources.apply(host, &mut run, &baselines, &mut patched);
    }
    run.add_discovery(host, discovery);
    if args.format.has_closing_lines() && !args.quiet {
        run.fix_trial = try_fixes(host, &run, &baselines);
    }
    // A run that missed a file would drop that file's entries.
    if args.gate.update_baseline && run.failures.is_empty() && args.has_checked_enough(&run) {
        baselines.update(host, &run)?;
    }
    baselines.hide(host, &mut run);
    Ok(run)
}

/// `--fix -`. An editor puts the output in place of its buffer, so the text comes back whatever
/// goes wrong.
fn filter(host: &dyn Host, args: &Args) -> Result<Run> {
    let bytes = Source::bytes(host, Path::new("-"))?;
    let run = check(host, args, Some(&bytes));
    let repaired = run
        .as_ref()
        .ok()
        .and_then(|run| run.repaired_stdin.as_ref());
    terminal::print(host, |out| {
        out.write_all(repaired.unwrap_or(&bytes))?;
        // Only the start of a text that is too large to check has been read.
        if bytes.len() == READ_LIMIT {
            io::copy(&mut Stdin(host), out)?;
        }
        Ok(())
    })?;
    run
}

/// Returns the text to a caller of `--fix -` whose other arguments were refused.
pub fn return_text_of_filter(host: &dyn Host, arguments: &[OsString]) -> Result<()> {
    let is_filter = ["check", "--fix", "-"]
        .iter()
        .all(|word| arguments.iter().any(|argument| argument == word));
    if !is_filter || host.is_terminal(Stream::In) {
        return Ok(());
    }
    terminal::print(host, |out| io::copy(&mut Stdin(host), out).map(drop))
}

/// Where standard output is taken by a patch or by a repaired text, the report goes to standard
/// error.
fn report(host: &dyn Host, args: &Args, run: &Run) -> Result<()> {
    if args.diff {
        terminal::print(host, |out| {
            diff::write(out, run, host.is_terminal(Stream::Out))
        })?;
    }
    let is_taken = args.diff || args.is_filter();
    let stream = if is_taken { Stream::Err } else { Stream::Out };
    terminal::print_to(host, stream, |out| {
        args.format.write(out, run, args.shown())
    })
}

impl Args {
    fn repairs(&self, host: &dyn Host) -> Option<Repairs> {
        let which = if self.unsafe_fixes {
            Fixes::All
        } else {
            Fixes::Safe
        };
        if self.diff {
            let action = if host.is_terminal(Stream::Out) {
                Action::Show
            } else {
                Action::Patch
            };
            return Some(Repairs { which, action });
        }
        self.fix.then_some(Repairs {
            which,
            action: Action::Write,
        })
    }

    fn is_filter(&self) -> bool {
        self.fix && self.paths.iter().any(|path| is_stdin(path))
    }

    fn has_checked_enough(&self, run: &Run) -> bool {
        self.allow_empty || run.summary().checked > 0
    }

    fn shown(&self) -> Shown {
        if self.quiet {
            Shown::Failures
        } else if self.infos {
            Shown::All
        } else {
            Shown::Usual
        }
    }
}
