//! What bash makes of a text that KubeRay pastes into a command line.
//!
//! `shlex` splits words and removes quotes. It knows nothing of operators and expansions, which
//! [`scan`] finds.

use std::ops::Range;

/// A piece of text that bash does not pass on as it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// What it does.
    pub kind: Syntax<'a>,
    /// Its bytes.
    pub range: Range<usize>,
}

/// The kinds of such text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax<'a> {
    /// Ends a command: `;`, `&`, `&&`, `|`, `||` or a line break.
    Separator(&'static str),
    /// `<` or `>` in any form.
    Redirect,
    /// `(` or `)`.
    Parenthesis,
    /// `{a,b}`, which becomes several words.
    Braces,
    /// From `#` to the end of the line.
    Comment,
    /// `$NAME` or `${NAME}`.
    Variable(&'a str),
    /// `$(…)`, backticks, or an expansion with an operator such as `${NAME:-x}`.
    Substitution,
    /// A quote that is never closed, and all after it.
    Unclosed,
    /// A here-document and all after it, which is not read.
    Unread,
}

impl Syntax<'_> {
    /// Whether its value is known only once the container runs.
    pub fn is_dynamic(self) -> bool {
        matches!(self, Self::Variable(_) | Self::Substitution | Self::Unread)
    }
}

/// The special pieces of `text`, in order.
pub fn scan(text: &str) -> Vec<Token<'_>> {
    let mut scanner = Scanner {
        text,
        tokens: Vec::new(),
        open_quote: None,
        starts_word: true,
        open_brace: None,
        has_comma: false,
    };
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        at += scanner.step(at, first);
    }
    if let Some(start) = scanner.open_quote {
        scanner.push(Syntax::Unclosed, start..text.len());
    }
    scanner.tokens
}

/// The start of some text, as far as it is of one kind.
struct Piece<'a> {
    /// `None` for text that bash passes on.
    kind: Option<Syntax<'a>>,
    length: usize,
}

impl<'a> Piece<'a> {
    fn plain(length: usize) -> Self {
        Self { kind: None, length }
    }

    fn special(kind: Syntax<'a>, length: usize) -> Self {
        let kind = Some(kind);
        Self { kind, length }
    }
}

struct Scanner<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    /// Where the double quote is that has not been closed yet.
    open_quote: Option<usize>,
    /// Whether the next character is the first of a word.
    starts_word: bool,
    /// Where the `{` of the present word is.
    open_brace: Option<usize>,
    /// Whether a comma has come since the last `{`.
    has_comma: bool,
}

impl<'a> Scanner<'a> {
    /// Takes the piece that starts at `at` with the character `first`, and returns its length.
    fn step(&mut self, at: usize, first: char) -> usize {
        let piece = self.piece(&self.text[at..], first);
        if let Some(kind) = piece.kind {
            self.push(kind, at..at + piece.length);
        }
        if first == '"' {
            self.open_quote = self.open_quote.xor(Some(at));
        }
        let is_quoted = self.open_quote.is_some();
        self.starts_word = !is_quoted && " \t\n;&|()".contains(first);
        if !is_quoted {
            self.follow_braces(at, first);
        }
        piece.length
    }

    fn push(&mut self, kind: Syntax<'a>, range: Range<usize>) {
        self.tokens.push(Token { kind, range });
    }

    fn piece(&self, rest: &'a str, first: char) -> Piece<'a> {
        // Most of a script is plain words, which are taken in one step.
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
        let plain = rest.bytes().take_while(is_plain).count();
        if plain > 0 {
            return Piece::plain(plain);
        }

        // These keep their meaning inside double quotes.
        let is_quoted = self.open_quote.is_some();
        match first {
            '\\' => return Piece::plain(1 + rest[1..].chars().next().map_or(0, char::len_utf8)),
            '`' => return quoted(rest, Quote::Backtick),
            '$' if is_quoted || !rest.starts_with("$'") => return dollar(rest),
            _ => {}
        }
        if is_quoted {
            return Piece::plain(first.len_utf8());
        }
        match first {
            '$' => quoted(rest, Quote::DollarSingle),
            '\'' => quoted(rest, Quote::Single),
            '#' if self.starts_word => {
                Piece::special(Syntax::Comment, rest.find('\n').unwrap_or(rest.len()))
            }
            '(' | ')' => Piece::special(Syntax::Parenthesis, 1),
            '<' | '>' | '&' | '|' | ';' | '\n' => operator(rest),
            _ => Piece::plain(first.len_utf8()),
        }
    }

    /// Finds `{a,b}`, which expands only within one word and around a comma outside quotes.
    fn follow_braces(&mut self, at: usize, character: char) {
        match character {
            '{' => {
                self.open_brace = Some(at);
                self.has_comma = false;
            }
            ',' => self.has_comma = true,
            '}' => {
                if let Some(start) = self.open_brace.take()
                    && self.has_comma
                {
                    self.push(Syntax::Braces, start..at + 1);
                }
            }
            _ => {}
        }
        if self.starts_word {
            self.open_brace = None;
        }
    }
}

/// The quotes whose inside is not looked into.
#[derive(Clone, Copy, PartialEq)]
enum Quote {
    /// `'…'`, in which a backslash is a character like any other.
    Single,
    /// `$'…'`.
    DollarSingle,
    /// A command in backticks.
    Backtick,
}

/// The quoted text at the start of `text`, with both of its quotes.
fn quoted(text: &str, quote: Quote) -> Piece<'_> {
    let (opening, closing) = match quote {
        Quote::Single => ("'", b'\''),
        Quote::DollarSingle => ("$'", b'\''),
        Quote::Backtick => ("`", b'`'),
    };
    let mut bytes = text.bytes().enumerate().skip(opening.len());
    while let Some((index, byte)) = bytes.next() {
        if byte == closing {
            return match quote {
                Quote::Backtick => Piece::special(Syntax::Substitution, index + 1),
                Quote::Single | Quote::DollarSingle => Piece::plain(index + 1),
            };
        }
        if byte == b'\\' && quote != Quote::Single {
            bytes.next();
        }
    }
    Piece::special(Syntax::Unclosed, text.len())
}

/// What the `$` at the start of `text` begins, unless it stands for itself.
pub fn expansion(text: &str) -> Option<Syntax<'_>> {
    dollar(text).kind
}

fn dollar(text: &str) -> Piece<'_> {
    let (open, close) = match text.as_bytes().get(1) {
        Some(b'(') => (b'(', b')'),
        Some(b'{') => (b'{', b'}'),
        // The shell's own parameters, such as `$1` and `$?`.
        Some(b'0'..=b'9' | b'$' | b'?' | b'!' | b'#' | b'@' | b'*' | b'-') => {
            return Piece::special(Syntax::Substitution, 2);
        }
        _ => {
            return match name_at(&text[1..]) {
                "" => Piece::plain(1),
                name => Piece::special(Syntax::Variable(name), 1 + name.len()),
            };
        }
    };
    let Some(end) = closing_bracket(text, open, close) else {
        return Piece::special(Syntax::Unread, text.len());
    };
    let inside = &text[2..end];
    if open == b'{' && name_at(inside) == inside {
        return Piece::special(Syntax::Variable(inside), end + 1);
    }
    Piece::special(Syntax::Substitution, end + 1)
}

/// The offset of the bracket that closes the one after the `$` at the start of `text`.
fn closing_bracket(text: &str, open: u8, close: u8) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, byte) in text.bytes().enumerate().skip(1) {
        if byte == open {
            depth += 1;
        } else if byte == close {
            depth -= 1;
        }
        if depth == 0 {
            return Some(index);
        }
    }
    None
}

/// The name of a variable at the start of `text`, which may be empty.
fn name_at(text: &str) -> &str {
    let is_of_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    &text[..text.bytes().take_while(is_of_name).count()]
}

fn operator(text: &str) -> Piece<'_> {
    // In each list, an operator comes before those that it starts with.
    const REDIRECTS: [&str; 8] = ["&>>", "&>", ">>", ">&", "<&", ">|", ">", "<"];
    const SEPARATORS: [&str; 7] = ["&&", "||", "|&", "&", "|", ";", "\n"];

    if text.starts_with("<<") {
        return Piece::special(Syntax::Unread, text.len());
    }
    let starts_text = |operator: &&str| text.starts_with(operator);
    if let Some(redirect) = REDIRECTS.into_iter().find(starts_text) {
        return Piece::special(Syntax::Redirect, redirect.len());
    }
    match SEPARATORS.into_iter().find(starts_text) {
        Some(separator) => Piece::special(Syntax::Separator(separator), separator.len()),
        None => Piece::plain(1),
    }
}

/// One command of a script.
#[derive(Clone, Debug)]
pub struct Command {
    /// Its words, without quotes and with nothing expanded. There is at least one.
    pub words: Vec<String>,
    /// Its bytes, without the blanks around it.
    pub range: Range<usize>,
    /// The separator after it, or nothing.
    pub end: &'static str,
}

impl Command {
    /// The command in a range of `text`, unless that is blank or has an open quote.
    fn read(text: &str, range: Range<usize>, end: &'static str) -> Option<Self> {
        let piece = &text[range.clone()];
        let words = shlex::split(piece).filter(|words| !words.is_empty())?;
        let start = range.end - piece.trim_start().len();
        let range = start..start + piece.trim().len();
        Some(Self { words, range, end })
    }

    /// Whether it runs `ray start`, from any folder and behind any wrapper.
    pub fn is_ray_start(&self) -> bool {
        let is_ray = |word: &str| word == "ray" || word.ends_with("/ray");
        let mut pairs = self.words.windows(2);
        pairs.any(|pair| is_ray(&pair[0]) && pair[1] == "start") && self.words[0] != "echo"
    }
}

/// The commands of a script, up to any part that is not read.
pub fn commands(text: &str) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut start = 0;
    let mut end = text.len();
    for token in scan(text) {
        match token.kind {
            Syntax::Separator(separator) => {
                commands.extend(Command::read(text, start..token.range.start, separator));
                start = token.range.end;
            }
            Syntax::Unread => end = token.range.start,
            _ => {}
        }
    }
    commands.extend(Command::read(text, start..end, ""));
    commands
}

/// Whether a program is a shell that takes a script after `-c`.
pub fn is_shell(path: &str) -> bool {
    let name = path.rsplit('/').next();
    matches!(name, Some("ash" | "bash" | "dash" | "sh" | "zsh"))
}

/// How many of a shell's arguments come before the script of its `-c`. `None` without a `-c`.
pub fn options_before_script<'a>(arguments: impl Iterator<Item = &'a str>) -> Option<usize> {
    let mut count = 0;
    let mut takes_script = false;
    let mut awaits_value = false;
    for word in arguments {
        if awaits_value {
            awaits_value = false;
        } else if !word.starts_with('-') {
            break;
        } else if !word.starts_with("--") {
            // Letters may be bundled, as in `-lc` and `-euo pipefail`.
            takes_script |= word.contains('c');
            awaits_value = word.contains('o');
        }
        count += 1;
    }
    takes_script.then_some(count)
}

/// The token that spoils whatever is appended to `text` after a separator: an open quote, a last
/// separator, or a last comment.
pub fn loose_end(text: &str) -> Option<Token<'_>> {
    let last = scan(text).pop()?;
    let spoils = matches!(
        last.kind,
        Syntax::Unclosed | Syntax::Comment | Syntax::Separator(_)
    );
    let is_at_end = text[last.range.end..].trim_matches([' ', '\t']).is_empty();
    (spoils && is_at_end).then_some(last)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn special(text: &str) -> Vec<&str> {
        scan(text)
            .into_iter()
            .map(|token| &text[token.range])
            .collect()
    }

    #[test]
    fn quotes_hide_operators_but_double_quotes_do_not_hide_expansions() {
        assert_eq!(
            special(r#"a 'b;$C' "d;$E" \; é\é $'\';' && f 2>&1 #g"#),
            ["$E", "&&", ">&", "#g"]
        );
        assert_eq!(
            special("a#b ${C} ${D:-(} $(e $(f); g) `h;`"),
            ["${C}", "${D:-(}", "$(e $(f); g)", "`h;`"]
        );
    }

    #[test]
    fn braces_expand_only_around_a_bare_comma() {
        assert_eq!(special(r#"{a,b} {a} {a, b} "{a,b}" {"a,b"}"#), ["{a,b}"]);
    }

    #[test]
    fn commands_end_at_separators_and_before_a_here_document() {
        let found = commands(" a 'b c' &\nd <<X\ne; f\nX");
        let brief: Vec<_> = found
            .iter()
            .map(|command| (command.words.join("/"), command.end))
            .collect();
        assert_eq!(brief, [("a/b c".into(), "&"), ("d".into(), "")]);
    }

    #[test]
    fn every_short_text_scans_within_bounds() {
        let alphabet = [
            "\\", "'", "\"", "`", "$", "(", ")", "{", "}", ",", "#", "<", "&", "\n", "é",
        ];
        for number in 0..alphabet.len().pow(4) {
            let text: String = (0..4)
                .map(|place| alphabet[number / alphabet.len().pow(place) % 15])
                .collect();
            let ranges = scan(&text).into_iter().map(|token| token.range);
            assert!(
                ranges
                    .chain(commands(&text).into_iter().map(|c| c.range))
                    .all(|r| text.get(r).is_some())
            );
        }
    }
}
