//! The suite that holds rayward to the API server and to KubeRay's reconcilers.

use anyhow::Result;
use rayward_core::settings::Release;

use crate::control_plane::ControlPlane;
use crate::go;

/// The suite's options.
#[derive(clap::Args, Default)]
pub struct Args {}

/// Runs the suite.
pub fn run(_args: &Args, _quick: bool) -> Result<()> {
    ControlPlane::start()?.install_crds(&go::Module::new(Release::NEWEST)?.crds()?)
}
