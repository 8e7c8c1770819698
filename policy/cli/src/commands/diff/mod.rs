//! `rayward diff`.
//!
//! `load` reads each side, the old one perhaps from a git `revision` or a large `dump`, but for the
//! directories that are `untouched`. `answer` has the core compare them, and `human` and `markdown`
//! write the result.

mod answer;
mod directory;
mod dump;
mod human;
mod load;
mod markdown;
mod revision;
mod side;
mod untouched;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::slice;

use anyhow::{Context, Result, bail, ensure};
use rayward_core::diff::{self, Costs};
use rayward_core::finding::quote;
use rayward_core::settings::KubeRayVersion;

use self::answer::{Answer, Options};
use self::directory::Analysed;
use self::dump::Wanted;
use self::load::{Layout, Request, Shared, add_counterparts, add_faults_of_lost_units, list};
use self::revision::Revision;
use self::side::Side;
use super::Status;
use super::plan::{as_input, read_prices};
use crate::config::SettingsArgs;
use crate::host::{self, Host};
use crate::input::{Clusters, is_stdin};
use crate::terminal;

const USAGE: &str = "rayward diff [OPTIONS] OLD NEW
       rayward diff [OPTIONS] --base REV [PATH]...";

const EXAMPLES: &str = "\
Examples:
  rayward diff old.yaml new.yaml
  kubectl get rayservice chat -o yaml | rayward diff - chat.yaml
  rayward diff --base HEAD
  rayward diff --base origin/main deploy/ --format markdown --fail-on restart
  rayward diff deploy/ deploy/ --from-kuberay 1.6 --kuberay 1.8

Exit status: 0 the edit is applied, 1 it is refused, brings an error or reaches --fail-on, \
2 could not run.";

#[derive(clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub struct Args {
    /// OLD and NEW: files, directories, or - for standard input. With --base, what to compare
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Compare the working tree with this git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The operator's version under which OLD runs, if it is upgraded to that of --kuberay
    #[arg(long, value_name = "VERSION")]
    from_kuberay: Option<KubeRayVersion>,
    /// Give the change in hourly cost by this price list [default: `prices` in rayward.yaml]
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// The form of the output
    #[arg(long, default_value = "human")]
    format: Format,
    /// The mildest outcome that makes the exit status 1
    #[arg(long, value_name = "OUTCOME", default_value = "refused")]
    fail_on: FailOn,
    /// Succeed even if neither side has a Ray resource
    #[arg(long)]
    allow_empty: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
    Markdown,
}

/// Each level takes in those before it.
#[derive(Clone, Copy, clap::ValueEnum)]
enum FailOn {
    Refused,
    Restart,
    Stale,
}

struct Sides {
    old: Side,
    new: Side,
}

pub fn run(host: &dyn Host, args: &Args) -> Result<Status> {
    let mut shared = Shared {
        settings: args.settings.clone(),
        clusters: Clusters::default(),
    };
    let is_upgrade = args.from_kuberay.is_some();
    let options = Options {
        of_core: diff::Options {
            now: host.now(),
            is_upgrade,
        },
        excuses_old_refusals: args.base.is_some() && !is_upgrade,
    };
    let new_path = args.paths.last().map_or(Path::new("."), PathBuf::as_path);
    ensure_one_piped(args)?;
    let prices = read_prices(host, args.prices.as_deref(), new_path, &args.settings)?;
    // The cost is that of all resources, so it needs the trees of all.
    let settling = prices.is_none().then_some(options);
    let Sides { mut old, mut new } = match &args.base {
        Some(revision) => load_with_base(host, args, revision, &mut shared, settling)?,
        None => load_two(host, args, &mut shared, settling)?,
    };
    let not_compared = side::align(&mut old, &mut new);
    let mut answer = Answer::new(host, &old, &new, options, not_compared);
    answer.add_settled(&mut new);
    if let Some(prices) = prices {
        let costs = Costs::new(as_input(&prices), &old.checked(), &new.checked());
        answer.cost = Some(costs.map_err(anyhow::Error::msg)?);
    }

    terminal::print(host, |out| match args.format {
        Format::Human => human::write(out, &answer, &old, &new),
        Format::Json => out.json(&answer),
        Format::Markdown => out.write_all(markdown::comment(&answer).as_bytes()),
    })?;
    // A commit that cannot be read was never applied, and the edit may well be its repair.
    ensure!(
        answer.unreadable.is_empty() || args.base.is_some(),
        "OLD cannot be read in full, so the answer may be wrong"
    );
    let fails = answer.fails(args.fail_on);
    ensure!(
        fails || args.allow_empty || !answer.changes.is_empty(),
        "found no Ray resource to compare; `--allow-empty` accepts that"
    );
    Ok(Status::faulty_if(fails))
}

fn ensure_one_piped(args: &Args) -> Result<()> {
    let paths = args
        .paths
        .iter()
        .chain(&args.settings.cluster)
        .chain(&args.prices);
    ensure!(
        paths.filter(|path| is_stdin(path)).count() <= 1,
        "only one input can come from standard input"
    );
    Ok(())
}

/// Untouched directories are settled first, if `settling` says under which options. It says none
/// with a price list.
fn load_two(
    host: &dyn Host,
    args: &Args,
    shared: &mut Shared,
    settling: Option<Options>,
) -> Result<Sides> {
    let [old, new] = &args.paths[..] else {
        bail!("give two paths, OLD and NEW, or a git revision with `--base`");
    };
    let new_request = Request {
        host,
        paths: slice::from_ref(new),
        layout: Layout::Apart,
        kuberay: None,
        takes_dump: false,
    };
    let old_request = Request {
        paths: slice::from_ref(old),
        kuberay: args.from_kuberay,
        takes_dump: true,
        ..new_request
    };
    let mut new = list(&new_request, shared)?;
    let mut old = list(&old_request, shared)?;
    if let Some(options) = settling {
        untouched::settle(&mut old, &mut new, options);
    }
    let mut analysed = Analysed::default();
    let mut new = new.load(&mut analysed)?;
    let dump = old.dump.take();
    let mut old = old.load(&mut analysed)?;
    if let Some(dump) = dump {
        let is_priced = settling.is_none();
        dump.add_to(&mut old, &Wanted::new(&new, is_priced))?;
    }
    add_counterparts(&old_request, &mut old, &new)?;
    add_counterparts(&new_request, &mut new, &old)?;
    Ok(Sides { old, new })
}

fn load_with_base(
    host: &dyn Host,
    args: &Args,
    name: &str,
    shared: &mut Shared,
    settling: Option<Options>,
) -> Result<Sides> {
    ensure!(
        !args.paths.iter().any(|path| is_stdin(path)),
        "`--base` compares files, so it does not take standard input"
    );
    let here = [PathBuf::from(".")];
    let paths = if args.paths.is_empty() {
        &here[..]
    } else {
        &args.paths
    };
    let revision = Revision::open(host, name, paths, args.settings.config.as_deref())?;
    for submodule in revision.submodules() {
        let path = host::slashed(&submodule);
        let note = format!("{path} is a submodule, which both sides have as it is now");
        terminal::note(host, &note);
    }

    // A path that one side lacks has been added or removed.
    let mut old_paths = Vec::new();
    let mut new_paths = Vec::new();
    for path in paths {
        let was_there = revision.kind(path).is_ok();
        if was_there {
            old_paths.push(path.clone());
        }
        match host.kind(path) {
            Ok(_) => new_paths.push(path.clone()),
            Err(error) if was_there && error.kind() == std::io::ErrorKind::NotFound => {}
            Err(error) => return Err(host::failure("read", path, &error)),
        }
    }
    let new_request = Request {
        host,
        paths: &new_paths,
        layout: Layout::InPlace,
        kuberay: None,
        takes_dump: false,
    };
    let old_request = Request {
        host: &revision,
        paths: &old_paths,
        kuberay: args.from_kuberay,
        ..new_request
    };
    let mut new = list(&new_request, shared)?;
    let mut old = list(&old_request, shared);
    if let (Ok(old), Some(options)) = (&mut old, settling) {
        untouched::settle(old, &mut new, options);
    }
    let mut analysed = Analysed::default();
    let mut new = new.load(&mut analysed)?;
    let old = old.and_then(|old| old.load(&mut analysed));
    let old = revision.ensure_complete().and(old);
    let mut old = old.with_context(|| format!("in revision {}", quote(name)))?;
    add_faults_of_lost_units(&new_request, &old, &mut new)?;
    add_counterparts(&old_request, &mut old, &new)?;
    add_counterparts(&new_request, &mut new, &old)?;
    Ok(Sides { old, new })
}
