//! dist/policy.wasm, the admission policy.

use anyhow::{Result, ensure};
use serde_json::Value as Json;
use wasm_encoder::{CustomSection, Section};
use xshell::Shell;

use crate::wasm::{self, Effort};

const MODULE: &str = "dist/policy.wasm";
const MOST_BYTES: usize = 2_500_000;

/// Builds the module and annotates it as `kwctl annotate` would: Kubewarden refuses a module
/// without metadata.
pub fn dist(sh: &Shell, effort: Effort) -> Result<()> {
    let module = wasm::build(sh, &wasm::POLICY, effort)?;
    sh.copy_file(module, MODULE)?;
    wasm::optimise(sh, MODULE.as_ref(), &wasm::POLICY, effort)?;
    let mut module = sh.read_binary_file(MODULE)?;
    let data = serde_json::to_vec(&metadata(sh)?)?;
    CustomSection {
        name: "io.kubewarden.metadata".into(),
        data: data.into(),
    }
    .append_to(&mut module);
    sh.write_file(MODULE, &module)?;
    ensure!(
        effort.quick || module.len() <= MOST_BYTES,
        "{MODULE} has {} bytes, above {MOST_BYTES}",
        module.len()
    );
    Ok(())
}

fn metadata(sh: &Shell) -> Result<Json> {
    let mut metadata: Json =
        serde_yaml::from_str(&sh.read_file("policy/kubewarden/metadata.yml")?)?;
    let annotations = &mut metadata["annotations"];
    annotations["io.kubewarden.policy.version"] = env!("CARGO_PKG_VERSION").into();
    annotations["io.kubewarden.policy.usage"] = sh.read_file("policy/kubewarden/README.md")?.into();
    Ok(metadata)
}
