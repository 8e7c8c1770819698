//! Recognises what a templating tool was meant to replace.

use std::ops::Range;

use rayward_base::finding::{Focus, Report, rules};
use rayward_base::tree::{Place, Span};

use crate::cluster_with;

use super::Tool;

rules! {
    /// The file is a template that was never rendered.
    ///
    /// Helm and Jinja directives such as `{{- if }}` decide which lines exist, so nothing can be
    /// said about the result. Check the rendered output: `helm template . | rayward check -`.
    UNRENDERED_TEMPLATE = "unrendered-template", Yaml, Error {
        mirrors: "Kubernetes yaml.YAMLOrJSONDecoder",
        scope: File,
        bad: cluster_with!("        {{- with .Values.nodeSelector }}\n        nodeSelector: {{ toJson . }}\n        {{- end }}"),
        good: cluster_with!("        nodeSelector: {pool: ray}"),
    }

    /// A placeholder such as `$VAR`, `${VAR}` or `{{ x }}` stands where a real value is needed.
    ///
    /// Neither kubectl nor KubeRay fills in placeholders. The rest of the manifest is still
    /// checked. In a command or an env value a placeholder is ordinary text. If a tool such as
    /// `envsubst` runs before kubectl, give the values with `--var`, or check the file's directory:
    /// there, variables are taken to be filled in later.
    UNRENDERED_PLACEHOLDER = "unrendered-placeholder", Yaml, Error {
        mirrors: "Kubernetes yaml.YAMLOrJSONDecoder",
        scope: File,
        bad: cluster_with!("        terminationGracePeriodSeconds: {{ grace }}"),
        good: cluster_with!("        terminationGracePeriodSeconds: 60"),
    }
}

/// What to do about a placeholder.
pub const FILL_IT_IN: &str =
    "write the value, or check the file after your templating tool has run";

/// Each `{{ … }}` that lies on one line.
pub(super) fn braces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let mut opening = memchr::memchr_iter(b'{', &text.as_bytes()[at..]);
            let start = at + opening.find(|start| text[at + start..].starts_with("{{"))?;
            at = start + text[start..].find(['}', '\n'])?;
            if text[at..].starts_with("}}") {
                at += "}}".len();
                if !is_map_in_doubled_braces(&text[start..at]) {
                    return Some(start..at);
                }
            }
        }
    })
}

/// `{{cpu: 2}}` is a slip for `{cpu: 2}`. No template language starts an expression with `name: `.
fn is_map_in_doubled_braces(braces: &str) -> bool {
    let Some((key, _)) = braces["{{".len()..].split_once(": ") else {
        return false;
    };
    let key = key.trim_start().trim_matches(['"', '\'']);
    key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "./_-".contains(c))
}

/// The first `{{ x }}`, `${VAR}` or `$VAR` of a string. Kubernetes' own `$(VAR)` is none.
pub fn placeholder(text: &str) -> Option<Range<usize>> {
    memchr::memchr2(b'{', b'$', text.as_bytes())?;
    braces(text).next().or_else(|| first_variable(text))
}

/// The first `${VAR}` or `$VAR`.
fn first_variable(text: &str) -> Option<Range<usize>> {
    for (dollar, _) in text.match_indices('$') {
        let rest = &text[dollar + 1..];
        let name = rest.strip_prefix('{').unwrap_or(rest);
        if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            continue;
        }
        let length = if rest.starts_with('{') {
            rest.find('}')? + 1
        } else {
            rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .unwrap_or(rest.len())
        };
        return Some(dollar..dollar + 1 + length);
    }
    None
}

pub(super) fn unquoted(span: Span, place: &Place, tool: Tool, report: &mut Report) {
    report
        .add(
            &UNRENDERED_PLACEHOLDER,
            place,
            format!("this placeholder was never filled in, and {tool} cannot read it"),
        )
        .focus(Focus::Text(span))
        .help(FILL_IT_IN);
}
