//! The strings of a tree.

use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use smol_str::SmolStr;

use super::Key;

/// A string that is cheap to copy, and cheap to compare with a [`Key`].
#[derive(Clone)]
pub struct Text(Repr);

#[derive(Clone)]
enum Repr {
    /// A copy of the key would make every node and every entry a word longer.
    Common(&'static Key),
    /// Never one of the common keys.
    Other(SmolStr),
}

impl Text {
    /// A constant, which is never copied.
    pub const fn new_static(text: &'static str) -> Self {
        match Key::common(text) {
            Some(key) => Self(Repr::Common(key)),
            None => Self(Repr::Other(SmolStr::new_static(text))),
        }
    }

    /// The string.
    #[inline]
    pub fn as_str(&self) -> &str {
        match &self.0 {
            Repr::Common(key) => key.text(),
            Repr::Other(text) => text,
        }
    }

    /// Whether it is this key.
    #[inline(always)]
    pub fn is(&self, key: &Key) -> bool {
        match &self.0 {
            Repr::Common(own) => own.number() == key.number(),
            Repr::Other(text) => !key.is_common() && text == key.text(),
        }
    }

    /// The bucket that it falls into as a key.
    #[inline]
    pub fn bucket(&self) -> usize {
        match &self.0 {
            Repr::Common(key) => key.bucket(),
            Repr::Other(text) => Key::bucket_of(text),
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(Key::common(text).map_or_else(|| Repr::Other(text.into()), Repr::Common))
    }
}

macro_rules! like_str {
    ($($string:ty),*) => {$(
        impl From<$string> for Text {
            fn from(text: $string) -> Self {
                Self::from(&*text as &str)
            }
        }
    )*};
}

like_str!(String, &String, Cow<'_, str>);

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.as_str().into()
    }
}

impl Default for Text {
    fn default() -> Self {
        Self(Repr::Other(SmolStr::default()))
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        self
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Common(ours), Repr::Common(theirs)) => ours.number() == theirs.number(),
            (Repr::Other(ours), Repr::Other(theirs)) => ours == theirs,
            _ => false,
        }
    }
}

impl Eq for Text {}

impl PartialEq<str> for Text {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        self.as_str() == other
    }
}

impl PartialEq<&str> for Text {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other)
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), f)
    }
}
