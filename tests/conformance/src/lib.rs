//! Holds rayward to the real systems, and derives its field tables from them.

pub mod generate;
pub mod go;
pub mod tools;
