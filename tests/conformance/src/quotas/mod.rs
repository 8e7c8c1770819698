//! Lets the real KubeRay create generated workloads under real LimitRanges and ResourceQuotas, and
//! compares the Pods that come to exist with the plan.

mod admission;
mod scenario;

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use self::scenario::Scenario;
use crate::{scenarios, tools};

const RECORDING: &str = "tests/conformance/quotas/recorded.json";
const RECORD: &str = "cargo xtask conformance quotas --record";
/// The share of scenarios, in percent, in which every count must be certain.
const LEAST_CERTAIN: usize = 80;
/// In fewer scenarios than this, that share says little.
const SAMPLE: usize = 100;

/// The Pods of one scenario that exist, by `<workload>/<group>`.
type Created = BTreeMap<String, i64>;

/// Which scenarios to try.
#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    scenarios: scenarios::Args,
    /// Keep the answers, for the tests to replay
    #[arg(long)]
    record: bool,
}

/// A line of the recording.
#[derive(serde::Serialize, serde::Deserialize)]
struct Answer {
    seed: u64,
    /// Tells whether the seed still gives the scenario that was asked about.
    digest: String,
    created: Created,
}

/// Fails if a count that the plan calls certain is wrong, or if too few are certain.
pub fn run(args: &Args, quick: bool) -> Result<()> {
    let scenarios: Vec<_> = args.scenarios.seeds(quick).map(Scenario::new).collect();
    let created = admission::create(&scenarios)?;
    let answers = scenarios.iter().zip(created).map(|(it, created)| Answer {
        seed: it.seed,
        digest: it.digest(),
        created,
    });
    let answers: Vec<_> = answers.collect();
    if !args.record {
        return compare(&answers);
    }
    let lines: Vec<_> = answers.iter().map(|it| json!(it).to_string()).collect();
    let text = format!("[\n{}\n]\n", lines.join(",\n"));
    fs::write(tools::project(RECORDING), text)?;
    replay()
}

/// The same against the recorded answers.
pub fn replay() -> Result<()> {
    let text = fs::read_to_string(tools::project(RECORDING))?;
    let answers: Vec<Answer> = serde_json::from_str(&text)?;
    ensure!(answers.len() >= SAMPLE, "too few answers: run `{RECORD}`");
    compare(&answers)
}

fn compare(answers: &[Answer]) -> Result<()> {
    let (mut certain, mut wrong, mut with_refusals) = (0, 0, 0);
    for answer in answers {
        let scenario = Scenario::new(answer.seed);
        let name = &scenario.namespace;
        ensure!(
            scenario.digest() == answer.digest,
            "{name} has changed: run `{RECORD}`"
        );
        let groups = scenario.planned_groups();
        let groups = groups.with_context(|| format!("{name} was not planned"))?;
        for (key, group) in &groups {
            let real = answer.created.get(key).copied().unwrap_or(0);
            if group.certain && group.created != real {
                wrong += 1;
                let planned = group.created;
                println!(
                    "{name}: {key} has {real} Pods, not {planned}\n  {}",
                    json!(scenario)
                );
            }
        }
        certain += usize::from(groups.values().all(|group| group.certain));
        with_refusals += usize::from(groups.values().any(|group| group.refused > 0));
    }
    let all = answers.len();
    println!(
        "quotas: {all} scenarios, {with_refusals} with refused pods; {certain} are certain \
         throughout, and {wrong} certain counts are wrong"
    );
    ensure!(wrong == 0, "the plan differs from the API server");
    ensure!(
        all < SAMPLE || certain * 100 >= all * LEAST_CERTAIN,
        "fewer than {LEAST_CERTAIN}% are certain"
    );
    Ok(())
}
