//! Puts generated workloads and queues to the real Kueue, and compares its answers with the plan.

mod controller;
mod oracle;
mod scenario;

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};
use rayward_core::kube::Quantity;
use rayward_core::plan::{Input, Inputs, plan};
use rayward_core::{Settings, analyze};
pub use scenario::Scenario;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use self::oracle::Oracle;
use crate::{scenarios, tools};

const RECORDING: &str = "tests/conformance/kueue.jsonl";
/// The share of answers, in percent, that must be certain.
const LEAST_CERTAIN: usize = 70;

/// Which scenarios to play.
#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    scenarios: scenarios::Args,
    /// Keep Kueue's answers, for the tests to replay
    #[arg(long)]
    record: bool,
    /// Compare with the answers that were kept, and start no server
    #[arg(long, conflicts_with = "record")]
    replay: bool,
}

/// A text for each group and resource.
type ByGroup = BTreeMap<String, BTreeMap<String, String>>;

/// What Kueue did with one workload.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Answer {
    #[serde(skip_serializing_if = "Option::is_none")]
    queue: Option<String>,
    verdict: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    flavors: ByGroup,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    reserved: ByGroup,
}

/// Those for the workloads of one scenario, in their order.
type Answers = Vec<Answer>;

/// A line of the recording.
#[derive(Serialize, Deserialize)]
struct Recorded {
    seed: u64,
    /// Tells when the seed has come to stand for another scenario.
    digest: String,
    answers: Answers,
}

/// How far the plans agree with Kueue.
#[derive(Default)]
struct Tally {
    verdicts: BTreeMap<String, usize>,
    certain: usize,
    wrong: usize,
    guessed_right: usize,
}

/// Fails if an answer that the plan calls certain is wrong, or if too few are certain.
pub fn run(args: &Args, quick: bool) -> Result<()> {
    if args.replay {
        return replay();
    }
    let scenarios: Vec<_> = args.scenarios.seeds(quick).map(Scenario::new).collect();
    let mut oracle = Oracle::start()?;
    let answers = oracle.ask(&scenarios)?;
    if args.record {
        record(&scenarios, &answers)?;
    }
    let dump = oracle.dump()?;
    let (mut before, mut after) = (Tally::default(), Tally::default());
    for (scenario, answers) in scenarios.iter().zip(&answers) {
        before.add(scenario, &scenario.objects, answers);
        // The queues now hold the very workloads that are planned, which must change nothing.
        let held = dump.iter().filter(|object| is_of(scenario, object));
        after.add(scenario, &held.cloned().collect::<Vec<_>>(), answers);
    }
    before.report(&format!("kueue, {} scenarios", scenarios.len()));
    after.report("kueue, from a dump taken afterwards");
    before.judge()?;
    ensure!(after.wrong == 0, "the plan of a dump differs from Kueue");
    Ok(())
}

/// The same for the recorded answers.
pub fn replay() -> Result<()> {
    let mut tally = Tally::default();
    for line in fs::read_to_string(tools::project(RECORDING))?.lines() {
        let recorded: Recorded = serde_json::from_str(line)?;
        let scenario = Scenario::new(recorded.seed);
        ensure!(
            digest(&scenario) == recorded.digest,
            "the scenarios have changed; run `cargo xtask conformance kueue --record`"
        );
        tally.add(&scenario, &scenario.objects, &recorded.answers);
    }
    tally.report("kueue, as recorded");
    tally.judge()
}

fn record(scenarios: &[Scenario], answers: &[Answers]) -> Result<()> {
    let mut lines = String::new();
    for (scenario, answers) in scenarios.iter().zip(answers) {
        lines += &serde_json::to_string(&Recorded {
            seed: scenario.seed,
            digest: digest(scenario),
            answers: answers.clone(),
        })?;
        lines.push('\n');
    }
    Ok(fs::write(tools::project(RECORDING), lines)?)
}

fn digest(scenario: &Scenario) -> String {
    let mut json = json!(scenario);
    json.sort_all_objects();
    format!("{:.12x}", Sha256::digest(json.to_string()))
}

fn is_of(scenario: &Scenario, object: &Json) -> bool {
    let metadata = &object["metadata"];
    let name = metadata["namespace"].as_str().or(metadata["name"].as_str());
    name.and_then(|name| name.split('-').next()) == Some(&scenario.name)
}

/// The `gangs` of the plan's JSON.
fn planned(scenario: &Scenario, objects: &[Json]) -> Json {
    let mut objects = objects.to_vec();
    if scenario.is_configured {
        objects.push(scenario::configuration());
    }
    let list = |items: &[Json]| json!({"apiVersion": "v1", "kind": "List", "items": items});
    let (settings, text) = (Settings::default(), list(&objects).to_string());
    let inputs = Inputs {
        cluster: &[Input {
            name: "cluster",
            text: &text,
        }],
        ..Inputs::default()
    };
    let analysis = analyze(&list(&scenario.workloads).to_string(), &settings);
    json!(plan([&analysis], &inputs, &settings))["gangs"].take()
}

impl Answer {
    fn agrees_with(&self, gang: &Json) -> bool {
        let flavors: ByGroup = serde_json::from_value(gang["flavors"].clone()).unwrap_or_default();
        let reserves_as_much = self.reserved.iter().all(|(group, amounts)| {
            let size = &gang["podSets"][group]["reserved"];
            amounts.iter().all(|(resource, amount)| {
                if resource == "pods" {
                    return size["pods"].as_i64() == amount.parse().ok();
                }
                let planned = size["resources"][resource].as_str().unwrap_or("0");
                Quantity::parse(planned) == Quantity::parse(amount)
            })
        });
        gang["verdict"] == *self.verdict
            && gang["queue"].as_str() == self.queue.as_deref()
            && flavors == self.flavors
            && reserves_as_much
    }
}

impl Tally {
    fn add(&mut self, scenario: &Scenario, objects: &[Json], answers: &[Answer]) {
        let gangs = planned(scenario, objects);
        for (position, answer) in answers.iter().enumerate() {
            *self.verdicts.entry(answer.verdict.clone()).or_default() += 1;
            let gang = &gangs[format!("w{position}")];
            let agrees = answer.agrees_with(gang);
            if gang["certain"] == false {
                self.guessed_right += usize::from(agrees);
                continue;
            }
            self.certain += 1;
            if !agrees {
                self.wrong += 1;
                let name = &scenario.name;
                println!(
                    "{name}/w{position}\n  Kueue: {}\n  plan: {gang}",
                    json!(answer)
                );
                println!("  {}", json!(scenario));
            }
        }
    }

    fn all(&self) -> usize {
        self.verdicts.values().sum()
    }

    fn report(&self, title: &str) {
        println!(
            "{title}: {} workloads {:?}; {} answers are certain, and {} of those are wrong; of the \
             other {}, {} went as predicted",
            self.all(),
            self.verdicts,
            self.certain,
            self.wrong,
            self.all() - self.certain,
            self.guessed_right,
        );
    }

    fn judge(&self) -> Result<()> {
        ensure!(self.wrong == 0, "the plan differs from Kueue");
        ensure!(
            self.certain > 0 && self.certain * 100 >= self.all() * LEAST_CERTAIN,
            "fewer than {LEAST_CERTAIN}% are certain"
        );
        Ok(())
    }
}
