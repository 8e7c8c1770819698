//! Finds a chart's releases and their values, wherever people keep them.
//!
//! `flux`, `argo` and `kustomization` each read one kind of object that asks for a chart. `local`
//! looks into a chart of the repository, which may depend on KubeRay's. Nothing is ever fetched:
//! what is not at hand is a gap, which gets a warning.

mod argo;
mod flux;
mod installation;
mod kustomization;
mod local;
pub mod path;
mod repository;
mod rules;

use std::rc::Rc;

use rayward_base::holds;
use rayward_base::tree::Field;

pub use self::installation::{Chart, Installation, doubted};
pub use self::repository::{NoRepository, Repository};
pub use self::rules::{RULES, UNCHECKED_VALUES};
use crate::chart::{self, Stated};
use crate::values::Layer;
use crate::{Source, Spot};

/// Whether a text may hold a HelmRelease, an Application or an ApplicationSet. It is not parsed.
pub fn may_be_in(text: &str) -> bool {
    (holds!(text, "helm.toolkit.fluxcd.io/") && holds!(text, "HelmRelease"))
        || (holds!(text, "argoproj.io/") && holds!(text, "repoURL"))
}

/// The releases with Ray in them that the objects of some texts ask for. The texts are applied
/// together.
pub fn find(sources: &[Rc<Source>], repository: &dyn Repository) -> Vec<Installation> {
    let mut found = Vec::new();
    for source in sources.iter().filter(|source| may_be_in(&source.text)) {
        for object in objects(source) {
            let group = field(&object).get("apiVersion").text().split('/').next();
            match (group, field(&object).get("kind").text()) {
                (Some("helm.toolkit.fluxcd.io"), "HelmRelease") => {
                    found.extend(flux::read(&object, sources, repository));
                }
                (Some("argoproj.io"), "Application" | "ApplicationSet") => {
                    found.extend(argo::read(&object, repository));
                }
                _ => {}
            }
        }
    }
    with_dependencies(found, repository)
}

/// The releases under `helmCharts` of the kustomization in a directory.
pub fn of_kustomization(
    kustomization: &Rc<Source>,
    directory: &str,
    repository: &dyn Repository,
) -> Vec<Installation> {
    let found = kustomization::read(kustomization, directory, repository);
    with_dependencies(found, repository)
}

/// The releases in one text that stands alone, as a pasted one does.
///
/// With a `version`, the text is taken for values of KubeRay's chart whatever it holds. Without
/// one, it must look like them, or hold objects that ask for the chart.
pub fn of_text(
    source: &Rc<Source>,
    version: Option<&str>,
    name: Option<&str>,
) -> Vec<Installation> {
    if version.is_none() && !are_values(source) {
        return find(std::slice::from_ref(source), &NoRepository);
    }
    vec![of_values(std::slice::from_ref(source), version, name)]
}

/// The release of KubeRay's chart with these values files, of which later ones win.
pub fn of_values(files: &[Rc<Source>], version: Option<&str>, name: Option<&str>) -> Installation {
    let label = files.last().map(|file| file.name.clone());
    let mut installation = Installation::new(Chart::RayCluster, label.unwrap_or_default());
    installation.release.version = version.map(Stated::new);
    installation.release.name = name.map(Stated::new);
    installation.release.layers = files.iter().map(Layer::file).collect();
    installation
}

/// Puts what is installed in place of each release of a chart of the repository.
pub fn with_dependencies(
    installations: Vec<Installation>,
    repository: &dyn Repository,
) -> Vec<Installation> {
    let expand = |installation| local::expand(installation, repository);
    installations.into_iter().flat_map(expand).collect()
}

/// Whether a text looks like values for KubeRay's chart.
pub fn are_values(source: &Source) -> bool {
    if !may_be_values(&source.text) {
        return false;
    }
    let mut roots = source.trees().iter().map(|tree| tree.root.field());
    let has_manifest = roots.clone().any(|root| root.get("kind").is_set());
    !has_manifest && roots.any(chart::are_values)
}

/// Whether a text has a key at its top that values for KubeRay's chart may have. It is not parsed.
pub fn may_be_values(text: &str) -> bool {
    const KEYS: [&str; 5] = [
        "head",
        "worker",
        "additionalWorkerGroups",
        "gcsFaultTolerance",
        "common",
    ];
    let text = text.trim_start_matches('\u{feff}');
    if text.trim_start().starts_with('{') {
        let is_group = |key: &&str| *key != "common" && text.contains(key);
        return KEYS.iter().any(is_group) && !text.contains("apiVersion");
    }
    let later_starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let starts = std::iter::once(0).chain(later_starts);
    let mut top_starts = starts.filter(|at| text.as_bytes().get(*at) != Some(&b' '));
    top_starts.any(|at| {
        let line = text[at..].trim_start_matches(['"', '\'']);
        let mut after_keys = KEYS.iter().filter_map(|key| line.strip_prefix(key));
        after_keys.any(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
    })
}

/// The objects of a text: its documents, or the items of those that are a `List`.
fn objects(source: &Rc<Source>) -> Vec<Spot> {
    let mut objects = Vec::new();
    for tree in source.trees() {
        let root = tree.root.field();
        if root.get("kind").text().ends_with("List") {
            let items = root.get("items").items();
            objects.extend(items.map(|item| source.spot(tree, item.place())));
        } else {
            objects.push(source.spot(tree, root.place()));
        }
    }
    objects
}

/// What stands at a spot, or at the nearest place above it.
fn field(spot: &Spot) -> Field<'_> {
    spot.tree.root.nearest(&spot.place).0.field()
}

/// The text of a field in the document of `object`, unless it is empty or still to be filled in.
fn stated(object: &Spot, setting: Field<'_>) -> Option<Stated> {
    let spot = object.beside(setting.place());
    let text = match setting.str() {
        Some(text) => text.to_owned(),
        // `version: 1.4` is a number.
        None => setting.number()?.to_string(),
    };
    (!text.is_empty() && !has_placeholder(&text)).then(|| Stated::at(text, spot))
}

fn has_placeholder(text: &str) -> bool {
    text.contains("{{") || text.contains("${")
}

/// What reports call the release that an object asks for: the overlay that made the object, or else
/// the object itself.
fn label(object: &Spot) -> String {
    if object.source.trace().is_some() {
        return object.source.name.clone();
    }
    let root = field(object);
    let name = root.get("metadata").get("name").text();
    format!("{}/{name}", root.get("kind").text())
}
