//! The `rayward` command.

use std::process::ExitCode;

use clap::Parser;
use rayward_core::report::{Summary, diagnostics};
use rayward_core::settings::{Release, Scheduler};
use rayward_core::{Settings, analyze};
use serde_json::json;

#[derive(Parser)]
struct Args {
    command: String,
    path: String,
    #[arg(long)]
    kuberay: Option<Release>,
    #[arg(long)]
    scheduler: Option<Scheduler>,
    #[arg(long)]
    feature_gates: Option<String>,
    #[arg(long)]
    format: Option<String>,
    #[arg(long)]
    all: bool,
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let args = Args::parse();
    let text = std::fs::read_to_string(&args.path)?;
    let gate = |pair: &str| pair.split_once('=').and_then(|(name, on)| Some((name.parse().ok()?, on == "true")));
    let feature_gates = args.feature_gates.map(|gates| gates.split(',').filter_map(gate).collect());
    let settings = Settings { kuberay: args.kuberay, scheduler: args.scheduler, feature_gates, ..Settings::default() };
    let analysis = analyze(&text, &settings);
    let findings = diagnostics(&analysis, &text, &args.path);
    let summary = Summary::new(&analysis, &findings);
    if args.command == "check" {
        println!("{}", json!({"findings": findings, "summary": summary}));
    } else {
        let items: Vec<_> = analysis.workloads().flat_map(|workload| workload.all_items()).collect();
        println!("{}", json!({"apiVersion": "v1", "kind": "List", "items": items}));
    }
    Ok(ExitCode::from(u8::from(summary.errors > 0)))
}
