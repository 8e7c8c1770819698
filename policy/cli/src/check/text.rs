//! The texts of files with findings. A run over many files drops each, and reads it again only if
//! its lines are to be shown.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::Checked;
use crate::host::{self, Host};

/// What is remembered of a text, to tell whether its file has changed since.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Digest {
    length: usize,
    hash: u64,
}

impl Digest {
    fn of(text: &str) -> Self {
        Self {
            length: text.len(),
            hash: FixedState::default().hash_one(text),
        }
    }
}

impl Checked {
    /// Frees the text, if its file can give it again.
    pub(super) fn drop_text(&mut self) {
        if !self.text.is_empty() && !self.is_text_partial && !self.input.is_stream {
            self.dropped = Some(Digest::of(&std::mem::take(&mut self.text)));
        }
    }

    /// The text that its findings stand in. It is empty if that is no longer to be had.
    pub(crate) fn text_again(&self, host: &dyn Host) -> Cow<'_, str> {
        let Some(digest) = self.dropped.filter(|_| self.text.is_empty()) else {
            return Cow::Borrowed(&self.text);
        };
        let text = host::read_text(host, &self.input.path).ok();
        text.filter(|text| Digest::of(text) == digest)
            .unwrap_or_default()
            .into()
    }

    /// The length of its text, dropped or not.
    pub(super) fn text_length(&self) -> usize {
        self.dropped.map_or(self.text.len(), |digest| digest.length)
    }
}
