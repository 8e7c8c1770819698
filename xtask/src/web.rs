//! Builds the editor: static files that work from any folder of any server.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::read::GzEncoder;
use xshell::{Shell, cmd};

use crate::setup;
use crate::wasm::{self, Effort};

/// Where the site is written.
pub const SITE: &str = "dist/web";

/// What wasm-bindgen writes, before it is optimised and bundled.
const BINDINGS: &str = "target/web";

/// The most that the whole site may weigh, gzipped.
const MOST_BYTES: u64 = 2_000_000;

pub fn dist(sh: &Shell, effort: Effort) -> Result<()> {
    let module = wasm::build(sh, &wasm::EDITOR, effort)?;
    let module = wasm::bindgen(sh, &module, BINDINGS, "editor")?;
    wasm::optimise(sh, &module, &wasm::EDITOR, effort)?;
    sh.remove_path(SITE)?;
    let build = sh.create_dir(format!("{SITE}/BUILD"))?;
    sh.copy_file(module, &build)?;
    bundle(sh, &build)?;
    for file in sh.read_dir("web/static")? {
        sh.copy_file(file, SITE)?;
    }
    let build = name_by_content(sh, &build)?;
    if effort.quick {
        Ok(())
    } else {
        check_size(sh, &build)
    }
}

fn bundle(sh: &Shell, build: &Path) -> Result<()> {
    let esbuild = setup::node_tool(sh, "esbuild")?;
    let options = &[
        "--bundle",
        "--format=esm",
        "--minify",
        "--log-level=warning",
    ];
    // wasm-bindgen lists a module once for each function that is imported from it.
    let quiet = "--log-override:duplicate-object-key=silent";
    cmd!(
        sh,
        "{esbuild} {BINDINGS}/editor.js {options...} {quiet} --external:./host.js --outdir={build}"
    )
    .run()?;
    let loaders = ["--loader:.css=text", "--loader:.svg=dataurl"];
    cmd!(
        sh,
        "{esbuild} host=web/host/index.ts {options...} {loaders...} --outdir={build}"
    )
    .run()?;
    Ok(cmd!(
        sh,
        "{esbuild} page=web/styles/index.css {options...} --outdir={build}"
    )
    .run()?)
}

/// The scripts call the wasm module by names that change with each build, so no cache may mix the
/// files of two builds.
fn name_by_content(sh: &Shell, build: &Path) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    for file in sh.read_dir(build)? {
        sh.read_binary_file(file)?.hash(&mut hasher);
    }
    let name = format!("{:016x}", hasher.finish());
    let page = format!("{SITE}/index.html");
    sh.write_file(&page, sh.read_file(&page)?.replace("BUILD", &name))?;
    let named = build.with_file_name(name);
    fs::rename(build, &named)?;
    Ok(named)
}

fn check_size(sh: &Shell, build: &Path) -> Result<()> {
    let files = [sh.read_dir(SITE)?, sh.read_dir(build)?].concat();
    let mut total = 0;
    for file in files.iter().filter(|file| file.is_file()) {
        let bytes = sh.read_binary_file(file)?;
        let mut gzipped = GzEncoder::new(bytes.as_slice(), Compression::default());
        total += io::copy(&mut gzipped, &mut io::sink())?;
    }
    let size = format!("{SITE} has {total} bytes gzipped, of at most {MOST_BYTES}");
    ensure!(total <= MOST_BYTES, size);
    eprintln!("{size}");
    Ok(())
}
