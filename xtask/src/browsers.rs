//! The browsers that the editor's tests run in.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::setup;

struct Browser {
    /// The variable that tells the tests which program to run.
    variable: &'static str,
    programs: &'static [&'static str],
    debian_package: &'static str,
}

const CHROMIUM: Browser = Browser {
    variable: "CHROMIUM",
    programs: &[
        "chromium",
        "chromium-browser",
        "google-chrome",
        "google-chrome-stable",
    ],
    debian_package: "chromium",
};

const FIREFOX: Browser = Browser {
    variable: "FIREFOX",
    programs: &[
        "firefox-esr",
        "firefox",
        "/Applications/Firefox.app/Contents/MacOS/firefox",
    ],
    debian_package: "firefox-esr",
};

/// Finds Chromium or Chrome, or else has Playwright install its headless build, which the tests
/// run if no variable names another.
pub fn provide_chromium(sh: &Shell) -> Result<()> {
    if CHROMIUM.provide_from_system(sh) {
        return Ok(());
    }
    sh.set_var("PLAYWRIGHT_BROWSERS_PATH", folder()?);
    let playwright = setup::node_tool(sh, "playwright-core")?;
    cmd!(sh, "{playwright} install chromium-headless-shell")
        .run()
        .with_context(|| CHROMIUM.advice())
}

/// Finds Firefox, or else has Puppeteer install it.
pub fn provide_firefox(sh: &Shell) -> Result<()> {
    if FIREFOX.provide_from_system(sh) {
        return Ok(());
    }
    let installer = setup::node_tool(sh, "browsers")?;
    let folder = folder()?;
    let printed = cmd!(sh, "{installer} install firefox@esr --path {folder}")
        .read()
        .with_context(|| FIREFOX.advice())?;
    // It ends with the version and the path.
    let last_line = printed.lines().last().unwrap_or_default();
    let (_, path) = last_line
        .split_once(' ')
        .with_context(|| FIREFOX.advice())?;
    sh.set_var(FIREFOX.variable, path);
    Ok(())
}

fn folder() -> Result<PathBuf> {
    Ok(setup::cache_dir()?.join("browsers"))
}

impl Browser {
    /// Names the system's own program in the variable. False if it has none.
    fn provide_from_system(&self, sh: &Shell) -> bool {
        if sh.var_os(self.variable).is_some() {
            return true;
        }
        let find = || self.programs.iter().find_map(|it| which::which(it).ok());
        let found = find().or_else(|| self.install_package(sh).and_then(|()| find()));
        found.map(|path| sh.set_var(self.variable, path)).is_some()
    }

    /// In a Debian container, a download may be refused, and would lack its libraries.
    fn install_package(&self, sh: &Shell) -> Option<()> {
        which::which("apt-get").ok()?;
        cmd!(sh, "id -u").read().ok().filter(|user| user == "0")?;
        cmd!(sh, "apt-get update -qq").run().ok()?;
        let package = self.debian_package;
        cmd!(
            sh,
            "apt-get install -y -qq --no-install-recommends {package} fonts-dejavu-core"
        )
        .env("DEBIAN_FRONTEND", "noninteractive")
        .ignore_stdout()
        .run()
        .ok()
    }

    fn advice(&self) -> String {
        let (name, variable) = (self.programs[0], self.variable);
        format!("{name} is missing: install it, or name its program in {variable}")
    }
}
