//! The summary of one object.

use std::sync::Arc;

use rayward_base::finding::{Elsewhere, Locate};
use rayward_base::tree::{Lines, Node, Offset, Place, Text};

use crate::ObjectKind;
use crate::kept::Kept;
use crate::links::{Link, links};
use crate::summary::summarise;

const NAMELESS: [ObjectKind; 2] = [ObjectKind::KUSTOMIZATION, ObjectKind::KUEUE_CONFIGURATION];

/// No rule looks for these, and a dump of a cluster is mostly made of them.
const NEVER_ASKED_FOR: [&str; 5] = ["Pod", "Event", "ReplicaSet", "EndpointSlice", "Lease"];

/// An object as other objects see it.
#[derive(Clone, Debug)]
pub struct Neighbour {
    /// Its API group.
    pub group: Text,
    /// Its kind.
    pub kind: Text,
    /// Its namespace, if it names one. Otherwise it gets that of whoever applies it.
    pub namespace: Option<Text>,
    /// Its name.
    pub name: Text,
    /// What reports call its text.
    pub file: Arc<str>,
    /// For a Ray resource that has been checked, a hash of each of its faults, which its child need
    /// not repeat.
    pub faults: Vec<u64>,
    /// The other names under which an index lists it.
    pub(crate) links: Box<[Link]>,
    /// Its path in its document, such as `items[3]`. It is empty for the root.
    path: String,
    summary: Kept,
    /// If its text is a batch, the name of the whole file and what comes before the batch.
    pub(crate) whole: Option<Arc<(Arc<str>, Offset)>>,
}

impl Neighbour {
    /// Summarises an object that was read from the text of `lines`. `None` if it has no kind or no
    /// name.
    pub fn new(object: &Node, file: &Arc<str>, lines: &Lines<'_>) -> Option<Self> {
        let field = object.field();
        let kind = field.get("kind").str()?;
        if NEVER_ASKED_FOR.contains(&kind) {
            return None;
        }
        let name = match field.get("metadata").get("name").str() {
            Some(name) => name,
            // These need no name. That of the file keeps each apart from any other.
            None if NAMELESS.iter().any(|nameless| nameless.name == kind) => file,
            None => return None,
        };
        let namespace = field
            .get("metadata")
            .get("namespace")
            .str()
            .filter(|namespace| !namespace.is_empty());
        let group = field
            .get("apiVersion")
            .text()
            .split_once('/')
            .map_or("", |(group, _)| group);
        Some(Self {
            group: group.into(),
            kind: kind.into(),
            namespace: namespace.map(Text::from),
            name: name.into(),
            file: file.clone(),
            faults: Vec::new(),
            whole: None,
            links: links(field, group, kind),
            path: object.origin.place.to_string(),
            summary: Kept::new(&summarise(object, group, kind), lines),
        })
    }

    /// Whether it is of this kind.
    pub fn is(&self, kind: ObjectKind) -> bool {
        self.kind == kind.name && self.group == kind.group
    }

    /// Whether it may end up in `namespace`. Where either names none, that is up to whoever applies
    /// them.
    pub fn may_be_in(&self, namespace: Option<&str>) -> bool {
        match (self.namespace.as_deref(), namespace) {
            (Some(own), Some(other)) => own == other,
            _ => true,
        }
    }

    /// The object, without the parts that `summary.rs` leaves out.
    pub fn object(&self) -> Node {
        self.summary.to_node(Place::root(None))
    }

    /// Where a field of [`Self::object`] is written.
    pub fn locate(&self, field: impl Locate) -> Elsewhere {
        let place = field.locate();
        let inner = place.to_string();
        let needs_dot = !self.path.is_empty() && inner.starts_with(|c| c != '[');
        let path = format!("{}{}{inner}", self.path, if needs_dot { "." } else { "" });
        let region = self.summary.region_at(&place);
        match self.whole.as_deref() {
            Some((file, offset)) => Elsewhere {
                file: file.clone(),
                path: offset.path(&path),
                region: offset.region(region),
            },
            None => Elsewhere {
                file: self.file.clone(),
                path,
                region,
            },
        }
    }

    /// Where its name is written.
    pub fn locate_name(&self) -> Elsewhere {
        self.locate(Place::root(None).key("metadata").key("name"))
    }
}
