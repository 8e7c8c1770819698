//! Decides how much of a repository must be looked at for the paths on the command line.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use crate::config::SettingsArgs;
use crate::host::{self, Host, Kind};
use crate::input::{Clusters, Input, Inputs, KUSTOMIZATION_NAMES, Signs, is_stdin};
use crate::repository::survey::{Survey, is_chart_description, is_kustomization};

/// A survey of each repository in which some input may be part of a unit.
pub(super) fn surveys(
    host: &dyn Host,
    inputs: &Inputs,
    settings: &SettingsArgs,
    clusters: &mut Clusters,
) -> Vec<Survey> {
    let Ok(here) = host.resolve(Path::new(".")) else {
        return Vec::new();
    };
    let mut named_by_root = BTreeMap::<PathBuf, HashSet<&Path>>::new();
    // All other roots are absolute, though `is_absolute` never says so in wasm.
    for named in inputs.roots.iter().filter(|named| !is_stdin(named)) {
        let root = root_of(host, named, &here);
        named_by_root.entry(root).or_default().insert(named);
    }

    let mut surveys = Vec::new();
    for (root, named) in named_by_root {
        // Most runs name one path, and their files need not be looked up one by one.
        let is_within = |input: &&Input| {
            inputs.roots.len() == 1 || input.absolute.ancestors().any(|it| named.contains(it))
        };
        let all = inputs.files.iter().filter(|input| input.may_be_part());
        let within: Vec<_> = all.filter(is_within).collect();
        let is_below_unit = named.iter().any(|path| has_unit_above(host, path, &root));
        if !is_below_unit && !within.iter().any(|input| may_take_part(input)) {
            continue;
        }
        let has_absolute_names = within.iter().any(|input| input.path.has_root());
        let mut survey = Survey::new(root.clone(), here.clone(), has_absolute_names);
        for input in within {
            survey.add(input.clone(), input.signs());
        }
        if !named.contains(root.as_path()) {
            add_rest(host, &mut survey, settings, clusters);
        }
        surveys.push(survey);
    }
    surveys
}

/// The directory with the nearest `.git`. Outside Git, it is the current directory if that holds
/// the path, and else the path's own.
fn root_of(host: &dyn Host, named: &Path, here: &Path) -> PathBuf {
    let is_directory = host.kind(named).is_ok_and(|kind| kind == Kind::Directory);
    let directory = if is_directory {
        named
    } else {
        host::parent(named)
    };
    let mut upward = directory.ancestors();
    if let Some(root) = upward.find(|above| host.kind(&above.join(".git")).is_ok()) {
        return root.to_owned();
    }
    // A container may start in `/`, which is nobody's repository.
    if directory.starts_with(here) && here.parent().is_some() {
        return here.to_owned();
    }
    directory.to_owned()
}

/// Whether a kustomization or a chart is in a directory above a path.
fn has_unit_above(host: &dyn Host, named: &Path, root: &Path) -> bool {
    let above = named.ancestors().skip(1);
    above
        .take_while(|it| it.starts_with(root))
        .any(|directory| {
            let mut names = KUSTOMIZATION_NAMES.iter().chain(&["Chart.yaml"]);
            names.any(|name| host.kind(&directory.join(name)).is_ok())
        })
}

/// Whether a file is anything but a whole manifest, or one that has nothing to do with Ray.
fn may_take_part(input: &Input) -> bool {
    let signs = input.signs();
    let path = host::slashed(&input.absolute);
    let may_be_patch = signs.ray && (!signs.image || path.contains("patch"));
    // What a release or a substitution reads shows no sign of what it is for.
    let may_be_read = input.named && !signs.ray && (!signs.objects || signs.named_kind);
    is_kustomization(&path)
        || is_chart_description(&path)
        || signs.release
        || signs.flux_kustomization
        || signs.values
        || (signs.ray && signs.variables)
        || may_be_patch
        || may_be_read
}

/// Adds the files of the repository that the command line does not cover.
fn add_rest(
    host: &dyn Host,
    survey: &mut Survey,
    settings: &SettingsArgs,
    clusters: &mut Clusters,
) {
    // Nobody asked for those files, so a broken `rayward.yaml` among them is no failure.
    let Ok(all) = Inputs::find_with(host, &[survey.shown("")], settings, clusters) else {
        return;
    };
    let is_new = |input: &&Input| {
        let path = survey.path_at(&input.absolute);
        input.may_be_part() && path.is_some_and(|path| survey.signs(&path).is_none())
    };
    let rest: Vec<_> = all.files.iter().filter(is_new).collect();
    let signs = host::map(host, &rest, |input| {
        Signs::of(&host::read_text(host, &input.path).unwrap_or_default())
    });
    for (input, signs) in rest.into_iter().zip(signs) {
        let path = survey.path_at(&input.absolute).unwrap_or_default();
        let input = Input {
            path: survey.shown(&path),
            ..input.clone()
        };
        survey.add(input, signs);
    }
}
