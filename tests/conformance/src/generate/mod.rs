//! Writes the files in `schemas/`.

pub mod fields;
