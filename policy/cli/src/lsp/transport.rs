//! Messages as bytes. Unlike lsp-server's reader, this one goes on after a message that is
//! malformed.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use rayward_core::inert::inert_json;
use serde::Deserialize;
use serde_json::{Value as Json, json};

/// What the client sent.
pub enum Incoming {
    Message(Message),
    /// Something that is no message, and the response that says so.
    Malformed(Json),
}

/// The next thing that the client sent, or `None` once it has left.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let Some(length) = content_length(input)? else {
        return Ok(None);
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body)?;
    Ok((body.len() as u64 == length).then(|| decode(&body)))
}

/// Writes a message, or the response to a malformed one.
pub fn write(out: &mut impl Write, mut message: Json) -> io::Result<()> {
    message["jsonrpc"] = "2.0".into();
    let body = inert_json(&message.to_string());
    write!(out, "Content-Length: {}\r\n\r\n{body}", body.len())
}

/// Reads to the end of the next header that gives a length, and skips all else.
fn content_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if length.is_some() && line.trim().is_empty() {
            return Ok(length);
        }
        // After a length that was too small, the rest of that body stands before the name.
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse().ok();
        }
    }
}

fn decode(body: &[u8]) -> Incoming {
    let refuse = |id: &Json, code: ErrorCode, why: &str| {
        Incoming::Malformed(json!({"id": id, "error": {"code": code as i32, "message": why}}))
    };
    let json: Json =
        match serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(body))) {
            Ok(json) => json,
            Err(error) => return refuse(&Json::Null, ErrorCode::ParseError, &error.to_string()),
        };
    let id = &json["id"];
    match Message::deserialize(&json) {
        // lsp-server takes a request for a notification if it cannot read the id, and the client
        // would wait for ever.
        Ok(Message::Notification(_)) if !id.is_null() => refuse(
            id,
            ErrorCode::InvalidRequest,
            "an id is a string or a 32-bit integer",
        ),
        Ok(message) => Incoming::Message(message),
        Err(_) => refuse(
            id,
            ErrorCode::InvalidRequest,
            "this is no request, response or notification",
        ),
    }
}

/// JSON with `\ufffd` for each half of a surrogate pair that stands alone, as in a text that an
/// editor cut mid-emoji. Both are one UTF-16 unit, so every position in the text holds.
fn without_lone_surrogates(json: &str) -> String {
    const ESCAPE: usize = r"\ud800".len();
    let unit = |text: &str| u16::from_str_radix(text.get(..ESCAPE)?.strip_prefix(r"\u")?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(at) = rest.find('\\') {
        mended += &rest[..at];
        rest = &rest[at..];
        let (length, replacement) = match (unit(rest), rest.get(ESCAPE..).and_then(unit)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (2 * ESCAPE, None),
            (Some(0xd800..=0xdfff), _) => (ESCAPE, Some(r"\ufffd")),
            // Two characters, so that the second backslash of `\\ud800` starts no escape.
            _ => (rest.ceil_char_boundary(2), None),
        };
        mended += replacement.unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    mended + rest
}
