//! Measures the CLI and the npm bin beside their peers. `cargo xtask bench cli` builds them first.

mod kubeconform;
mod timing;
mod trees;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Parser;
use rayward_conformance::tools;
use xshell::{Shell, cmd};

use crate::kubeconform::Kubeconform;
use crate::timing::{Program, compare};
use crate::trees::{MANIFESTS, MIXED_FILES, RESOURCES};

#[derive(Parser)]
struct Args {
    /// The folder that holds the release builds of rayward and parse-only
    #[arg(long)]
    programs: PathBuf,
    /// The npm tarball
    #[arg(long)]
    package: PathBuf,
    /// The YAML files below this folder are repeated to make the directory
    #[arg(long)]
    manifests: PathBuf,
}

fn main() -> Result<()> {
    let (args, sh) = (Args::parse(), Shell::new()?);
    let scratch = sh.create_temp_dir()?;
    let scratch = scratch.path();
    let peer = Kubeconform::install(&sh, scratch)?;
    let manifests = trees::read_manifests(&sh, &args.manifests)?;
    let directory = trees::of_manifests(&sh, &manifests, scratch)?;
    let file = tools::project("examples/production.yaml");
    let package = &args.package;
    cmd!(
        sh,
        "npm install --silent --offline --no-audit --prefix {scratch} {package}"
    )
    .run()?;
    let rayward = |path: &Path| {
        Program::new(args.programs.join("rayward"))
            .with(["check"])
            .with([path])
    };
    let threads = std::thread::available_parallelism()?.get();

    let parse_only = Program::new(args.programs.join("parse-only")).with([&directory]);
    let [ours, theirs, floor] = compare(
        5,
        [
            rayward(&directory),
            peer.on(&directory, threads),
            parse_only,
        ],
    )?;
    println!("\n{MANIFESTS} manifests in a directory, {threads} threads");
    println!("  rayward      {ours}");
    println!(
        "  kubeconform  {theirs}   rayward has {:.1} times its throughput",
        theirs.over(ours)
    );
    println!(
        "  parsing only {floor}   rayward takes {:.1} times as long",
        ours.over(floor)
    );

    let mixed = trees::mixed(&sh, &manifests, scratch)?;
    let grep = Program::new("grep").with(["-rl", "ray.io"]).with([&mixed]);
    let [ours, theirs, floor] = compare(5, [rayward(&mixed), peer.on(&mixed, threads), grep])?;
    println!("\nA mixed repository of {MIXED_FILES} YAML files, 2% of them Ray's");
    println!("  rayward      {ours}");
    println!(
        "  kubeconform  {theirs}   rayward has {:.1} times its throughput",
        theirs.over(ours)
    );
    println!(
        "  grep -rl     {floor}   rayward takes {:.1} times as long",
        ours.over(floor)
    );

    let [old, new] = trees::two_versions(&sh, &sh.read_file(&file)?, scratch)?;
    let diff = Program::new(args.programs.join("rayward"))
        .with(["diff"])
        .with([&old, &new]);
    let [ours, floor] = compare(5, [diff, rayward(&new)])?;
    println!("\nTwo trees of {RESOURCES} manifests, 1% of them edited");
    println!("  diff         {ours}");
    println!(
        "  check of one {floor}   diff takes {:.1} times as long",
        ours.over(floor)
    );

    let [ours, theirs] = compare(51, [rayward(&file), peer.on(&file, threads)])?;
    println!("\nOne file, whole process");
    println!("  rayward      {ours}");
    println!(
        "  kubeconform  {theirs}   rayward is {:.1} times as fast",
        theirs.over(ours)
    );

    let bin = Program::new("node")
        .with([scratch.join("node_modules/.bin/rayward")])
        .with(["check"])
        .with([&file]);
    let [ours, floor] = compare(51, [bin, Program::new("node").with(["-e", ""])])?;
    println!("\nThe npm bin on one file");
    println!("  rayward      {ours}");
    println!(
        "  node -e \"\"   {floor}   rayward takes {:.1} times as long",
        ours.over(floor)
    );
    Ok(())
}
