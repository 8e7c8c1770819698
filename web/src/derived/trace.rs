//! The links between a rendered value and the manifest, in both directions.

use std::rc::Rc;

use rayward_core::analysis::Item;
use rayward_core::sources::{Link, Source, Trail, Tree};
use rayward_core::tree::{Node, Origin, Place, Span, Style};

use super::listing::plain_value;

/// A line lights up what is nested in it, unless that is more lines than this: then nearly all
/// would be lit.
const LONGEST_BLOCK: usize = 12;

/// An object, and the text that it is in: the manifest, or what a chart or Flux makes of that.
#[derive(Clone, Copy)]
pub struct Resource<'a> {
    pub source: &'a Rc<Source>,
    pub item: &'a Item,
}

impl Resource<'_> {
    /// Whether its text was made, so that its places are not those of the manifest.
    pub fn is_made(self) -> bool {
        self.source.trace().is_some()
    }

    /// The way from one of its places back to the manifest, if its text was made.
    fn trail(self, place: &Place) -> Option<Trail> {
        if !self.is_made() {
            return None;
        }
        let tree = Tree {
            document: self.item.document,
            root: self.item.root.clone(),
            comments: self.item.comments.clone(),
        };
        Some(Trail::from(self.source.spot(&tree, place.clone())))
    }

    /// The origin of a rendered value, with a reason unless the manifest has this very value.
    pub fn origin_of(self, node: &Node) -> Origin {
        let Origin { place, reason } = &node.origin;
        let reason = reason.or_else(|| self.reason_for(node));
        Origin {
            place: place.clone(),
            reason,
        }
    }

    fn reason_for(self, node: &Node) -> Option<&'static str> {
        let place = &node.origin.place;
        let (written, is_present) = self.item.root.nearest(place);
        let is_scalar = node.children().next().is_none();
        if !is_present || is_scalar && plain_value(written) != plain_value(node) {
            return Some("KubeRay works this out from your text");
        }
        match self.trail(place)?.link {
            Link::Copied => None,
            Link::Derived => Some("This is made from your text before it is applied"),
            Link::Default | Link::Lost => Some("The chart writes this, and your values do not"),
        }
    }

    /// Whether a line of the manifest is in the document that it comes from.
    pub(super) fn is_on(self, line: Span) -> bool {
        let object = &self.item.object;
        match self.trail(&object.origin.place) {
            Some(trail) => touches(&trail.spot.tree.root, line),
            None => touches(object, line),
        }
    }

    /// Whether a line of the manifest is in the text that one of its groups comes from.
    pub(super) fn has_on(self, group: &Node, line: Span) -> bool {
        let Some(trail) = self.trail(&group.origin.place) else {
            return touches(group, line);
        };
        // A group that the values do not mention is traced to the values as a whole.
        let is_whole = matches!(
            trail.spot.place.last_key(),
            None | Some("values" | "valuesObject")
        );
        !is_whole && trail.spot.node().is_some_and(|node| touches(node, line))
    }
}

/// Whether any of a node's text is on a line.
fn touches(node: &Node, line: Span) -> bool {
    let Some(written) = node.origin.place.written() else {
        return false;
    };
    written.key.unwrap_or(written.value).start < line.end && line.start <= written.value.end
}

/// Where a rendered value comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trace {
    /// The text that holds or causes it, if there is any.
    pub span: Option<Span>,
    /// Why it is there, if the user did not write it.
    pub reason: Option<&'static str>,
    pub path: String,
}

impl Trace {
    pub fn of(origin: &Origin, resource: Resource<'_>) -> Self {
        let (span, place) = match resource.trail(&origin.place) {
            Some(trail) => (written_span(&trail), trail.spot.place),
            None => (source(nearest(origin, resource.item)), origin.place.clone()),
        };
        Self {
            span,
            reason: origin.reason,
            path: place.to_string(),
        }
    }
}

/// The text at the end of a trail, unless that is only the nearest that somebody wrote.
fn written_span(trail: &Trail) -> Option<Span> {
    (trail.link <= Link::Derived).then(|| trail.spot.span())
}

/// The place in the item's text that is nearest to an origin, which may be from an earlier check.
fn nearest<'a>(origin: &Origin, item: &'a Item) -> &'a Place {
    &item.root.nearest(&origin.place).0.origin.place
}

/// A scalar with its key. Of a list or map, only the key, or else its first byte.
fn source(place: &Place) -> Option<Span> {
    // The root is the whole document, which says nothing about a value.
    place.parent()?;
    let written = place.written()?;
    let value = written.value;
    Some(match (written.key, written.style) {
        (Some(key), Style::Block) => key,
        (None, Style::Block) => (value.start..value.start).into(),
        (Some(key), _) if key.start <= value.start => (key.start..value.end).into(),
        _ => value,
    })
}

/// The bytes of a line, counted from 1, with its line end.
pub(super) fn line_span(text: &str, line: usize) -> Option<Span> {
    let mut lines = text.split_inclusive('\n');
    let lines_above = line.checked_sub(1)?;
    let start: usize = lines.by_ref().take(lines_above).map(str::len).sum();
    Some((start..start + lines.next()?.len()).into())
}

/// The dash of a list item counts as indentation, so an item's later keys are not nested in its
/// first.
fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '-']).len()
}

/// The bytes of the manifest whose products are highlighted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lit(Span);

impl Lit {
    /// The line with the cursor, counted from 1, and the lines that are indented below it.
    pub fn at(text: &str, line: usize) -> Self {
        let Some(own) = line_span(text, line) else {
            return Self::default();
        };
        let own_indentation = indentation(&text[own.range()]);
        let nested: Vec<_> = text[own.end..]
            .split_inclusive('\n')
            .take_while(|line| indentation(line) > own_indentation)
            .take(LONGEST_BLOCK + 1)
            .collect();
        if nested.len() > LONGEST_BLOCK {
            return Self(own);
        }
        let nested_bytes: usize = nested.iter().map(|line| line.len()).sum();
        Self((own.start..own.end + nested_bytes).into())
    }

    /// Whether any of some bytes of the manifest is among these.
    pub fn touches(self, span: Span) -> bool {
        span.start < span.end.min(self.0.end) && self.0.start < span.end
    }

    /// Whether any text that makes a value is among these bytes.
    pub fn covers(self, origin: &Origin, resource: Resource<'_>) -> bool {
        let touches = |span| self.touches(span);
        if let Some(trail) = resource.trail(&origin.place) {
            return written_span(&trail).is_some_and(touches);
        }
        let item = resource.item;
        let place = if origin.place.written().is_some() {
            &origin.place
        } else {
            nearest(origin, item)
        };
        source(place).is_some_and(touches) || gathered_map(origin, item).is_some_and(touches)
    }
}

/// The whole map behind a value that is made of all its entries, as `--labels` is of a group's
/// `labels`.
fn gathered_map(origin: &Origin, item: &Item) -> Option<Span> {
    let is_added = origin.reason.is_some();
    // The `labels` of a `metadata` are copied one by one.
    let is_of_group = origin.place.parent()?.last_key() != Some("metadata");
    let is_gathered = matches!(origin.place.last_key()?, "labels" | "resources");
    if !(is_added && is_of_group && is_gathered) {
        return None;
    }
    let (map, is_present) = item.root.nearest(&origin.place);
    // A container's `resources` hold maps, and a group's only scalars.
    let is_flat = map
        .entries()
        .iter()
        .all(|(_, value)| value.children().next().is_none());
    if !is_present || !is_flat {
        return None;
    }
    Some(map.origin.place.written()?.value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_lights_its_short_block_but_not_its_siblings() {
        let text = "- name: a\n  labels:\n    x: y\n  other: b\n";
        let lit = |line| &text[Lit::at(text, line).0.range()];
        assert_eq!(
            [lit(0), lit(1), lit(2), lit(9)],
            ["", "- name: a\n", "  labels:\n    x: y\n", ""]
        );
    }

    #[test]
    fn a_long_block_lights_only_its_first_line() {
        let text = format!("spec:\n{}", "  a: b\n".repeat(LONGEST_BLOCK + 1));
        assert_eq!(&text[Lit::at(&text, 1).0.range()], "spec:\n");
    }
}
