//! `rayward render`.

mod human;
mod vm;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use rayward_core::report::List;
use rayward_core::{Analysis, yaml};

use super::Status;
use crate::config::SettingsArgs;
use crate::host::Host;
use crate::input::Clusters;
use crate::repository::{Manifest, Use};
use crate::terminal::{self, Output};

const EXAMPLES: &str = "\
Examples:
  rayward render cluster.yaml --scheduler yunikorn
  rayward render job.yaml --format yaml | kube-linter lint -
  rayward render values.yaml values-prod.yaml --chart 1.7
  rayward render cluster.yaml --format json --all";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files and directories, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The form of the output
    #[arg(long, default_value = "human")]
    format: Format,
    /// In YAML or JSON, give every Pod that would be created now, instead of one per group
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A summary of each group
    Human,
    /// The objects, as a stream of documents
    Yaml,
    /// The objects, as a Kubernetes List
    Json,
}

pub fn run(host: &dyn Host, args: &Args) -> Result<Status> {
    let mut manifests = Manifest::load(
        host,
        &args.paths,
        &args.settings,
        &mut Clusters::default(),
        Use::Render,
    )?;

    // The output is one list, so it borrows the items of all files. Each gets its own back, since
    // its errors are shown with its text.
    let mut all = Analysis::default();
    let mut item_counts = Vec::new();
    for manifest in &mut manifests {
        item_counts.push(manifest.analysis.items.len());
        all.chart_objects
            .append(&mut manifest.analysis.chart_objects);
        all.items.append(&mut manifest.analysis.items);
    }
    terminal::print(host, |out| write(out, &all, args))?;

    let mut items = all.items.into_iter();
    let mut has_errors = false;
    for (manifest, count) in manifests.iter_mut().zip(item_counts) {
        manifest.analysis.items.extend(items.by_ref().take(count));
        has_errors |= manifest.report_errors(host);
    }
    Ok(Status::faulty_if(has_errors))
}

fn write(out: &mut Output, analysis: &Analysis, args: &Args) -> io::Result<()> {
    let list = List {
        analysis,
        all: args.all,
    };
    match args.format {
        Format::Human => {
            human::write(out, analysis)?;
            vm::write(out, analysis)
        }
        Format::Yaml => {
            for item in list.items() {
                write!(out, "---\n{}", yaml::write(&item))?;
            }
            vm::write_documents(out, analysis)
        }
        Format::Json => out.json(&list),
    }
}
