//! The types that kubectl gives to scalars: YAML 1.1 with Go's numbers, then a trip through JSON.

use base64::Engine;
use rayward_base::tree::{Text, Value};

/// The value of a scalar without quotes or a tag. A float stays one until [`through_json`].
pub(super) fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Value::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Value::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Value::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Value::Float(f64::NEG_INFINITY),
        _ => number(text).unwrap_or_else(|| Value::Str(text.into())),
    }
}

/// The value of a scalar with a tag, whose `name` is given if it is a standard one. `None` if the
/// text does not fit.
pub(super) fn tagged(name: Option<&str>, text: &str) -> Option<Value> {
    match (name, plain(text)) {
        (Some("bool"), value @ Value::Bool(_))
        | (Some("int"), value @ Value::Int(_))
        | (Some("float"), value @ Value::Float(_))
        | (Some("null"), value @ Value::Null) => Some(value),
        (Some("float"), Value::Int(number)) => Some(Value::Float(number as f64)),
        (Some("int"), Value::Float(_)) => integer(&text.replace('_', "")),
        (Some("bool" | "int" | "float" | "null"), _) => None,
        (Some("binary"), _) => {
            let bytes = base64::engine::general_purpose::STANDARD
                .decode(text.replace(['\r', '\n'], ""))
                .ok()?;
            Some(Value::Str(String::from_utf8_lossy(&bytes).into()))
        }
        _ => Some(Value::Str(text.into())),
    }
}

/// The value as the API server gets it: JSON does not tell `2.0` from `2`. `None` if JSON cannot
/// hold it.
pub(super) fn through_json(value: &Value) -> Option<Value> {
    let Value::Float(number) = *value else {
        return Some(value.clone());
    };
    if !number.is_finite() {
        return None;
    }
    let as_integer = number.to_string().parse();
    Some(as_integer.map_or(Value::Float(number), Value::Int))
}

/// The string that a key of this value becomes. `None` for a null.
pub(super) fn key(value: &Value) -> Option<Text> {
    match value {
        Value::Str(text) => Some(text.clone()),
        Value::Bool(flag) => Some(flag.to_string().into()),
        Value::Int(number) => Some(number.to_string().into()),
        Value::Float(number) => Some(float_key(*number as f32).into()),
        _ => None,
    }
}

/// Go's shortest `%g` of a 32-bit float.
fn float_key(number: f32) -> String {
    let scientific = format!("{number:e}");
    // Only `inf`, `-inf` and `NaN` have no exponent. They are spelt as in YAML.
    let Some((digits, power)) = scientific.split_once('e') else {
        return scientific.replace("inf", ".inf").replace("NaN", ".nan");
    };
    match power.parse::<i32>() {
        Ok(power) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        _ => number.to_string(),
    }
}

/// A number may hold `_` anywhere, as in `1_000`. One that starts with `.` may hold it only between
/// digits.
fn number(text: &str) -> Option<Value> {
    let between_digits = |(at, _): (usize, &str)| {
        text[..at].ends_with(|c: char| c.is_ascii_digit())
            && text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    };
    match text.as_bytes().first()? {
        b'0'..=b'9' | b'+' | b'-' => {}
        b'.' if text.match_indices('_').all(between_digits) => {}
        _ => return None,
    }
    if text.contains('_') {
        let digits = text.replace('_', "");
        return integer(&digits).or_else(|| float(&digits));
    }
    integer(text).or_else(|| float(text))
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    // go-yaml parses what follows `0b` on its own, so only there can a sign follow the prefix.
    if digits.starts_with(['+', '-']) && !text.starts_with("0b") {
        return None;
    }
    let mut number = i128::from_str_radix(digits, radix).ok()?;
    if text.starts_with('-') {
        number = -number;
    }
    if let Ok(number) = i64::try_from(number) {
        return Some(Value::Int(number));
    }
    // Go tries an unsigned 64-bit number next, which takes no sign. A tree holds that as a float.
    let has_sign = unsigned != text;
    if has_sign {
        return None;
    }
    u64::try_from(number)
        .ok()
        .map(|number| Value::Float(number as f64))
}

/// Rust's syntax for floats is YAML's, apart from the words for infinity and not-a-number.
fn float(text: &str) -> Option<Value> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .map(Value::Float)
}
