//! The differential fuzzer: mutate accepted manifests, ask both sides, shrink each disagreement into a case.

mod corpus;
mod mutate;
mod shrink;
mod site;
mod tally;
mod values;

use std::fs;

use anyhow::{Result, ensure};
use rayward_core::settings::Release;

use crate::kuberay::oracle::Oracle;
use crate::kuberay::prediction::{Disagreement, Prediction};
use crate::kuberay::verdict::Verdict;
use crate::kuberay::{self, case, objects};
use corpus::{Corpus, FOUND, Sample};
use tally::Tally;
use values::Maker;

/// The percentage of agreement below which a run fails. One false error fails it too.
const LEAST_AGREEMENT: f64 = 99.5;

/// The fuzzer's options.
#[derive(clap::Args, Default)]
pub struct Args {
    /// How many manifests to try, shared among the releases [default: 2000; with --quick 400]
    #[arg(long)]
    count: Option<usize>,
    /// With the same cases, the same seed gives the same manifests [default: a fresh one; with --quick 0]
    #[arg(long)]
    seed: Option<u64>,
    /// Ask only this KubeRay release [default: all; with --quick the newest]
    #[arg(long, value_name = "RELEASE")]
    kuberay: Vec<Release>,
    /// Only count disagreements: do not shrink them or write them to cases/fuzzed/
    #[arg(long)]
    no_shrink: bool,
}

/// Fuzzes, and prints the figures.
pub fn run(args: &Args, quick: bool) -> Result<()> {
    let seed = args.seed.unwrap_or_else(|| if quick { 0 } else { fastrand::u32(..).into() });
    let releases = kuberay::releases(&args.kuberay, quick);
    let share = args.count.unwrap_or(if quick { 400 } else { 2000 }).div_ceil(releases.len());
    println!("seed {seed}");
    let mut tally = Tally::default();
    for release in releases {
        let corpus = Corpus::load(release)?;
        ensure!(!corpus.seeds.is_empty(), "no case is recorded for {release}; run the suite `kuberay --record` first");
        let mut maker =
            Maker { rng: fastrand::Rng::with_seed(seed.wrapping_mul(31) ^ release as u64), corpus: &corpus };
        let (mut oracle, goal) = (Oracle::start(release)?, tally.judged() + share);
        while tally.judged() < goal {
            let sample = maker.sample();
            let (verdict, found) = ask(&mut oracle, &sample)?;
            let is_new = found.as_ref().is_some_and(|found| !tally.knows(found));
            tally.count(sample.manifest["kind"].as_str().unwrap_or_default(), verdict, found.as_ref());
            match found.filter(|_| is_new) {
                Some(found) if args.no_shrink => println!("on {release}: {found}"),
                Some(found) => keep(&mut oracle, sample, found)?,
                None => {}
            }
        }
    }
    println!("{tally}");
    ensure!(tally.false_errors() == 0, "an error is wrong");
    ensure!(tally.agreement() >= LEAST_AGREEMENT, "fewer than {LEAST_AGREEMENT}% agree");
    Ok(())
}

fn ask(oracle: &mut Oracle, sample: &Sample) -> Result<(Verdict, Option<Disagreement>)> {
    let case = sample.case();
    let answer = oracle.ask(&case)?;
    Ok((answer.verdict, Prediction::new(&case, oracle.release).against(&answer)))
}

/// Shrinks a sample and writes it among the cases.
fn keep(oracle: &mut Oracle, sample: Sample, mut found: Disagreement) -> Result<()> {
    let small = shrink::shrink(sample, |smaller| {
        let same = ask(oracle, smaller)?.1.filter(|new| (new.mistake, &new.subject) == (found.mistake, &found.subject));
        Ok(same.map(|new| found = new).is_some())
    })?;
    let text = small.case().file()?;
    let name = format!("{FOUND}/{}", objects::digest(&text));
    fs::create_dir_all(case::folder().join(FOUND))?;
    fs::write(case::folder().join(&name).with_extension("yaml"), text)?;
    println!("{name} on {}: {found}", oracle.release);
    Ok(())
}
