//! Tells which fixes would copy a secret into a report.

use std::cell::OnceCell;

use foldhash::HashSet;

use super::Edit;
use crate::finding::{Finding, Focus};
use crate::tree::{Node, is_secret_field};

/// The secrets of one object.
pub(super) struct Secrets<'a> {
    object: &'a Node,
    text: &'a str,
    /// Gathered for the first fix, since most objects have none.
    words: OnceCell<HashSet<&'a str>>,
}

impl<'a> Secrets<'a> {
    pub fn new(object: &'a Node, text: &'a str) -> Self {
        Self {
            object,
            text,
            words: OnceCell::new(),
        }
    }

    /// Whether the edits of a finding's fix may hold a secret. In doubt, they do.
    pub fn are_in(&self, finding: &Finding, edits: &[Edit]) -> bool {
        // A fault in the text itself has no place that would say what that text is.
        if finding.place.is_secret() || matches!(finding.focus, Focus::Text(_)) {
            return true;
        }
        let secret_words = || self.words.get_or_init(|| self.gather());
        // A fix that moves a value takes its comments along, and any field in it that a duplicate
        // key has replaced.
        let is_secret = |word: &str| is_secret_field(word) || secret_words().contains(word);
        edits
            .iter()
            .any(|edit| edit.text.contains('#') || words(&edit.text).any(is_secret))
    }

    /// The words of each secret value and key, both as written and as read.
    fn gather(&self) -> HashSet<&'a str> {
        let mut texts = Vec::new();
        let mut waiting = vec![(self.object, self.object.origin.place.is_secret())];
        while let Some((node, is_below_secret)) = waiting.pop() {
            let place = &node.origin.place;
            let is_secret = is_below_secret || place.starts_secret();
            waiting.extend(node.children().map(|child| (child, is_secret)));
            // A key that is not shown as written may hold a secret, as `TOKEN=abc` does.
            if let Some(key) = place.last_key()
                && (is_below_secret || !key.bytes().all(|byte| byte.is_ascii_alphanumeric()))
                && place.shown_key().as_deref() != Some(key)
            {
                texts.push(key);
            }
            if node.children().next().is_none() && is_secret {
                texts.extend(node.str());
                texts.extend(
                    place
                        .written()
                        .and_then(|written| self.text.get(written.value.range())),
                );
            }
        }
        texts.into_iter().flat_map(words).collect()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}
