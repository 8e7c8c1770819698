//! Removes and adds the entries of a list or map that is laid out by indentation.

use rayward_base::tree::{Node, Span, Step, Style, Text, Value};

use super::changes::{Addition, Additions, Children};
use super::layout::{Layout, own_text, reindent};
use super::writer::Writer;
use crate::yaml;

/// An entry of more values than this is a long block, after which a new key would be overlooked.
const LONG: usize = 8;

/// New entries take the place of the first one that goes, or else precede the first long one, or
/// else follow the last.
pub(super) fn edit(writer: &mut Writer, parent: &Node, children: &Children) -> Option<()> {
    let layout = writer.layout;
    let whole = own_text(parent)?.value;
    let column = layout.column(whole.start);
    let added = reindent(&addition_lines(writer, &children.added), 0, column);

    let mut runs = removed_runs(layout, &children.removed)?.into_iter();
    if !added.is_empty() {
        if let Some(run) = runs.next() {
            let old = layout.text[run.range()].trim_end_matches(['\r', '\n']);
            writer.cut(run.start..run.start + old.len(), added, run.start);
        } else if let Some(start) = first_long_entry(layout, parent) {
            writer.splice(start..start, format!("{added}\n{:column$}", ""));
        } else if ends_in_kept_blank_lines(parent) {
            return None;
        } else {
            let end = layout.line_end(whole.end);
            writer.splice(end..end, format!("\n{:column$}{added}", ""));
        }
    }
    for run in runs {
        remove_run(writer, run);
    }
    Some(())
}

fn remove_run(writer: &mut Writer, run: Span) {
    let layout = writer.layout;
    if !layout.starts_line(run.start) {
        // The entry shares its line with a dash, so the next line moves up.
        let next = layout.text[run.end..].trim_start();
        writer.cut(run.start..layout.text.len() - next.len(), "", run.start);
        return;
    }
    let mut above = &layout.text[..layout.line_start(run.start)];
    // A last line without a line break takes that of the line above with it.
    if !layout.text[run.range()].ends_with('\n') {
        above = above.trim_end_matches(['\r', '\n']);
    }
    writer.cut(above.len()..run.end, "", run.start);
}

/// Where the first long entry of a map starts, with its comments.
fn first_long_entry(layout: Layout, map: &Node) -> Option<usize> {
    let (_, long) = map
        .entries()
        .iter()
        .find(|(_, node)| node.descendants().nth(LONG).is_some())?;
    let entry = layout.entry_start(long)?;
    // An entry that a `<<` brought in stands at another column.
    let is_in_line = layout.column(entry) == layout.column(own_text(map)?.value.start);
    if !is_in_line || !layout.starts_line(entry) {
        return None;
    }
    Some(start_with_comments(layout, long, entry))
}

/// Each run of entries that go, from the first one's comments to the start of the line after the
/// last one.
fn removed_runs(layout: Layout, removed: &[&Node]) -> Option<Vec<Span>> {
    let mut entries = Vec::new();
    for node in removed {
        if ends_in_kept_blank_lines(node) {
            return None;
        }
        let start = start_with_comments(layout, node, layout.entry_start(node)?);
        entries.push(Span::from(
            start..layout.next_line(own_text(node)?.value.end),
        ));
    }
    entries.sort_unstable();

    let mut runs: Vec<Span> = Vec::new();
    for entry in entries {
        if let Some(run) = runs.last_mut()
            && let Some(between) = layout.text.get(run.end..entry.start)
            && between.trim().is_empty()
        {
            run.end = entry.end;
        } else {
            runs.push(entry);
        }
    }
    Some(runs)
}

/// Where the entry at `entry` starts, counting the comments above it that belong to it.
fn start_with_comments(layout: Layout, node: &Node, entry: usize) -> usize {
    // Comments at the top of a document are about all of it.
    let is_first = own_text(layout.root).is_some_and(|root| root.value.start == entry);
    if is_first || layout.in_flow(node) || !layout.starts_line(entry) {
        return entry;
    }
    layout
        .comments_above(entry)
        .first()
        .map_or(entry, |comment| comment.start)
}

/// Whether the node ends in a block scalar whose value depends on the blank lines after it.
fn ends_in_kept_blank_lines(node: &Node) -> bool {
    let last = std::iter::successors(Some(node), |node| node.children().next_back())
        .last()
        .unwrap_or(node);
    let is_block = own_text(last)
        .is_some_and(|written| matches!(written.style, Style::Literal | Style::Folded));
    is_block && last.str().is_some_and(|text| text.ends_with("\n\n"))
}

/// Additions as lines at column 0, without a final newline.
pub(super) fn addition_lines(writer: &mut Writer, additions: &Additions) -> String {
    let mut entries = Vec::new();
    for (step, addition) in additions {
        entries.push(match step {
            Step::Key(key) => entry_lines(writer, key, addition),
            Step::Index(_) => item_lines(writer, addition),
        });
    }
    // A moved entry may bring a blank line along, which the first one does not need.
    entries.join("\n").trim_start_matches('\n').to_owned()
}

fn entry_lines(writer: &mut Writer, key: &Text, addition: &Addition) -> String {
    match addition {
        Addition::Around(inner) => {
            let key = yaml::write_flow(&key.clone().into());
            format!(
                "{key}:\n  {}",
                reindent(&addition_lines(writer, inner), 0, 2)
            )
        }
        Addition::Moved(node) if let Some(text) = carry(writer, node, key) => text,
        Addition::New(node) | Addition::Moved(node) => {
            let entry = (key.clone(), (*node).clone());
            fresh_lines(&Value::map([entry]).into())
        }
    }
}

fn item_lines(writer: &mut Writer, addition: &Addition) -> String {
    match addition {
        Addition::Around(inner) => format!("- {}", reindent(&addition_lines(writer, inner), 0, 2)),
        Addition::New(node) | Addition::Moved(node) => fresh_lines(&Node::list([(*node).clone()])),
    }
}

/// A node as the writer spells it, without the final newline.
fn fresh_lines(node: &Node) -> String {
    yaml::write(node).lines().collect::<Vec<_>>().join("\n")
}

/// The text of an entry of a block map as it was written, with its comments and a blank line above,
/// under another key. Those comments are marked as carried.
fn carry(writer: &mut Writer, node: &Node, key: &str) -> Option<String> {
    let layout = writer.layout;
    if layout.in_flow(node) {
        return None;
    }
    let written = own_text(node)?;
    let old_key = written.key?;
    let start = start_with_comments(layout, node, old_key.start);
    let end = layout.line_end(written.value.end);
    writer
        .carried
        .extend(layout.comments_in((start..end).into()));

    let new_key = if node.origin.place.last_key() == Some(key) {
        layout.text[old_key.range()].to_owned()
    } else {
        yaml::write_flow(&key.into())
    };
    let comments = &layout.text[start..old_key.start];
    let value = &layout.text[old_key.end..end];
    let mut text = reindent(
        &[comments, &new_key, value].concat(),
        layout.column(old_key.start),
        0,
    );

    let line_above = layout.text[..start]
        .trim_end_matches(' ')
        .lines()
        .next_back();
    if line_above == Some("") {
        text.insert(0, '\n');
    }
    Some(text)
}
