//! What the rules' pages say of runs is what was recorded.

use std::fs;

use rayward_conformance::evidence;
use rayward_conformance::running::proof::{self, Recording};

#[test]
fn every_proof_was_observed_on_the_present_examples() -> anyhow::Result<()> {
    let trials = proof::trials()?;
    let recording = Recording::load(&trials)?;
    let complaints: Vec<_> = trials
        .iter()
        .filter_map(|trial| Some(format!("{}: {}", trial.name, recording.complaint(trial)?)))
        .collect();
    assert!(
        complaints.is_empty(),
        "{}\nrun `cargo xtask conformance running --new --record`",
        complaints.join("\n")
    );
    Ok(())
}

#[test]
fn the_pages_follow_the_recordings() -> anyhow::Result<()> {
    assert!(
        fs::read_to_string(evidence::path())? == evidence::table()?,
        "run `cargo xtask conformance evidence`, and then `cargo xtask rules`"
    );
    Ok(())
}
