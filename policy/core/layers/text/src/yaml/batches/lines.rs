//! Finds the gaps between YAML documents, and between the items of a block `List`.

use super::{Frame, Gap, GapKind, LONGEST_HEAD, has_content};

#[derive(Default)]
pub(super) struct LineScan {
    /// Where the next line starts.
    at: usize,
    /// So many bytes after `at` hold no line end, which spares a long line a second search.
    searched: usize,
    /// Where the present document starts, until its head is known.
    document_start: usize,
    /// Whether anything but comments has come since the start of the text.
    has_begun: bool,
    part: Part,
    /// Where the comments start that stand right above the next line. They go with its item.
    comments_start: Option<usize>,
    pub frame: Option<Frame>,
}

/// Where in its document a line is.
#[derive(Clone, Copy, Default)]
enum Part {
    #[default]
    Head,
    /// After `items:`, before the first item.
    Opening,
    Items {
        indent: usize,
    },
    /// The rest of the document stays in one piece.
    Whole,
}

impl LineScan {
    pub fn after_json(at: usize) -> Self {
        Self {
            at,
            has_begun: true,
            part: Part::Whole,
            ..Self::default()
        }
    }

    /// The text has lost so many bytes at its start.
    pub fn forget(&mut self, bytes: usize) {
        self.at -= bytes;
        self.document_start = self.document_start.saturating_sub(bytes);
    }

    pub fn next_gap(&mut self, text: &str) -> Option<Gap> {
        loop {
            let start = self.at;
            let from = start + self.searched;
            let Some(line_end) = memchr::memchr(b'\n', &text.as_bytes()[from..]) else {
                self.searched = text.len() - start;
                return None;
            };
            self.at = from + line_end + 1;
            self.searched = 0;
            if let Some(gap) = self.take_line(text, start) {
                return Some(gap);
            }
        }
    }

    fn take_line(&mut self, text: &str, start: usize) -> Option<Gap> {
        let line = text[start..self.at].trim_end();
        if line.starts_with("---") {
            // kubectl refuses a separator that goes on, and its finding needs both sides.
            return (!has_content(line)).then(|| self.begin_document(start));
        }
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        if content.is_empty() {
            return None;
        }
        if content.starts_with('#') {
            // Further in, it may be a line of a block scalar.
            if matches!(self.part, Part::Items { indent: of_items } if indent <= of_items) {
                self.comments_start.get_or_insert(start);
            }
            return None;
        }

        self.has_begun = true;
        let cut = self.comments_start.take().unwrap_or(start);
        let is_item = content == "-" || content.starts_with("- ");
        let mut gap = None;
        match self.part {
            Part::Head if line == "items:" => self.open_items(text),
            Part::Opening if is_item => self.part = Part::Items { indent },
            Part::Opening => self.part = Part::Whole,
            Part::Items { indent: of_items } if indent == of_items && is_item => {
                gap = Some(Gap {
                    end: cut,
                    start: cut,
                    kind: GapKind::Items,
                });
            }
            Part::Items { indent: of_items } if indent <= of_items => self.part = Part::Whole,
            Part::Head | Part::Items { .. } | Part::Whole => {}
        }
        // A later item may refer to it.
        if has_anchor(content) {
            self.part = Part::Whole;
        }
        gap
    }

    fn begin_document(&mut self, separator: usize) -> Gap {
        let counts = self.has_begun;
        *self = Self {
            at: self.at,
            document_start: self.at,
            has_begun: true,
            ..Self::default()
        };
        Gap {
            end: separator,
            start: separator,
            kind: GapKind::Documents { counts },
        }
    }

    fn open_items(&mut self, text: &str) {
        let head = &text[self.document_start..self.at];
        if head.len() > LONGEST_HEAD {
            self.part = Part::Whole;
            return;
        }
        // kubectl sorts the keys, so the kind follows the items.
        let mut tail = String::new();
        for (key, value) in [("apiVersion:", "v1"), ("kind:", "List")] {
            if !head.lines().any(|line| line.starts_with(key)) {
                tail += &format!("{key} {value}\n");
            }
        }
        let head = head.to_owned();
        self.frame = Some(Frame { head, tail });
        self.part = Part::Opening;
    }
}

/// Whether a line may give a value an anchor, as `key: &name` and `- &name` do.
fn has_anchor(content: &str) -> bool {
    memchr::memchr_iter(b'&', content.as_bytes()).any(|at| {
        let (before, after) = (content[..at].trim_end(), &content[at + 1..]);
        let starts_value = before.is_empty() || before.ends_with([':', '-', '[', '{', ',']);
        starts_value && after.starts_with(|c: char| c.is_alphanumeric() || c == '_')
    })
}
