//! From a rule to its prose.

use std::ops::Deref;

use crate::finding::{Manual, ManualOf, Rules};

impl Deref for ManualOf {
    type Target = Manual;

    fn deref(&self) -> &Manual {
        fn find(rules: &Rules, name: &str) -> Option<&'static Manual> {
            match *rules {
                Rules::File(rules) => rules.iter().find(|one| one.rule.name == name).map(|one| &one.manual),
                Rules::Folder(parts) => parts.iter().find_map(|part| find(part, name)),
            }
        }
        find(&Rules::Folder(&[super::DECLARED, crate::plan::RULES]), self.0).expect("every rule is registered")
    }
}
