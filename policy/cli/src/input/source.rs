//! One text and its name.

use std::io::Read;
use std::path::Path;

use anyhow::Result;
use rayward_core::yaml::{self, Encoding};

use crate::host::{self, Host, READ_LIMIT, Stdin};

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
        let (name, bytes) = if is_stdin(path) {
            let mut bytes = Vec::new();
            ("<stdin>".to_owned(), Stdin(host).take(READ_LIMIT as u64).read_to_end(&mut bytes).map(|_| bytes))
        } else {
            (host::slashed(path), host.read(path, READ_LIMIT))
        };
        let (text, encoding) = yaml::decode(&bytes.map_err(|error| host::failure("read", name.as_ref(), &error))?);
        Ok(Self { name, text, encoding })
    }
}

/// Whether a path stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}
