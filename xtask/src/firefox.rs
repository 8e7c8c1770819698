//! The second browser, in which the editor's main paths are tested.

use anyhow::{Context, Result};
use xshell::Shell;

/// The variable that tells the tests which program to run.
const VARIABLE: &str = "FIREFOX";

/// Finds an ordinary Firefox.
pub fn provide(sh: &Shell) -> Result<()> {
    if sh.var_os(VARIABLE).is_some() {
        return Ok(());
    }
    let names = [
        "firefox-esr",
        "firefox",
        "/Applications/Firefox.app/Contents/MacOS/firefox",
    ];
    let path = names
        .iter()
        .find_map(|name| which::which(name).ok())
        .with_context(|| {
            format!("Firefox is missing: install it, or name its program in {VARIABLE}")
        })?;
    sh.set_var(VARIABLE, path);
    Ok(())
}
