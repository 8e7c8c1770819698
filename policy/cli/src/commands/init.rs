//! `rayward init`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayward_core::operator::{self, Found};
use rayward_core::sources::operator::{Fact, Key, kubernetes_of_nodes};
use rayward_core::{Settings, yaml};

use super::Status;
use crate::config::{FILE_NAME, SettingsArgs};
use crate::host::{self, Host};
use crate::input::{Clusters, Excerpts, Inputs, Opened, Texts, is_stdin};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  rayward init
  kubectl get deployments,configmaps,nodes -A -o yaml | rayward init -

It writes rayward.yaml into the current directory, and never over one that is there.";

/// The settings that every project should have, each with an example and what it is.
#[rustfmt::skip]
const WANTED: [(Key, &str, &str); 4] = [
    (Key::KubeRay, "\"1.8\"", "The operator's version"),
    (Key::Kubernetes, "\"1.34\"", "The cluster's version"),
    (Key::Scheduler, "none", "The operator's batch scheduler"),
    (Key::FeatureGates, "{}", "The operator's gates that differ from its defaults"),
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files and directories that install the operator, dumps of the cluster, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
}

pub fn run(host: &dyn Host, args: &Args) -> Result<Status> {
    let here = Path::new(".");
    // A listing also shows a link that leads nowhere.
    let entries = (host.list(here)).map_err(|error| host::failure("read", here, &error))?;
    ensure!(
        entries.iter().all(|(name, _)| name != FILE_NAME),
        "{FILE_NAME} exists already; to start anew, move it away first"
    );
    let settings = SettingsArgs::default();
    let inputs = Inputs::find_with(host, &args.paths, &settings, &mut Clusters::default())?;
    let inputs = inputs.or_failure()?;
    let mut files = Vec::new();
    let mut piped = None;
    let mut excerpts = Vec::new();
    for input in inputs.files.iter().filter(|it| it.may_be_applied()) {
        // It can be read only once.
        ensure!(
            !input.is_stream || is_stdin(&input.path),
            "{} is a pipe; give it as `-`",
            input.name()
        );
        match Opened::new(host, &input.path) {
            Ok(Opened::Large(large)) => excerpts.extend(Excerpts::with_newest_node(large)?.0),
            Ok(Opened::Whole(source)) => {
                files.push(input);
                if input.is_stream {
                    piped = Some(source.text);
                }
            }
            Err(failure) if input.named => return Err(failure),
            Err(_) => {}
        }
    }
    let texts = Texts {
        host,
        files,
        piped: piped.as_deref(),
        excerpts: &excerpts,
    };
    let mut evidence = texts.evidence();
    let nodes = texts.matching(|_, text| text.contains("kubeletVersion"));
    evidence.facts.extend(kubernetes_of_nodes(&nodes));
    let facts = operator::complete(&mut Settings::default(), &evidence.facts);
    host::rewrite(
        host,
        Path::new(FILE_NAME),
        None,
        settings_file(&facts).as_bytes(),
    )?;

    let rivals: Vec<_> = evidence.rivals.iter().map(operator::position).collect();
    terminal::print(host, |out| {
        for line in summary(&facts, &rivals) {
            writeln!(out, "{}", terminal::printable(&line))?;
        }
        Ok(())
    })?;
    Ok(Status::Clean)
}

fn settings_file(facts: &[&Fact]) -> String {
    let mut text =
        "# Settings for rayward. Its flags mirror them: see `rayward check --help`.\n".to_owned();
    for (key, example, meaning) in WANTED {
        text += &match facts.iter().find(|fact| fact.key == key) {
            Some(fact) => {
                let value = yaml::write_flow(&fact.value);
                format!("\n# {meaning}, from {}\n{key}: {value}\n", origin(fact))
            }
            None => format!("\n# {meaning}: not found\n# {key}: {example}\n"),
        };
    }
    let mut options = String::new();
    let mut left_out = String::new();
    for fact in facts {
        let (Key::Option(name), Some(found)) = (fact.key, Found::new(fact)) else {
            continue;
        };
        match found.text {
            Some(value) => options += &format!("  # From {}\n  {name}: {value}\n", origin(fact)),
            // This file will be committed, and the value may come from a dump of the cluster.
            None => {
                let origin = origin(fact);
                left_out += &format!("\n# {} may hold secrets: copy it from {origin}\n", fact.key);
            }
        }
    }
    if !options.is_empty() {
        text += &format!("\noperator:\n{options}");
    }
    text + &left_out
}

/// Where a fact is from, on one line whatever the file is called.
fn origin(fact: &Fact) -> String {
    let position = operator::position(&fact.spot);
    position.replace(
        |c: char| c.is_control() || (c.is_whitespace() && c != ' '),
        "?",
    )
}

fn summary(facts: &[&Fact], rivals: &[String]) -> Vec<String> {
    let mut lines = vec![format!("Wrote {FILE_NAME}.")];
    let found = facts.iter().filter_map(|fact| Found::new(fact));
    lines.extend(found.map(|found| format!("Found {found}.")));
    if !rivals.is_empty() {
        let rivals = rivals.join(", ");
        lines.push(format!(
            "The operators at {rivals} differ: name the files of one."
        ));
    }
    let keys = WANTED.iter().map(|(key, ..)| *key);
    let missing = keys.filter(|key| facts.iter().all(|fact| fact.key != *key));
    let missing: Vec<_> = missing.map(|key| key.to_string()).collect();
    if !missing.is_empty() {
        lines.push(format!(
            "Not found, so left as comments: {}.",
            missing.join(", ")
        ));
    }
    lines
}
