//! Builds the editor: static files that work from any folder of any server.

use std::io;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::read::GzEncoder;
use xshell::{Shell, cmd};

use crate::setup;
use crate::wasm::{self, Effort};

/// Where the site is written.
pub const SITE: &str = "dist/web";

/// The most that the whole site may weigh, gzipped. All of it is loaded at once, and nothing later.
const MOST_KB: u64 = 1200;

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
    let loaders = ["--loader:.css=text", "--loader:.svg=dataurl"];
    cmd!(sh, "{esbuild} host=web/host/index.ts {options...} --bundle --format=esm {loaders...} --outdir={SITE}")
        .run()?;
    cmd!(sh, "{esbuild} page=web/styles/index.css {options...} --bundle --outdir={SITE}").run()?;
    for file in sh.read_dir("web/static")? {
        sh.copy_file(file, SITE)?;
    }
    if effort.quick { Ok(()) } else { weigh(sh) }
}

fn weigh(sh: &Shell) -> Result<()> {
    let gzipped = |file| {
        let bytes = sh.read_binary_file(file)?;
        Ok(io::copy(&mut GzEncoder::new(&bytes[..], Compression::default()), &mut io::sink())?)
    };
    let kb = sh.read_dir(SITE)?.into_iter().map(gzipped).sum::<Result<u64>>()?.div_ceil(1000);
    ensure!(kb <= MOST_KB, "{SITE} is {kb} KB gzipped, and may be at most {MOST_KB} KB");
    eprintln!("{SITE} is {kb} KB gzipped, of at most {MOST_KB} KB");
    Ok(())
}
