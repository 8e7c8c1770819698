//! What one workload can ask about the objects around it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::questions::Question;
use crate::{Index, Neighbour, ObjectKind, Questions, Relation};

/// The objects around one workload.
#[derive(Clone, Copy, Debug)]
pub struct Neighbours<'a> {
    /// What reports call the workload's text.
    pub file: &'a str,
    /// The objects of that text.
    pub text: &'a Index,
    /// The workload's own position among them.
    pub position: Option<usize>,
    /// The objects of all texts that are applied together, if there are several. What it has of
    /// `file` is passed over, since that may have been edited.
    pub unit: Option<&'a Index>,
    /// What the cluster holds already.
    pub cluster: Option<&'a Index>,
    /// Where each question is noted.
    pub questions: &'a RefCell<Questions>,
}

impl<'a> Neighbours<'a> {
    /// The other objects of a kind: those that are applied with the workload, then those of the
    /// cluster that none of them replaces.
    pub fn all(&self, kind: ObjectKind) -> Vec<&'a Neighbour> {
        self.ask(Question::All, kind, "");
        self.gather(|index| index.all(kind).collect())
    }

    /// The same for one name, in any namespace.
    pub fn named(&self, kind: ObjectKind, name: &str) -> Vec<&'a Neighbour> {
        self.related(Relation::Is, kind, name, None)
    }

    /// The same for those that may be in `namespace`.
    pub fn named_in(
        &self,
        kind: ObjectKind,
        name: &str,
        namespace: Option<&str>,
    ) -> Vec<&'a Neighbour> {
        self.related(Relation::Is, kind, name, namespace)
    }

    /// The other objects that are, make or route to something of this kind and name, and that
    /// may be in `namespace`.
    pub fn related(
        &self,
        relation: Relation,
        kind: ObjectKind,
        name: &str,
        namespace: Option<&str>,
    ) -> Vec<&'a Neighbour> {
        self.ask(Question::Related(relation), kind, name);
        self.gather(|index| index.related(relation, kind, name, namespace))
    }

    /// The same for each name that is probably a slip for `name`, or the other way round.
    pub fn near(
        &self,
        relation: Relation,
        kind: ObjectKind,
        name: &str,
        namespace: Option<&str>,
    ) -> Vec<(&'a str, &'a Neighbour)> {
        self.ask(Question::Near(relation), kind, name);
        let indexes = [Some(self.text), self.unit, self.cluster]
            .into_iter()
            .flatten();
        let names: BTreeSet<_> = indexes
            .flat_map(|index| index.near_names(relation, kind, name))
            .collect();
        let mut found = Vec::new();
        for name in names {
            let objects = self.related(relation, kind, name, namespace);
            found.extend(objects.into_iter().map(|object| (name.as_str(), object)));
        }
        found
    }

    /// Those, and then the ones for `name` itself.
    pub fn at_or_near<'n>(
        &self,
        relation: Relation,
        kind: ObjectKind,
        name: &'n str,
        namespace: Option<&str>,
    ) -> Vec<(&'n str, &'a Neighbour)>
    where
        'a: 'n,
    {
        let mut found = self.near(relation, kind, name, namespace);
        let exact = self.related(relation, kind, name, namespace);
        found.extend(exact.into_iter().map(|object| (name, object)));
        found
    }

    /// The workload's own summary. One with only a `generateName` has none.
    pub fn own(&self) -> Option<&'a Neighbour> {
        self.text.objects().get(self.position?)
    }

    /// Whether there is no other object and never will be, as for an admission request. A text with
    /// a name may yet turn out to be part of a unit.
    pub fn are_ruled_out(&self) -> bool {
        let has_others = self.text.objects().len() > usize::from(self.position.is_some());
        self.file.is_empty() && !has_others && self.unit.is_none() && self.cluster.is_none()
    }

    /// The same neighbours without those that only the cluster holds.
    pub fn without_cluster(&self) -> Self {
        Self {
            cluster: None,
            ..*self
        }
    }

    /// The other objects of a kind and name that are applied with the workload, leaving out the
    /// cluster's.
    pub fn applied_with(&self, kind: ObjectKind, name: &str) -> Vec<&'a Neighbour> {
        self.without_cluster().named(kind, name)
    }

    /// Whether the unit has many versions of such an object, so that the other methods give none of
    /// them. Ask this before saying that a name is a slip for another.
    pub fn has_alternatives(&self, kind: ObjectKind, name: &str) -> bool {
        self.ask(Question::Alternatives, kind, name);
        self.unit
            .is_some_and(|unit| unit.has_alternatives(kind, name))
    }

    /// The same for any name. Ask this before saying that no object of a kind does something.
    pub fn has_any_alternatives(&self, kind: ObjectKind) -> bool {
        self.ask(Question::AnyAlternatives, kind, "");
        self.unit
            .is_some_and(|unit| unit.has_any_alternatives(kind))
    }

    fn ask(&self, question: Question, kind: ObjectKind, name: &str) {
        self.questions.borrow_mut().add(question, kind, name);
    }

    fn gather(&self, select: impl Fn(&'a Index) -> Vec<&'a Neighbour>) -> Vec<&'a Neighbour> {
        let mut found = select(self.text);
        if let Some(unit) = self.unit {
            found.extend(
                select(unit)
                    .into_iter()
                    .filter(|object| *object.file != *self.file),
            );
        }
        if let Some(cluster) = self.cluster {
            let mut applied: HashMap<_, Vec<&Neighbour>> = HashMap::default();
            for &object in &found {
                applied
                    .entry((&object.kind, &object.name))
                    .or_default()
                    .push(object);
            }
            let is_replaced = |stored: &Neighbour| {
                let mut namesakes = applied
                    .get(&(&stored.kind, &stored.name))
                    .into_iter()
                    .flatten();
                namesakes.any(|new| new.may_be_in(stored.namespace.as_deref()))
            };
            let staying: Vec<_> = select(cluster)
                .into_iter()
                .filter(|stored| !is_replaced(stored))
                .collect();
            found.extend(staying);
        }
        if let Some(own) = self.own() {
            found.retain(|object| !std::ptr::eq(*object, own));
        }
        found
    }
}
