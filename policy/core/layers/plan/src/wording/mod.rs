//! A plan in words, which the CLI and the editor share.

mod headlines;
mod rows;

pub use headlines::Headline;

/// More nodes or domains than this are summed up rather than listed.
pub const MOST_LISTED: usize = 6;

/// The word for whether an answer could be another.
pub const fn certainty(is_certain: bool) -> &'static str {
    if is_certain { "certain" } else { "depends" }
}
