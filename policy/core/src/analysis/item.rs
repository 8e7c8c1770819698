//! One checked object.

use std::rc::Rc;

use super::Traced;
use crate::finding::Finding;
use crate::launcher::VmCluster;
use crate::model::{HEAD_GROUP, Object, View};
use crate::ray::{Ray, RayCache};
use crate::render::Workload;
use crate::tree::{Node, Place, Span, Step};

/// One checked object, or a document that could not be read.
#[derive(Debug, Default)]
pub struct Item {
    /// The number of its document, from 0.
    pub document: usize,
    /// The chart's file that the document came from, if `helm template` names one.
    pub source: Option<String>,
    /// That document as read. Paths start here.
    pub root: Node,
    /// The comments of that document, in order.
    pub comments: Rc<[Span]>,
    /// The object as read: the root, or a part of it such as an item of a `List`.
    pub object: Node,
    /// What KubeRay makes of it, unless it is beyond use.
    pub workload: Option<Workload>,
    /// What has been worked out for [`Self::ray`], mostly while the rules ran.
    pub(super) ray_cache: RayCache,
    /// What `ray up` makes of it, if it is a VM cluster file.
    pub vm_cluster: Option<VmCluster>,
    /// Its faults, by stage.
    pub findings: Vec<Finding>,
    /// If its text was made from others, where each of those findings stands in them.
    pub traces: Vec<Traced>,
    /// The faults that its `rayward.io/ignore` annotation silences. Admission may overrule the
    /// annotation.
    pub silenced: Vec<Finding>,
    /// The errors that the real systems raise for it, whatever the user has graded or silenced.
    pub errors: Vec<Finding>,
    /// Its position in the index of its text, if it is there.
    pub(super) position: Option<usize>,
}

impl Item {
    /// What Ray makes of its workload.
    pub fn ray(&self) -> Option<Ray<'_>> {
        Some(Ray::new(self.workload.as_ref()?, &self.ray_cache))
    }

    /// Drops some findings, and their traces with them.
    pub(super) fn retain_findings(&mut self, keep: impl FnMut(&Finding) -> bool) {
        let kept: Vec<bool> = self.findings.iter().map(keep).collect();
        let mut of_findings = kept.iter();
        self.findings.retain(|_| of_findings.next() == Some(&true));
        let mut of_traces = kept.iter();
        self.traces.retain(|_| of_traces.next() == Some(&true));
    }

    /// `Kind/name`, if the object has both.
    pub fn title(&self) -> Option<String> {
        Object::of(&self.object).title()
    }

    /// The namespace that the object names, if it names one.
    pub fn namespace(&self) -> Option<&str> {
        Object::of(&self.object)
            .metadata()
            .namespace()
            .str()
            .filter(|namespace| !namespace.is_empty())
    }

    /// The name of the group that a place is in. Unlike its index, the name survives edits
    /// elsewhere.
    pub fn group_at(&self, place: &Place) -> Option<&str> {
        // The innermost group with a name counts: a slip in the indentation can put one in another.
        place
            .ancestors()
            .find_map(|place| match (place.parent()?.last_key(), place.step()?) {
                (_, Step::Key(key)) if key == "headGroupSpec" => Some(HEAD_GROUP),
                (Some("workerGroupSpecs"), Step::Index(_)) => {
                    self.root.nearest(place).0.get("groupName")?.str()
                }
                _ => None,
            })
    }
}
