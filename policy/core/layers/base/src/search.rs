//! Searches of whole files.

/// [`str::contains`], at several times its speed on a long text.
pub fn holds(text: &str, part: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some()
}
