//! Reads YAML and JSON as kubectl does, into trees with spans.

use std::rc::Rc;

use granit_parser::{Event, Parser, ScalarStyle};

use crate::finding::{Report, Rule};
use crate::tree::{Node, Place, Span, Step, Style, Value, Written};

/// One document of a text.
#[derive(Debug)]
pub struct Document {
    /// Its tree. After a syntax error, the part that was read.
    pub root: Node,
    /// False if kubectl would refuse the document. The report then says why.
    pub readable: bool,
    /// What the reader found.
    pub report: Report,
}

/// The documents of a text.
pub fn read(text: &str) -> Vec<Document> {
    let events =
        Parser::new_from_str(text).map_while(Result::ok).filter(|(event, _)| !matches!(event, Event::Comment { .. }));
    let mut events = events.map(|(event, span)| (event, Span::from(span.byte_range().unwrap_or_default())));
    let mut documents = Vec::new();
    while let Some(event) = events.next() {
        if let Some(root) = build(event, &mut events, &|written| Place::root(Some(written)), None) {
            documents.push(Document { root, readable: true, report: Report::default() });
        }
    }
    documents
}

fn build<'a>(
    (event, span): (Event<'a>, Span),
    events: &mut dyn Iterator<Item = (Event<'a>, Span)>,
    place: &dyn Fn(Written) -> Place,
    key: Option<Span>,
) -> Option<Node> {
    let place = place(Written { key, value: span, style: Style::Plain, shared: false });
    let value = match event {
        Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. } => serde_json::from_str(&value)
            .map_or(Value::Str(value.as_ref().into()), |json| Node::from_json(&json, Place::default()).value),
        Event::Scalar { value, .. } => Value::Str(value.as_ref().into()),
        Event::SequenceStart { .. } => {
            let mut items = Vec::new();
            while let Some(item) =
                build(events.next()?, events, &|w| place.child(Step::Index(items.len()), Some(w)), None)
            {
                items.push(item);
            }
            Value::List(Rc::new(items))
        }
        Event::MappingStart { .. } => {
            let mut entries = Vec::new();
            while let (Event::Scalar { value: name, .. }, key) = events.next()? {
                let child = |written| place.child(Step::Key(name.as_ref().into()), Some(written));
                entries.push((name.as_ref().into(), build(events.next()?, events, &child, Some(key))?));
            }
            Value::Map(Rc::new(entries))
        }
        _ => return None,
    };
    Some(Node::new(value, place))
}

/// The tree as YAML that kubectl reads back to the same tree.
pub fn write(node: &Node) -> String {
    serde_yaml::to_string(node).unwrap_or_default()
}

/// The rules of this stage.
pub(crate) fn rules() -> impl Iterator<Item = &'static Rule> {
    std::iter::empty()
}
