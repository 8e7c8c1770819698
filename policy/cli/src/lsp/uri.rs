//! Between the protocol's URIs and paths.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, percent_decode_str, utf8_percent_encode};
use serde_json::Value as Json;

use crate::host;
use crate::reports::ESCAPED_IN_PATHS;

/// The path of a `file:` URI.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    if !uri.scheme()?.eq_lowercase("file") {
        return None;
    }
    let path = percent_decode_str(uri.path().as_str()).decode_utf8().ok()?;
    // On Windows, `file:///c:/a` is `c:/a`.
    let has_drive = matches!(path.as_bytes(), [b'/', _, b':', ..]);
    Some(path[usize::from(has_drive)..].into())
}

/// The URI of an absolute path.
pub fn from_path(path: &Path) -> Option<Uri> {
    let slashed = host::slashed(path);
    // On Windows, a resolved path starts with `\\?\`.
    let path = slashed.trim_start_matches("//?/").trim_start_matches('/');
    format!("file:///{}", utf8_percent_encode(path, ESCAPED_IN_PATHS))
        .parse()
        .ok()
}

/// The characters that no URI may hold as they are.
const NEVER_RAW: &AsciiSet = &ESCAPED_IN_PATHS
    .remove(b':')
    .remove(b'?')
    .remove(b'#')
    .remove(b'%');

/// The URIs that a client sent with a raw `[`, space or `é`, by their valid form. It knows a
/// document only by its own spelling, so that is what it gets back.
#[derive(Default)]
pub struct Spellings(HashMap<String, String>);

impl Spellings {
    /// The parameters of a message, with a valid URI for its document.
    pub fn receive(&mut self, mut params: Json) -> Json {
        if let Some(Json::String(uri)) = params.pointer_mut("/textDocument/uri")
            && uri.parse::<Uri>().is_err()
        {
            let valid = escaped(uri);
            self.0.insert(valid.clone(), std::mem::replace(uri, valid));
        }
        params
    }

    /// Gives each URI in a message the client's spelling. Those of an edit are keys.
    pub fn restore(&self, json: &mut Json) {
        if self.0.is_empty() {
            return;
        }
        match json {
            Json::Array(items) => items.iter_mut().for_each(|item| self.restore(item)),
            Json::Object(map) => {
                for (key, mut value) in std::mem::take(map) {
                    match value.as_str().and_then(|text| self.0.get(text)) {
                        Some(spelling) if key == "uri" => value = spelling.as_str().into(),
                        _ => self.restore(&mut value),
                    }
                    map.insert(self.0.get(&key).cloned().unwrap_or(key), value);
                }
            }
            _ => {}
        }
    }
}

/// A URI with `%` for each character that needs it. What is escaped already stays so.
fn escaped(uri: &str) -> String {
    let encoded = utf8_percent_encode(uri, NEVER_RAW).to_string();
    let mut pieces = encoded.split('%');
    let mut valid = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_escape = piece.bytes().take_while(u8::is_ascii_hexdigit).count() >= 2;
        valid += if is_escape { "%" } else { "%25" };
        valid += piece;
    }
    valid
}
