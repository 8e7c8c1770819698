//! How much input is read. `docs/limits.md` explains each figure.

/// The most bytes in one text.
pub const BYTES: usize = 32 << 20;
/// A larger file is cut into batches, and the other limits hold for each.
pub const WHOLE_BYTES: usize = 4 << 20;
/// The most documents and items in a file that is cut into batches.
pub const OBJECTS: usize = 500_000;
/// The most documents in one text.
pub const DOCUMENTS: usize = 20_000;
/// The most keys and values in one text, after aliases are expanded.
pub const VALUES: usize = 2_000_000;
/// The most lists and maps inside each other, after aliases are expanded.
pub const DEPTH: usize = 100;
/// The bytes that aliases may add to any text.
pub const ALIAS_BYTES: usize = 2 << 20;
/// The same for the YAML inside one string, such as a `serveConfigV2`.
pub const ALIAS_BYTES_IN_STRING: usize = 128 << 10;
/// The further bytes that aliases may add for each byte of the text.
pub const ALIAS_FACTOR: usize = 8;
/// What a key or value weighs in an alias, beyond its own text.
pub(super) const BYTES_PER_VALUE: usize = 8;
/// The most findings of one object.
pub const FINDINGS: usize = 1000;
/// The most findings of one text. Each later object gets one that counts its own.
pub const FINDINGS_IN_TEXT: usize = 100_000;

/// What the rest of a text may still use.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub(super) values: usize,
    pub(super) alias_bytes: usize,
}

impl Budget {
    /// The budget of a whole text.
    pub fn new(text: &str) -> Self {
        Self::with(ALIAS_BYTES, text)
    }

    pub(super) fn of_string(text: &str) -> Self {
        Self::with(ALIAS_BYTES_IN_STRING, text)
    }

    fn with(alias_bytes: usize, text: &str) -> Self {
        Self {
            values: VALUES,
            alias_bytes: alias_bytes + text.len().min(BYTES) * ALIAS_FACTOR,
        }
    }

    pub(super) fn is_spent(self) -> bool {
        self.values == 0
    }
}
