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

/// How one module is compiled and optimised.
pub struct Recipe {
    package: &'static str,
    profile: &'static str,
    cargo_options: &'static [&'static str],
    /// For wasm-opt, beside `-Oz`.
    passes: &'static [&'static str],
}

/// The module is downloaded compressed. Its engine compiles each function when it is first called,
/// and again, better, once it has run for long.
///
/// Left alone, LLVM and wasm-opt would each make one function of a whole stage. That compresses
/// worse, and its second compiling takes a core for long enough to hold up a redraw.
pub const EDITOR: Recipe = Recipe {
    package: "rayward-web",
    profile: "wasm-editor",
    // LLVM inlines a function with one caller whatever its length, but has this limit.
    cargo_options: &[
        "--config",
        "target.wasm32-unknown-unknown.rustflags = ['-Cllvm-args=-inline-max-stacksize=400']",
    ],
    passes: &[
        "--one-caller-inline-max-function-size=40",
        // By name, the copies of a generic function stand together, and gzip makes 7% less of them.
        "--reorder-functions-by-name",
    ],
};

/// It is downloaded and run like the editor's.
pub const NPM: Recipe = Recipe {
    package: "rayward-npm",
    profile: "wasm",
    ..EDITOR
};

/// Its engine compiles all of it before the first request, so long functions do no harm.
pub const POLICY: Recipe = Recipe {
    package: "rayward-kubewarden",
    profile: "wasm-policy",
    cargo_options: &[],
    passes: &[],
};

/// The peer of the policy in its benchmark.
pub const PARSE_ONLY_POLICY: Recipe = Recipe {
    package: "parse-only-policy",
    ..POLICY
};

/// Compiles a module, and returns its path. Copy a module before changing it.
///
/// Cargo gives the packages of one run each other's features, so each has a run of its own: a
/// module is then the same whatever else is built.
pub fn build(sh: &Shell, recipe: &Recipe, effort: Effort) -> Result<PathBuf> {
    setup::wasm_target(sh)?;
    let package = recipe.package;
    let profile = if effort.quick {
        "wasm-quick"
    } else {
        recipe.profile
    };
    let options = recipe.cargo_options;
    cmd!(
        sh,
        "cargo build --package {package} --target {WASM_TARGET} --profile {profile} {options...}"
    )
    .run()?;
    let folder = setup::target_dir(sh).join(WASM_TARGET).join(profile);
    Ok(folder.join(format!("{}.wasm", package.replace('-', "_"))))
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
pub fn optimise(sh: &Shell, module: &Path, recipe: &Recipe, effort: Effort) -> Result<()> {
    if effort.quick {
        return Ok(());
    }
    let name = module.file_name().unwrap_or_default();
    let folder = sh.create_dir(setup::target_dir(sh).join("wasm-opt").join(name))?;
    let before = folder.join("before.wasm");
    let after = folder.join("after.wasm");
    if sh.read_binary_file(&before).ok() != Some(sh.read_binary_file(module)?) {
        let wasm_opt = setup::node_tool(sh, "wasm-opt")?;
        let passes = recipe.passes;
        cmd!(
            sh,
            "{wasm_opt} -Oz {passes...} --strip-debug {module} -o {after}"
        )
        .run()?;
        sh.copy_file(module, before)?;
    }
    Ok(sh.copy_file(after, module)?)
}
