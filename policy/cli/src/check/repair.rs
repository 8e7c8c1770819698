//! `--fix` and `--diff` on one file.

use std::io::Write;

use anyhow::{Context, Result};
use diffy::DiffOptions;
use rayward_core::report::Fixes;
use rayward_core::{analyze, fix};

use super::Checked;
use crate::host::{self, Host};
use crate::input::{Input, Source, is_stdin};
use crate::terminal;

/// What to do with the fixes.
#[derive(Clone, Copy)]
pub struct Repairs {
    pub which: Fixes,
    /// Whether to write them, rather than to show them.
    pub write: bool,
}

/// Repairs a file that was checked, and brings `checked` up to date. Standard input goes to standard output, even
/// if it was skipped or needs no repair.
pub(super) fn apply(
    host: &dyn Host,
    input: &Input,
    source: &Source,
    checked: Option<&mut Checked>,
    repairs: Repairs,
) -> Result<()> {
    let Source { name, text, .. } = source;
    let fixable = checked.filter(|checked| checked.findings.iter().any(|finding| finding.fix.is_some()));
    let fixed = fixable.map(|checked| (checked, fix(text, &input.settings, repairs.which)));
    match fixed.filter(|(_, fixed)| fixed.text != *text) {
        Some((checked, fixed)) if repairs.write => {
            save(host, input, source, &fixed.text)?;
            let analysis = analyze(&fixed.text, &input.settings);
            *checked = Checked { fixed: fixed.applied, ..Checked::new(name, &fixed.text, &analysis) };
        }
        Some((checked, fixed)) => {
            let mut options = DiffOptions::new();
            options.set_original_filename(name.clone()).set_modified_filename(name.clone());
            // As text, diffy garbles a name that needs quotes and is not ASCII.
            let patch = options.create_patch_bytes(text.as_bytes(), fixed.text.as_bytes());
            checked.diff = Some(String::from_utf8(patch.to_bytes())?);
        }
        None if repairs.write && is_stdin(&input.path) => save(host, input, source, text)?,
        None => {}
    }
    Ok(())
}

fn save(host: &dyn Host, input: &Input, source: &Source, text: &str) -> Result<()> {
    let bytes = source.encoding.encode(text).with_context(|| {
        format!("cannot fix {}: it has bytes that are not valid text, and writing it would destroy them", source.name)
    })?;
    if is_stdin(&input.path) {
        return terminal::print(host, |out| out.write_all(&bytes));
    }
    host.replace(&input.path, &bytes).map_err(|error| host::failure("write", &input.path, &error))
}
