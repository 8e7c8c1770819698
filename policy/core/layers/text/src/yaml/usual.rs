//! Reads the usual sort of YAML straight onto a tape, at a tenth of the full parser's cost.
//!
//! That is block maps and lists, block scalars, and whatever else fits on one line. Such text means
//! the same to every YAML reader. At anything else, sound or broken, this gives up, and the full
//! parser starts afresh. So it never reports a fault, and a test holds its tapes to the parser's.

use memchr::{memchr, memchr3};
use rayward_base::tree::{Span, Style, Value};

use super::limits::{self, Budget};
use super::scalar;
use super::tape::{Kind, Tape, Token};

/// YAML limits a key to 1024 characters.
const LONGEST_KEY: usize = 1000;

/// For each byte, whether a scalar without quotes may end before it.
static MAY_END_SCALAR: [bool; 256] = {
    let mut table = [false; 256];
    let mut bytes: &[u8] = b"\n:#,[]{}?";
    while let [first, rest @ ..] = bytes {
        table[*first as usize] = true;
        bytes = rest;
    }
    table
};

/// Each method that reads returns `None` to give up.
struct Reader<'a> {
    /// The whole text, up to the end of the document.
    text: &'a str,
    at: usize,
    /// Where the line of `at` starts.
    line_start: usize,
    /// The end of the last token.
    end: usize,
    depth: usize,
    most_tokens: usize,
    tape: Tape,
}

/// A scalar that is not on the tape yet, since it may turn out to be the first key of a map.
struct Scalar {
    value: Value,
    span: Span,
    style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Block,
    Brackets,
}

/// The tape of a document, if it is of the usual sort and within the limits.
pub(super) fn tape(text: &str, span: Span, budget: &mut Budget) -> Option<Tape> {
    if !has_usual_characters(&text[span.range()]) {
        return None;
    }
    let mut reader = Reader {
        text: &text[..span.end],
        at: span.start,
        line_start: span.start,
        end: span.start,
        depth: 0,
        most_tokens: budget.values.saturating_sub(1),
        tape: Tape::default(),
    };
    // Room for a usual manifest.
    reader.tape.tokens.reserve(span.range().len().min(8192) / 8);
    reader.skip_to_content();
    reader.block_value()?;
    let is_block = reader.tape.tokens[0].style == Style::Block;
    if reader.peek().is_some() || !is_block {
        return None;
    }
    let mut tape = reader.tape;
    tape.last = tape.tokens.len() - 1;
    budget.values -= tape.tokens.len();
    Some(tape)
}

/// No tab, no carriage return, no byte order mark, and nothing that YAML forbids.
fn has_usual_characters(document: &str) -> bool {
    let is_usual = |byte: u8| matches!(byte, b' '..=b'~' | b'\n');
    // Unlike `all`, a fold can test many bytes at once.
    let is_ascii = (document.bytes()).fold(true, |all, byte| all & is_usual(byte));
    let is_odd = |c: char| {
        (c.is_control() && c != '\n') || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    is_ascii || !document.contains(is_odd)
}

impl Reader<'_> {
    /// A value at the start of a line or after a dash, where a block map or list may begin.
    fn block_value(&mut self) -> Option<()> {
        if self.is_at_dash() {
            return self.block_list();
        }
        if matches!(self.peek()?, b'[' | b'{') {
            self.inline_value(Within::Block)?;
            return self.finish_line();
        }
        let column = self.column();
        let scalar = self.scalar(Within::Block)?;
        if self.is_at_colon() {
            return self.block_map(column, scalar);
        }
        self.push_scalar(scalar)?;
        self.finish_line()
    }

    fn block_map(&mut self, column: usize, first_key: Scalar) -> Option<()> {
        let map = self.open(Kind::Map, Style::Block, first_key.span.start)?;
        let mut key = first_key;
        loop {
            self.push_key(key)?;
            self.value_of_key(column)?;
            if !self.goes_on_at(column)? {
                self.close(map);
                return Some(());
            }
            key = self.scalar(Within::Block)?;
        }
    }

    /// What follows the colon of a key that stands in `column`.
    fn value_of_key(&mut self, column: usize) -> Option<()> {
        let after_colon = self.at;
        self.skip_spaces();
        match self.peek() {
            Some(b'|' | b'>') => return self.block_scalar(column),
            Some(b'\n' | b'#') | None => self.finish_line()?,
            Some(_) => {
                self.inline_value(Within::Block)?;
                return self.finish_line();
            }
        }
        // A list need not be indented below its key.
        let is_below = self.column() > column || (self.column() == column && self.is_at_dash());
        if self.peek().is_some() && is_below {
            return self.block_value();
        }
        self.push_scalar(Scalar {
            value: Value::Null,
            span: (after_colon..after_colon).into(),
            style: Style::Plain,
        })
    }

    fn block_list(&mut self) -> Option<()> {
        let column = self.column();
        let list = self.open(Kind::List, Style::Block, self.at)?;
        loop {
            self.at += "-".len();
            self.skip_spaces();
            match self.peek()? {
                b'|' | b'>' => self.block_scalar(column)?,
                _ => self.block_value()?,
            }
            if !self.goes_on_at(column)? || !self.is_at_dash() {
                self.close(list);
                return Some(());
            }
        }
    }

    /// Whether the next line starts in `column`. One that is indented further is a fault, or
    /// continues a scalar.
    fn goes_on_at(&self, column: usize) -> Option<bool> {
        if self.peek().is_none() {
            return Some(false);
        }
        (self.column() <= column).then(|| self.column() == column)
    }

    /// A scalar, or a list or map in brackets.
    fn inline_value(&mut self, within: Within) -> Option<()> {
        let (kind, closer) = match self.peek()? {
            b'[' => (Kind::List, b']'),
            b'{' => (Kind::Map, b'}'),
            _ => {
                let scalar = self.scalar(within)?;
                return self.push_scalar(scalar);
            }
        };
        let collection = self.open(kind, Style::Flow, self.at)?;
        self.at += 1;
        self.skip_spaces();
        while self.peek()? != closer {
            if closer == b'}' {
                let key = self.scalar(Within::Brackets)?;
                self.push_key(key)?;
                self.skip_spaces();
            }
            self.inline_value(Within::Brackets)?;
            self.skip_spaces();
            match self.peek()? {
                b',' => self.at += 1,
                other if other == closer => {}
                _ => return None,
            }
            self.skip_spaces();
        }
        self.at += 1;
        self.end = self.at;
        self.close(collection);
        Some(())
    }

    fn scalar(&mut self, within: Within) -> Option<Scalar> {
        let start = self.at;
        let (value, style) = match self.peek()? {
            b'"' => (self.quoted(b'"')?, Style::DoubleQuoted),
            b'\'' => (self.quoted(b'\'')?, Style::SingleQuoted),
            _ => (self.plain(within)?, Style::Plain),
        };
        let span = (start..self.at).into();
        Some(Scalar { value, span, style })
    }

    fn plain(&mut self, within: Within) -> Option<Value> {
        let rest = &self.text.as_bytes()[self.at..];
        let can_start = match rest {
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', ..] => true,
            // At the margin, these may start or end a document.
            [b'-' | b'.', ..] if self.column() == 0 => false,
            [b'-', next, ..] => next.is_ascii_alphanumeric() || *next == b'-',
            [first, ..] => !b"-?:,[]{}#&*!|>%@`\n".contains(first),
            [] => false,
        };
        if !can_start {
            return None;
        }
        let mut length = 1;
        loop {
            let is_ordinary = |byte: &&u8| !MAY_END_SCALAR[usize::from(**byte)];
            length += rest[length..].iter().take_while(is_ordinary).count();
            let Some(byte) = rest.get(length) else { break };
            let is_end = match byte {
                b'\n' => true,
                b':' => matches!(rest.get(length + 1), Some(b' ' | b'\n') | None),
                b'#' => rest[length - 1] == b' ',
                b',' | b'[' | b']' | b'{' | b'}' | b'?' => within == Within::Brackets,
                _ => false,
            };
            if is_end {
                break;
            }
            length += 1;
        }
        let text = self.text[self.at..self.at + length].trim_ascii_end();
        // kubectl and YAML 1.2 differ about `[a:]` and `[a -]`.
        if within == Within::Brackets && text.ends_with([':', '-']) {
            return None;
        }
        self.at += text.len();
        Some(scalar::plain(text))
    }

    fn quoted(&mut self, quote: u8) -> Option<Value> {
        // In single quotes, the only escape is a doubled quote.
        let escape = if quote == b'"' { b'\\' } else { quote };
        let mut unescaped = String::new();
        self.at += 1;
        loop {
            let rest = &self.text[self.at..];
            let length = memchr3(quote, escape, b'\n', rest.as_bytes())?;
            let part = &rest[..length];
            let character = match rest.as_bytes()[length..] {
                [b'\'', b'\'', ..] => '\'',
                [b'\\', byte @ (b'"' | b'\\'), ..] => byte.into(),
                [b'\\', b'n', ..] => '\n',
                [b'\\' | b'\n', ..] => return None,
                _ => {
                    self.at += length + 1;
                    if unescaped.is_empty() {
                        return Some(Value::Str(part.into()));
                    }
                    return Some(Value::Str((unescaped + part).into()));
                }
            };
            unescaped.push_str(part);
            unescaped.push(character);
            self.at += length + 2;
        }
    }

    /// A scalar after `|`, `|-`, `>` or `>-`, whose key or dash stands in `column`.
    fn block_scalar(&mut self, column: usize) -> Option<()> {
        let start = self.at;
        let (style, keeps_last_break) = match self.take_line().trim_ascii_end() {
            "|" => (Style::Literal, true),
            "|-" => (Style::Literal, false),
            ">" => (Style::Folded, true),
            ">-" => (Style::Folded, false),
            _ => return None,
        };
        self.skip_spaces();
        let indent = self.column();
        if indent <= column || self.peek()? == b'\n' {
            return None;
        }
        let mut value = String::new();
        let mut breaks = 0;
        let mut may_fold = false;
        let mut end = start;
        while self.peek().is_some() && (self.column() >= indent || self.peek() == Some(b'\n')) {
            self.at = self.at.min(self.line_start + indent);
            let start_of_content = self.at;
            let line = self.take_line();
            if !line.is_empty() {
                // A break is folded only between two lines that are not indented further.
                let is_flush = style == Style::Folded && !line.starts_with(' ');
                if may_fold && is_flush {
                    breaks -= 1;
                    value.extend((breaks == 0).then_some(' '));
                }
                value.extend(std::iter::repeat_n('\n', breaks));
                value.push_str(line);
                breaks = 0;
                may_fold = is_flush;
                end = start_of_content + line.len();
            }
            breaks += 1;
            self.skip_spaces();
        }
        // Readers differ about a last line that has no break.
        if self.peek().is_none() && !self.text.ends_with('\n') {
            return None;
        }
        value.extend(keeps_last_break.then_some('\n'));
        let visible = self.text[start..end].trim_ascii_end();
        self.push_scalar(Scalar {
            value: Value::Str(value.into()),
            span: (start..start + visible.len()).into(),
            style,
        })?;
        self.skip_to_content();
        Some(())
    }
}

/// Moving through the text.
impl<'a> Reader<'a> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn column(&self) -> usize {
        self.at - self.line_start
    }

    fn is_at_dash(&self) -> bool {
        self.text.as_bytes()[self.at..].starts_with(b"- ")
    }

    fn is_at_colon(&self) -> bool {
        let rest = &self.text.as_bytes()[self.at..];
        matches!(rest, [b':'] | [b':', b' ' | b'\n', ..])
    }

    fn skip_spaces(&mut self) {
        let rest = &self.text.as_bytes()[self.at..];
        // Nearly half of a manifest is indentation.
        let (words, _) = rest.as_chunks::<4>();
        let whole = 4 * words.iter().take_while(|word| *word == b"    ").count();
        let more = rest[whole..].iter().take_while(|byte| **byte == b' ');
        self.at += whole + more.count();
    }

    /// Moves to the start of the next line, and returns the rest of this one.
    fn take_line(&mut self) -> &'a str {
        let rest = &self.text[self.at..];
        let line = &rest[..memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
        self.at = self.text.len().min(self.at + line.len() + 1);
        self.line_start = self.at;
        line
    }

    /// After a value, only a comment may follow on its line.
    fn finish_line(&mut self) -> Option<()> {
        self.skip_spaces();
        match self.peek() {
            Some(b'\n') | None => {}
            Some(b'#') if self.text[..self.at].ends_with(' ') => {}
            Some(_) => return None,
        }
        self.skip_to_content();
        Some(())
    }

    /// Passes over white space, and notes the comments in it.
    fn skip_to_content(&mut self) {
        loop {
            self.skip_spaces();
            match self.peek() {
                Some(b'\n') => {
                    self.at += 1;
                    self.line_start = self.at;
                }
                Some(b'#') => {
                    let start = self.at;
                    let end = start + self.take_line().len();
                    self.tape.comments.push((start..end).into());
                }
                _ => return,
            }
        }
    }
}

/// Writing the tape.
impl Reader<'_> {
    fn push(&mut self, kind: Kind, span: Span, style: Style) -> Option<usize> {
        let index = self.tape.tokens.len();
        if index >= self.most_tokens {
            return None;
        }
        self.tape.tokens.push(Token {
            kind,
            span,
            style,
            next: index + 1,
            aliased: false,
        });
        self.end = span.end;
        Some(index)
    }

    fn push_scalar(&mut self, Scalar { value, span, style }: Scalar) -> Option<()> {
        self.push(Kind::Scalar(value), span, style).map(drop)
    }

    /// Also takes the colon that must follow.
    fn push_key(&mut self, key: Scalar) -> Option<()> {
        if !self.is_at_colon() || key.span.range().len() > LONGEST_KEY {
            return None;
        }
        self.at += ":".len();
        self.push_scalar(key)
    }

    /// Starts a list or map, and returns its index.
    fn open(&mut self, kind: Kind, style: Style, start: usize) -> Option<usize> {
        if self.depth == limits::DEPTH {
            return None;
        }
        self.depth += 1;
        self.push(kind, (start..start).into(), style)
    }

    fn close(&mut self, index: usize) {
        self.depth -= 1;
        let next = self.tape.tokens.len();
        let token = &mut self.tape.tokens[index];
        token.span.end = self.end;
        token.next = next;
    }
}
