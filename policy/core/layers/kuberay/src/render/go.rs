//! Text as Go writes it, where that text ends up in a command line.

use rayward_base::tree::{Node, Value};

/// What `json.Marshal` makes of a map: sorted keys, and HTML's special characters escaped.
pub fn json(node: &Node) -> String {
    match &node.value {
        Value::Str(text) => json_string(text),
        Value::Float(number) => json_float(*number),
        Value::List(items) => {
            let items: Vec<_> = items.iter().map(json).collect();
            format!("[{}]", items.join(","))
        }
        Value::Map(_) => {
            let mut entries = Vec::new();
            for (key, value) in node.field().sorted_entries() {
                entries.push(format!("{}:{}", json_string(key), json(&value.into())));
            }
            format!("{{{}}}", entries.join(","))
        }
        _ => node.to_json(),
    }
}

fn json_string(text: &str) -> String {
    let mut quoted = serde_json::Value::from(text).to_string();
    for special in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        if quoted.contains(special) {
            quoted = quoted.replace(special, &format!("\\u{:04x}", u32::from(special)));
        }
    }
    quoted
}

/// Go uses an exponent only for very large and very small numbers: `1e+21`, `1e-7`.
fn json_float(number: f64) -> String {
    let size = number.abs();
    if size >= 1e21 {
        format!("{number:e}").replace('e', "e+")
    } else if size > 0.0 && size < 1e-6 {
        format!("{number:e}")
    } else {
        number.to_string()
    }
}

/// What `strconv.Quote` makes of a string. A shell reads that as a double-quoted word, so `$` still
/// expands.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        let code = u32::from(c);
        let is_printable = c == ' ' || !(c.is_control() || c.is_whitespace());
        if let Some(letter) = escape_letter(c) {
            quoted.extend(['\\', letter]);
        } else if is_printable {
            quoted.push(c);
        } else if c.is_ascii() {
            quoted += &format!("\\x{code:02x}");
        } else {
            quoted += &format!("\\u{code:04x}");
        }
    }
    quoted + "\""
}

/// What follows the backslash, for the characters that have a short escape.
fn escape_letter(c: char) -> Option<char> {
    match c {
        '"' | '\\' => Some(c),
        '\x07' => Some('a'),
        '\x08' => Some('b'),
        '\x0c' => Some('f'),
        '\n' => Some('n'),
        '\r' => Some('r'),
        '\t' => Some('t'),
        '\x0b' => Some('v'),
        _ => None,
    }
}
