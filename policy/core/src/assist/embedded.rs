//! Completion and hovers inside `serveConfigV2` and `runtimeEnvYAML`.
//!
//! The outline reads a block scalar as if its lines were the manifest's own, so the cursor's path
//! leads on into the string.

use rayward_text::shape::{Member, Shape, Type};

use super::complete::value_offer;
use super::cursor::Cursor;
use super::{Completion, CompletionKind};
use crate::ray::serve::Builder;
use crate::ray::{accelerators, schemas};
use crate::tree::{Node, Step};

/// The shape at the cursor, if that is inside one of the two strings and the tables know the place.
pub(super) fn shape_at(cursor: &Cursor) -> Option<&'static Shape> {
    let (resource, depth) = cursor.resource?;
    let path = cursor.path.get(depth..)?;
    let (index, mut shape) = path.iter().enumerate().find_map(|(index, step)| {
        let root = match step {
            Step::Key(key) if key == "serveConfigV2" => &schemas::SERVE,
            Step::Key(key) if key == "runtimeEnvYAML" => &schemas::RUNTIME_ENV,
            _ => return None,
        };
        resource.at(&path[..=index]).map(|_| (index, root))
    })?;
    for step in &path[index + 1..] {
        let is_args = matches!(step, Step::Key(key) if key == "args");
        shape = if is_args && std::ptr::eq(shape, &schemas::APPLICATION) {
            schemas::builder_args(Builder::at(cursor.import_path?)?)
        } else {
            shape.below(step)?
        };
    }
    Some(shape)
}

/// What may be written at the cursor, where the value has this shape.
pub(super) fn offers(text: &str, cursor: &Cursor, shape: &Shape) -> Vec<Completion> {
    if !cursor.on_key {
        return values(text, cursor, shape)
            .iter()
            .map(value_offer)
            .collect();
    }
    let mut members: Vec<_> = shape.members().iter().collect();
    members.retain(|it| it.is_offered_in(cursor.ray_release) && !cursor.siblings.contains(&it.key));
    members.sort_by_key(|member| !member.required);
    members.iter().map(|it| key_offer(it, cursor)).collect()
}

fn key_offer(member: &Member, cursor: &Cursor) -> Completion {
    // The first of several forms is the usual one.
    let value_type = member.shape.forms()[0].value_type();
    Completion {
        label: member.key.into(),
        insert: cursor.key_to_insert(member.key, value_type),
        detail: member.shape.describe().replace('`', ""),
        doc: explain(member),
        kind: CompletionKind::Field,
    }
}

fn values(text: &str, cursor: &Cursor, shape: &Shape) -> Vec<Node> {
    match cursor.keys_up().first() {
        Some(&"import_path") => builders(&text[..cursor.word.start], cursor.ray_release),
        Some(&"accelerator_type") => accelerators::names()
            .filter(|(_, since)| cursor.ray_release.is_none_or(|release| release >= *since))
            .map(|(name, _)| name.into())
            .collect(),
        _ => shape.forms().iter().flat_map(listed_values).collect(),
    }
}

/// The import paths of the builders, or their names if the module stands `before` the word.
fn builders(before: &str, release: Option<u64>) -> Vec<Node> {
    let module = format!("{}:", Builder::MODULE);
    let start = if before.ends_with(&module) {
        ""
    } else if before.ends_with(':') {
        return Vec::new();
    } else {
        &module
    };
    let builders = Builder::ALL.into_iter();
    builders
        .filter(|builder| release.is_none_or(|release| release >= builder.since()))
        .map(|builder| format!("{start}{}", builder.name()).into())
        .collect()
}

fn listed_values(form: &Shape) -> Vec<Node> {
    match form {
        Shape::Choice(words) => words.iter().map(|word| Node::from(*word)).collect(),
        Shape::Leaf(Type::Boolean | Type::Switch) => vec![true.into(), false.into()],
        _ => Vec::new(),
    }
}

/// A key: what it does, then its type and the releases that have it.
pub(super) fn explain(member: &Member) -> String {
    let mut facts = Vec::new();
    if !matches!(member.shape, Shape::Leaf(Type::Any)) {
        facts.push(format!(
            "`{}` takes {}.",
            member.key,
            member.shape.describe()
        ));
    }
    if member.required {
        facts.push("It is required.".into());
    }
    facts.extend(
        member
            .since
            .map(|since| format!("It came with Ray 2.{since}.")),
    );
    facts.extend(
        member
            .until
            .map(|until| format!("Ray 2.{until} is the last to have it.")),
    );
    facts.extend(
        member
            .successor
            .map(|key| format!("`{key}` took its place.")),
    );
    format!("{}\n\n{}", member.about, facts.join(" "))
        .trim()
        .into()
}
