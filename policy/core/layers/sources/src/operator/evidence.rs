//! The settings on which all that was read agrees.

use std::collections::BTreeMap;
use std::rc::Rc;

use rayward_base::holds;
use rayward_base::settings::{Gate, KubeRayVersion, Kubernetes};
use rayward_base::tree::Node;

use super::claim::{Claim, Claims, field_at, string};
use super::options::WEBHOOKS;
use super::{Fact, Key, chart, deployment, kustomize};
use crate::{Source, Spot};

/// Gives the file with a path, from the repository's root or as a source is named.
pub type FindFile<'a> = &'a dyn Fn(&str) -> Option<Rc<Source>>;

/// What some texts show of the operator.
#[derive(Debug, Default)]
pub struct Evidence {
    /// The settings that are certain, in the order of their keys.
    pub facts: Vec<Fact>,
    /// If the texts show operators of several versions, where each is. There are no facts then.
    pub rivals: Vec<Spot>,
}

/// Whether a text is worth passing to [`Evidence::gather`].
pub fn may_show_operator(name: &str, text: &str) -> bool {
    let names_kuberay = name.contains("kuberay") || holds!(text, "kuberay");
    // Many workloads are called `raycluster-kuberay`, and need not be parsed for that alone.
    let is_only_workload = || holds!(text, "kind: Ray") && !names_operator(text);
    holds!(text, "config.ray.io/") || (names_kuberay && !is_only_workload())
}

/// Whether the word stands elsewhere than in a comment, or as the key of a toleration or selector.
fn names_operator(text: &str) -> bool {
    let mut rest = text;
    while let Some(at) = memchr::memmem::find(rest.as_bytes(), b"operator") {
        let start = rest[..at].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let end = rest[at..]
            .find(['\n', '\r'])
            .map_or(rest.len(), |it| at + it);
        let line = rest[start..end].trim_start_matches([' ', '-']);
        let is_key = line.strip_prefix("operator: ").is_some_and(|value| {
            let value = value.trim_start_matches(['"', '\'']);
            value.starts_with(|c: char| c.is_ascii_uppercase())
        });
        if !is_key && !line.starts_with('#') {
            return true;
        }
        rest = &rest[end..];
    }
    false
}

impl Evidence {
    /// Reads every way to install the operator that the texts show.
    pub fn gather(sources: &[Rc<Source>], find_file: FindFile<'_>) -> Self {
        let mut by_key = BTreeMap::<Key, Vec<Claim>>::new();
        for claim in read_claims(&objects(sources), find_file).0 {
            by_key.entry(claim.key).or_default().push(claim);
        }
        let versions = by_key.remove(&Key::KubeRay).unwrap_or_default();
        let rivals = distinct(&versions);
        if rivals.len() > 1 {
            return Self {
                facts: Vec::new(),
                rivals: rivals.iter().map(|claim| claim.spot.clone()).collect(),
            };
        }
        let mut facts = Vec::from_iter(agreed(&versions));
        let version = facts
            .first()
            .and_then(|fact| fact.value.str()?.parse().ok());
        let are_webhooks_known =
            (by_key.get(&Key::Option(WEBHOOKS))).is_some_and(|claims| agreed(claims).is_some());
        for (key, mut claims) in by_key {
            if key == Key::FeatureGates {
                for claim in &mut claims {
                    let gates = claim.value.take();
                    claim.value =
                        gates.and_then(|it| usable_gates(it, version?, are_webhooks_known));
                }
            }
            facts.extend(agreed(&claims));
        }
        Self {
            facts,
            rivals: Vec::new(),
        }
    }
}

/// The newest Kubernetes among the Nodes of some texts. A kubelet may lag behind the API server,
/// but is never ahead of it.
pub fn kubernetes_of_nodes(sources: &[Rc<Source>]) -> Option<Fact> {
    let (version, spot) = newest_kubelet(sources)?;
    Some(Fact {
        key: Key::Kubernetes,
        value: string(version.name()),
        spot,
    })
}

/// That version, and where it stands.
pub fn newest_kubelet(sources: &[Rc<Source>]) -> Option<(Kubernetes, Spot)> {
    let objects = objects(sources);
    let versions = objects.iter().filter_map(|object| {
        let info = field_at(object).get("status").get("nodeInfo");
        let field = info.get("kubeletVersion");
        let version: Kubernetes = field.str()?.parse().ok()?;
        Some((version, object.beside(field.place())))
    });
    versions.max_by_key(|(version, _)| *version)
}

/// The ConfigMap of a name, if there is just one.
pub(super) fn config_map<'a>(objects: &'a [Spot], name: &str) -> Option<&'a Spot> {
    let mut found = objects.iter().filter(|object| {
        let root = field_at(object);
        root.get("kind").text() == "ConfigMap" && root.get("metadata").get("name").text() == name
    });
    let first = found.next()?;
    found.next().is_none().then_some(first)
}

/// The root of each document, or the items of a `List` in its place.
fn objects(sources: &[Rc<Source>]) -> Vec<Spot> {
    let mut objects = Vec::new();
    for source in sources {
        for tree in source.trees() {
            let root = tree.root.field();
            if root.get("kind").text().ends_with("List") {
                objects.extend(
                    root.get("items")
                        .items()
                        .map(|it| source.spot(tree, it.place())),
                );
            } else {
                objects.push(source.spot(tree, root.place()));
            }
        }
    }
    objects
}

fn read_claims(objects: &[Spot], find_file: FindFile<'_>) -> Claims {
    let mut claims = Claims::default();
    let mut charts = chart::Reader {
        objects,
        find_file,
        used_files: Vec::new(),
    };
    let mut loose = Vec::new();
    for object in objects {
        let file = object.source.name.rsplit('/').next().unwrap_or_default();
        match field_at(object).get("kind").text() {
            "Deployment" => deployment::read(object, objects, &mut claims),
            "HelmRelease" => charts.helm_release(object, &mut claims),
            "Application" | "ApplicationSet" => charts.application(object, &mut claims),
            "Kustomization" | "Component" => kustomize::read(object, &mut claims),
            "" if file.starts_with("kustomization.") => kustomize::read(object, &mut claims),
            "" if file == "Chart.yaml" => charts.umbrella(object, &mut claims),
            "" => loose.push(object),
            _ => {}
        }
    }
    for object in loose {
        charts.loose_values(object, &mut claims);
    }
    claims
}

/// The first claim of each value.
fn distinct(claims: &[Claim]) -> Vec<&Claim> {
    let mut distinct: Vec<&Claim> = Vec::new();
    for claim in claims {
        if distinct.iter().all(|other| other.value != claim.value) {
            distinct.push(claim);
        }
    }
    distinct
}

fn agreed(claims: &[Claim]) -> Option<Fact> {
    let [claim] = distinct(claims)[..] else {
        return None;
    };
    Some(Fact {
        key: claim.key,
        value: claim.value.clone()?,
        spot: claim.spot.clone(),
    })
}

/// The gates that differ from the release's defaults, in the order of [`Gate::ALL`].
///
/// Known gates turn warnings into errors, so all that those errors rest on must be known too: the
/// release, which decides the defaults, and for `labelRefs` whether there are webhooks.
fn usable_gates(gates: Node, version: KubeRayVersion, are_webhooks_known: bool) -> Option<Node> {
    let needs_webhooks = gates.field().get(Gate::NodeLabelDelivery.name()).is_true();
    if !version.is_supported() || (needs_webhooks && !are_webhooks_known) {
        return None;
    }
    let mut changed = Node::map([]);
    for gate in Gate::ALL {
        if let Some(value) = gates.get(gate.name())
            && value.field().bool() != gate.default_in(version.release())
        {
            changed.set(gate.name(), value.clone());
        }
    }
    Some(changed)
}
