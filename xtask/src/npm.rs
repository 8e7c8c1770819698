//! Packs the npm package.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::setup;
use crate::wasm::{self, Effort};

/// Writes `dist/rayward-*.tgz`.
pub fn dist(sh: &Shell, effort: Effort) -> Result<()> {
    let module = wasm::build(sh, "rayward-npm", effort)?;
    let module = wasm::bindgen(sh, &module, "policy/npm/lib", "rayward")?;
    wasm::optimise(sh, &module, effort)?;
    let npm = setup::npm()?;
    cmd!(sh, "{npm} pack ./policy/npm --silent --pack-destination dist").run()?;
    Ok(())
}
