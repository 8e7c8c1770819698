//! Finds the gaps between JSON objects, and between the items of a JSON `List`.

use super::{Frame, Gap, GapKind, LONGEST_HEAD};

#[derive(Default)]
pub(super) struct JsonScan {
    /// The next byte.
    at: usize,
    /// Where the present document starts, until its head is known.
    document_start: usize,
    has_begun: bool,
    /// How many lists and maps are open.
    depth: usize,
    is_in_string: bool,
    /// Whether the text goes on as YAML at `at`.
    has_ended: bool,
    /// The frame of the `items` that are open.
    pub frame: Option<Frame>,
}

impl JsonScan {
    /// The text has lost so many bytes at its start.
    pub fn forget(&mut self, bytes: usize) {
        self.at -= bytes;
        self.document_start = self.document_start.saturating_sub(bytes);
    }

    /// Where something else than JSON starts, if it does.
    pub fn end_of_json(&self) -> Option<usize> {
        self.has_ended.then_some(self.at)
    }

    pub fn next_gap(&mut self, text: &str) -> Option<Gap> {
        let bytes = text.as_bytes();
        loop {
            if self.is_in_string {
                self.skip_string(bytes)?;
            }
            let byte = *bytes.get(self.at)?;
            // Comments and single quotes are YAML's, and may hide any bracket.
            let is_stray = self.depth == 0 && byte != b'{' && !byte.is_ascii_whitespace();
            if is_stray || byte == b'#' || byte == b'\'' {
                self.has_ended = true;
                return None;
            }
            self.at += 1;
            if let Some(gap) = self.take(byte, text) {
                return Some(gap);
            }
        }
    }

    /// Moves behind the closing quote. `None` if that has not come yet.
    fn skip_string(&mut self, bytes: &[u8]) -> Option<()> {
        while self.is_in_string {
            let rest = bytes.get(self.at..)?;
            let Some(special) = memchr::memchr2(b'"', b'\\', rest) else {
                self.at = bytes.len();
                return None;
            };
            self.is_in_string = rest[special] == b'\\';
            self.at += special + if self.is_in_string { 2 } else { 1 };
        }
        Some(())
    }

    fn take(&mut self, byte: u8, text: &str) -> Option<Gap> {
        let before = self.at - 1;
        match byte {
            b'"' => self.is_in_string = true,
            b'{' if self.depth == 0 => {
                self.depth = 1;
                self.document_start = before;
                return std::mem::replace(&mut self.has_begun, true).then_some(Gap {
                    end: before,
                    start: before,
                    kind: GapKind::Documents { counts: true },
                });
            }
            b'[' if self.depth == 1 => {
                self.depth = 2;
                self.frame = frame(&text[self.document_start..self.at]);
            }
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => {
                self.depth -= 1;
                if self.depth < 2 {
                    self.frame = None;
                }
            }
            b',' if self.depth == 2 && self.frame.is_some() => {
                return Some(Gap {
                    end: before,
                    start: self.at,
                    kind: GapKind::Items,
                });
            }
            _ => {}
        }
        None
    }
}

/// The frame of a list that `head` opens, if that is the `items` of a document.
fn frame(head: &str) -> Option<Frame> {
    if head.len() > LONGEST_HEAD {
        return None;
    }
    let emptied: serde_json::Map<_, _> = serde_json::from_str(&format!("{head}]}}")).ok()?;
    if emptied.keys().next_back()? != "items" {
        return None;
    }
    let mut tail = "]".to_owned();
    for (key, value) in [("apiVersion", "v1"), ("kind", "List")] {
        if !emptied.contains_key(key) {
            tail += &format!(r#","{key}":"{value}""#);
        }
    }
    Some(Frame {
        head: format!("{head}\n"),
        tail: tail + "}",
    })
}
