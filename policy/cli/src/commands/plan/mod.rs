//! `rayward plan`.

mod autoscale;
mod fleet;
mod gangs;
mod human;
mod nodes;
mod placement;
mod quotas;
mod serve;
mod sizes;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use rayward_core::plan::{self, At, Input, Inputs, Plan};

use super::Status;
use crate::config::{Configs, SettingsArgs};
use crate::host::Host;
use crate::input::{Clusters, Source, is_stdin, read_for_plan};
use crate::repository::{Manifest, Use};
use crate::terminal::{self, Snippets};

const EXAMPLES: &str = "\
Examples:
  rayward plan cluster.yaml
  kubectl get nodes -o yaml | rayward plan cluster.yaml --nodes -
  rayward plan manifests/ --cluster dump.yaml
  rayward plan cluster.yaml --cluster dump.yaml --at max
  rayward plan first.yaml second.yaml --queues queues.yaml --require-fit
  rayward plan cluster.yaml --demands demands.yaml --format json

Not modelled: preemption, volumes, scoring, mutating webhooks.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files and directories in the order in which they would be applied, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Place the pods on these nodes, from `kubectl get nodes -o yaml`; may be repeated
    #[arg(long, value_name = "FILE")]
    nodes: Vec<PathBuf>,
    /// The pods that run there already, from `kubectl get pods -A -o yaml`; may be repeated
    #[arg(long, value_name = "FILE")]
    pods: Vec<PathBuf>,
    /// Hold the gangs against YuniKorn's queues.yaml, or the ConfigMap that holds it
    #[arg(long, value_name = "FILE")]
    queues: Option<PathBuf>,
    /// Put these demands to Ray's autoscaler
    #[arg(long, value_name = "FILE")]
    demands: Option<PathBuf>,
    /// Give the hourly cost by this price list [default: `prices` in rayward.yaml]
    #[arg(long, value_name = "FILE")]
    prices: Option<PathBuf>,
    /// Plan each group at this size
    #[arg(long, default_value = "desired", value_name = "SIZE")]
    at: Size,
    /// Exit with 1 if anything is refused, pending, waiting, rejected or infeasible
    #[arg(long)]
    require_fit: bool,
    /// The form of the output
    #[arg(long, default_value = "human")]
    format: Format,
    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Human,
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Size {
    Min,
    Desired,
    Max,
}

impl From<Size> for At {
    fn from(size: Size) -> Self {
        match size {
            Size::Min => Self::Min,
            Size::Desired => Self::Desired,
            Size::Max => Self::Max,
        }
    }
}

/// The texts that the flags for one sort of side input name.
struct SideSources {
    nodes: Option<Source>,
    pods: Option<Source>,
    queues: Option<Source>,
    demands: Option<Source>,
    prices: Option<Source>,
}

impl SideSources {
    fn read(host: &dyn Host, args: &Args) -> Result<Self> {
        let read = |path: &Option<PathBuf>| {
            let source = path.as_ref().map(|path| Source::read(host, path));
            source.transpose()
        };
        Ok(Self {
            nodes: read_for_plan(host, &args.nodes)?,
            pods: read_for_plan(host, &args.pods)?,
            queues: read(&args.queues)?,
            demands: read(&args.demands)?,
            prices: read_prices(host, args.prices.as_deref(), &args.paths[0], &args.settings)?,
        })
    }

    fn iter(&self) -> impl Iterator<Item = &Source> {
        let all = [
            &self.nodes,
            &self.pods,
            &self.queues,
            &self.demands,
            &self.prices,
        ];
        all.into_iter().flatten()
    }
}

pub fn run(host: &dyn Host, args: &Args) -> Result<Status> {
    ensure_stdin_is_read_once(args)?;
    let manifests = Manifest::load(
        host,
        &args.paths,
        &args.settings,
        &mut Clusters::default(),
        Use::Plan,
    )?;
    let has_workloads = |it: &Manifest| !it.analysis.items.is_empty() || it.analysis.forgotten > 0;
    ensure!(
        manifests.iter().any(has_workloads),
        "{} holds no Ray resource",
        manifests.first().map_or("", |first| &first.source.name)
    );
    let cluster = shared_cluster(&manifests)?;
    let sides = SideSources::read(host, args)?;
    // A plan has one set of settings, those of its first file.
    let first_file = manifests
        .first()
        .map_or(&args.paths[0], |first| &first.path);
    let settings = Configs::new(host, &args.settings)?.settings(first_file)?;

    let cluster_inputs: Vec<_> = cluster.iter().map(as_input).collect();
    let inputs = Inputs {
        nodes: sides.nodes.as_ref().map(as_input),
        pods: sides.pods.as_ref().map(as_input),
        queues: sides.queues.as_ref().map(as_input),
        demands: sides.demands.as_ref().map(as_input),
        cluster: &cluster_inputs,
        at: args.at.into(),
        prices: sides.prices.as_ref().map(as_input),
        is_second_cluster: false,
        cache: None,
    };
    let analyses = manifests.iter().map(|manifest| &manifest.analysis);
    let plan = plan::plan(analyses, &inputs, &settings);
    ensure_flags_have_effect(args, &plan)?;

    terminal::print(host, |out| match args.format {
        Format::Human => human::write(out, &plan),
        Format::Json => out.json(&plan),
    })?;
    let mut is_faulty = plan.has_errors() || (args.require_fit && !plan.fits());
    for manifest in &manifests {
        is_faulty |= manifest.report_errors(host);
    }
    let sources: Vec<_> = sides.iter().chain(cluster).collect();
    report_faults(host, &plan, &sources);
    Ok(Status::faulty_if(is_faulty))
}

/// The price list that a flag names, or else the `rayward.yaml` of `path`.
pub(super) fn read_prices(
    host: &dyn Host,
    flag: Option<&Path>,
    path: &Path,
    settings: &SettingsArgs,
) -> Result<Option<Source>> {
    let file = match flag {
        Some(file) => Some(file.to_owned()),
        None => Configs::new(host, settings)?.prices(path)?,
    };
    file.map(|file| Source::read(host, &file)).transpose()
}

pub(super) fn as_input(source: &Source) -> Input<'_> {
    Input {
        name: &source.name,
        text: &source.text,
    }
}

fn ensure_stdin_is_read_once(args: &Args) -> Result<()> {
    let sides = [&args.queues, &args.demands, &args.prices];
    let paths = args.paths.iter().chain(&args.settings.cluster);
    let paths = paths.chain(&args.nodes).chain(&args.pods);
    let paths = paths.chain(sides.into_iter().flatten());
    ensure!(
        paths.filter(|path| is_stdin(path)).count() <= 1,
        "only one input can come from standard input"
    );
    Ok(())
}

/// What `--cluster` gives shows only once it has been read, so this comes after the plan.
fn ensure_flags_have_effect(args: &Args, plan: &Plan) -> Result<()> {
    // An input with an error has no part in the plan either, and its findings say why.
    if plan.has_errors() {
        return Ok(());
    }
    ensure!(
        args.pods.is_empty() || plan.placement.is_some(),
        "--pods needs --nodes, or Nodes in --cluster"
    );
    ensure!(
        plan.has_verdict() || !args.require_fit,
        "--require-fit needs --nodes, --queues or --demands, which say what must fit, or a \
         --cluster with Nodes, queues or quotas"
    );
    Ok(())
}

/// The texts of the one cluster that all manifests go to. `rayward.yaml` can name several.
fn shared_cluster(manifests: &[Manifest]) -> Result<&[Source]> {
    fn sources(manifest: &Manifest) -> &[Source] {
        manifest
            .cluster
            .as_ref()
            .map_or(&[], |cluster| &cluster.sources)
    }
    let names = |manifest| sources(manifest).iter().map(|source| &source.name);
    let Some((first, others)) = manifests.split_first() else {
        return Ok(&[]);
    };
    for other in others {
        ensure!(
            names(first).eq(names(other)),
            "{} and {} differ in their `cluster`, so plan them apart",
            first.source.name,
            other.source.name
        );
    }
    Ok(sources(first))
}

/// Lists on standard error what is wrong with the side inputs, and what could not be answered.
fn report_faults(host: &dyn Host, plan: &Plan, sources: &[&Source]) {
    terminal::eprint(host, |out| {
        let snippets = Snippets::new(out);
        for finding in &plan.findings {
            let source = sources.iter().find(|source| source.name == finding.file);
            let text = source.map_or("", |source| &source.text);
            writeln!(out, "{}\n", snippets.draw(finding, text))?;
        }
        Ok(())
    });
    for failure in &plan.failures {
        terminal::complain(host, &anyhow!("{failure}"));
    }
}
