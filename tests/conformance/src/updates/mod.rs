//! Plays generated edits on KubeRay's own reconcilers, and compares what happens with `diff`.

mod edits;
mod essence;
mod observed;
mod oracle;
mod scenario;

use std::num::NonZeroUsize;
use std::ops::Range;
use std::panic::resume_unwind;
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, ensure};
use rayward_core::analyze;
use rayward_core::diff::{Checked, Options, diff};
use rayward_core::settings::Release;
use rayward_core::sources::Source;
use serde_json::{Value as Json, json};

use self::oracle::Oracle;
use self::scenario::Scenario;
use crate::control_plane::ControlPlane;
use crate::go;
use crate::kuberay::oracle::lock;

const FULL: u64 = 2000;
const QUICK: u64 = 40;
/// An edit that cannot be played gives way to the one whose seed is this much higher.
const SEEDS_APART: u64 = 1_000_000_000;
/// The share of edits, in thousandths, on which both sides must agree.
const LEAST_AGREEMENT: usize = 995;

/// Which edits to play.
#[derive(clap::Args, Default)]
pub struct Args {
    /// The seed of the first edit; each next one takes the next number
    #[arg(long, default_value_t)]
    seed: u64,
    /// How many edits to play, shared out among the releases [default: 2000, or 40 with --quick]
    #[arg(long)]
    count: Option<u64>,
    /// Only under these releases [default: all, or the newest with --quick]
    #[arg(long, value_delimiter = ',')]
    kuberay: Vec<Release>,
    /// Play so many edits at once [default: the number of cores]
    #[arg(long)]
    jobs: Option<NonZeroUsize>,
    /// Print both versions of each edit on which the two sides differ
    #[arg(long)]
    show: bool,
}

#[derive(Default)]
struct Tally {
    played: usize,
    agreed: usize,
    with_deletions: usize,
    /// Those of them in which rayward sees no Pod deleted.
    called_harmless: usize,
    /// Edits whose old version does not run, or that never come to rest.
    unplayable: usize,
}

/// Fails if too few agree, or if rayward overlooks that an edit deletes Pods.
pub fn run(args: &Args, quick: bool) -> Result<()> {
    let releases = match (&args.kuberay[..], quick) {
        ([], true) => &[Release::NEWEST],
        ([], false) => Release::ALL,
        (named, _) => named,
    };
    let count = args.count.unwrap_or(if quick { QUICK } else { FULL });
    let plane = ControlPlane::start()?;
    let tally = Mutex::new(Tally::default());
    let share = |number: usize| args.seed + count * number as u64 / releases.len() as u64;
    for (number, &release) in releases.iter().enumerate() {
        play_release(
            &plane,
            release,
            share(number)..share(number + 1),
            args,
            &tally,
        )?;
        let so_far = lock(&tally);
        eprintln!("so far {} of {} agree", so_far.agreed, so_far.played);
    }
    let Tally {
        played,
        agreed,
        with_deletions,
        called_harmless,
        unplayable,
    } = *lock(&tally);
    println!(
        "updates: {agreed} of {played} edits agree; {with_deletions} delete Pods, and rayward \
         overlooks that in {called_harmless}; {unplayable} more could not be played"
    );
    ensure!(
        called_harmless == 0,
        "an edit that deletes Pods is called harmless"
    );
    ensure!(
        agreed * 1000 >= played * LEAST_AGREEMENT,
        "too few edits agree"
    );
    Ok(())
}

fn play_release(
    plane: &ControlPlane,
    release: Release,
    seeds: Range<u64>,
    args: &Args,
    tally: &Mutex<Tally>,
) -> Result<()> {
    eprintln!("starting KubeRay {}", release.tag());
    let module = go::Module::new(release)?;
    let program = module.build("oracle")?;
    plane.remove_crds()?;
    plane.install_crds(&module.crds()?)?;
    let kubeconfig = plane.kubeconfig();
    let seeds = Mutex::new(seeds);
    let next_seed = || lock(&seeds).next();
    let job = |number: usize| -> Result<()> {
        let mut oracle = Oracle::start(&program, &kubeconfig)?;
        let namespace = format!("job{number}");
        while let Some(mut seed) = next_seed() {
            while !play(
                &Scenario::new(seed, release, &namespace),
                &mut oracle,
                args,
                tally,
            )? {
                seed += SEEDS_APART;
                ensure!(seed - args.seed < 20 * SEEDS_APART, "no edit can be played");
            }
        }
        Ok(())
    };
    let jobs = args.jobs.map_or_else(thread::available_parallelism, Ok)?;
    thread::scope(|scope| {
        let job = &job;
        let spawn = |number| scope.spawn(move || job(number));
        for thread in (0..jobs.get()).map(spawn).collect::<Vec<_>>() {
            thread.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        Ok(())
    })
}

/// Returns whether the edit could be played.
fn play(
    scenario: &Scenario,
    oracle: &mut Oracle,
    args: &Args,
    tally: &Mutex<Tally>,
) -> Result<bool> {
    let answer = oracle.ask(scenario)?;
    let real = match observed::outcome(&answer) {
        Ok(real) => real,
        Err(reason) => {
            lock(tally).unplayable += 1;
            if args.show {
                println!("{scenario} cannot be played: {reason}");
            }
            return Ok(false);
        }
    };
    let objects = answer.before.as_ref().map(|before| &before.objects);
    let dump = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    let predictions = [
        ("from two manifests", predict(&scenario.old, scenario)),
        ("from the live objects", predict(&dump, scenario)),
    ];
    // The lock also keeps the lines about one edit together.
    let mut tally = lock(tally);
    tally.played += 1;
    if deletes_pods(&real) {
        tally.with_deletions += 1;
        tally.called_harmless += usize::from(predictions.iter().any(|(_, it)| !deletes_pods(it)));
    }
    let Some((how, predicted)) = predictions.iter().find(|(_, it)| *it != real) else {
        tally.agreed += 1;
        return Ok(true);
    };
    println!("{scenario}, {how}");
    for key in ["verdict", "effect", "groups", "newCluster", "objects"] {
        if real[key] != predicted[key] {
            println!("  {key}: real {}, rayward {}", real[key], predicted[key]);
        }
    }
    println!("  {}", observed::complaints(&answer));
    if args.show {
        println!("  old: {}\n  new: {}", scenario.old, scenario.new);
        for (when, state) in [("before", &answer.before), ("after", &answer.after)] {
            let resource = state.as_ref().and_then(|it| it.objects.first());
            println!(
                "  status {when}: {}",
                json!(resource.map(|it| &it["status"]))
            );
        }
    }
    Ok(true)
}

/// rayward's answer, in the form of [`observed::outcome`].
fn predict(old: &Json, scenario: &Scenario) -> Json {
    let sources = [old, &scenario.new].map(|it| Source::written("", it.to_string()));
    let analyses = sources.each_ref().map(|it| analyze(it, &scenario.settings));
    let checked = |side: usize| Checked {
        source: &sources[side],
        analysis: &analyses[side],
    };
    let diff = diff(&[checked(0)], &[checked(1)], Options::default());
    let change = &diff.changes[0];
    let fates = change.objects.iter().map(|(title, fate)| {
        let kind = title.split('/').next().unwrap_or_default();
        format!("{kind} {}", json!(fate).as_str().unwrap_or_default())
    });
    let mut objects: Vec<_> = fates.collect();
    objects.sort();
    json!({
        "verdict": change.verdict,
        "effect": change.effect,
        "groups": change.groups,
        "newCluster": change.new_cluster,
        "objects": objects,
    })
}

fn deletes_pods(outcome: &Json) -> bool {
    let mut groups = outcome["groups"].as_object().into_iter().flatten();
    groups.any(|(_, pods)| pods["deleted"] != 0)
}
