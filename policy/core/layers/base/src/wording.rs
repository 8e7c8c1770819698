//! Small helpers that keep messages short, on one line, and alike.

use std::fmt::Display;

const LONGEST_QUOTE: usize = 72;

/// The user's text in backticks: shortened, with control characters and invisible spaces spelt out.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len().min(LONGEST_QUOTE) + 2);
    quoted.push('`');
    for c in text.chars().take(LONGEST_QUOTE) {
        match c {
            ' '..='~' => quoted.push(c),
            _ => quoted.extend(c.escape_debug()),
        }
    }
    if text.chars().nth(LONGEST_QUOTE).is_some() {
        quoted.push('…');
    }
    quoted + "`"
}

/// Quoted words in a sentence: `` `a`, `b` or `c` `` for the conjunction "or".
pub fn list(words: impl IntoIterator<Item = impl AsRef<str>>, conjunction: &str) -> String {
    let mut words: Vec<_> = words.into_iter().map(|word| quote(word.as_ref())).collect();
    match words.pop() {
        Some(last) if !words.is_empty() => format!("{} {conjunction} {last}", words.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// A number with its noun: "1 pod", "2 pods".
pub fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_stay_short_and_on_one_line() {
        assert_eq!(
            quote("a\n\u{1b}[31m\u{a0}é\""),
            "`a\\n\\u{1b}[31m\\u{a0}é\"`"
        );
        assert_eq!(quote(&"x".repeat(500)).chars().count(), LONGEST_QUOTE + 3);
    }
}
