//! Puts generated RayServices to the code of Serve's controller and to the autoscaler's scheduler,
//! and compares their replicas and bundles with the plan's.

mod scenario;

use anyhow::{Result, ensure};
use rayward_core::plan::{Inputs, plan};
use rayward_core::{Settings, analyze};
use serde_json::{Value as Json, json};

use crate::python::{self, RAY};
use crate::tools;

const RECORDING: &str = "tests/conformance/src/serve/recorded.jsonl";
const SCENARIOS: u64 = 100;
/// What Serve's own code decides about a deployment.
const SHAPE: [&str; 5] = [
    "minReplicas",
    "maxReplicas",
    "bundles",
    "strategy",
    "gangSize",
];
/// The rules that say that a minimum, or a first replica, can never run.
const SHORTAGES: [&str; 3] = [
    "accelerator-type-mismatch",
    "demand-fits-no-pod",
    "replicas-exceed-cluster",
];

/// Which scenarios to try.
#[derive(clap::Args, Default)]
pub struct Args {
    /// The seed of the first scenario; each next one takes the next number
    #[arg(long, default_value_t, conflicts_with = "record")]
    seed: u64,
    /// Write Ray's answers to the recording, which --quick replays
    #[arg(long)]
    record: bool,
}

/// Fails unless every deployment agrees, and no warning is about replicas that Ray places.
pub fn run(args: &Args, quick: bool) -> Result<()> {
    let first = if quick { 0 } else { args.seed };
    let seeds = first..first + SCENARIOS;
    let services: Vec<_> = seeds.clone().map(scenario::service).collect();
    let answers = if quick {
        let recording = std::fs::read_to_string(tools::project(RECORDING))?;
        let answers = recording.lines().map(serde_json::from_str);
        answers.collect::<Result<Vec<Json>, _>>()?
    } else {
        python::ask("serve_replicas.py", &services)?
    };
    ensure!(
        answers.len() == services.len(),
        "Ray has not answered every scenario"
    );
    if args.record {
        let lines: String = answers.iter().map(|answer| format!("{answer}\n")).collect();
        std::fs::write(tools::project(RECORDING), lines)?;
    }

    let mut tally = Tally::default();
    for ((seed, service), real) in seeds.zip(&services).zip(&answers) {
        tally.compare(seed, service, real);
    }
    println!(
        "serve: of {SCENARIOS} configs, {} agree with Ray {RAY} on replicas and bundles, and {} on \
         how many fit. Of {} that Ray never places, {} get a warning; {} others do",
        tally.same_shapes, tally.same_fits, tally.starved, tally.warned, tally.false_alarms
    );
    ensure!(
        tally.same_shapes == SCENARIOS,
        "the deployments differ from Serve's"
    );
    ensure!(
        tally.same_fits == SCENARIOS,
        "the plan differs from Ray's scheduler"
    );
    ensure!(
        tally.false_alarms == 0,
        "a warning is about replicas that Ray places"
    );
    Ok(())
}

/// Numbers of scenarios.
#[derive(Default)]
struct Tally {
    same_shapes: u64,
    same_fits: u64,
    /// Those in which Ray does not place a minimum, or a first replica.
    starved: u64,
    /// Those of them that get a warning.
    warned: u64,
    false_alarms: u64,
}

impl Tally {
    fn compare(&mut self, seed: u64, service: &Json, real: &Json) {
        let settings = Settings::default();
        let analysis = analyze(&service.to_string(), &settings);
        let planned = json!(
            plan([&analysis], &Inputs::default(), &settings)
                .serve
                .first()
        );
        let agrees_on = |keys: &[&str]| only(&planned, keys) == only(real, keys);
        let is_same_shape = agrees_on(&SHAPE);
        let is_same_fit = agrees_on(&["replicasThatFit"]);

        let has_finding = |rule: &str| analysis.findings().any(|finding| finding.rule.name == rule);
        let is_short = SHORTAGES.into_iter().any(has_finding);
        let is_warned = is_short || has_finding("group-never-grows");
        let deployments = || real.as_object().into_iter().flat_map(|all| all.values());
        let is_starved = deployments().any(is_starved);
        // A group that cannot grow is also a fault where it only keeps a maximum out of reach.
        let is_capped = deployments().any(|each| each["replicasThatFit"] != each["maxReplicas"]);
        let is_false_alarm = !is_starved && (is_short || (is_warned && !is_capped));

        self.same_shapes += u64::from(is_same_shape);
        self.same_fits += u64::from(is_same_fit);
        self.starved += u64::from(is_starved);
        self.warned += u64::from(is_starved && is_warned);
        self.false_alarms += u64::from(is_false_alarm);
        if !is_same_shape || !is_same_fit || is_false_alarm || (is_starved && !is_warned) {
            println!("seed {seed}\n  input:   {service}\n  Ray:     {real}\n  rayward: {planned}");
        }
    }
}

fn is_starved(deployment: &Json) -> bool {
    let number = |key: &str| deployment[key].as_i64().unwrap_or(1);
    let gang = number("gangSize");
    let needed = number("minReplicas").max(gang.min(number("maxReplicas")));
    needed - number("replicasThatFit") >= gang
}

/// Deployments with just these keys.
fn only(deployments: &Json, keys: &[&str]) -> Json {
    let mut kept = json!({});
    for (name, deployment) in deployments.as_object().into_iter().flatten() {
        for key in keys {
            kept[name][key] = deployment[key].clone();
        }
    }
    kept
}
