//! How KubeRay shortens names.

/// Stands for a random suffix.
pub const SUFFIX: &str = "xxxxx";
/// Stands for every UID.
pub const UID: &str = "00000000-0000-0000-0000-000000000000";
/// Stands for a hash.
pub const HASH: &str = "<hash>";

/// A Pod's name before its suffix: the first 50 characters of `prefix`, then the node type.
pub fn pod(prefix: &str, node_type: &str) -> String {
    [&prefix[..prefix.floor_char_boundary(50)], node_type]
        .join("-")
        .to_lowercase()
}

/// The name of a Role, Secret or the like: the last 50 characters, made to start with a letter.
pub fn short(name: &str) -> String {
    tail(name, 50, |first| {
        first.is_ascii_digit() || is_punctuation(first)
    })
}

/// The value of the `ray.io/identifier` label.
pub fn identifier(name: &str, node_type: &str) -> String {
    tail(&[name, "-", node_type].concat(), 63, is_punctuation)
}

/// The last `length` bytes of `text`, with an `r` in place of a first character that is `unfit`:
/// `1st-cluster` may become `rst-cluster`.
fn tail(text: &str, length: usize, unfit: impl Fn(char) -> bool) -> String {
    let start = text.ceil_char_boundary(text.len().saturating_sub(length));
    let kept = &text[start..];
    match kept.strip_prefix(unfit) {
        Some(rest) => format!("r{rest}"),
        None => kept.to_owned(),
    }
}

/// Unicode's meaning of the word, which leaves out symbols.
fn is_punctuation(c: char) -> bool {
    c.is_ascii_punctuation() && !"$+<=>^`|~".contains(c)
}
