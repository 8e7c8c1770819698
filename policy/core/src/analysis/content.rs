//! Tells a Ray manifest, however broken, from the other files of a directory.

use crate::holds;
use crate::kube::Kind;

/// Keys that only KubeRay's resources have, in lower case.
const KEYS_OF_RAY: [&str; 5] = [
    "headgroupspec",
    "workergroupspecs",
    "rayclusterspec",
    "rayclusterconfig",
    "serveconfigv2",
];

/// What sort of text was analysed. Of several documents, the one that comes last in this list
/// decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// Nothing but white space and comments.
    #[default]
    Empty,
    /// Objects of other kinds, other YAML, or a template or broken text that shows no sign of Ray.
    Unrelated,
    /// A template with signs of Ray, which cannot be read until it is rendered.
    Template,
    /// A Ray resource or a VM cluster file, or broken text that looks like one.
    Ray,
}

/// Whether a text looks like a Ray resource or a VM cluster file, without being parsed. It may be
/// broken or a template.
pub fn has_signs_of_ray(text: &str) -> bool {
    // UTF-16 without a byte order mark arrives with a NUL beside each letter.
    if holds!(text, "\0") {
        return has_signs_of_ray(&text.replace('\0', ""));
    }
    // This settles nearly every manifest, however many comments stand above it.
    if text.starts_with("apiVersion: ray.io/") || holds!(text, "\napiVersion: ray.io/") {
        return true;
    }
    let mut lines = text
        .split(['\n', '\r'])
        .filter(|line| !line.trim_start().starts_with('#'));
    lines.any(is_line_of_ray) || crate::launcher::has_signs(text)
}

/// Quotes, colons and spaces of any sort are passed over, since they may be what is broken.
fn is_line_of_ray(line: &str) -> bool {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "./_".contains(c);
    let mut previous = "";
    line.split(|c| !is_in_word(c))
        .filter(|word| !word.is_empty())
        .any(|word| {
            let key = std::mem::replace(&mut previous, word);
            let is = |name: &str| word.eq_ignore_ascii_case(name);
            KEYS_OF_RAY.into_iter().any(is)
                || key.eq_ignore_ascii_case("kind") && Kind::ALL.into_iter().map(Kind::name).any(is)
                || key.eq_ignore_ascii_case("apiVersion") && word.starts_with("ray.io/")
        })
}
