//! From a crate to a wasm module that is ready to ship.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wasm_bindgen_cli_support::Bindgen;
use xshell::{Shell, cmd};

use crate::setup::{self, WASM_TARGET};

/// How hard to work on a module.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Effort {
    /// Skip optimising: the build is quick, and the wasm large and slow
    #[arg(long)]
    pub quick: bool,
}

/// How a module gets to its engine.
#[derive(Clone, Copy)]
pub enum Delivery {
    /// Compressed. The engine compiles each function when it is first called, and again, better,
    /// once it has run for long.
    ///
    /// Left alone, LLVM and wasm-opt would each make one function of a whole stage. That compresses
    /// worse, and its second compiling takes a core for long enough to hold up a redraw.
    Download,
    /// As it is. The engine compiles all of it before the first request.
    Policy,
}

impl Delivery {
    fn cargo_options(self) -> &'static [&'static str] {
        match self {
            // LLVM inlines a function with one caller whatever its length, but has this limit.
            Self::Download => &[
                "--config",
                "target.wasm32-unknown-unknown.rustflags = ['-Cllvm-args=-inline-max-stacksize=400']",
            ],
            Self::Policy => &[],
        }
    }

    fn passes(self) -> &'static [&'static str] {
        match self {
            Self::Download => &[
                "--one-caller-inline-max-function-size=40",
                // By name, the copies of a generic function stand together, and gzip makes 7% less
                // of them.
                "--reorder-functions-by-name",
            ],
            Self::Policy => &[],
        }
    }
}

/// Compiles a package of the workspace, and returns the path of its module. Copy a module before
/// changing it.
///
/// Cargo gives the packages of one run each other's features, so each has a run of its own: a
/// module is then the same whatever else is built.
pub fn build(sh: &Shell, package: &str, delivery: Delivery, effort: Effort) -> Result<PathBuf> {
    setup::wasm_target(sh)?;
    let profile = profile(package, effort);
    let options = delivery.cargo_options();
    cmd!(
        sh,
        "cargo build --package {package} --target {WASM_TARGET} --profile {profile} {options...}"
    )
    .run()?;
    let folder = setup::target_dir(sh).join(WASM_TARGET).join(profile);
    Ok(folder.join(format!("{}.wasm", package.replace('-', "_"))))
}

fn profile(package: &str, effort: Effort) -> &'static str {
    if effort.quick {
        return "wasm-quick";
    }
    match package {
        "rayward-npm" => "wasm",
        "rayward-web" => "wasm-editor",
        _ => "wasm-policy",
    }
}

/// Writes the ES module `name.js` and its `name_bg.wasm` into `folder`, and returns the path of the
/// latter.
pub fn bindgen(sh: &Shell, module: &Path, folder: impl AsRef<Path>, name: &str) -> Result<PathBuf> {
    let folder = sh.create_dir(folder)?;
    let mut bindgen = Bindgen::new();
    bindgen
        .input_path(module)
        .out_name(name)
        .typescript(false)
        .omit_default_module_path(false)
        .web(true)?;
    bindgen.generate(&folder)?;
    Ok(folder.join(format!("{name}_bg.wasm")))
}

/// Optimises a module in place. That takes a while, so the last result for each name is kept.
pub fn optimise(sh: &Shell, module: &Path, delivery: Delivery, effort: Effort) -> Result<()> {
    if effort.quick {
        return Ok(());
    }
    let name = module.file_name().unwrap_or_default();
    let folder = sh.create_dir(setup::target_dir(sh).join("wasm-opt").join(name))?;
    let before = folder.join("before.wasm");
    let after = folder.join("after.wasm");
    if sh.read_binary_file(&before).ok() != Some(sh.read_binary_file(module)?) {
        let wasm_opt = setup::node_tool(sh, "wasm-opt")?;
        let passes = delivery.passes();
        cmd!(
            sh,
            "{wasm_opt} -Oz {passes...} --strip-debug {module} -o {after}"
        )
        .run()?;
        sh.copy_file(module, before)?;
    }
    Ok(sh.copy_file(after, module)?)
}
