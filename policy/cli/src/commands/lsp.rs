//! `rayward lsp`.

use anyhow::Result;

use super::Status;
use crate::config::{Configs, SettingsArgs};
use crate::host::Host;

#[derive(clap::Args)]
pub struct Args {
    /// Changes nothing; some editors pass it to every server
    #[arg(long)]
    stdio: bool,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(host: &dyn Host, args: &Args) -> Result<Status> {
    // Bad flags are refused at once, rather than on each document.
    Configs::new(host, &args.settings)?;
    Ok(Status::faulty_if(!crate::lsp::serve(host, &args.settings)?))
}
