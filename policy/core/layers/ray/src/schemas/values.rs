//! The shapes that several tables use.

use rayward_text::shape::{Numbers, Others, Shape, Type};

pub(super) const ANY: Shape = Shape::Leaf(Type::Any);
pub(super) const TEXT: Shape = Shape::Leaf(Type::String);
pub(super) const BOOLEAN: Shape = Shape::Leaf(Type::Boolean);
pub(super) const SWITCH: Shape = Shape::Leaf(Type::Switch);
pub(super) const MAP: Shape = Shape::Leaf(Type::Map);
pub(super) const MAPS: Shape = Shape::List(&MAP);
pub(super) const TEXTS: Shape = Shape::List(&TEXT);
pub(super) const TEXT_BY_NAME: Shape = Shape::Map {
    members: &[],
    others: Others::Taken(&TEXT),
};
pub(super) const STRATEGY: Shape =
    Shape::Choice(&["PACK", "SPREAD", "STRICT_PACK", "STRICT_SPREAD"]);

pub(super) const NUMBER: Shape = number("a plain number", |_| true);
pub(super) const AMOUNT: Shape = number("a plain number, 0 or more", |n| n >= 0.0);
pub(super) const POSITIVE: Shape = number("a plain number above 0", |n| n > 0.0);
pub(super) const BYTES: Shape = number("a plain number of bytes", |n| n >= 0.0);
pub(super) const SECONDS: Shape = number("a plain number of seconds", |n| n >= 0.0);
pub(super) const PERIOD: Shape = number("a plain number of seconds above 0", |n| n > 0.0);
pub(super) const WHOLE: Shape = number("a whole number", is_whole);
pub(super) const COUNT: Shape = number("a whole number, 0 or more", |n| is_whole(n) && n >= 0.0);
pub(super) const FROM_ONE: Shape = number("a whole number from 1", is_from_one);
pub(super) const BARE_FROM_ONE: Shape = bare("a whole number from 1 without quotes", is_from_one);
pub(super) const BARE_AMOUNT: Shape = bare("a number from 0 without quotes", |n| n >= 0.0);
/// -1 stands for no limit.
pub(super) const LIMIT: Shape = bare("a whole number from 1 or -1, without quotes", |n| {
    is_from_one(n) || n == -1.0
});

/// Numbers that pydantic reads, and so may be in quotes.
pub(super) const fn number(words: &'static str, contain: fn(f64) -> bool) -> Shape {
    Shape::Number(Numbers {
        contain,
        words,
        may_be_quoted: true,
    })
}

/// Numbers that Ray uses as they stand.
const fn bare(words: &'static str, contain: fn(f64) -> bool) -> Shape {
    Shape::Number(Numbers {
        contain,
        words,
        may_be_quoted: false,
    })
}

pub(super) fn is_whole(number: f64) -> bool {
    number.fract() == 0.0
}

fn is_from_one(number: f64) -> bool {
    is_whole(number) && number >= 1.0
}
