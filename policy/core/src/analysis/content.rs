//! Tells a Ray manifest, however broken, from the other files of a directory.

/// What sort of text was analysed. Of several documents, the one that comes last in this list decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// Nothing but white space and comments.
    #[default]
    Empty,
    /// Objects of other kinds, other YAML, or broken text that shows no sign of Ray.
    Unrelated,
    /// A Ray resource or a VM cluster file, or broken text that looks like one.
    Ray,
    /// A template that cannot be read until it is rendered.
    Template,
}

impl Content {
    /// The sort of a text that cannot be read.
    pub(super) fn guess(text: &str) -> Self {
        let signs = ["ray.io/v1", "kind: Ray", "available_node_types"];
        if signs.iter().any(|sign| text.contains(sign)) { Self::Ray } else { Self::Unrelated }
    }
}
