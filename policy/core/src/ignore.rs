//! `# rayward: ignore[rule]` comments and the `rayward.io/ignore` annotation.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use crate::finding::{Finding, Focus, Report, Rule, rules};
use crate::model::{Object, View};
use crate::tree::{Node, Place, Span, Style};
#[cfg(feature = "authoring")]
use crate::yaml::cluster_with;

rules! {
    /// An ignore comment or annotation names no rule that rayward has.
    ///
    /// It silences nothing. A comment is `# rayward: ignore[rule, other-rule]`. At the end of a line, or on a line of
    /// its own above it, it covers the entry that starts on that line and all below it. Above the first key it
    /// covers the whole document. The annotation `rayward.io/ignore: rule, other-rule` covers its resource.
    INVALID_IGNORE = "invalid-ignore", Yaml, Warning {
        mirrors: "none",
        scope: File,
        bad: cluster_with!("        terminationGracePeriodSeconds: 060 # rayward: ignore[octal-numbr]"),
        good: cluster_with!("        terminationGracePeriodSeconds: 060 # rayward: ignore[octal-number]"),
    }
}

/// The annotation whose value lists rules to ignore.
pub const ANNOTATION: &str = "rayward.io/ignore";

/// Looks up a rule, or says why there is none of that name.
pub(crate) type Find = fn(&str) -> Result<&'static Rule, String>;

/// The ignore comments of a document.
#[derive(Default)]
pub(crate) struct Comments {
    /// By the start of the line that they cover: its end, and the names of the rules.
    lines: BTreeMap<usize, (usize, HashSet<&'static str>)>,
}

impl Comments {
    pub fn read(text: &str, comments: &[Span], find: Find, report: &mut Report) -> Self {
        let mut lines = BTreeMap::<_, (_, HashSet<_>)>::new();
        let mut line = 0..0;
        for comment in comments {
            let Some((_, directive)) = text[comment.range()].split_once("rayward:") else { continue };
            let Some(directive) = directive.trim_start().strip_prefix("ignore") else { continue };
            let mut complain = |range: Range<usize>, message| {
                report.add(&INVALID_IGNORE, Place::root(None), message).focus(Focus::Text(range.into()));
            };
            let bracketed = directive.strip_prefix('[').and_then(|rest| rest.split_once(']'));
            let Some((list, after)) = bracketed.filter(|(list, _)| !list.trim().is_empty()) else {
                complain(comment.range(), "this comment ignores nothing; write `# rayward: ignore[rule-name]`".into());
                continue;
            };
            if comment.start >= line.end {
                line = covered_line(text, *comment);
            }
            let start = comment.end - after.len() - "]".len() - list.len();
            let rules = named(list, find, |range, message| complain(start + range.start..start + range.end, message));
            lines.entry(line.start).or_insert((line.end, HashSet::new())).1.extend(rules);
        }
        Self { lines }
    }

    /// Whether a comment covers the line of the finding, or of an entry that it is in.
    pub fn cover(&self, root: &Node, finding: &Finding) -> bool {
        if self.lines.is_empty() {
            return false;
        }
        let own = match finding.focus {
            Focus::Text(span) => Some(span.start),
            _ => None,
        };
        let nearest =
            finding.place.written().map_or_else(|| &root.nearest(&finding.place).0.origin.place, |_| &finding.place);
        let entries = nearest.ancestors().filter_map(Place::written).flat_map(|written| {
            let on_key_line = written.key.is_some() && written.style == Style::Block;
            written.key.into_iter().chain((!on_key_line).then_some(written.value)).map(|span| span.start)
        });
        own.into_iter().chain(entries).any(|at| {
            let line = self.lines.range(..=at).next_back();
            line.is_some_and(|(_, (end, rules))| at < *end && rules.contains(finding.rule.name))
        })
    }
}

/// The line that a comment ends, or else the next one that is not a comment.
fn covered_line(text: &str, comment: Span) -> Range<usize> {
    let mut end = text[..comment.start].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[end..].split_inclusive('\n').find(|line| {
        end += line.len();
        let content = line.trim_start_matches('\u{feff}').trim();
        !content.is_empty() && !content.starts_with('#') && !line.starts_with("---")
    });
    end - line.map_or(0, str::len)..end
}

/// The names of the rules that an object's annotation ignores.
pub(crate) fn annotated(object: &Node, find: Find, report: &mut Report) -> HashSet<&'static str> {
    let annotation = Object::of(object).metadata().annotations().get(ANNOTATION);
    named(annotation.text(), find, |range, message| {
        report.add(&INVALID_IGNORE, annotation, message).focus(Focus::Within(range));
    })
}

/// The known names in a list of rules. `unknown` is told of each other one.
fn named(list: &str, find: Find, mut unknown: impl FnMut(Range<usize>, String)) -> HashSet<&'static str> {
    let mut next = 0;
    let known = list.split([',', ' ', '\t', '\n']).filter_map(|name| {
        let range = next..next + name.len();
        next = range.end + 1;
        let rule = find(Some(name).filter(|name| !name.is_empty())?);
        rule.map_err(|message| unknown(range, message)).ok().map(|rule| rule.name)
    });
    known.collect()
}
