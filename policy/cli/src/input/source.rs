//! One text and its name.

use std::io::Read;
use std::path::Path;

use anyhow::Result;
use rayward_core::analysis::{InputText, summarise};
use rayward_core::index::Neighbour;
use rayward_core::yaml::{self, Encoding};

use crate::host::{self, Host, READ_LIMIT, Stdin};

/// What reports call standard input.
pub const STDIN_NAME: &str = "<stdin>";

/// The content of a file, or of standard input.
pub struct Source {
    /// What reports call it.
    pub name: String,
    pub text: String,
    pub encoding: Encoding,
}

impl Source {
    /// Reads a file, or standard input for `-`.
    pub fn read(host: &dyn Host, path: &Path) -> Result<Self> {
        Ok(Self::decode(path, &Self::bytes(host, path)?))
    }

    /// The bytes that [`Self::read`] takes, which are [`READ_LIMIT`] at most.
    pub fn bytes(host: &dyn Host, path: &Path) -> Result<Vec<u8>> {
        let bytes = if is_stdin(path) {
            let mut bytes = Vec::new();
            Stdin(host)
                .take(READ_LIMIT as u64)
                .read_to_end(&mut bytes)
                .map(|_| bytes)
        } else {
            host.read(path, READ_LIMIT)
        };
        bytes.map_err(|error| host::failure("read", name(path).as_ref(), &error))
    }

    /// The text in the bytes that were read from a path.
    pub fn decode(path: &Path, bytes: &[u8]) -> Self {
        let (text, encoding) = yaml::decode(bytes);
        Self {
            name: name(path),
            text,
            encoding,
        }
    }

    /// A text that was made of a file's.
    pub(super) fn made(name: &str, text: String) -> Self {
        Self {
            name: name.to_owned(),
            text,
            ..Self::decode(Path::new(name), &[])
        }
    }

    /// The text as the core takes one that the user has named.
    pub fn as_input(&self) -> InputText<'_> {
        InputText {
            name: &self.name,
            text: &self.text,
            is_found: false,
        }
    }

    /// The summaries of its objects, for the other files of its directory.
    pub fn neighbours(&self) -> Vec<Neighbour> {
        // An object has a kind and a name. A heap of data has not, and is spared the parser.
        if !self.text.contains("kind") || !self.text.contains("metadata") {
            return Vec::new();
        }
        summarise(self.as_input()).into_objects()
    }
}

pub(super) fn name(path: &Path) -> String {
    if is_stdin(path) {
        STDIN_NAME.to_owned()
    } else {
        host::slashed(path)
    }
}

/// Whether a path stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}
