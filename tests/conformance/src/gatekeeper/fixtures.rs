//! Each fixture has the same errors as a request, with the API server's defaults, as it has as text.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Result, ensure};
use rayward_core::Settings;
use rayward_core::admission::{PolicySettings, judge, refused_earlier};
use rayward_core::analysis::Item;
use rayward_core::model::{Object, View};
use serde_json::json;

use super::kubectl::create;
use crate::control_plane::ControlPlane;
use crate::tools;

pub fn compare(plane: &ControlPlane) -> Result<()> {
    let mut compared = 0;
    for file in fs::read_dir(tools::project("tests/fixtures"))? {
        let path = file?.path();
        if path.extension().is_none_or(|extension| extension != "yaml") {
            continue;
        }
        let analysis = rayward_core::analyze(&fs::read_to_string(&path)?, &Settings::default());
        for item in analysis.items.iter().filter(|item| item.workload.is_some() && refused_earlier(item).is_none()) {
            let (as_text, as_request) = (errors_as_text(item), errors_as_request(plane, item)?);
            ensure!(as_text == as_request, "{}:\nas text {as_text:#?}\nas a request {as_request:#?}", path.display());
            compared += 1;
        }
    }
    ensure!(compared > 0, "no fixture passes the API server");
    println!("ok: {compared} objects of the fixtures have the same errors as requests as they have as text");
    Ok(())
}

/// An item of a List is sent alone, so its paths start at the object.
fn errors_as_text(item: &Item) -> BTreeSet<String> {
    let above = format!("] {}.", item.object.origin.place);
    let denials = judge(item, None, None, &PolicySettings::default()).denials;
    denials.iter().map(|line| line.replacen(&above, "] ", 1)).collect()
}

fn errors_as_request(plane: &ControlPlane, item: &Item) -> Result<BTreeSet<String>> {
    if let Some(name) = Object::of(&item.object).metadata().namespace().str() {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
        plane.kubectl(&["apply", "--server-side", "-f", "-"]).stdin(namespace.to_string()).ignore_stdout().run()?;
    }
    let reply = create(plane, &item.object.to_json(), &["--dry-run=server"])?;
    let lines = reply.text.lines().filter_map(|line| line.split_once("[rayward-errors] "));
    let errors: BTreeSet<_> = lines.map(|(_, error)| error.to_owned()).collect();
    ensure!(reply.admitted == errors.is_empty() && !reply.text.contains("may not match"), reply.text);
    Ok(errors)
}
