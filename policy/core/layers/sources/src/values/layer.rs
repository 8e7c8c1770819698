//! One input of Helm's merge: a file, a part of a manifest, or a `--set`.

use std::rc::Rc;

use rayward_base::finding::{Finding, Focus, Report};
use rayward_base::tree::{Node, Step, Value};
use rayward_text::yaml::{self, Embedded, limits::Budget};

use super::parameter::{self, Typing};
use crate::chart::INVALID_CHART_VALUE;
use crate::{Source, Spot, Tree};

/// Values that are laid over those before them.
#[derive(Clone, Debug)]
pub struct Layer {
    /// Where the layer as a whole stands.
    pub spot: Spot,
    /// What was found in reading it. With an error among them, Helm would not take it.
    pub faults: Vec<(Spot, Finding)>,
    /// Whether it is a part of an umbrella chart's own `values.yaml`. A null there deletes the
    /// dependency's default in Helm 3.19, but is ignored by Helm 4.2.
    pub is_umbrella_default: bool,
    pub(super) content: Content,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    /// The places of maps. There is one, unless a file has several documents.
    Maps(Vec<Spot>),
    /// One value, and the path that it is put at.
    Parameter { path: Vec<Step>, value: Node },
}

impl Layer {
    /// A values file. Its documents are laid over each other.
    pub fn file(source: &Rc<Source>) -> Self {
        let mut maps = Vec::new();
        let mut faults = Vec::new();
        for document in yaml::read(&source.text) {
            let tree = Tree {
                document: document.index,
                root: document.root,
                comments: document.comments.into(),
            };
            let spot = source.spot(&tree, tree.root.origin.place.clone());
            faults.extend(faults_beside(&spot, document.report));
            if document.readable {
                maps.push(spot);
            }
        }
        let spot = maps.first().cloned().unwrap_or_else(|| source.start());
        Self::of_maps(spot, maps, faults)
    }

    /// The map at a field, such as `spec.values`. If nothing is there, the layer is empty.
    pub fn at(spot: Spot) -> Self {
        Self::of_maps(spot.clone(), vec![spot], Vec::new())
    }

    /// The YAML inside the string at a field, such as a key of a ConfigMap.
    ///
    /// The values of a `|` block have their own lines. Those of any other string stand on its key.
    pub fn in_string(spot: Spot) -> Self {
        let Some(string) = node_at(&spot).filter(|node| node.str().is_some()) else {
            return Self::at(spot);
        };
        let text = string.field().text();
        if let Err(fault) = Embedded::read(text) {
            let mut report = Report::default();
            let message = format!("Helm cannot read these values: {}", fault.message);
            let finding = report.add(&INVALID_CHART_VALUE, string, message);
            if fault.placeholder(text).is_some() {
                finding.doubt(Some("unless its placeholders are filled in first"));
            }
            finding.focus(Focus::Within(fault.range)).help = fault.help;
            let faults = faults_beside(&spot, report);
            return Self::of_maps(spot, Vec::new(), faults);
        }
        let mut budget = Budget::new(&spot.source.text);
        let Some(document) = yaml::nested(&spot.source.text, string, &mut budget) else {
            return Self::of_maps(spot, Vec::new(), Vec::new());
        };
        let mut inner = spot.clone();
        *spot
            .place
            .steps()
            .into_iter()
            .fold(&mut inner.tree.root, parameter::child_mut) = document.root;
        let mut comments = [&spot.tree.comments[..], &document.comments].concat();
        comments.sort_unstable();
        inner.tree.comments = comments.into();
        let faults = faults_beside(&inner, document.report);
        Self::of_maps(spot, vec![inner], faults)
    }

    /// `--set name=value`, where `spot` holds the value. A comma in it is taken as it stands.
    pub fn set(name: &str, value: &str, spot: Spot) -> Self {
        Self::of_parameter(name, parameter::value(value, Typing::Guessed), spot)
    }

    /// `--set-string name=value`, where `spot` holds the value.
    pub fn set_string(name: &str, value: &str, spot: Spot) -> Self {
        Self::of_parameter(name, parameter::value(value, Typing::String), spot)
    }

    /// The part below one key, which an umbrella chart hands to the dependency of that name.
    #[must_use]
    pub fn below(mut self, key: &str) -> Self {
        match &mut self.content {
            Content::Maps(maps) => {
                for map in maps.iter_mut() {
                    let entry = node_at(map).and_then(|node| node.get(key));
                    map.place = entry.map_or(map.place.key(key), |node| node.origin.place.clone());
                }
                if let Some(first) = maps.first() {
                    self.spot = first.clone();
                }
                self.is_umbrella_default = may_hold_defaults(&self.spot.source);
            }
            Content::Parameter { path, .. } => {
                if path.len() > 1 && path[0] == Step::Key(key.into()) {
                    path.remove(0);
                } else {
                    self.content = Content::Maps(Vec::new());
                }
            }
        }
        self
    }

    fn of_maps(spot: Spot, maps: Vec<Spot>, faults: Vec<(Spot, Finding)>) -> Self {
        Self {
            spot,
            faults,
            is_umbrella_default: false,
            content: Content::Maps(maps),
        }
    }

    fn of_parameter(name: &str, value: Node, spot: Spot) -> Self {
        let Some(path) = parameter::path(name) else {
            let mut report = Report::default();
            let message = "Helm cannot read the name of this parameter";
            report
                .add(&INVALID_CHART_VALUE, &spot.place, message)
                .help("join keys with `.`, and number the items of a list as in `args[0]`");
            let faults = faults_beside(&spot, report);
            return Self::of_maps(spot, Vec::new(), faults);
        };
        Self {
            spot,
            faults: Vec::new(),
            is_umbrella_default: false,
            content: Content::Parameter { path, value },
        }
    }
}

/// Whether it has the name of a chart's own values, which Helm merges last and in another way.
pub(super) fn may_hold_defaults(source: &Source) -> bool {
    source.name.rsplit(['/', '\\']).next() == Some("values.yaml")
}

/// What is written at a spot, unless that is nothing or null.
pub(super) fn node_at(spot: &Spot) -> Option<&Node> {
    let (node, is_found) = spot.tree.root.nearest(&spot.place);
    (is_found && node.value != Value::Null).then_some(node)
}

/// The findings of a report, whose places are in the document of `spot`.
pub(super) fn faults_beside(spot: &Spot, report: Report) -> Vec<(Spot, Finding)> {
    let with_spot = |finding: Finding| {
        let spot = Spot {
            focus: finding.focus.clone(),
            ..spot.beside(finding.place.clone())
        };
        (spot, finding)
    };
    report.finish().into_iter().map(with_spot).collect()
}
