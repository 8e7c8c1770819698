//! The syntax of Kubernetes names, label keys and label values.
//!
//! Each check returns what is wrong as the end of a sentence that starts with the text: "has 64
//! characters, …".

use crate::wording::quote;

/// What is wrong with a text, if anything.
pub type Verdict = Result<(), String>;

/// The characters of one sort of name.
struct Alphabet {
    described: &'static str,
    /// For each byte, whether it is one of them.
    has: [bool; 256],
}

impl Alphabet {
    /// The lower-case letters, the digits, and `others`.
    const fn with(others: &str, described: &'static str) -> Self {
        let mut has = [false; 256];
        let mut byte: u8 = 0;
        while byte.is_ascii() {
            has[byte as usize] = byte.is_ascii_lowercase() || byte.is_ascii_digit();
            byte += 1;
        }
        let mut others = others.as_bytes();
        while let [first, rest @ ..] = others {
            has[*first as usize] = true;
            others = rest;
        }
        Self { described, has }
    }

    /// Where the first byte stands that is none of them.
    fn first_stray(&self, text: &str) -> Option<usize> {
        text.bytes().position(|byte| !self.has[usize::from(byte)])
    }
}

static DNS_LABEL: Alphabet = Alphabet::with("-", "lower-case letters, digits and `-`");
static DNS_SUBDOMAIN: Alphabet = Alphabet::with("-.", "lower-case letters, digits, `-` and `.`");
static LABEL_NAME: Alphabet = Alphabet::with(
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ-_.",
    "letters, digits, `-`, `_` and `.`",
);

/// A name such as a container's: lower-case letters, digits and `-`, 63 at most.
pub fn dns_label(text: &str) -> Verdict {
    made_of(text, &DNS_LABEL)?;
    at_most(text, 63)
}

/// A name such as a Service's: a DNS label that starts with a letter.
pub fn dns_1035_label(text: &str) -> Verdict {
    dns_label(text)?;
    if text.starts_with(|c: char| c.is_ascii_digit()) {
        Err("starts with a digit, not a letter".into())
    } else {
        Ok(())
    }
}

/// A name such as a Pod's: DNS labels of any length joined by dots, 253 characters at most.
pub fn dns_subdomain(text: &str) -> Verdict {
    made_of(text, &DNS_SUBDOMAIN)?;
    if let Some(at) = text
        .as_bytes()
        .array_windows()
        .position(|pair| matches!(pair, b".." | b".-" | b"-."))
    {
        let pair = &text[at..at + 2];
        return Err(format!(
            "contains `{pair}`, but a dot needs a letter or digit on each side"
        ));
    }
    at_most(text, 253)
}

/// A label's key: a name, optionally after a DNS subdomain and a slash.
pub fn label_key(text: &str) -> Verdict {
    let Some(slash) = text.bytes().position(|byte| byte == b'/') else {
        return label_name(text);
    };
    let name = &text[slash + 1..];
    let name_verdict = label_name(name);
    if name_verdict.is_err() && name.contains('/') {
        return Err("has more than one `/`".into());
    }
    dns_subdomain(&text[..slash]).map_err(|fault| format!("has a prefix that {fault}"))?;
    name_verdict.map_err(|fault| format!("has a part after the `/` that {fault}"))
}

/// An annotation's key: a label's, in any case.
pub fn annotation_key(text: &str) -> Verdict {
    label_key(text).or_else(|_| label_key(&text.to_lowercase()))
}

/// A label's value, which may be empty.
pub fn label_value(text: &str) -> Verdict {
    if text.is_empty() {
        Ok(())
    } else {
        label_name(text)
    }
}

fn label_name(text: &str) -> Verdict {
    made_of(text, &LABEL_NAME)?;
    at_most(text, 63)
}

/// Text made of an alphabet, with a letter or digit at each end.
fn made_of(text: &str, alphabet: &Alphabet) -> Verdict {
    if let Some(at) = alphabet.first_stray(text) {
        return Err(describe_stray(&text[at..], alphabet));
    }
    match text.as_bytes() {
        [] => Err("is empty".into()),
        [first, ..] if !first.is_ascii_alphanumeric() => Err(describe_end("starts", *first)),
        [.., last] if !last.is_ascii_alphanumeric() => Err(describe_end("ends", *last)),
        _ => Ok(()),
    }
}

/// An alphabet is all ASCII, so the `rest` from the first stray byte starts with a character.
#[cold]
fn describe_stray(rest: &str, alphabet: &Alphabet) -> String {
    let stray = match &rest[..rest.ceil_char_boundary(1)] {
        " " => "a space".into(),
        other => quote(other),
    };
    let allowed = alphabet.described;
    format!("contains {stray}, but only {allowed} are allowed")
}

#[cold]
fn describe_end(verb: &str, byte: u8) -> String {
    format!("{verb} with `{}`, not a letter or digit", char::from(byte))
}

/// Text of at most `limit` bytes.
pub fn at_most(text: &str, limit: usize) -> Verdict {
    if text.len() > limit {
        Err(format!(
            "has {} characters, and the limit is {limit}",
            text.len()
        ))
    } else {
        Ok(())
    }
}
