//! Tells, without parsing it, that a text has nothing to do with Ray. Most files of a repository
//! are like that, and a tree takes many times the memory of its text.
//!
//! A wrong "yes" costs only time. A wrong "no" would leave a file unchecked, so this looks for
//! everything by which the core knows a Ray resource or a VM cluster file, misspelt or not.

use std::sync::LazyLock;

use memchr::{memchr, memchr_iter};
use rayward_core::finding::suggest;
use rayward_core::kube::Kind;
use rayward_core::slips::{Letters, MOST_EDITS, edits_allowed};
use rayward_core::{holds, launcher};

/// What counts wherever it stands, in lower case. `raycluster` covers `rayClusterSpec` too.
const FRAGMENTS_OF_RAY: [&str; 5] = ["ray.io", "raycluster", "rayjob", "rayservice", "raycronjob"];
/// For each length of a word, the names that it may be a slip for.
static NAMES_BY_LENGTH: LazyLock<Vec<Vec<(&str, Letters)>>> = LazyLock::new(|| {
    let kinds = Kind::ALL.into_iter().map(Kind::name);
    let mut by_length: Vec<Vec<_>> = Vec::new();
    for name in kinds.chain(launcher::telling_keys()) {
        let letters = Letters::of(name);
        let longest = letters.length + MOST_EDITS;
        by_length.resize(by_length.len().max(longest + 1), Vec::new());
        for (length, names) in by_length.iter_mut().enumerate() {
            if length.abs_diff(letters.length) <= edits_allowed(length) {
                names.push((name, letters));
            }
        }
    }
    by_length
});

/// Whether a check of the text could find a Ray resource or a VM cluster file.
pub fn may_concern_ray(text: &str) -> bool {
    // Nearly every manifest is settled by its first line.
    holds!(text, "ray.io/") || has_fragment(text) || may_hide_letters(text) || has_name(text)
}

fn has_fragment(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let has_fragment_of_ray = || FRAGMENTS_OF_RAY.iter().any(|it| text.contains(it));
    holds!(text, "groupspec")
        || holds!(text, "serveconfigv2")
        || (holds!(text, "ray") && has_fragment_of_ray())
}

/// Whether the text may spell a word in a way that a search does not see: in UTF-16 without a byte
/// order mark, in base64, or with an escape, as `"\x52ayJob"` does.
fn may_hide_letters(text: &str) -> bool {
    let is_hidden_letter = |escape: &str| {
        let digits = match escape.chars().next() {
            Some('x') => 2,
            Some('u') => 4,
            Some('U') => 8,
            // The string goes on in the next line.
            Some('\n' | '\r') => return text.contains('"'),
            _ => return false,
        };
        let code = escape
            .get(1..=digits)
            .and_then(|hex| u8::from_str_radix(hex, 16).ok());
        code.is_some_and(|code| code.is_ascii_alphabetic() || b"./_-".contains(&code))
    };
    let bytes = text.as_bytes();
    memchr(0, bytes).is_some()
        || holds!(text, "!!binary")
        || memchr_iter(b'\\', bytes).any(|at| is_hidden_letter(&text[at + 1..]))
}

/// Whether a key or a value is one of the names, or a slip for one.
fn has_name(text: &str) -> bool {
    let mut rest = text.trim_ascii_start();
    while !rest.is_empty() {
        // Most keys and values are one word, and are read only once.
        let (end_of_word, letters) = first_word(rest);
        let after_word = &rest.as_bytes()[end_of_word..];
        let more = after_word
            .iter()
            .take_while(|it| !ends_scalar(**it))
            .count();
        let scalar = &rest[..end_of_word + more];
        let is_telling = match more {
            0 => is_name(scalar, letters),
            _ => is_or_holds_name(scalar.trim()),
        };
        if is_telling {
            return true;
        }
        let after_scalar = rest.get(scalar.len() + 1..).unwrap_or_default();
        rest = after_scalar.trim_ascii_start();
    }
    false
}

/// Whether a byte ends a key or a value in YAML or JSON.
fn ends_scalar(byte: u8) -> bool {
    matches!(
        byte,
        b':' | b',' | b'{' | b'}' | b'[' | b']' | b'"' | b'\'' | b'#' | b'\n' | b'\r'
    )
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// An anchor or a tag may stand before the word, and in broken text anything may.
fn is_or_holds_name(scalar: &str) -> bool {
    if is_name(scalar, Letters::of(scalar)) {
        return true;
    }
    let is_between = |c: char| match u8::try_from(c) {
        Ok(byte) if byte.is_ascii() => !is_in_word(byte),
        _ => !c.is_alphanumeric(),
    };
    let mut words = scalar.split(is_between);
    words.any(|word| is_name(word, Letters::of(word)))
}

fn is_name(word: &str, letters: Letters) -> bool {
    let Some(names) = NAMES_BY_LENGTH.get(letters.length) else {
        return false;
    };
    // `suggest` is too slow to be asked about every word of a large file.
    names.iter().any(|(name, of_name)| {
        letters.may_be_slip_for(*of_name) && suggest(word, [*name]).is_some()
    })
}

/// Where the ASCII word that a text starts with ends, and its letters.
fn first_word(text: &str) -> (usize, Letters) {
    let mut letters = Letters::default();
    for (at, byte) in text.bytes().enumerate() {
        if !is_in_word(byte) {
            return (at, letters);
        }
        letters.add(byte);
    }
    (text.len(), letters)
}
