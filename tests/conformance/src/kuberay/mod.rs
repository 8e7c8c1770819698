//! The suite that holds rayward to the API server and to KubeRay's reconcilers.

pub mod case;
pub mod objects;
pub mod oracle;
pub mod prediction;
pub mod recording;
pub mod verdict;

use std::sync::Mutex;

use anyhow::{Result, ensure};
use case::Case;
use oracle::{Jobs, lock};
use prediction::Prediction;
use rayward_core::settings::Release;
use recording::{Recorded, Recording};

/// A short pass asks about one recorded case in so many.
const QUICK_STRIDE: usize = 8;

/// The suite's options.
#[derive(clap::Args, Default)]
pub struct Args {
    /// Ask only about the cases whose names hold one of these words
    cases: Vec<String>,
    /// Ask only this KubeRay release [default: all; with --quick the newest]
    #[arg(long, value_name = "RELEASE")]
    kuberay: Vec<Release>,
    /// Ask only about the cases that have no recorded answer
    #[arg(long)]
    new: bool,
    /// Write the answers to recorded.tsv
    #[arg(long)]
    record: bool,
    #[command(flatten)]
    jobs: Jobs,
}

/// Asks the real systems about the cases, and prints where rayward or the recording differs.
pub fn run(args: &Args, quick: bool) -> Result<()> {
    let cases = case::all()?;
    let mut recording = Recording::load(&cases)?;
    let mut failures = 0;
    for release in releases(&args.kuberay, quick) {
        let is_wanted = |(index, case): &(usize, &Case)| {
            let is_named =
                args.cases.is_empty() || args.cases.iter().any(|word| case.name.contains(word));
            let is_due = !args.new && (!quick || index % QUICK_STRIDE == 0);
            is_named && (is_due || recording.get(case, release).is_none())
        };
        let wanted: Vec<_> = cases
            .iter()
            .enumerate()
            .filter(is_wanted)
            .map(|(_, case)| case)
            .collect();
        if !wanted.is_empty() {
            failures += compare(args, release, &wanted, &mut recording)?;
        } else {
            ensure!(args.new, "no case has such a name");
        }
    }
    if args.record {
        crate::evidence::write()?;
    }
    ensure!(failures == 0, "{failures} answers differ");
    Ok(())
}

/// The releases that were named, or else the default ones, newest first.
pub fn releases(named: &[Release], quick: bool) -> Vec<Release> {
    match named {
        [] if quick => vec![Release::NEWEST],
        [] => Release::ALL.iter().copied().rev().collect(),
        _ => named.to_vec(),
    }
}

/// Returns how many answers differ.
fn compare(
    args: &Args,
    release: Release,
    cases: &[&Case],
    recording: &mut Recording,
) -> Result<usize> {
    let (waiting, answers) = (Mutex::new(cases.iter()), Mutex::new(Vec::new()));
    args.jobs.run(release, |oracle| {
        std::iter::from_fn(|| lock(&waiting).next()).try_for_each(|case| {
            let answer = oracle.ask(case)?;
            let disagreement = Prediction::new(case, release).against(&answer);
            lock(&answers).push((case, Recorded::of(&answer), disagreement));
            Ok(())
        })
    })?;
    let mut answers = std::mem::take(&mut *lock(&answers));
    answers.sort_by_key(|(case, ..)| &case.name);
    let mut failures = 0;
    for (case, now, disagreement) in answers {
        if let Some(disagreement) = disagreement {
            println!("{} on {release}: {disagreement}", case.name);
            failures += 1;
        } else if let Some(before) = recording
            .get(case, release)
            .filter(|before| **before != now && !args.record)
        {
            println!(
                "{} on {release}: the answer is {now}, but {before} is recorded",
                case.name
            );
            failures += 1;
        }
        recording.set(case, release, now);
    }
    if args.record {
        recording.save()?;
    }
    println!(
        "KubeRay {release}: {} of {} cases agree",
        cases.len() - failures,
        cases.len()
    );
    Ok(failures)
}
