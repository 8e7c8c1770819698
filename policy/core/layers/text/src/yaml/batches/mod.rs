//! Cuts a text of any size into batches that can each be read alone.
//!
//! A batch holds whole documents, or some items of a `List` under a copy of its head. Nothing is
//! parsed here: `lines` and `json` only find the gaps between objects, and a text in which they
//! find none stays in one piece.

mod json;
mod lines;

use encoding_rs::{Decoder, UTF_8};
use rayward_base::tree::Offset;

use self::json::JsonScan;
use self::lines::LineScan;
use super::limits;

/// A batch ends at the first gap after this many bytes, or after this many objects.
const BATCH_BYTES: usize = 256 << 10;
const BATCH_OBJECTS: usize = 1000;
/// A `List` with more than this before its items is not cut, since each batch would repeat it.
const LONGEST_HEAD: usize = 4 << 10;

/// A part of a text.
#[derive(Clone, Debug)]
pub struct Batch {
    /// YAML or JSON.
    pub text: String,
    /// What comes before it.
    pub offset: Offset,
}

/// A place between two objects.
struct Gap {
    /// Where what is before it ends, and what is after it starts. JSON has a comma in between.
    end: usize,
    start: usize,
    kind: GapKind,
}

enum GapKind {
    /// Between documents. The comments above the first `---` of a text are no document.
    Documents {
        counts: bool,
    },
    Items,
}

/// What makes a `List` of some items.
#[derive(Default)]
struct Frame {
    /// Its text up to the first item, with a line end.
    head: String,
    /// What takes the place of its end.
    tail: String,
}

enum Scan {
    /// Nothing but so many bytes of white space has come yet.
    Undecided(usize),
    Json(JsonScan),
    Lines(LineScan),
}

/// Takes the bytes of a file as they come, and gives its batches.
pub struct Cutter {
    decoder: Decoder,
    /// The text that is in no batch yet.
    rest: String,
    scan: Scan,
    /// What comes before `rest`.
    offset: Offset,
    /// The repeated head that `rest` goes under, if it starts within a `List`.
    head: String,
    /// The documents that have ended, and the items that have ended in the present one.
    documents: usize,
    items: usize,
    objects: usize,
    objects_in_rest: usize,
    most_in_batch: usize,
    is_spent: bool,
}

impl Default for Cutter {
    fn default() -> Self {
        Self {
            decoder: UTF_8.new_decoder(),
            rest: String::new(),
            scan: Scan::Undecided(0),
            offset: Offset::default(),
            head: String::new(),
            documents: 0,
            items: 0,
            objects: 0,
            objects_in_rest: 0,
            most_in_batch: BATCH_OBJECTS,
            is_spent: false,
        }
    }
}

impl Cutter {
    /// One that makes a batch of each object.
    pub fn of_single_objects() -> Self {
        Self {
            most_in_batch: 1,
            ..Self::default()
        }
    }

    /// Adds some bytes, and returns the batches that are complete with them.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Batch> {
        self.decode(bytes, false);
        let mut batches = Vec::new();
        while let Some(gap) = self.next_gap() {
            batches.extend(self.pass(&gap));
        }
        // The reader will refuse this batch, and where its object ends cannot be told.
        if self.rest.len() > limits::BYTES {
            self.is_spent = true;
        }
        batches
    }

    /// Whether more bytes are of no use, since one object is too large or there are too many.
    pub fn is_spent(&self) -> bool {
        self.is_spent || self.has_too_many_objects()
    }

    /// Whether the text is past [`limits::OBJECTS`].
    pub fn has_too_many_objects(&self) -> bool {
        self.objects > limits::OBJECTS
    }

    /// The last batch, unless it would be empty.
    pub fn finish(&mut self) -> Option<Batch> {
        self.decode(&[], true);
        let is_all = self.offset == Offset::default();
        let rest = std::mem::take(&mut self.rest);
        (is_all || has_content(&rest)).then(|| Batch {
            text: std::mem::take(&mut self.head) + &rest,
            offset: self.offset,
        })
    }

    fn decode(&mut self, bytes: &[u8], is_last: bool) {
        let most = self.decoder.max_utf8_buffer_length(bytes.len());
        self.rest.reserve(most.unwrap_or_default());
        // With that much room it takes all the bytes.
        let _ = self
            .decoder
            .decode_to_string(bytes, &mut self.rest, is_last);
    }

    fn next_gap(&mut self) -> Option<Gap> {
        loop {
            self.scan = match &mut self.scan {
                Scan::Undecided(blank) => match self.rest[*blank..].trim_start().bytes().next() {
                    Some(b'{') => Scan::Json(JsonScan::default()),
                    Some(_) => Scan::Lines(LineScan::default()),
                    None => {
                        *blank = self.rest.len();
                        return None;
                    }
                },
                Scan::Json(scan) => match scan.next_gap(&self.rest) {
                    Some(gap) => return Some(gap),
                    None => Scan::Lines(LineScan::after_json(scan.end_of_json()?)),
                },
                Scan::Lines(scan) => return scan.next_gap(&self.rest),
            };
        }
    }

    fn frame(&self) -> Option<&Frame> {
        match &self.scan {
            Scan::Undecided(_) => None,
            Scan::Json(scan) => scan.frame.as_ref(),
            Scan::Lines(scan) => scan.frame.as_ref(),
        }
    }

    /// Counts the object before a gap, and cuts there if a batch is due.
    fn pass(&mut self, gap: &Gap) -> Option<Batch> {
        self.objects += 1;
        self.objects_in_rest += 1;
        let is_full = gap.end >= BATCH_BYTES || self.objects_in_rest >= self.most_in_batch;
        let (next_head, tail) = match gap.kind {
            GapKind::Documents { counts } => {
                self.documents += usize::from(counts);
                self.items = 0;
                // The offset of items must not reach into another document.
                if !is_full && self.head.is_empty() {
                    return None;
                }
                (String::new(), String::new())
            }
            GapKind::Items => {
                self.items += 1;
                let frame = self.frame().filter(|_| is_full)?;
                (frame.head.clone(), frame.tail.clone())
            }
        };

        let body = &self.rest[..gap.end];
        let batch = has_content(body).then(|| Batch {
            text: [&self.head, body, &tail].concat(),
            offset: self.offset,
        });
        self.advance(gap.start, next_head);
        batch
    }

    /// Lets `rest` start at a later byte.
    fn advance(&mut self, start: usize, head: String) {
        let passed = &self.rest[..start];
        let line_ends = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count();
        let columns = match passed.rsplit_once('\n') {
            Some((_, last_line)) => last_line.chars().count(),
            None => self.offset.columns + passed.chars().count(),
        };
        self.offset = Offset {
            lines: self.offset.lines + line_ends(passed),
            columns,
            documents: self.documents,
            items: self.items,
            head_lines: line_ends(&head),
        };
        self.head = head;
        self.objects_in_rest = 0;
        self.rest.drain(..start);
        match &mut self.scan {
            Scan::Undecided(_) => {}
            Scan::Json(scan) => scan.forget(start),
            Scan::Lines(scan) => scan.forget(start),
        }
    }
}

/// Whether a text holds more than comments and separators.
fn has_content(text: &str) -> bool {
    text.lines().any(|line| {
        let line = line.strip_prefix("---").unwrap_or(line).trim_start();
        !line.is_empty() && !line.starts_with('#')
    })
}
