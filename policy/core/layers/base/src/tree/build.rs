//! Making new nodes.

use std::rc::Rc;

use super::{Entries, Field, Node, Origin, Text, Value};

/// Builds a node from JSON-like text. A key or value is one token, or any expression in
/// parentheses. Entries that come out null, such as `None` or an absent field, are left out. Finish
/// with [`Node::because`].
#[macro_export]
macro_rules! node {
    (@key ($module:ident::$constant:ident)) => { const { $crate::tree::Text::new_static($module::$constant) } };
    (@key ($key:expr)) => { $crate::tree::Text::from($key) };
    (@key $key:literal) => { const { $crate::tree::Text::new_static($key) } };
    (@key $key:expr) => { $crate::tree::Text::from($key) };
    ({ $($key:tt : $value:tt),* $(,)? }) => {
        $crate::tree::Node::map([$(($crate::tree::node!(@key $key), $crate::tree::node!($value))),*])
    };
    ([ $($item:tt),* $(,)? ]) => { $crate::tree::Node::list([$($crate::tree::node!($item)),*]) };
    (($value:expr)) => { $crate::tree::Node::from($value) };
    ($value:expr) => { $crate::tree::Node::from($value) };
}

impl Node {
    /// A map of the entries that are not null. The keys must differ.
    pub fn map(entries: impl IntoIterator<Item = (Text, Node)>) -> Self {
        // Filtering first would hide the length, and the vector would have to grow.
        Value::Map(Rc::new(Entries::without_nulls(Vec::from_iter(entries)))).into()
    }

    /// A list.
    pub fn list(items: impl IntoIterator<Item = Node>) -> Self {
        Value::List(Rc::new(items.into_iter().collect())).into()
    }

    /// Gives `origin` to this node and those below it that have none yet.
    #[must_use]
    pub fn because(mut self, origin: &Origin) -> Self {
        self.fill_in_origin(origin);
        self
    }

    fn fill_in_origin(&mut self, origin: &Origin) {
        if self.origin.is_known() {
            return;
        }
        self.origin = origin.clone();
        match &mut self.value {
            Value::List(items) => {
                for item in Rc::make_mut(items) {
                    item.fill_in_origin(origin);
                }
            }
            Value::Map(entries) => {
                for node in Rc::make_mut(entries).nodes_mut() {
                    node.fill_in_origin(origin);
                }
            }
            _ => {}
        }
    }
}

macro_rules! node_from {
    ($($source:ty => $convert:expr),* $(,)?) => {$(
        impl From<$source> for Node {
            fn from(source: $source) -> Self {
                Self { value: ($convert)(source), origin: Origin::default() }
            }
        }
    )*};
}

node_from! {
    Value => std::convert::identity,
    bool => Value::Bool,
    i64 => Value::Int,
    f64 => Value::Float,
    Text => Value::Str,
    &str => |text: &str| Value::Str(text.into()),
    &String => |text: &String| Value::Str(text.into()),
    String => |text: String| Value::Str(text.into()),
    Vec<Node> => |items| Value::List(Rc::new(items)),
}

impl From<&Node> for Node {
    fn from(node: &Node) -> Self {
        node.clone()
    }
}

impl From<Field<'_>> for Node {
    fn from(field: Field<'_>) -> Self {
        field.node().into()
    }
}

impl<T: Into<Node>> From<Option<T>> for Node {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}
