//! The suite that runs the rules' examples on a real Ray.

pub mod proof;
mod sandbox;
pub mod scene;

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};
use proof::{Recording, Trial};
use rayward_core::Settings;
use sandbox::Run;
use scene::Scene;
use serde_json::json;
use xshell::Shell;

use crate::{evidence, python, tools};

/// The suite's options.
#[derive(clap::Args)]
pub struct Args {
    /// Run only the examples of this rule; may be repeated
    #[arg(long, value_name = "RULE")]
    only: Vec<String>,
    /// Run only the examples that the recording does not bear out
    #[arg(long)]
    new: bool,
    /// Write the answers to running/recorded.jsonl
    #[arg(long)]
    record: bool,
    /// Instead, measure the memory of a head with this release of Ray; may be repeated
    #[arg(long, value_name = "RELEASE", conflicts_with_all = ["only", "new", "record"])]
    memory: Vec<String>,
}

/// Fails unless Ray does with each example what the rule's page says.
pub fn run(args: &Args) -> Result<()> {
    if !args.memory.is_empty() {
        return measure_memory(&args.memory);
    }
    let trials = proof::trials()?;
    for rule in &args.only {
        ensure!(
            trials.iter().any(|trial| trial.rule == rule),
            "`{rule}` has no proof"
        );
    }
    let mut recording = Recording::load(&trials)?;
    let is_wanted = |trial: &&Trial| {
        let is_named = args.only.is_empty() || args.only.iter().any(|rule| rule == trial.rule);
        is_named && (!args.new || recording.complaint(trial).is_some())
    };
    let wanted: Vec<_> = trials.iter().filter(is_wanted).collect();
    let groups = by_scene(&wanted);
    let runs: Vec<_> = groups.iter().map(|group| run_for(group)).collect();

    let mut failures = 0;
    sandbox::observe(&runs, |index, outcome| {
        for trial in &groups[index] {
            recording.set(trial, &outcome.answers);
            let complaint = recording.complaint(trial);
            failures += usize::from(complaint.is_some());
            let verdict = complaint.as_deref().unwrap_or("as expected");
            println!("{} ({}): {verdict}", trial.name, outcome.pods.join(", "));
        }
        if args.record {
            recording.save()?;
        }
        Ok(())
    })?;
    if args.record {
        evidence::write()?;
    }
    let (total, logs) = (wanted.len(), sandbox::work_folder()?);
    println!(
        "running: {} of {total} examples go as their pages say",
        total - failures
    );
    ensure!(failures == 0, "the Pods' logs are in {}", logs.display());
    Ok(())
}

/// The trials with the same scene together. Scenes with the same head follow each other, so that
/// it is started once.
fn by_scene<'a>(trials: &[&'a Trial]) -> Vec<Vec<&'a Trial>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &trial in trials {
        let scene = &trial.scene;
        let key = [json!(scene.head), json!(scene.workers), json!(scene)].map(|it| it.to_string());
        groups.entry(key).or_default().push(trial);
    }
    groups.into_values().collect()
}

fn run_for<'a>(group: &[&'a Trial]) -> Run<'a> {
    let questions = group.iter().flat_map(|trial| trial.expected.keys());
    Run {
        scene: &group[0].scene,
        questions: questions.map(String::as_str).collect(),
    }
}

fn measure_memory(releases: &[String]) -> Result<()> {
    // Ray's images have pandas and Arrow, and its processes import them where they find them.
    let sh = Shell::new()?;
    for release in releases {
        let environment = python::environment_with(&sh, release, None)?;
        python::install_ray(&sh, &environment, release, "default,serve,data")?;
    }
    let manifest = fs::read_to_string(tools::project("tests/conformance/running/memory.yaml"))?;
    let scenes = releases
        .iter()
        .map(|release| Scene::of(&manifest.replace("RELEASE", release), &Settings::default()))
        .collect::<Result<Vec<_>>>()?;
    let questions = [
        "head's memory at rest",
        "worker",
        "applications",
        "head's memory with Serve",
    ];
    let runs: Vec<_> = scenes
        .iter()
        .map(|scene| Run {
            scene,
            questions: questions.into(),
        })
        .collect();
    sandbox::observe(&runs, |index, outcome| {
        println!("Ray {}: {:?}", releases[index], outcome.answers);
        Ok(())
    })
}
