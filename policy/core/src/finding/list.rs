//! Lists of rules, which the compiler puts together.

use super::Rule;

/// What `rules!` says of one rule.
pub(crate) struct Declared {
    pub rule: &'static Rule,
    #[cfg(feature = "authoring")]
    pub manual: super::Manual,
}

/// The rules of a file, or those of the files and folders in a folder.
pub(crate) enum Rules {
    File(&'static [Declared]),
    Folder(&'static [Self]),
}

impl Rules {
    pub const fn count(&self) -> usize {
        match *self {
            Self::File(rules) => rules.len(),
            Self::Folder([]) => 0,
            Self::Folder([first, rest @ ..]) => first.count() + Self::Folder(rest).count(),
        }
    }

    pub const fn nth(&self, index: usize) -> &'static Declared {
        match *self {
            Self::File(rules) => &rules[index],
            Self::Folder([]) => panic!("there are fewer rules"),
            Self::Folder([first, rest @ ..]) => match index.checked_sub(first.count()) {
                Some(index) => Self::Folder(rest).nth(index),
                None => first.nth(index),
            },
        }
    }

    /// The rules alone. A `static` that holds these does not keep their prose in the program.
    pub const fn flatten<const COUNT: usize>(&self) -> [&'static Rule; COUNT] {
        let (mut rules, mut index) = ([self.nth(0).rule; COUNT], 0);
        while index < COUNT {
            rules[index] = self.nth(index).rule;
            index += 1;
        }
        rules
    }
}
