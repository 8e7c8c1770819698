//! What `cargo xtask conformance` and `cargo xtask generate` run. Each suite is a subcommand.

use anyhow::Result;
use clap::{Parser, Subcommand};
use rayward_conformance::{
    autoscale, chart, evidence, fuzz, gatekeeper, generate, go, kuberay, kubernetes, kueue,
    launcher, placement, quotas, ray, running, scenarios, serve, updates,
};
use rayward_core::settings::Release;

/// Compare rayward with the real systems, which are started on loopback. Without a suite, all of
/// them run
#[derive(Parser)]
#[command(bin_name = "cargo xtask conformance")]
struct Cli {
    /// Make a short pass, as CI does
    #[arg(long, global = true)]
    quick: bool,
    #[command(subcommand)]
    suite: Option<Suite>,
}

#[derive(Subcommand)]
enum Suite {
    /// Compare verdicts and objects with the API server's and KubeRay's, on the recorded cases
    Kuberay(kuberay::Args),
    /// Compare them under each version of Kubernetes
    Kubernetes(kubernetes::Args),
    /// Compare what edits do with what KubeRay does, on generated edits
    Updates(updates::Args),
    /// Compare placements with kube-scheduler's, on generated scenarios
    Placement(scenarios::Args),
    /// Compare admissions with Kueue's, on generated scenarios
    Kueue(kueue::Args),
    /// Compare the Pods that quotas admit with those that KubeRay gets, on generated scenarios
    Quotas(quotas::Args),
    /// Compare launches with those of Ray's autoscaler, on generated scenarios
    Autoscale(scenarios::Args),
    /// Compare replicas and bundles with those of Serve's own code, on generated configs
    Serve(serve::Args),
    /// Check the recording of the values that bash, `ray start`, Jobs and Serve refuse
    Ray(ray::Args),
    /// Run the examples of the `ray` rules on a real Ray. It runs only when it is named
    Running(running::Args),
    /// Launch the VM cluster files, and what their fixes make of them, on a mock of EC2
    Launcher(ray::Args),
    /// Compare the played ray-cluster chart with what Helm makes of generated values
    Chart(chart::Args),
    /// Install the Helm chart beside Gatekeeper, and try the policy with kubectl
    Gatekeeper(gatekeeper::Args),
    /// Mutate valid manifests, ask both sides, and shrink each disagreement into a case
    Fuzz(fuzz::Args),
    /// Write which rules the recorded runs have shown, for their pages
    Evidence,
    /// Write schemas/fields.json from KubeRay's CRDs and Go types
    #[command(hide = true)]
    FieldTables,
    /// Write the JSON Schemas in schemas/ from the field tables
    #[command(hide = true)]
    JsonSchemas,
    /// Run `go vet` on the Go programs, which compile only beside KubeRay's module
    #[command(hide = true)]
    Vet,
}

impl Suite {
    /// What runs when no suite is named.
    fn all(quick: bool) -> Vec<Self> {
        let mut suites = vec![
            Self::Kuberay(kuberay::Args::default()),
            Self::Kubernetes(kubernetes::Args::default()),
            Self::Fuzz(fuzz::Args::default()),
            Self::Updates(updates::Args::default()),
            Self::Placement(scenarios::Args::default()),
            Self::Autoscale(scenarios::Args::default()),
            Self::Serve(serve::Args::default()),
            Self::Ray(ray::Args::default()),
            Self::Launcher(ray::Args::default()),
            Self::Gatekeeper(gatekeeper::Args::default()),
        ];
        // The charts are in KubeRay's root module, which not every Go proxy serves.
        if !quick {
            suites.push(Self::Chart(chart::Args::default()));
            suites.push(Self::Quotas(quotas::Args::default()));
            // Kueue takes many minutes to build.
            suites.push(Self::Kueue(kueue::Args::default()));
        }
        suites
    }

    fn run(&self, quick: bool) -> Result<()> {
        match self {
            Self::Kuberay(args) => kuberay::run(args, quick),
            Self::Kubernetes(args) => kubernetes::run(args, quick),
            Self::Updates(args) => updates::run(args, quick),
            Self::Placement(args) => placement::run(args, quick),
            Self::Kueue(args) => kueue::run(args, quick),
            Self::Quotas(args) => quotas::run(args, quick),
            Self::Autoscale(args) => autoscale::run(args, quick),
            Self::Serve(args) => serve::run(args, quick),
            Self::Ray(args) => ray::run(args),
            Self::Running(args) => running::run(args),
            Self::Evidence => evidence::write(),
            Self::Chart(args) => chart::run(args, quick),
            Self::Launcher(args) => launcher::run(args, quick),
            Self::Gatekeeper(args) => gatekeeper::run(args, quick),
            Self::Fuzz(args) => fuzz::run(args, quick),
            Self::JsonSchemas => generate::write_json_schemas(),
            Self::FieldTables => generate::fields::write(),
            Self::Vet => go::Module::new(Release::NEWEST)?.vet(),
        }
    }
}

fn main() -> Result<()> {
    let Cli { quick, suite } = Cli::parse();
    suite
        .map_or_else(|| Suite::all(quick), |suite| vec![suite])
        .iter()
        .try_for_each(|suite| suite.run(quick))
}
