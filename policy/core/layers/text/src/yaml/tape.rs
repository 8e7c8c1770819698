//! A parsed document as a flat list, in which an alias is an index and nothing is expanded yet.

use rayward_base::tree::{Span, Style, Text, Value};

use super::fault::Fault;

/// A key, a value, or the start of a list or map. What a collection holds follows it.
#[derive(Debug)]
pub(super) struct Token {
    pub kind: Kind,
    /// All of its text.
    pub span: Span,
    pub style: Style,
    /// The index of the token after it and all that it holds.
    pub next: usize,
    /// Whether an alias refers to it.
    pub aliased: bool,
}

#[derive(Debug)]
pub(super) enum Kind {
    Scalar(Value),
    /// A scalar without quotes that starts with `{{`.
    Placeholder,
    List,
    Map,
    /// The index of the token that has the anchor.
    Alias(usize),
}

/// The tokens of a document. The first is its root.
#[derive(Debug, Default)]
pub(super) struct Tape {
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
    /// Why the tokens stop early.
    pub fault: Option<Fault>,
    /// The index of the token that the fault is in or follows.
    pub last: usize,
    /// Where text follows the end of the document.
    pub ignored: Option<usize>,
}

impl Token {
    /// The string, if it is one.
    pub fn string(&self) -> Option<&Text> {
        match &self.kind {
            Kind::Scalar(Value::Str(text)) => Some(text),
            _ => None,
        }
    }
}

impl Tape {
    /// Each key of a map, with the index of its value.
    pub fn entries(&self, map: usize) -> impl Iterator<Item = (&Token, usize)> {
        let mut children = self.children(map);
        std::iter::from_fn(move || Some((&self.tokens[children.next()?], children.next()?)))
    }

    /// The index of the token that an alias stands for. Any other token stands for itself.
    pub fn resolve(&self, index: usize) -> usize {
        match self.tokens[index].kind {
            Kind::Alias(target) => target,
            _ => index,
        }
    }

    /// The items of a list, or the keys and values of a map in turn.
    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let inside = move |index: usize| (index < self.tokens[parent].next).then_some(index);
        std::iter::successors(inside(parent + 1), move |index| {
            inside(self.tokens[*index].next)
        })
    }
}
