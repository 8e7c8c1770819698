//! The two ways to write a table: in Rust, with a description and releases for each key, or as
//! YAML, which is shorter.

use rayward_base::tree::{Node, Value};

use super::{Member, Others, Shape, Type};
use crate::yaml;

/// A [`Shape::Map`]: what becomes of [`Others`], then each key with its description and shape. Any
/// other field of a [`Member`] may follow in brackets.
///
/// ```text
/// record! { Others::Refused;
///     /// The name in logs.
///     name: TEXT [required: true],
///     /// Where to listen.
///     port: COUNT [since: Some(54)],
/// }
/// ```
#[macro_export]
macro_rules! record {
    ($others:expr; $(
        $(#[doc = $about:literal])+
        $key:ident: $shape:ident $([$($field:ident: $value:expr),+])?,
    )*) => {
        $crate::shape::Shape::Map {
            others: $others,
            members: &[$($crate::shape::Member {
                key: stringify!($key),
                about: concat!($($about),+),
                shape: &$shape,
                $($($field: $value,)+)?
                ..$crate::shape::Member::PLAIN
            }),*],
        }
    };
}

impl Shape {
    /// Reads a table that is part of the program, and panics if it is empty. Its memory is never
    /// freed, so read each table once.
    ///
    /// A map lists its keys: one that ends in `!` is required, and `*` stands for every other. A
    /// list holds the shape of its items. Words joined by `|` are the only ones allowed. Any other
    /// word names a [`Type`].
    ///
    /// ```yaml
    /// name!: string
    /// mode: fast | safe
    /// ports: [count]
    /// labels: {"*": string}
    /// ```
    pub fn read(table: &str) -> Self {
        *Self::of(Box::leak(Box::new(yaml::read(table).remove(0).root)))
    }

    fn of(node: &'static Node) -> &'static Self {
        let shape = match &node.value {
            Value::List(items) => Self::List(Self::of(&items[0])),
            Value::Str(words) if words.contains('|') => {
                Self::Choice(Vec::leak(words.split(" | ").collect()))
            }
            Value::Str(word) => Self::Leaf(Type::named(word)),
            _ => {
                let named = node.entries().iter().filter(|(key, _)| key != "*");
                let members = named.map(|(key, inner)| Member {
                    key: key.trim_end_matches('!'),
                    required: key.ends_with('!'),
                    shape: Self::of(inner),
                    ..Member::PLAIN
                });
                let others = node.get("*").map(Self::of);
                Self::Map {
                    members: Vec::leak(members.collect()),
                    others: others.map_or(Others::Refused, Others::Taken),
                }
            }
        };
        Box::leak(Box::new(shape))
    }
}
