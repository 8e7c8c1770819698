//! A name for a session in the list of drafts. It is found without parsing, since a draft may be
//! the very text that the core traps on.

use rayward_core::analysis::has_signs_of_ray;

use super::{Doc, Session};

impl Session {
    /// What the user has called it, or else the name of its Ray resource or of its file.
    pub fn title(&self) -> &str {
        let details = self.details.get(&Doc::Manifest);
        let file_name = details.and_then(|details| details.file_name.as_deref());
        let given = self.name.as_deref();
        given
            .or_else(|| resource_name(self.text(Doc::Manifest)))
            .or(file_name)
            .unwrap_or("Untitled")
    }
}

fn resource_name(text: &str) -> Option<&str> {
    let mut documents = text.split("\n---");
    let document = documents.find(|it| has_signs_of_ray(it)).unwrap_or(text);
    if let Some(name) = value_after(document, "cluster_name:") {
        return Some(name);
    }
    let (_, metadata) = document.split_once("metadata:")?;
    value_after(metadata, "name:")
}

/// The value of the first key that is spelt so, in block or flow style.
fn value_after<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let is_whole_key = |at: &usize| *at == 0 || text[..*at].ends_with([' ', '\n', '{', ',']);
    let at = text
        .match_indices(key)
        .map(|(at, _)| at)
        .find(is_whole_key)?;
    let value = text[at + key.len()..].split(['\n', ',', '}', '#']).next()?;
    Some(value.trim_matches([' ', '"', '\''])).filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_the_ray_resource_and_not_its_neighbour_or_a_variable() {
        let stream = "metadata: {name: token}\n---\nkind: RayJob\nmetadata: {name: 'train'}\n";
        assert_eq!(resource_name(stream), Some("train"));
        assert_eq!(resource_name("cluster_name: vms # mine\n"), Some("vms"));
        assert_eq!(resource_name("head:\n  containerEnv: [{name: A}]\n"), None);
    }
}
