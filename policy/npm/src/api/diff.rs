//! The `diff` of the API.

use std::rc::Rc;

use rayward_core::diff::{self as engine, Checked, Costs, Diff, Options};
use rayward_core::plan::Input;
use rayward_core::settings::KubeRayVersion;
use rayward_core::sources::Source;
use rayward_core::{Analysis, analyze};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::{Answer, Given, answer};

/// `DiffOptions` of `js/index.d.ts`, once `js/api.ts` has filled in the defaults.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct DiffOptions {
    old_file: String,
    new_file: String,
    cluster: Option<String>,
    from_kuberay: Option<KubeRayVersion>,
    prices: Option<String>,
}

#[derive(Serialize)]
struct PricedDiff {
    #[serde(flatten)]
    diff: Diff,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<Costs>,
}

/// `now` is in seconds since 1970.
#[wasm_bindgen]
pub fn diff(old: &str, new_text: &str, settings: &str, options: &str, now: f64) -> Answer {
    let options: DiffOptions = serde_json::from_str(options)?;
    let mut given = Given::read(settings, options.cluster.as_deref())?;
    let new = texts(&options.new_file, new_text, &given);
    if let Some(version) = options.from_kuberay {
        given.settings.kuberay = Some(version);
    }
    let old = texts(&options.old_file, old, &given);
    let circumstances = Options {
        now: Some(now as i64),
        is_upgrade: options.from_kuberay.is_some(),
    };
    let (old, new) = (checked(&old), checked(&new));
    let name = "prices";
    let prices = options.prices.as_deref().map(|text| Input { name, text });
    let cost = prices.map(|prices| Costs::new(prices, &old, &new));
    answer(&PricedDiff {
        diff: engine::diff(&old, &new, circumstances),
        cost: cost.transpose().map_err(|fault| JsError::new(&fault))?,
    })
}

/// A text unless it is chart values, and what KubeRay's chart makes of the releases in it.
fn texts(name: &str, text: &str, given: &Given) -> Vec<(Rc<Source>, Analysis)> {
    let written = Source::written(name, text);
    let releases = given.chart.releases_in(&written);
    let mut sources = Vec::new();
    if !given.chart.takes_for_values(&written) {
        sources.push(written.clone());
    }
    sources.extend(releases.iter().map(|release| release.play()));
    let with_analysis = |source: Rc<Source>| {
        let analysis = analyze(&source, given.surroundings());
        (source, analysis)
    };
    sources.into_iter().map(with_analysis).collect()
}

fn checked(texts: &[(Rc<Source>, Analysis)]) -> Vec<Checked<'_>> {
    let checked = texts
        .iter()
        .map(|(source, analysis)| Checked { source, analysis });
    checked.collect()
}
