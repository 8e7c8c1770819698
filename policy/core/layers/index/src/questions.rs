//! What the workloads of a text have asked about their neighbours.

use foldhash::{HashSet, HashSetExt};

use crate::{Index, Neighbour, ObjectKind, Relation};

/// The questions of one text.
///
/// A file is first checked on its own, so that its tree need not be kept until its directory has
/// been read. It is checked again only if another file has an answer to one of these. They are kept
/// for every file of the directory, so they are stored tightly.
#[derive(Clone, Debug, Default)]
pub struct Questions {
    asked: Vec<Asked>,
    /// The kinds that were asked about, which are a few of the rules' constants.
    kinds: Vec<ObjectKind>,
    /// The names that were asked about, one after the other.
    names: String,
}

/// What is wanted of a kind, and for most of them of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    All,
    Related(Relation),
    Near(Relation),
    Alternatives,
    AnyAlternatives,
}

#[derive(Clone, Copy, Debug)]
struct Asked {
    question: Question,
    /// A position in `kinds`.
    kind: u16,
    /// Where its name is in `names`.
    start: u32,
    end: u32,
}

impl Questions {
    pub(crate) fn add(&mut self, question: Question, kind: ObjectKind, name: &str) {
        let position = self.kinds.iter().position(|known| *known == kind);
        let position = position.unwrap_or_else(|| {
            self.kinds.push(kind);
            self.kinds.len() - 1
        });
        // Several questions in a row are mostly about one name.
        if !self.names.ends_with(name) {
            self.names.push_str(name);
        }
        self.asked.push(Asked {
            question,
            kind: position as u16,
            start: (self.names.len() - name.len()) as u32,
            end: self.names.len() as u32,
        });
    }

    /// Adds those of another text.
    pub fn extend(&mut self, other: &Self) {
        for asked in &other.asked {
            self.add(asked.question, other.kind_of(asked), other.name_of(asked));
        }
    }

    /// A copy with each question once, and no room for more.
    pub fn condensed(&self) -> Self {
        let mut seen = HashSet::with_capacity(self.asked.len());
        let mut asked = self.asked.clone();
        asked.retain(|asked| seen.insert((asked.question, asked.kind, self.name_of(asked))));
        // An allocator may leave a block that shrinks by less than half as it is. A copy fits.
        Self {
            asked: asked.clone(),
            kinds: self.kinds.clone(),
            names: self.names.clone(),
        }
    }

    /// Whether nothing was asked, as for a text without a workload.
    pub fn is_empty(&self) -> bool {
        self.asked.is_empty()
    }

    /// Whether a text of the unit other than `file` would have changed an answer.
    pub fn are_answered_in(&self, unit: &Index, file: &str) -> bool {
        let is_of_other_file = |object: &Neighbour| *object.file != *file;
        let has_related = |relation, kind, name: &str| {
            let mut related = unit.related(relation, kind, name, None).into_iter();
            related.any(is_of_other_file)
        };
        self.asked.iter().any(|asked| {
            let (kind, name) = (self.kind_of(asked), self.name_of(asked));
            match asked.question {
                Question::All => unit.all(kind).any(is_of_other_file),
                Question::Related(relation) => has_related(relation, kind, name),
                Question::Near(relation) => {
                    let mut names = unit.near_names(relation, kind, name).into_iter();
                    names.any(|near| has_related(relation, kind, near))
                }
                Question::AnyAlternatives => unit.has_any_alternatives(kind),
                Question::Alternatives => unit.has_alternatives(kind, name),
            }
        })
    }

    fn kind_of(&self, asked: &Asked) -> ObjectKind {
        self.kinds[usize::from(asked.kind)]
    }

    fn name_of(&self, asked: &Asked) -> &str {
        &self.names[asked.start as usize..asked.end as usize]
    }
}
