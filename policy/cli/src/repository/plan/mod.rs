//! Finds the units that the paths on the command line take part in.

mod charts;
mod manifests;
mod scope;

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayward_core::sources::releases::path;

use super::files::chart_of_template;
use super::overlays::Overlays;
use super::survey::Survey;
use super::unit::Recipe;
use super::{Files, Unit, stages};
use crate::config::{SettingsArgs, ToolUse};
use crate::host::{self, Host, Kind};
use crate::input::{Clusters, Discovery, Inputs, Signs, Skip, discover, is_stdin};

/// What the units are wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A named base or manifest stands for the overlays that build on it.
    Check,
    /// It stands for itself.
    Render,
}

/// What a command learns of its inputs before it analyses any.
pub struct Plan {
    pub units: Vec<Unit>,
    pub discovery: Discovery,
    /// The flags, with what has been found of the operator.
    pub settings: SettingsArgs,
}

/// Glances at each input, discovers the operator unless the flags have that behind them, and finds
/// the units. `piped` is standard input, if it is among the inputs.
pub fn plan(
    host: &dyn Host,
    inputs: &mut Inputs,
    piped: Option<&str>,
    settings: &SettingsArgs,
    clusters: &mut Clusters,
    purpose: Purpose,
) -> Result<Plan> {
    inputs.glance(host);
    let mut discovery = Discovery::default();
    let mut settings = settings.clone();
    if settings.discovered.is_none() {
        discovery = discover(host, inputs, piped);
        settings.discovered.clone_from(&discovery.settings);
    }
    Ok(Plan {
        units: units(host, inputs, &settings, clusters, purpose)?,
        discovery,
        settings,
    })
}

/// The units of the inputs. Each file that is checked only through them is marked `is_part`.
fn units(
    host: &dyn Host,
    inputs: &mut Inputs,
    settings: &SettingsArgs,
    clusters: &mut Clusters,
    purpose: Purpose,
) -> Result<Vec<Unit>> {
    if let Some(version) = &settings.chart {
        return named_values(host, inputs, version, settings);
    }
    let mut units = Vec::new();
    for survey in scope::surveys(host, inputs, settings, clusters) {
        units.extend(plan_repository(host, &Arc::new(survey), inputs, purpose));
    }
    Ok(units)
}

/// Every unit that some files are part of.
pub fn units_with(
    host: &dyn Host,
    files: &[PathBuf],
    settings: &SettingsArgs,
    clusters: &mut Clusters,
) -> Result<Vec<Unit>> {
    let mut inputs = Inputs::find_with(host, files, settings, clusters)?;
    inputs.glance(host);
    units(host, &mut inputs, settings, clusters, Purpose::Check)
}

fn plan_repository(
    host: &dyn Host,
    survey: &Arc<Survey>,
    inputs: &mut Inputs,
    purpose: Purpose,
) -> Vec<Unit> {
    let overlays = Overlays::read(&Files::new(host, survey));
    let roots = inputs.roots.iter().filter_map(|root| survey.path_at(root));
    let named_overlays: Vec<_> = roots
        .filter(|root| overlays.file(root).is_some())
        .filter(|root| purpose == Purpose::Render || overlays.has_bases(root))
        .collect();

    let mut found = manifests::plan(host, survey, &overlays, &named_overlays);
    let chart_units = charts::plan(host, survey, &found.claimed);
    found.units.extend(chart_units);
    if found.units.is_empty() {
        return Vec::new();
    }

    let (without_tools, units): (Vec<_>, Vec<_>) = select(found.units, survey, inputs, purpose)
        .into_iter()
        .partition(|unit| {
            unit.input().tools == ToolUse::Off
                && stages::needs_tool(&Files::new(host, survey), unit)
        });
    let skipped: HashSet<_> = without_tools.iter().flat_map(consumed).collect();
    let parts: HashSet<_> = units.iter().flat_map(consumed).collect();
    for input in &mut inputs.files {
        let path = survey.path_at(&input.absolute);
        let is_among = |paths: &HashSet<String>| {
            !is_stdin(&input.path) && path.as_ref().is_some_and(|path| paths.contains(path))
        };
        if is_among(&parts) {
            input.is_part = true;
        } else if is_among(&skipped) {
            input.skip = Some(Skip::Tools);
        }
    }
    units
}

/// The units that lie within the paths of the command line, and those that make use of its files.
fn select(units: Vec<Unit>, survey: &Survey, inputs: &Inputs, purpose: Purpose) -> Vec<Unit> {
    let mut named = BTreeSet::new();
    let mut walked = BTreeSet::new();
    for input in inputs.files.iter().filter(|it| it.may_be_part()) {
        let Some(path) = survey.path_at(&input.absolute) else {
            continue;
        };
        if input.named {
            named.insert(path);
        } else {
            walked.insert(path);
        }
    }
    let (mut chosen, others): (Vec<_>, Vec<_>) = units
        .into_iter()
        .partition(|unit| walked.contains(&unit.entry) || named.contains(&unit.entry));

    // A file that a chosen unit covers needs no other, unless it is named for a check: the hook of
    // a commit names a base to learn what that does to all its overlays.
    let covered: BTreeSet<_> = chosen.iter().flat_map(|unit| &unit.parts).collect();
    let mut wanted: BTreeSet<_> = walked.iter().collect();
    wanted.retain(|path| !covered.contains(path));
    for path in &named {
        let signs = survey.signs(path).unwrap_or_default();
        let stands_alone = covered.contains(path) || (signs.ray && signs.objects && signs.image);
        if purpose == Purpose::Check || !stands_alone {
            wanted.insert(path);
        }
    }
    let is_wanted = |unit: &Unit| unit.parts.iter().any(|part| wanted.contains(part));
    let further: Vec<_> = others.into_iter().filter(is_wanted).collect();
    chosen.extend(further);
    chosen
}

/// The parts of a unit that are not applied as they stand. A file that it only looks into, as for
/// a ConfigMap, may have a Ray resource beside that.
fn consumed(unit: &Unit) -> Vec<String> {
    let is_consumed = |part: &&String| {
        let signs = unit.survey.signs(part).unwrap_or_default();
        if !signs.ray || !signs.objects {
            return true;
        }
        match &unit.recipe {
            Recipe::Overlay(_) => true,
            Recipe::Manifests(paths) if paths.contains(part) => unit.checks_written,
            _ => is_template(&unit.survey, part),
        }
    };
    unit.parts.iter().filter(is_consumed).cloned().collect()
}

/// Whether a file is among the templates of some chart.
fn is_template(survey: &Survey, file: &str) -> bool {
    let mut directory = file;
    while !directory.is_empty() {
        directory = path::parent(directory);
        let is_chart = survey
            .signs(&path::child(directory, "Chart.yaml"))
            .is_some();
        if is_chart && chart_of_template(directory, file).is_some() {
            return true;
        }
    }
    false
}

/// `--chart`: the named files are the values of one release. Standard input is a release alone.
fn named_values(
    host: &dyn Host,
    inputs: &mut Inputs,
    version: &str,
    settings: &SettingsArgs,
) -> Result<Vec<Unit>> {
    let is_directory = |root: &PathBuf| host.kind(root).is_ok_and(|kind| kind == Kind::Directory);
    ensure!(
        !inputs.roots.iter().any(is_directory),
        "`--chart` takes values files, not a directory"
    );
    let is_file = |path| host.kind(path).is_ok_and(|kind| kind == Kind::File);
    if !inputs.files.iter().all(|input| is_file(&input.path)) {
        ensure!(
            inputs.files.len() == 1,
            "with `--chart`, each of several paths must be a file that exists"
        );
        return Ok(Vec::new());
    }
    let Some(last) = inputs.files.last() else {
        return Ok(Vec::new());
    };
    // The user has named each file, so it may be anywhere.
    let top = last.absolute.ancestors().last().unwrap_or(&last.absolute);
    let here = host.resolve(".".as_ref());
    let here = here.map_err(|error| host::failure("read", ".".as_ref(), &error))?;
    let mut survey = Survey::new(top.to_owned(), here, false);
    let mut files = Vec::new();
    for input in &mut inputs.files {
        input.is_part = true;
        files.extend(survey.path_at(&input.absolute));
        survey.add(input.clone(), Signs::default());
    }
    let recipe = Recipe::Values {
        files: files.clone(),
        version: Some(version.to_owned()),
        release_name: settings.release_name.clone(),
    };
    let entry = files.last().cloned().unwrap_or_default();
    let mut unit = Unit::new(&Arc::new(survey), recipe, &entry);
    unit.parts.extend(files);
    Ok(vec![unit])
}
