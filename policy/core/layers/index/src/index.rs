//! Summaries by kind and by name.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use rayward_base::tree::{Offset, Text};

use crate::near::{NearNames, are_versions_of_one_file};
use crate::{Neighbour, ObjectKind, Relation};

/// The summaries of some objects, in the order of their texts.
#[derive(Clone, Debug, Default)]
pub struct Index {
    objects: Vec<Neighbour>,
    /// Positions in `objects` by kind.
    by_kind: HashMap<Text, Vec<usize>>,
    /// For each kind and relation, the objects that have that relation to a name.
    by_name: HashMap<Text, Vec<(Relation, Names)>>,
    /// By kind, the names of the objects that are there only if a certain one of several files is
    /// applied.
    alternatives: HashMap<Text, HashSet<Text>>,
}

#[derive(Clone, Debug, Default)]
struct Names {
    /// Each name, with the namespace and position of an object. One name may be in thousands of
    /// namespaces, so the order lets a look-up go straight to one of them.
    entries: BTreeSet<(Text, Option<Text>, usize)>,
    /// Made when it is first needed, which for most kinds is never.
    near: OnceLock<NearNames>,
}

impl Names {
    fn distinct(&self) -> BTreeSet<&Text> {
        self.entries.iter().map(|(name, ..)| name).collect()
    }
}

impl Index {
    /// An index of the plain files of one directory.
    ///
    /// A directory of samples holds several versions of one object, and nobody applies them
    /// together. What such files hold is known to exist, but nothing is concluded from what it
    /// says.
    pub fn of_directory(objects: Vec<Neighbour>) -> Self {
        let files_to_choose_from = files_to_choose_from(&objects);
        let mut index = Self::default();
        for object in objects {
            if !files_to_choose_from.contains(&object.file) {
                index.add(object);
                continue;
            }
            index.add_alternative(&object.kind, &object.name);
            for link in &object.links {
                if link.relation == Relation::Makes {
                    index.add_alternative(link.kind, &link.name);
                }
            }
        }
        index
    }

    /// Adds an object, and returns its position.
    pub fn add(&mut self, object: Neighbour) -> usize {
        let position = self.objects.len();
        self.by_kind
            .entry(object.kind.clone())
            .or_default()
            .push(position);
        let entry = |name: &Text| (name.clone(), object.namespace.clone(), position);
        self.names_mut(Relation::Is, &object.kind)
            .entries
            .insert(entry(&object.name));
        for link in &object.links {
            self.names_mut(link.relation, link.kind)
                .entries
                .insert(entry(&link.name));
        }
        self.objects.push(object);
        position
    }

    fn add_alternative(&mut self, kind: &str, name: &Text) {
        self.alternatives
            .entry(kind.into())
            .or_default()
            .insert(name.clone());
    }

    fn names_mut(&mut self, relation: Relation, kind: &str) -> &mut Names {
        let of_kind = self.by_name.entry(kind.into()).or_default();
        let (_, names) = match of_kind.iter().position(|(known, _)| *known == relation) {
            Some(position) => &mut of_kind[position],
            None => of_kind.push_mut((relation, Names::default())),
        };
        names.near.take();
        names
    }

    /// Records the faults of the object at a position.
    pub fn set_faults(&mut self, position: usize, faults: Vec<u64>) {
        self.objects[position].faults = faults;
    }

    /// Every object.
    pub fn objects(&self) -> &[Neighbour] {
        &self.objects
    }

    /// Every object, to be put into a larger index.
    pub fn into_objects(mut self) -> Vec<Neighbour> {
        self.objects.shrink_to_fit();
        self.objects
    }

    /// The same for those of a batch, which then give their places in the whole `file`.
    pub fn into_objects_of(mut self, file: &Arc<str>, offset: Offset) -> Vec<Neighbour> {
        let whole = Arc::new((file.clone(), offset));
        for object in &mut self.objects {
            object.whole = Some(whole.clone());
        }
        self.objects
    }

    /// The objects of a kind.
    pub fn all(&self, kind: ObjectKind) -> impl Iterator<Item = &Neighbour> + use<'_> {
        let positions = self.by_kind.get(kind.name).into_iter().flatten();
        positions
            .map(|position| &self.objects[*position])
            .filter(move |object| object.is(kind))
    }

    /// The objects of a kind that have this name, in any namespace.
    pub fn named<'a>(
        &'a self,
        kind: ObjectKind,
        name: &str,
    ) -> impl Iterator<Item = &'a Neighbour> + use<'a> {
        self.related(Relation::Is, kind, name, None).into_iter()
    }

    /// The objects that are, make or route to something of this kind and name, and that may be in
    /// `namespace`.
    pub(crate) fn related(
        &self,
        relation: Relation,
        kind: ObjectKind,
        name: &str,
        namespace: Option<&str>,
    ) -> Vec<&Neighbour> {
        let Some(names) = self.names(relation, kind) else {
            return Vec::new();
        };
        let first_in = |namespace: Option<&str>| (Text::from(name), namespace.map(Text::from), 0);
        // Objects without a namespace come first.
        let of_name = names
            .entries
            .range(first_in(None)..)
            .take_while(|(listed, ..)| listed == name);
        let mut entries: Vec<_> = of_name
            .take_while(|(_, listed, _)| namespace.is_none() || listed.is_none())
            .collect();
        if namespace.is_some() {
            let rest = names.entries.range(first_in(namespace)..);
            entries.extend(rest.take_while(|(listed, within, _)| {
                listed == name && within.as_deref() == namespace
            }));
        }
        let objects = entries
            .into_iter()
            .map(|(.., position)| &self.objects[*position]);
        objects
            .filter(|object| relation != Relation::Is || object.is(kind))
            .collect()
    }

    /// The names that `name` may be a slip for, among those for which [`Self::related`] has
    /// objects.
    pub(crate) fn near_names(
        &self,
        relation: Relation,
        kind: ObjectKind,
        name: &str,
    ) -> Vec<&Text> {
        let Some(names) = self.names(relation, kind) else {
            return Vec::new();
        };
        names
            .near
            .get_or_init(|| NearNames::new(kind, names.distinct().into_iter()))
            .of(name)
    }

    pub(crate) fn has_alternatives(&self, kind: ObjectKind, name: &str) -> bool {
        self.alternatives
            .get(kind.name)
            .is_some_and(|names| names.contains(name))
    }

    pub(crate) fn has_any_alternatives(&self, kind: ObjectKind) -> bool {
        self.alternatives.contains_key(kind.name)
    }

    fn names(&self, relation: Relation, kind: ObjectKind) -> Option<&Names> {
        let mut of_kind = self.by_name.get(kind.name)?.iter();
        of_kind.find_map(|(known, names)| (*known == relation).then_some(names))
    }
}

impl Extend<Neighbour> for Index {
    fn extend<T: IntoIterator<Item = Neighbour>>(&mut self, objects: T) {
        for object in objects {
            self.add(object);
        }
    }
}

/// The files that hold versions of one object.
///
/// A copy in which somebody forgot to change the name also gives two files with one object. But its
/// file is named for another purpose, and there is no third.
fn files_to_choose_from(objects: &[Neighbour]) -> HashSet<Arc<str>> {
    let mut files_by_object: HashMap<_, BTreeSet<&Arc<str>>> = HashMap::default();
    // Files that are applied together often repeat their Namespace.
    for object in objects
        .iter()
        .filter(|object| !object.is(ObjectKind::NAMESPACE))
    {
        let identity = (&object.kind, &object.namespace, &object.name);
        files_by_object
            .entry(identity)
            .or_default()
            .insert(&object.file);
    }
    let mut to_choose_from = HashSet::default();
    for files in files_by_object.into_values() {
        let files = Vec::from_iter(files);
        let are_alternatives = match files[..] {
            [_] => false,
            [one, other] => are_versions_of_one_file(one, other),
            _ => true,
        };
        if are_alternatives {
            to_choose_from.extend(files.into_iter().cloned());
        }
    }
    to_choose_from
}
