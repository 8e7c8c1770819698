//! Builds the editor: static files that work from any folder of any server.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::read::GzEncoder;
use xshell::{Shell, cmd};

use crate::setup;
use crate::wasm::{self, Effort};

/// Where the site is written.
pub const SITE: &str = "dist/web";

/// The modules before they are optimised, and their JavaScript before it is bundled.
const PARTS: &str = "target/web";

/// The module that the page fetches later. `#[wasm_split]` in web/src/components/rest names it.
const REST: &str = "split_rest.wasm";

/// The most that all other files may weigh, gzipped.
const FIRST_LOAD_KB: u64 = 800;

/// Inlining every function that has one caller makes a giant of the rules, which compresses worse.
const LESS_INLINING: &str = "--one-caller-inline-max-function-size=60";

pub fn dist(sh: &Shell, effort: Effort) -> Result<()> {
    let module = wasm::build(sh, "rayward-web", effort)?;
    sh.remove_path(SITE)?;
    let build = sh.create_dir(format!("{SITE}/BUILD"))?;
    let first = wasm::split(sh, &module, PARTS, "./editor.js")?;
    for module in [wasm::bindgen(sh, &first, PARTS, "editor")?, Path::new(PARTS).join(REST)] {
        sh.copy_file(&module, &build)?;
        wasm::optimise_with(sh, &build.join(module.file_name().unwrap_or_default()), effort, &[LESS_INLINING])?;
    }
    bundle(sh, &build)?;
    for file in sh.read_dir("web/static")? {
        sh.copy_file(file, SITE)?;
    }
    let build = name_by_content(sh, &build)?;
    if effort.quick { Ok(()) } else { weigh(sh, &build) }
}

fn bundle(sh: &Shell, build: &Path) -> Result<()> {
    let esbuild = setup::node_tool(sh, "esbuild")?;
    let options = &["--bundle", "--format=esm", "--minify", "--log-level=warning"];
    // wasm-bindgen lists a module once for each function that is imported from it.
    let quiet = "--log-override:duplicate-object-key=silent";
    cmd!(sh, "{esbuild} {PARTS}/editor.js {options...} {quiet} --external:./host.js --outdir={build}").run()?;
    let loaders = ["--loader:.css=text", "--loader:.svg=dataurl"];
    cmd!(sh, "{esbuild} host=web/host/index.ts {options...} {loaders...} --outdir={build}").run()?;
    Ok(cmd!(sh, "{esbuild} page=web/styles/index.css {options...} --outdir={build}").run()?)
}

/// The two modules share their memory, so neither a cache nor a page that stayed open may mix those of two builds.
fn name_by_content(sh: &Shell, build: &Path) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    for file in sh.read_dir(build)? {
        sh.read_binary_file(file)?.hash(&mut hasher);
    }
    let (name, page) = (format!("{:016x}", hasher.finish()), format!("{SITE}/index.html"));
    sh.write_file(&page, sh.read_file(&page)?.replace("BUILD", &name))?;
    let named = build.with_file_name(name);
    fs::rename(build, &named)?;
    Ok(named)
}

fn weigh(sh: &Shell, build: &Path) -> Result<()> {
    let gzipped = |file: &PathBuf| -> Result<u64> {
        let bytes = sh.read_binary_file(file)?;
        Ok(io::copy(&mut GzEncoder::new(&bytes[..], Compression::default()), &mut io::sink())?)
    };
    let (files, rest) = ([sh.read_dir(SITE)?, sh.read_dir(build)?].concat(), build.join(REST));
    let first = files.iter().filter(|file| file.is_file() && **file != rest).map(gzipped).sum::<Result<u64>>()?;
    let (first, rest) = (first.div_ceil(1000), gzipped(&rest)?.div_ceil(1000));
    let sizes = format!("the first load of {SITE} is {first} KB gzipped, of at most {FIRST_LOAD_KB} KB");
    ensure!(first <= FIRST_LOAD_KB, sizes);
    eprintln!("{sizes}; {rest} KB follow on use");
    Ok(())
}
