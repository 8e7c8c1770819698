//! The policy as users meet it: kubectl, a real API server, a real Gatekeeper, the Helm chart and the provider.

mod chart;
mod engine;
mod fixtures;
mod kubectl;
mod provider;
mod scenarios;

use std::path::PathBuf;

use anyhow::{Context, Result};
use rayward_core::settings::Release;
use xshell::{Shell, cmd};

use self::chart::Chart;
use self::provider::Provider;
use crate::control_plane::ControlPlane;
use crate::{go, tools};

/// The suite's options.
#[derive(Default, clap::Args)]
pub struct Args {
    /// Try this module instead of building dist/policy.wasm
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

/// Follows the manual from nothing to warn-only to enforcing, and then takes the provider away.
pub fn run(args: &Args) -> Result<()> {
    let policy = args.policy.as_ref().map_or_else(build_policy, |given| Ok(std::path::absolute(given)?))?;
    let program = provider::build()?;
    let mut plane = ControlPlane::start()?;
    plane.install_crds(&go::Module::new(Release::NEWEST)?.crds()?)?;
    scenarios::store_bad_objects(&plane)?;
    engine::start(&mut plane)?;

    let chart = Chart::install(&plane)?;
    let provider = Provider::start(&plane, &chart, &program, &policy)?;
    let outcome = try_everything(&plane, &chart, provider);
    outcome.with_context(|| format!("the Gatekeeper suite failed. Gatekeeper's log ends:\n{}", plane.log("gatekeeper")))
}

fn try_everything(plane: &ControlPlane, chart: &Chart<'_>, provider: Provider) -> Result<()> {
    chart.upgrade(&[])?;
    scenarios::warn_only(plane)?;
    chart.upgrade(&["--set=settings.warnOnly=false"])?;
    scenarios::new_objects(plane)?;
    scenarios::audit(plane)?;
    scenarios::stored_cluster(plane)?;
    scenarios::stored_job(plane)?;
    fixtures::compare(plane)?;
    chart.upgrade(&["--set=settings.warnOnly=false", "--set=settings.limits.namespaces.default.maxPods=2"])?;
    scenarios::guard_rail(plane)?;
    drop(provider);
    scenarios::provider_down(plane)
}

fn build_policy() -> Result<PathBuf> {
    let sh = Shell::new()?;
    cmd!(sh, "cargo xtask dist policy").run()?;
    Ok(tools::project("dist/policy.wasm"))
}
