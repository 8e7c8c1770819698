//! Compares a whole tree with a shape.

use rayward_base::tree::{Field, Node, Text, Value};

use super::{Shape, UnknownKey, unknown_keys};

/// Turns the faults that [`check`] meets into findings.
pub trait Reporter {
    /// The release of the document's reader, if that is known. A key of other releases is unknown.
    fn release(&self) -> Option<u64> {
        None
    }

    /// `shape` does not admit `node`.
    fn wrong_type(&mut self, node: &Node, shape: &Shape);

    /// A map of this `shape`, inside one of the shape `outer`, has a key that it may not have.
    /// Returns the path below the map where the entry was probably meant to be, so that nothing
    /// reports that place as missing.
    fn unknown_key(
        &mut self,
        key: UnknownKey<'_>,
        shape: &Shape,
        outer: Option<&Shape>,
    ) -> Option<Vec<Text>>;

    /// A required `field` is absent.
    fn missing_key(&mut self, field: Field<'_>);
}

/// Checks `node`, which stands in a map of the shape `outer`. Unknown keys are removed, and wrong
/// or missing values are poisoned, so that later checks do not report the same fault again.
pub fn check(node: &mut Node, shape: &Shape, outer: Option<&Shape>, reporter: &mut impl Reporter) {
    if node.field().is_poisoned() {
        return;
    }
    if !shape.admits(node) {
        reporter.wrong_type(node, shape);
        node.value = Value::Poisoned;
        return;
    }
    match shape {
        Shape::List(item_shape) => {
            for item in node.items_mut().into_iter().flatten() {
                check(item, item_shape, None, reporter);
            }
        }
        Shape::Map { .. } => {
            for (key, value) in node.entries_mut().into_iter().flatten() {
                let value_shape = match shape.entry(key) {
                    Some(member) if !member.is_in(reporter.release()) => None,
                    Some(member) if member.nullable && value.field().is_absent() => None,
                    Some(member) => Some(member.shape),
                    None => shape.others(),
                };
                if let Some(value_shape) = value_shape {
                    check(value, value_shape, Some(shape), reporter);
                }
            }
            if shape.others().is_none() {
                remove_unknown_keys(node, shape, outer, reporter);
            }
            poison_missing_keys(node, shape, reporter);
        }
        Shape::Either(forms) => {
            if let Some(form) = forms.iter().find(|form| form.admits(node)) {
                check(node, form, outer, reporter);
            }
        }
        Shape::Leaf(_) | Shape::Choice(_) | Shape::Number(_) => {}
    }
}

fn remove_unknown_keys(
    map: &mut Node,
    shape: &Shape,
    outer: Option<&Shape>,
    reporter: &mut impl Reporter,
) {
    let release = reporter.release();
    let members = shape.members().iter();
    let known = members
        .filter(|member| member.is_in(release))
        .map(|member| member.key);
    let mut meant_paths = Vec::new();
    for key in unknown_keys(map.field(), known.clone().map(|key| -> &str { key })) {
        meant_paths.extend(reporter.unknown_key(key, shape, outer));
    }
    if let Some(entries) = map.entries_mut() {
        entries.retain(|(key, _)| known.clone().any(|name| key == name));
    }
    for path in meant_paths {
        let meant = path.iter().fold(&mut *map, |node, key| node.entry(key));
        if meant.field().is_absent() {
            meant.value = Value::Poisoned;
        }
    }
}

fn poison_missing_keys(map: &mut Node, shape: &Shape, reporter: &mut impl Reporter) {
    for member in shape.members().iter().filter(|member| member.required) {
        let field = map.field().get(member.key);
        if field.is_absent() {
            reporter.missing_key(field);
            map.entry(member.key).value = Value::Poisoned;
        }
    }
}
