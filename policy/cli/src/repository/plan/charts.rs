//! Plans the releases that no object asks for: charts and values files as they lie there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayward_core::sources::Source;
use rayward_core::sources::releases::{self, Repository, path};

use crate::host::Host;
use crate::repository::survey::{Survey, is_chart_description};
use crate::repository::unit::Recipe;
use crate::repository::{Files, Unit, environments, stages};

/// Shared values may well be incomplete without those of an environment.
const WITHOUT_ENVIRONMENT: &str = "without the values of any environment";

/// The keys at the top of the values for KubeRay's chart that many other charts have too.
const SHARED_KEYS: [&str; 6] = [
    "image",
    "imagePullSecrets",
    "nameOverride",
    "fullnameOverride",
    "annotations",
    "service",
];

/// The units of the charts and values files that are not `claimed`.
pub(super) fn plan(host: &dyn Host, survey: &Arc<Survey>, claimed: &BTreeSet<String>) -> Vec<Unit> {
    let descriptions = survey
        .files()
        .filter(|(file, _)| is_chart_description(file));
    let charts: Vec<_> = descriptions.map(|(file, _)| path::parent(file)).collect();
    let mut units = Vec::new();
    for chart in &charts {
        let is_subchart = path::file_name(path::parent(chart)) == "charts"
            && charts.contains(&path::parent(path::parent(chart)));
        if !is_subchart {
            units.extend(of_chart(host, survey, chart, claimed));
        }
    }
    // A chart that another depends on may be incomplete alone.
    let used_by_others: BTreeSet<_> = units
        .iter()
        .flat_map(|unit| unit.parts.iter().filter(|part| **part != chart_file(unit)))
        .filter(|part| is_chart_description(part))
        .cloned()
        .collect();
    units.retain(|unit| !used_by_others.contains(&unit.entry));

    let mut loose = of_loose_values(host, survey, &charts, claimed);
    let files = Files::new(host, survey);
    let is_lookalike = |chart: &&str| {
        let values = survey.signs(&path::child(chart, "values.yaml"));
        values.is_some_and(|signs| signs.values) && files.has_ray_templates(chart)
    };
    let lookalikes: Vec<_> = charts.iter().copied().filter(is_lookalike).collect();
    for unit in &mut loose {
        let Recipe::Values { files: values, .. } = &unit.recipe else {
            continue;
        };
        let mut all = lookalikes.iter();
        if let Some(chart) = all.find(|chart| are_values_of(&files, values, chart)) {
            unit.recipe = Recipe::Chart {
                directory: (*chart).to_owned(),
                values: values.clone(),
            };
            unit.parts.extend(parts(survey, chart));
        } else if !lookalikes.is_empty() {
            unit.doubt = Some("if these values are for KubeRay's chart, not the repository's own");
        }
    }
    units.extend(loose);
    units
}

/// Whether a chart of the repository has each top key of some values, and KubeRay's lacks one.
fn are_values_of(files: &Files<'_>, values: &[String], chart: &str) -> bool {
    let keys: BTreeSet<_> = values.iter().flat_map(|it| top_keys(files, it)).collect();
    let is_for_kuberay = |key: &String| {
        SHARED_KEYS.contains(&key.as_str()) || releases::may_be_values(&format!("{key}:"))
    };
    let known = top_keys(files, &path::child(chart, "values.yaml"));
    keys.is_subset(&known) && !keys.iter().all(is_for_kuberay)
}

/// The files of a chart that every release of it reads.
pub(super) fn parts(survey: &Survey, chart: &str) -> Vec<String> {
    let files = survey.files_below(chart).map(|(file, _)| file);
    let parts = files.filter(|file| is_part(chart, file));
    parts.map(str::to_owned).collect()
}

fn is_part(chart: &str, file: &str) -> bool {
    let below = path::below(chart, file).unwrap_or_default();
    matches!(below, "Chart.yaml" | "Chart.lock" | "values.yaml")
        || below.starts_with("templates/")
        || below.starts_with("charts/")
}

fn chart_file(unit: &Unit) -> String {
    match &unit.recipe {
        Recipe::Chart { directory, .. } => path::child(directory, "Chart.yaml"),
        _ => String::new(),
    }
}

/// A chart with its own values, unless some object installs it, and with those of each environment.
fn of_chart(
    host: &dyn Host,
    survey: &Arc<Survey>,
    chart: &str,
    claimed: &BTreeSet<String>,
) -> Vec<Unit> {
    let files = Files::new(host, survey);
    let defaults = path::child(chart, "values.yaml");
    // Beside the chart's own values, a file of any name is an environment if it sets some of them.
    let sets_values = |file: &str| {
        let is_beside =
            path::parent(file) == chart && file != defaults && !is_chart_description(file);
        is_beside && !top_keys(&files, file).is_disjoint(&top_keys(&files, &defaults))
    };
    let environments: Vec<_> = survey
        .files_below(chart)
        .filter(|(file, signs)| {
            !signs.objects && (environments::is_environment(chart, file) || sets_values(file))
        })
        .map(|(file, _)| file)
        .collect();
    let unit_with = |entry: &str, values: Vec<String>| {
        let directory = chart.to_owned();
        let mut unit = Unit::new(survey, Recipe::Chart { directory, values }, entry);
        let files = Files::new(host, survey);
        if stages::installations(&files, &unit, &[]).is_empty() {
            return None;
        }
        unit.parts.extend(files.paths_read());
        // A dependency may lie anywhere in the repository.
        let descriptions = unit.parts.iter().filter(|part| is_chart_description(part));
        let of_charts = descriptions.flat_map(|file| parts(survey, path::parent(file)));
        let of_charts: Vec<_> = of_charts.collect();
        unit.parts.extend(of_charts);
        Some(unit)
    };

    let mut units = Vec::new();
    let description = path::child(chart, "Chart.yaml");
    if !claimed.contains(&description)
        && let Some(mut unit) = unit_with(&description, Vec::new())
    {
        let is_installed = |file: &&str| !environments::is_for_tests(chart, file);
        if environments.iter().any(is_installed) {
            unit.doubt = Some(WITHOUT_ENVIRONMENT);
        }
        units.push(unit);
    }
    for file in environments {
        if !claimed.contains(file) {
            units.extend(unit_with(file, vec![file.to_owned()]));
        }
    }
    units
}

/// The files outside any chart that look like values for KubeRay's.
fn of_loose_values(
    host: &dyn Host,
    survey: &Arc<Survey>,
    charts: &[&str],
    claimed: &BTreeSet<String>,
) -> Vec<Unit> {
    let files = Files::new(host, survey);
    let are_values = |file: &str| {
        let text = files.text(file).unwrap_or_default();
        releases::are_values(&Source::written(file, text))
    };
    let is_of_chart = |file: &str| {
        charts.iter().any(|chart| {
            let is_own = path::parent(file) == *chart || is_part(chart, file);
            is_own || environments::is_environment(chart, file)
        })
    };

    let shared_files = environments::SharedFiles::of(survey);
    // Each shared file with the environments over it, and each other file with none.
    let mut families = BTreeMap::<String, Vec<String>>::new();
    for (file, signs) in survey.files() {
        let may_be_values = signs.values || (!signs.objects && file.contains("values"));
        if !may_be_values || claimed.contains(file) || is_of_chart(file) {
            continue;
        }
        let shared = shared_files
            .beneath(file)
            .filter(|shared| !is_of_chart(shared) && may_be_shared(&files, shared));
        match shared {
            Some(shared) if signs.values || sets_only_shared_keys(&files, file) => {
                families.entry(shared).or_default().push(file.to_owned());
            }
            None if signs.values => _ = families.entry(file.to_owned()).or_default(),
            _ => {}
        }
    }

    let unit_of = |paths: Vec<String>| {
        let entry = paths.last().cloned().unwrap_or_default();
        let recipe = Recipe::Values {
            files: paths.clone(),
            version: None,
            release_name: None,
        };
        let mut unit = Unit::new(survey, recipe, &entry);
        unit.parts.extend(paths);
        unit
    };
    let mut units = Vec::new();
    for (shared, environments) in families {
        if !are_values(&shared) && !environments.iter().any(|file| are_values(file)) {
            continue;
        }
        if !claimed.contains(&shared) {
            let mut unit = unit_of(vec![shared.clone()]);
            if !environments.is_empty() {
                unit.doubt = Some(WITHOUT_ENVIRONMENT);
            }
            units.push(unit);
        }
        for file in environments {
            units.push(unit_of(vec![shared.clone(), file]));
        }
    }
    units
}

/// Whether a file without groups may still be for KubeRay's chart, as one that only sets the
/// image's tag. The operator's chart has the same keys, and its values are often kept beside.
fn sets_only_shared_keys(files: &Files<'_>, file: &str) -> bool {
    let keys = top_keys(files, file);
    let is_for_operator =
        file.contains("operator") || files.text(file).is_some_and(|it| it.contains("operator"));
    !is_for_operator
        && !keys.is_empty()
        && keys.iter().all(|key| SHARED_KEYS.contains(&key.as_str()))
}

fn top_keys(files: &Files<'_>, file: &str) -> BTreeSet<String> {
    let source = Source::written(file, files.text(file).unwrap_or_default());
    let entries = source
        .trees()
        .iter()
        .flat_map(|tree| tree.root.field().entries());
    entries.map(|(key, _)| key.to_owned()).collect()
}

/// Whether a file has groups, or at least Ray's image, and so is not for some other chart.
fn may_be_shared(files: &Files<'_>, file: &str) -> bool {
    files.signs(file).values
        || files
            .text(file)
            .is_some_and(|it| it.contains("rayproject/"))
}
