//! A tree that knows its lines without its text.

use std::rc::Rc;

use rayward_base::tree::{Lines, Node, Place, Region, Span, Step, Style, Text, Value};

/// What is kept of a [`Node`]. A node shares its parts through `Rc`, so it cannot leave its thread.
/// This can.
#[derive(Clone, Debug)]
pub struct Kept {
    value: KeptValue,
    /// What a report underlines for it.
    region: SmallRegion,
}

/// A [`Region`] in half the room, which is much of a summary. No text that is read has 4 GiB.
#[derive(Clone, Copy, Debug)]
struct SmallRegion([u32; 6]);

impl From<Region> for SmallRegion {
    fn from(
        Region {
            line,
            column,
            end_line,
            end_column,
            span,
        }: Region,
    ) -> Self {
        Self([line, column, end_line, end_column, span.start, span.end].map(|it| it as u32))
    }
}

impl From<SmallRegion> for Region {
    fn from(SmallRegion(numbers): SmallRegion) -> Self {
        let [line, column, end_line, end_column, start, end] = numbers.map(|it| it as usize);
        let span = Span { start, end };
        Self {
            line,
            column,
            end_line,
            end_column,
            span,
        }
    }
}

#[derive(Clone, Debug)]
enum KeptValue {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Text),
    List(Box<[Kept]>),
    Map(Box<[(Text, Kept)]>),
    Poisoned,
}

impl Kept {
    /// Keeps a node that was read from the text of `lines`.
    pub fn new(node: &Node, lines: &Lines<'_>) -> Self {
        let keep = |node| Self::new(node, lines);
        let value = match &node.value {
            Value::Null => KeptValue::Null,
            Value::Bool(flag) => KeptValue::Bool(*flag),
            Value::Int(number) => KeptValue::Int(*number),
            Value::Float(number) => KeptValue::Float(*number),
            Value::Str(text) => KeptValue::Str(text.clone()),
            Value::List(items) => KeptValue::List(items.iter().map(keep).collect()),
            Value::Map(entries) => KeptValue::Map(
                entries
                    .iter()
                    .map(|(key, node)| (key.clone(), keep(node)))
                    .collect(),
            ),
            Value::Poisoned => KeptValue::Poisoned,
        };
        Self {
            value,
            region: lines.region(span_to_show(node)).into(),
        }
    }

    /// The node again, at `place`. Its places have paths, but no text.
    pub fn to_node(&self, place: Place) -> Node {
        let value = match &self.value {
            KeptValue::Null => Value::Null,
            KeptValue::Bool(flag) => Value::Bool(*flag),
            KeptValue::Int(number) => Value::Int(*number),
            KeptValue::Float(number) => Value::Float(*number),
            KeptValue::Str(text) => Value::Str(text.clone()),
            KeptValue::List(items) => {
                let items = items
                    .iter()
                    .enumerate()
                    .map(|(index, item)| item.to_node(place.index(index)));
                Value::List(Rc::new(items.collect()))
            }
            KeptValue::Map(entries) => {
                let entries = entries
                    .iter()
                    .map(|(key, entry)| (key.clone(), entry.to_node(place.key(key))));
                Value::map(entries)
            }
            KeptValue::Poisoned => Value::Poisoned,
        };
        Node::new(value, place)
    }

    /// The lines of what is at `place`, or of its nearest parent if nothing is.
    pub fn region_at(&self, place: &Place) -> Region {
        let mut nearest = self;
        for step in place.steps() {
            match nearest.child(step) {
                Some(child) => nearest = child,
                None => break,
            }
        }
        nearest.region.into()
    }

    fn child(&self, step: &Step) -> Option<&Self> {
        match (&self.value, step) {
            (KeptValue::List(items), Step::Index(index)) => items.get(*index),
            (KeptValue::Map(entries), Step::Key(key)) => entries
                .iter()
                .find(|(name, _)| name == key)
                .map(|(_, entry)| entry),
            _ => None,
        }
    }
}

/// A short value itself, and for anything else its key or its start.
fn span_to_show(node: &Node) -> Span {
    let Some(written) = node.origin.place.written() else {
        return Span::default();
    };
    let start = written.value.start;
    match written.style {
        Style::Plain | Style::SingleQuoted | Style::DoubleQuoted => written.value,
        Style::Literal | Style::Folded | Style::Block | Style::Flow => {
            written.key.unwrap_or((start..start).into())
        }
    }
}
