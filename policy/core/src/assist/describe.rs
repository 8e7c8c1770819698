//! A field or a flag in a few sentences.

use super::prose;
use crate::finding::{count, list};
use crate::ray::flags::Flag;
use crate::schema::{Constraint, Property, Schema};
use crate::tree::Node;

/// A field of `parent`: what it does, then its type, default and bounds.
pub(super) fn field(parent: Schema, property: &Property) -> String {
    let schema = parent.below(property);
    let mut facts = vec![format!(
        "`{}` takes {}.",
        property.name(),
        schema.form().describe()
    )];
    if property.is_required() {
        facts.push("It is required.".into());
    }
    if let Some(default) = property.default() {
        facts.push(format!(
            "The default is `{}`.",
            Node::from(default).to_json()
        ));
    }
    facts.extend(schema.constraints().iter().filter_map(constraint));
    // Choices that the CRD lists are among its constraints.
    let choices = prose::choices(parent, property.name());
    if !choices.is_empty() && schema.choices().is_empty() {
        facts.extend(constraint(&Constraint::Enum(choices)));
    }
    match prose::meaning(parent, property.name()) {
        Some(meaning) => format!("{meaning}\n\n{}", facts.join(" ")),
        None => facts.join(" "),
    }
}

fn constraint(constraint: &Constraint) -> Option<String> {
    Some(match *constraint {
        Constraint::Enum(choices) => format!("It is {}.", list(choices, "or")),
        Constraint::Minimum(least) => format!("It is at least {least}."),
        Constraint::Maximum(most) => format!("It is at most {most}."),
        Constraint::MinLength(least) => format!("It has at least {}.", count(least, "character")),
        Constraint::MaxLength(most) => format!("It has at most {}.", count(most, "character")),
        Constraint::MinItems(least) => format!("It has at least {}.", count(least, "item")),
        Constraint::UniqueBy([]) => "No item occurs twice.".into(),
        Constraint::UniqueBy(keys) => format!("No two items have the same {}.", list(keys, "and")),
        _ => return None,
    })
}

pub(super) fn flag(flag: &Flag) -> String {
    let place = if flag.head_only {
        " Only the head can start with it."
    } else {
        ""
    };
    format!(
        "{}\n\n`ray start --{}` takes {}.{place}",
        flag.summary,
        flag.name,
        flag.takes.describe()
    )
}
