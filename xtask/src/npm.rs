//! Packs the npm package.

use std::num::NonZeroU64;

use anyhow::{Result, ensure};
use flate2::read::GzDecoder;
use xshell::{Shell, cmd};

use crate::setup;
use crate::wasm::{self, Effort};

const BINDINGS: &str = "target/npm/bindings";
const PACKAGE: &str = "target/npm/package";
/// npm names it after the version in package.json, which must be the workspace's.
pub const TARBALL: &str = concat!("dist/rayward-", env!("CARGO_PKG_VERSION"), ".tgz");
const MOST_BYTES: usize = 2_000_000;

/// The files that go in as they are, each with its name in the package.
const COPIES: [(&str, &str); 5] = [
    ("policy/npm/package.json", "package.json"),
    ("policy/npm/js/index.d.ts", "index.d.ts"),
    ("policy/npm/js/index.d.ts", "index.d.cts"),
    ("docs/npm.md", "README.md"),
    ("LICENSE", "LICENSE"),
];

const ESM: &[&str] = &["--format=esm"];
/// CommonJS has no `import.meta`.
const CJS: &[&str] = &[
    "--format=cjs",
    "--out-extension:.js=.cjs",
    "--define:import.meta.url=moduleUrl",
    r#"--banner:js="use strict"; const moduleUrl = require("node:url").pathToFileURL(__filename);"#,
];

/// Writes `dist/rayward-*.tgz`.
pub fn dist(sh: &Shell, effort: Effort) -> Result<()> {
    let module = wasm::build(sh, &wasm::NPM, effort)?;
    let module = wasm::bindgen(sh, &module, BINDINGS, "rayward")?;
    wasm::optimise(sh, &module, &wasm::NPM, effort)?;
    sh.remove_path(PACKAGE)?;
    let package = sh.create_dir(PACKAGE)?;
    sh.copy_file(module, &package)?;
    for (from, to) in COPIES {
        sh.copy_file(from, package.join(to))?;
    }
    bundle(sh, &["node.ts", "browser.ts"], ESM)?;
    bundle(sh, &["node.ts", "bin.ts"], CJS)?;
    let npm = setup::npm()?;
    cmd!(
        sh,
        "{npm} pack ./{PACKAGE} --silent --pack-destination dist"
    )
    .run()?;
    if !effort.quick {
        compress_again(sh)?;
    }
    let bytes = sh.read_binary_file(TARBALL)?.len();
    ensure!(
        effort.quick || bytes <= MOST_BYTES,
        "{TARBALL} has {bytes} bytes, above {MOST_BYTES}"
    );
    Ok(())
}

/// Zopfli writes an ordinary gzip file, 4% smaller than npm's.
fn compress_again(sh: &Shell) -> Result<()> {
    let packed = sh.read_binary_file(TARBALL)?;
    let options = zopfli::Options {
        iteration_count: NonZeroU64::new(3).expect("not zero"),
        ..zopfli::Options::default()
    };
    let mut smaller = Vec::new();
    let archive = GzDecoder::new(&packed[..]);
    zopfli::compress(options, zopfli::Format::Gzip, archive, &mut smaller)?;
    Ok(sh.write_file(TARBALL, smaller)?)
}

fn bundle(sh: &Shell, entries: &[&str], format: &[&str]) -> Result<()> {
    let esbuild = setup::node_tool(sh, "esbuild")?;
    let entries = entries.iter().map(|entry| format!("policy/npm/js/{entry}"));
    let bindings = format!("--alias:rayward-bindings=./{BINDINGS}/rayward.js");
    let options = [
        "--bundle",
        "--platform=node",
        "--target=es2022",
        "--log-level=warning",
        &bindings,
    ];
    cmd!(
        sh,
        "{esbuild} {entries...} {options...} {format...} --outdir={PACKAGE}"
    )
    .run()?;
    Ok(())
}
