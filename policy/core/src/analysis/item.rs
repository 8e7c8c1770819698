//! One checked object.

use crate::Settings;
use crate::finding::{Finding, Severity};
use crate::model::{Object, View};
use crate::render::Workload;
use crate::settings::Level;
use crate::tree::{Node, Place, Step};

/// One checked object, or a document that could not be read.
#[derive(Debug, Default)]
pub struct Item {
    /// The number of its document, from 0.
    pub document: usize,
    /// The chart's file that the document came from, if `helm template` names one.
    pub source: Option<String>,
    /// That document as read. Paths start here.
    pub root: Node,
    /// The object as read: the root, or a part of it such as an item of a `List`.
    pub object: Node,
    /// What KubeRay makes of it, unless it is beyond use.
    pub workload: Option<Workload>,
    /// Its faults, by stage.
    pub findings: Vec<Finding>,
    /// The faults that its `rayward.io/ignore` annotation silences. Admission may overrule the annotation.
    pub silenced: Vec<Finding>,
}

impl Item {
    pub(super) fn new(root: &Node, object: &Node) -> Self {
        Self { root: root.clone(), object: object.clone(), ..Self::default() }
    }

    /// The item with these findings, at the severities that the settings ask for.
    pub(super) fn with(self, findings: Vec<Finding>, settings: &Settings) -> Self {
        Self { findings: findings.into_iter().filter_map(|finding| grade(finding, settings)).collect(), ..self }
    }

    /// `Kind/name`, if the object has both.
    pub fn title(&self) -> Option<String> {
        let object = Object::of(&self.object);
        let name = object.metadata().name().str().or(object.metadata().generate_name().str())?;
        Some(format!("{}/{name}", object.kind().str()?))
    }

    /// The name of the group that a place is in. Unlike its index, the name survives edits elsewhere.
    pub fn group_at(&self, place: &Place) -> Option<&str> {
        place.ancestors().find_map(|place| match (place.parent()?.last_key(), place.step()?) {
            (_, Step::Key(key)) if key == "headGroupSpec" => Some(crate::model::HEAD_GROUP),
            (Some("workerGroupSpecs"), Step::Index(_)) => self.root.nearest(place).0.get("groupName")?.str(),
            _ => None,
        })
    }
}

fn grade(finding: Finding, settings: &Settings) -> Option<Finding> {
    let severity = match settings.rules.get(finding.rule.name) {
        None => finding.severity,
        Some(Level::Off) => return None,
        Some(Level::Info) => Severity::Info,
        Some(Level::Warning) => Severity::Warning,
        Some(Level::Error) => Severity::Error,
    };
    Some(Finding { severity, ..finding })
}
