//! What a whole document must look like.

use rayward_base::finding::list;
use rayward_base::tree::{Node, Step, Value};

use super::{Numbers, Type};

/// What a value must look like, with all that is inside it.
#[derive(Clone, Copy)]
pub enum Shape {
    /// A value of this type. Nothing inside it is checked.
    Leaf(Type),
    /// One of these words.
    Choice(&'static [&'static str]),
    /// One of these numbers.
    Number(Numbers),
    /// A list whose items have this shape.
    List(&'static Shape),
    /// A map.
    Map {
        /// The keys that are listed by name.
        members: &'static [Member],
        /// What becomes of all other keys.
        others: Others,
    },
    /// The first of these shapes that admits the value.
    Either(&'static [Shape]),
}

/// What a map's reader does with a key that is not listed by name.
#[derive(Clone, Copy)]
pub enum Others {
    /// It takes it, with a value of this shape.
    Taken(&'static Shape),
    /// It drops it in silence.
    Ignored,
    /// It fails.
    Refused,
    /// It fails from this release on, and dropped it before.
    RefusedSince(u64),
}

/// A key that a map may have.
pub struct Member {
    /// Its name.
    pub key: &'static str,
    /// What it means, as a doc comment has it.
    pub about: &'static str,
    /// The shape of its value.
    pub shape: &'static Shape,
    /// Whether the map must have it.
    pub required: bool,
    /// Whether its value may be null, whatever the shape.
    pub nullable: bool,
    /// The first release of the reader that knows it, unless all do.
    pub since: Option<u64>,
    /// The last release of the reader that knows it, if it is gone.
    pub until: Option<u64>,
    /// The key that took its place.
    pub successor: Option<&'static str>,
}

impl Member {
    /// What a member is, unless its table says otherwise.
    pub const PLAIN: Self = Self {
        key: "",
        about: "",
        shape: &Shape::Leaf(Type::Any),
        required: false,
        nullable: false,
        since: None,
        until: None,
        successor: None,
    };

    /// Whether a release of the reader knows the key. An unknown release may know any.
    pub fn is_in(&self, release: Option<u64>) -> bool {
        release.is_none_or(|release| {
            self.since.is_none_or(|since| release >= since)
                && self.until.is_none_or(|until| release <= until)
        })
    }

    /// Whether it is worth proposing to someone with this release. An unknown release is taken to
    /// be the latest.
    pub fn is_offered_in(&self, release: Option<u64>) -> bool {
        self.is_in(release.or(Some(u64::MAX)))
    }
}

impl Shape {
    /// The shape itself, or each of its alternatives.
    pub fn forms(&self) -> &[Self] {
        match self {
            Self::Either(forms) => forms,
            _ => std::slice::from_ref(self),
        }
    }

    /// The keys that are listed by name, with their shapes.
    pub fn members(&self) -> &'static [Member] {
        let members = self.forms().iter().find_map(|form| match form {
            Self::Map { members, .. } => Some(*members),
            _ => None,
        });
        members.unwrap_or_default()
    }

    /// The keys that are listed by name.
    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.members().iter().map(|member| member.key)
    }

    /// A key that is listed by name.
    pub fn entry(&self, key: &str) -> Option<&'static Member> {
        self.members().iter().find(|member| member.key == key)
    }

    /// The shape of a key that is listed by name.
    pub fn member(&self, key: &str) -> Option<&'static Self> {
        Some(self.entry(key)?.shape)
    }

    /// The shape of the keys that are not listed by name, if there may be any.
    pub fn others(&self) -> Option<&'static Self> {
        self.forms().iter().find_map(|form| match form {
            Self::Map {
                others: Others::Taken(shape),
                ..
            } => Some(*shape),
            _ => None,
        })
    }

    /// The shape of a list's items.
    pub fn item(&self) -> Option<&'static Self> {
        self.forms().iter().find_map(|form| match form {
            Self::List(item) => Some(*item),
            _ => None,
        })
    }

    /// The shape one step further down.
    pub fn below(&self, step: &Step) -> Option<&'static Self> {
        match step {
            Step::Key(key) => self.member(key).or(self.others()),
            Step::Index(_) => self.item(),
        }
    }

    /// The type of the value itself.
    pub fn value_type(&self) -> Type {
        match self {
            Self::Leaf(value_type) => *value_type,
            Self::Choice(_) => Type::String,
            Self::Number(_) => Type::Number,
            Self::List(_) => Type::List,
            Self::Map { .. } => Type::Map,
            Self::Either(_) => Type::Any,
        }
    }

    /// Whether `node` is the right sort of value, whatever is inside it.
    pub fn admits(&self, node: &Node) -> bool {
        match (self, &node.value) {
            (Self::Choice(words), Value::Str(word)) => words.contains(&word.as_str()),
            (Self::Number(numbers), _) => numbers.admit(node.field()),
            (Self::Either(forms), _) => forms.iter().any(|form| form.admits(node)),
            _ => self.value_type().admits(node),
        }
    }

    /// The words that end "it must be …".
    pub fn describe(&self) -> String {
        match self {
            Self::Choice(words) => list(*words, "or"),
            Self::Number(numbers) => numbers.words.into(),
            Self::Either(forms) => {
                let forms: Vec<_> = forms.iter().map(Self::describe).collect();
                forms.join(", or ")
            }
            _ => self.value_type().describe().into(),
        }
    }
}
