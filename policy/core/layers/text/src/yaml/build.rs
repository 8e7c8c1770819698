//! Makes the tree of a tape: aliases are expanded, merges applied, and keys turned into strings.

use std::rc::Rc;

use indexmap::IndexMap;
use rayward_base::finding::{Focus, Report};
use rayward_base::tree::{FEW_KEYS, Node, Place, Span, Step, Style, Text, Value, Written};

use super::document::Document;
use super::fault::INVALID_YAML;
use super::tape::{Kind, Tape, Token};
use super::{Tool, lookalike, scalar, surprises, template};

/// A token, and how it was reached.
#[derive(Clone, Copy)]
struct Visit {
    index: usize,
    /// Whether the text of a collection around it stands for several places.
    shared: bool,
    /// Whether it was reached through an alias. Its own faults are then reported at the anchor.
    repeated: bool,
}

/// A key of a map with its value, which a later entry may still replace.
struct Entry {
    name: Text,
    key: Span,
    value: Visit,
    /// Whether a `<<` brought it in.
    merged: bool,
}

struct Builder<'a> {
    text: &'a str,
    tape: &'a Tape,
    tool: Tool,
    report: Report,
    readable: bool,
    /// The document, until a fix for its margins has been offered.
    margins_to_fix: Option<Span>,
}

/// The document that was recorded from `span` of `text`. Its paths go on from the entry `within`,
/// if given.
pub(super) fn document(
    text: &str,
    span: Span,
    mut tape: Tape,
    within: Option<&Place>,
    tool: Tool,
) -> Document {
    let mut builder = Builder {
        text,
        tape: &tape,
        tool,
        report: Report::default(),
        readable: true,
        margins_to_fix: Some(span),
    };
    let visit = Visit {
        index: 0,
        shared: false,
        repeated: false,
    };
    let outer_key = within.and_then(|entry| entry.written()?.key);
    let written = if tape.tokens.is_empty() {
        None
    } else {
        Some(builder.written(visit, outer_key))
    };
    let place = match within.and_then(|entry| entry.parent().zip(entry.step())) {
        Some((parent, step)) => parent.child(step.clone(), written),
        None => Place::root(written),
    };
    let root = if written.is_some() {
        builder.node(visit, place)
    } else {
        Node::new(Value::Null, place)
    };
    let Builder {
        mut report,
        readable,
        ..
    } = builder;
    let complete = tape.fault.is_none();
    if let Some(fault) = tape.fault.take() {
        // A document that cannot be read to its end gets that one finding.
        report = Report::default();
        fault.report(open_place(&root, &tape), &mut report);
    } else if let Some(at) = tape.ignored {
        surprises::ignored_text(text, at, tool, &mut report);
    }
    Document {
        index: 0,
        span,
        root,
        readable: readable && complete,
        complete,
        comments: tape.comments,
        report,
    }
}

/// The place of the entry that the fault is in or follows.
fn open_place(root: &Node, tape: &Tape) -> Place {
    let last_read = tape
        .tokens
        .get(tape.last)
        .map_or(0, |token| token.span.start);
    let entry_start = |node: &Node| {
        let written = node.origin.place.written()?;
        Some(written.key.unwrap_or(written.value).start)
    };
    let has_started = |node: &&Node| entry_start(node).is_some_and(|start| start <= last_read);
    let mut node = root;
    while let Some(latest) = node
        .children()
        .filter(has_started)
        .max_by_key(|child| entry_start(child))
    {
        node = latest;
    }
    node.origin.place.clone()
}

impl Builder<'_> {
    /// The visit of the token that holds the value.
    fn enter(&self, visit: Visit) -> Visit {
        let index = self.tape.resolve(visit.index);
        let shared = visit.shared || self.tape.tokens[index].aliased;
        Visit {
            index,
            shared,
            repeated: visit.repeated || index != visit.index,
        }
    }

    fn written(&self, visit: Visit, key: Option<Span>) -> Written {
        let Visit { index, shared, .. } = self.enter(visit);
        Written {
            key,
            value: self.tape.tokens[index].span,
            style: self.tape.tokens[index].style,
            shared,
        }
    }

    fn node(&mut self, visit: Visit, place: Place) -> Node {
        let visit = self.enter(visit);
        let token = &self.tape.tokens[visit.index];
        let value = match &token.kind {
            Kind::List => self.list(visit, &place),
            Kind::Map => self.map(visit, &place),
            Kind::Scalar(value) => self.scalar(value, visit, &place),
            Kind::Placeholder | Kind::Alias(_) => {
                self.refuse_placeholder(visit, &place);
                Value::Poisoned
            }
        };
        Node::new(value, place)
    }

    fn scalar(&mut self, value: &Value, visit: Visit, place: &Place) -> Value {
        let Token { span, style, .. } = self.tape.tokens[visit.index];
        if style == Style::Plain && !visit.repeated {
            if let Value::Int(number) = value {
                surprises::check_octal(&self.text[span.range()], *number, place, &mut self.report);
            } else {
                lookalike::report_if_misleading(self.text, span, place, &mut self.report);
            }
        }
        if let Some(value) = scalar::through_json(value) {
            return value;
        }
        let tool = self.tool;
        let message =
            format!("JSON has no infinity and no not-a-number, so {tool} cannot send this");
        let help = "write a finite number, or put the value in quotes";
        self.refuse(visit, place, &message, help);
        Value::Poisoned
    }

    fn list(&mut self, visit: Visit, place: &Place) -> Value {
        let mut items = Vec::with_capacity(self.tape.children(visit.index).count());
        for (position, index) in self.tape.children(visit.index).enumerate() {
            let item = Visit { index, ..visit };
            let item_place = place.child(Step::Index(position), Some(self.written(item, None)));
            items.push(self.node(item, item_place));
        }
        Value::List(Rc::new(items))
    }

    fn map(&mut self, visit: Visit, place: &Place) -> Value {
        if let Some(count) = self.count_ordinary_keys(visit.index) {
            return self.ordinary_map(visit, place, count);
        }
        let mut entries = Vec::new();
        self.collect_entries(visit, place, false, &mut entries);
        let entries = self.last_of_each_key(entries, place);
        let mut nodes = Vec::with_capacity(entries.len());
        for entry in entries {
            let node = self.node(entry.value, self.place_of(&entry, place));
            nodes.push((entry.name, node));
        }
        Value::map(nodes)
    }

    /// The number of a map's keys, if they are few, all differ, and each is a string that is read
    /// as it looks. Nearly every map is like that, and there is nothing to say of its keys.
    fn count_ordinary_keys(&self, map: usize) -> Option<usize> {
        let mut seen = [None; FEW_KEYS];
        let mut count = 0;
        for (key, _) in self.tape.entries(map) {
            let name = key.string()?;
            let looks_the_same = key.style != Style::Plain
                || (name.len() == key.span.range().len() && name.is_ascii() && name != "<<");
            if !looks_the_same || seen[..count].contains(&Some(name)) {
                return None;
            }
            *seen.get_mut(count)? = Some(name);
            count += 1;
        }
        Some(count)
    }

    fn ordinary_map(&mut self, map: Visit, place: &Place, count: usize) -> Value {
        let mut nodes = Vec::with_capacity(count);
        for (key, index) in self.tape.entries(map.index) {
            if let Some(name) = key.string() {
                let value = Visit { index, ..map };
                let written = self.written(value, Some(key.span));
                let place = place.child(Step::Key(name.clone()), Some(written));
                nodes.push((name.clone(), self.node(value, place)));
            }
        }
        Value::map(nodes)
    }

    fn place_of(&self, entry: &Entry, map: &Place) -> Place {
        map.child(
            Step::Key(entry.name.clone()),
            Some(self.written(entry.value, Some(entry.key))),
        )
    }

    /// Lists a map's entries in the order that kubectl sets them, with merged ones where their `<<`
    /// stands.
    fn collect_entries(
        &mut self,
        map: Visit,
        place: &Place,
        merged: bool,
        entries: &mut Vec<Entry>,
    ) {
        let mut children = self
            .tape
            .children(map.index)
            .map(|index| Visit { index, ..map });
        while let (Some(key), Some(value)) = (children.next(), children.next()) {
            let token = &self.tape.tokens[key.index];
            if token.style == Style::Plain && &self.text[token.span.range()] == "<<" {
                self.merge(value, place, entries);
            } else if let Some(name) = self.key_name(key, place) {
                let entry = Entry {
                    name,
                    key: token.span,
                    value,
                    merged,
                };
                if matches!((&token.kind, token.style), (Kind::Scalar(_), Style::Plain))
                    && !map.repeated
                {
                    self.check_key(&entry, place);
                }
                entries.push(entry);
            }
        }
    }

    /// The string that a key becomes. A key that kubectl refuses is reported, and has none.
    fn key_name(&mut self, key: Visit, map: &Place) -> Option<Text> {
        const QUOTE_IT: &str = "put the key in quotes";
        let tool = self.tool;
        let (message, help) = match &self.tape.tokens[self.tape.resolve(key.index)].kind {
            Kind::Scalar(Value::Null) => {
                (format!("this key is null, which {tool} refuses"), QUOTE_IT)
            }
            Kind::Scalar(Value::Float(_)) if self.needs_u64(key) => (
                format!("this key is too large a number for {tool}"),
                QUOTE_IT,
            ),
            Kind::Scalar(value) => return scalar::key(value),
            Kind::Placeholder => {
                self.refuse_placeholder(key, map);
                return None;
            }
            Kind::List | Kind::Map | Kind::Alias(_) => (
                format!("this key is a list or a map, which {tool} refuses"),
                "put text that starts with a bracket in quotes",
            ),
        };
        self.refuse(key, map, &message, help);
        None
    }

    /// Whether a token is a whole number that fits 64 bits only without a sign.
    fn needs_u64(&self, visit: Visit) -> bool {
        let written = &self.text[self.tape.tokens[visit.index].span.range()];
        written
            .parse::<u64>()
            .is_ok_and(|number| number > i64::MAX as u64)
    }

    /// Warns of a key without quotes that is not read as it looks.
    fn check_key(&mut self, entry: &Entry, map: &Place) {
        let written = &self.text[entry.key.range()];
        if entry.name != written {
            surprises::retyped_key(written, self.place_of(entry, map), &mut self.report);
            return;
        }
        if written.is_ascii() {
            return;
        }
        let place = self.place_of(entry, map);
        let Some(warning) =
            lookalike::report_if_misleading(self.text, entry.key, &place, &mut self.report)
        else {
            return;
        };
        if !written.starts_with(char::is_whitespace) {
            return;
        }
        // A pasted text has such a margin on every line, and only all of them together can be
        // mended. So the first warning gets a fix for the whole document, and the others get none.
        warning.fix(None);
        if let Some(document) = self.margins_to_fix.take()
            && !self.tape.tokens.iter().any(|token| token.aliased)
        {
            let margins = lookalike::in_layout(self.text, document);
            warning.fix(lookalike::retype(self.text, margins));
        }
    }

    /// Of several merged maps the first wins, so it is set last.
    fn merge(&mut self, value: Visit, place: &Place, entries: &mut Vec<Entry>) {
        let sources: Vec<_> = match self.tape.tokens[value.index].kind {
            Kind::List => self
                .tape
                .children(value.index)
                .map(|index| Visit {
                    index,
                    ..self.enter(value)
                })
                .collect(),
            _ => vec![value],
        };
        for source in sources.into_iter().rev() {
            match self.tape.tokens[self.tape.resolve(source.index)].kind {
                Kind::Map => self.collect_entries(self.enter(source), place, true, entries),
                _ => self.refuse(
                    source,
                    place,
                    "`<<` can merge only maps",
                    "give it an alias of a map, or a list of them",
                ),
            }
        }
    }

    /// Keeps the last entry of each key, as kubectl does, and warns of those that it replaces.
    fn last_of_each_key(&mut self, entries: Vec<Entry>, map: &Place) -> Vec<Entry> {
        let mut kept: IndexMap<Text, Entry> = IndexMap::with_capacity(entries.len());
        for entry in entries {
            // To replace a merged entry is what merges are for.
            if let Some(earlier) = kept.get(&entry.name)
                && !earlier.merged
                && !earlier.value.repeated
            {
                let lost = self.place_of(earlier, map);
                let won = self.place_of(&entry, map);
                if entry.merged {
                    surprises::overridden_by_merge(lost, won, &mut self.report);
                } else {
                    surprises::duplicate_key(self.text, lost, won, self.tool, &mut self.report);
                }
            }
            kept.insert(entry.name.clone(), entry);
        }
        kept.into_values().collect()
    }

    fn refuse_placeholder(&mut self, visit: Visit, place: &Place) {
        self.readable = false;
        if !visit.repeated {
            let span = self.tape.tokens[visit.index].span;
            template::unquoted(span, place, self.tool, &mut self.report);
        }
    }

    fn refuse(&mut self, visit: Visit, place: &Place, message: &str, help: &str) {
        self.readable = false;
        if !visit.repeated {
            let focus = Focus::Text(self.tape.tokens[visit.index].span);
            self.report
                .add(&INVALID_YAML, place, message)
                .focus(focus)
                .help(help);
        }
    }
}
