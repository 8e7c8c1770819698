//! Searching whole files for fixed words.

pub use memchr::memmem::Finder;

/// Whether a long text holds a constant string. This is several times as quick as `str::contains`,
/// and each file of a repository is searched for some dozen words.
#[macro_export]
macro_rules! holds {
    ($text:expr, $needle:expr) => {{
        static FINDER: std::sync::LazyLock<$crate::needle::Finder<'static>> =
            std::sync::LazyLock::new(|| $crate::needle::Finder::new($needle));
        FINDER.find($text.as_bytes()).is_some()
    }};
}
