//! Removes and adds the entries of a list or map in brackets, of which at least one stays.

use rayward_base::tree::{Node, Span};

use super::changes::{Children, collection};
use super::layout::own_text;
use super::writer::Writer;

/// An entry in the brackets, from its key to the end of its value.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    span: Span,
    is_removed: bool,
}

pub(super) fn edit(writer: &mut Writer, parent: &Node, children: &Children) -> Option<()> {
    let layout = writer.layout;
    // A single pair in a flow list, as in `[a: b]`, is a map without braces.
    if !layout.text[own_text(parent)?.value.range()].starts_with(['[', '{']) {
        return None;
    }
    let mut entries = Vec::new();
    for node in parent.children() {
        entries.push(Entry {
            span: (layout.entry_start(node)?..own_text(node)?.value.end).into(),
            is_removed: children.removes(node),
        });
    }
    entries.sort_unstable();
    let last_kept = entries.iter().rposition(|entry| !entry.is_removed)?;
    remove(writer, &entries, last_kept)?;
    if !children.added.is_empty() {
        append(
            writer,
            entries[last_kept].span,
            &collection(&children.added),
        );
    }
    Some(())
}

/// An entry takes the comma after it along, or the one before it if no entry stays behind it.
fn remove(writer: &mut Writer, entries: &[Entry], last_kept: usize) -> Option<()> {
    let layout = writer.layout;
    for (index, [first, second]) in entries.array_windows().enumerate() {
        let cut = if index >= last_kept {
            Span::from(first.span.end..second.span.end)
        } else if first.is_removed {
            Span::from(first.span.start..second.span.start)
        } else {
            continue;
        };
        let between = layout.text.get(first.span.end..second.span.start)?;
        if between.trim() != "," || !layout.comments_in(cut).is_empty() {
            return None;
        }
        writer.splice(cut, "");
    }
    Some(())
}

/// Writes the entries of `added` after the entry `last`, on a new line if that has its own.
fn append(writer: &mut Writer, last: Span, added: &Node) {
    let layout = writer.layout;
    let gap = if layout.starts_line(last.start) {
        let margin = &layout.text[layout.line_start(last.start)..last.start];
        format!("\n{margin}")
    } else {
        " ".into()
    };
    let in_brackets = layout.inline(added);
    let entries = &in_brackets[1..in_brackets.len() - 1];
    writer.splice(last.end..last.end, format!(",{gap}{entries}"));
}
