//! Paths into a document, and the text that stands at them.

use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::rc::Rc;

use super::Text;

/// A range of bytes in the analysed text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

impl Span {
    /// The span as a range, to slice text with.
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self {
            start: range.start,
            end: range.end,
        }
    }
}

/// How a value is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A scalar without quotes.
    Plain,
    /// A scalar in `'`.
    SingleQuoted,
    /// A scalar in `"`.
    DoubleQuoted,
    /// A `|` scalar.
    Literal,
    /// A `>` scalar.
    Folded,
    /// A list or map laid out by indentation.
    Block,
    /// A list or map in brackets.
    Flow,
}

/// The text of one value.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    /// The key, when the value is in a map.
    pub key: Option<Span>,
    /// The value, with its quotes.
    pub value: Span,
    /// How the value is spelt.
    pub style: Style,
    /// Whether an alias makes this text stand for more than one place. A fix must not edit it then.
    pub shared: bool,
}

/// One step of a path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Into a map.
    Key(Text),
    /// Into a list.
    Index(usize),
}

/// A path from the root of a document, whether or not anything is there. Places are equal when
/// their paths are.
#[derive(Clone, Default)]
pub struct Place(Option<Rc<Link>>);

struct Link {
    /// `None` at the root.
    from: Option<(Place, Step)>,
    written: Option<Written>,
}

impl Place {
    /// The root of a document.
    pub fn root(written: Option<Written>) -> Self {
        Self(Some(Rc::new(Link {
            from: None,
            written,
        })))
    }

    /// One step further down, with the text that stands there.
    pub fn child(&self, step: Step, written: Option<Written>) -> Self {
        Self(Some(Rc::new(Link {
            from: Some((self.clone(), step)),
            written,
        })))
    }

    /// The place of a map's entry.
    pub fn key(&self, key: &str) -> Self {
        self.child(Step::Key(key.into()), None)
    }

    /// The place of a list's item.
    pub fn index(&self, index: usize) -> Self {
        self.child(Step::Index(index), None)
    }

    /// The text at this place. Only places that the YAML reader made have any.
    pub fn written(&self) -> Option<Written> {
        self.0.as_ref()?.written
    }

    /// The place one step up.
    pub fn parent(&self) -> Option<&Place> {
        self.link().map(|(parent, _)| parent)
    }

    /// The last step.
    pub fn step(&self) -> Option<&Step> {
        self.link().map(|(_, step)| step)
    }

    /// The last step, if it is a key.
    pub fn last_key(&self) -> Option<&str> {
        match self.step()? {
            Step::Key(key) => Some(key),
            Step::Index(_) => None,
        }
    }

    /// This place, then each one above it, up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = &Place> {
        std::iter::successors(Some(self), |place| place.parent())
    }

    /// The steps from the root down.
    pub fn steps(&self) -> Vec<&Step> {
        let mut steps: Vec<_> = self.steps_up().collect();
        steps.reverse();
        steps
    }

    /// Whether this place is `other` or lies below it.
    pub fn is_within(&self, other: &Place) -> bool {
        self.steps().starts_with(&other.steps())
    }

    /// False for the default place, which a node has until it is given an origin.
    pub(super) fn is_known(&self) -> bool {
        self.0.is_some()
    }

    fn link(&self) -> Option<&(Place, Step)> {
        self.0.as_ref()?.from.as_ref()
    }

    fn steps_up(&self) -> impl Iterator<Item = &Step> {
        self.ancestors().filter_map(Place::step)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.steps_up().eq(other.steps_up())
    }
}

impl Eq for Place {}

impl Hash for Place {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for step in self.steps_up() {
            step.hash(state);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_with_punctuation_go_in_brackets() {
        let place = Place::root(None)
            .key("spec")
            .key("groups")
            .index(2)
            .key("ray.io/x")
            .key("a_b-c")
            .key("");
        assert_eq!(place.to_string(), r#"spec.groups[2]["ray.io/x"].a_b-c[""]"#);
    }

    #[test]
    fn places_compare_by_path() {
        let a = Place::root(None).key("a");
        let b = Place::default().key("a");
        assert_eq!(a, b);
        assert!(a.index(0).is_within(&b));
        assert!(!a.is_within(&b.index(0)));
    }
}
