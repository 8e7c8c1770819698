//! The whole chain, from text or from an object.

use crate::finding::{Finding, Report, Severity};
use crate::model::{Object, View};
use crate::render::Workload;
use crate::settings::{Level, Target};
use crate::tree::{Node, Place, Step};
use crate::{Settings, rules, schema, yaml};

/// What became of a text.
#[derive(Debug, Default)]
pub struct Analysis {
    /// The objects that were checked, and the documents that could not be read.
    pub items: Vec<Item>,
    /// How many objects were of other kinds.
    pub skipped: usize,
}

/// One checked object.
#[derive(Debug)]
pub struct Item {
    /// The number of its document, from 0.
    pub document: usize,
    /// That document as read. Paths start here.
    pub root: Node,
    /// The object as read: the root, or a part of it such as an item of a `List`.
    pub object: Node,
    /// What KubeRay makes of it, unless it is beyond use.
    pub workload: Option<Workload>,
    /// Its faults, by stage.
    pub findings: Vec<Finding>,
}

/// Checks and renders every Ray resource in a text. Bad input gives findings.
pub fn analyze(text: &str, settings: &Settings) -> Analysis {
    let mut analysis = Analysis::default();
    for (index, document) in yaml::read(text).into_iter().enumerate() {
        if schema::recognise(&document.root).is_none() {
            analysis.skipped += 1;
            continue;
        }
        analysis.items.push(Item { document: index, ..check(document.root, settings, document.report) });
    }
    analysis
}

/// Checks and renders an object that has no text, such as one from an admission request.
/// `None` if it is of another kind.
pub fn analyze_object(object: &serde_json::Value, settings: &Settings) -> Option<Item> {
    let object = Node::from_json(object, Place::root(None));
    schema::recognise(&object).map(|_| check(object, settings, Report::default()))
}

fn check(object: Node, settings: &Settings, mut report: Report) -> Item {
    let workload = schema::recognise(&object).and_then(|kind| {
        let target = Target::new(settings, Object::of(&object).metadata().labels());
        let stored = schema::admit(kind, &object, &target, &mut report)?;
        Some(Workload::render(kind, stored, target))
    });
    if let Some(workload) = &workload {
        rules::check(workload, &mut report);
    }
    let findings = report.finish().into_iter().filter_map(|finding| grade(finding, settings)).collect();
    Item { document: 0, root: object.clone(), object, workload, findings }
}

/// The finding at the severity that the settings ask for.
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

impl Analysis {
    /// Every finding.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.items.iter().flat_map(|item| &item.findings)
    }

    /// Every resource that could be rendered.
    pub fn workloads(&self) -> impl Iterator<Item = &Workload> {
        self.items.iter().filter_map(|item| item.workload.as_ref())
    }
}

impl Item {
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
