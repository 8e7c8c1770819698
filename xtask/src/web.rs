//! Builds the editor: static files that work from any folder of any server.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::setup;
use crate::wasm::{self, Effort};

/// Where the site is written.
pub const SITE: &str = "dist/web";

pub fn dist(sh: &Shell, effort: Effort) -> Result<()> {
    let esbuild = setup::node_tool(sh, "esbuild")?;
    let module = wasm::build(sh, "rayward-web", effort)?;
    sh.remove_path(SITE)?;
    let module = wasm::bindgen(sh, &module, SITE, "editor")?;
    wasm::optimise(sh, &module, effort)?;
    let options = &["--minify", "--log-level=warning"];
    // wasm-bindgen lists a module once for each function that is imported from it.
    let quiet = "--log-override:duplicate-object-key=silent";
    cmd!(sh, "{esbuild} {SITE}/editor.js {options...} {quiet} --allow-overwrite --outdir={SITE}").run()?;
    cmd!(sh, "{esbuild} host=web/host/index.ts {options...} --bundle --format=esm --loader:.css=text --outdir={SITE}")
        .run()?;
    cmd!(sh, "{esbuild} page=web/styles/index.css {options...} --bundle --outdir={SITE}").run()?;
    for file in sh.read_dir("web/static")? {
        sh.copy_file(file, SITE)?;
    }
    Ok(())
}
