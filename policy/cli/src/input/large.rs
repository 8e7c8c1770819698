//! Files that are too large to hold as trees, and are read in batches.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use lz4_flex::block::{compress_prepend_size, decompress_size_prepended};
use rayward_core::tree::Offset;
use rayward_core::yaml::limits::{OBJECTS, WHOLE_BYTES};
use rayward_core::yaml::{Batch, Cutter};

use super::source::name;
use super::{Source, is_stdin};
use crate::host::{self, Host, READ_LIMIT, Stdin};

pub(super) const CHUNK_BYTES: usize = 64 << 10;
/// So many batches are read, and then worked on side by side.
pub const BATCHES_AT_ONCE: usize = 32;

/// A name of its own for a batch of `file`, so that it takes the other batches for its neighbours.
///
/// The names sort as the batches stand, since the later of two objects gets a finding about both.
pub fn batch_name(file: &str, offset: &Offset) -> String {
    format!("{file}:{:010}:{:010}", offset.lines, offset.columns)
}

/// A file whose size is known to be small or large.
pub enum Opened<'a> {
    Whole(Source),
    Large(Large<'a>),
}

/// A large file, of which nothing has been used yet.
pub struct Large<'a> {
    host: &'a dyn Host,
    /// What reports call it.
    pub name: String,
    /// Its first bytes, and what gives the others.
    start: Cow<'a, [u8]>,
    rest: Box<dyn Read + 'a>,
}

impl<'a> Opened<'a> {
    /// Opens a file, or standard input for `-`.
    pub fn new(host: &'a dyn Host, path: &Path) -> Result<Self> {
        let cannot_read = |error| host::failure("read", name(path).as_ref(), &error);
        let mut reader: Box<dyn Read> = if is_stdin(path) {
            Box::new(Stdin(host))
        } else {
            host.open(path).map_err(cannot_read)?
        };
        // Room for a usual manifest, so that it takes one call to read.
        let mut start = Vec::with_capacity(16 << 10);
        let mut limited = reader.by_ref().take(WHOLE_BYTES as u64 + 1);
        limited.read_to_end(&mut start).map_err(cannot_read)?;
        if start.len() <= WHOLE_BYTES {
            return Ok(Self::Whole(Source::decode(path, &start)));
        }
        Ok(Self::large(host, path, start.into(), reader))
    }

    /// Standard input, of which [`Source::bytes`] has read the `start`.
    pub fn of_stdin(host: &'a dyn Host, start: impl Into<Cow<'a, [u8]>>) -> Self {
        let path = Path::new("-");
        let start = start.into();
        match start.len() {
            ..=WHOLE_BYTES => Self::Whole(Source::decode(path, &start)),
            READ_LIMIT => Self::large(host, path, start, Box::new(Stdin(host))),
            _ => Self::large(host, path, start, Box::new(io::empty())),
        }
    }

    fn large(
        host: &'a dyn Host,
        path: &Path,
        start: Cow<'a, [u8]>,
        rest: Box<dyn Read + 'a>,
    ) -> Self {
        Self::Large(Large {
            host,
            name: name(path),
            start,
            rest,
        })
    }

    /// Its text in one piece, as [`Source::read`] gives it.
    pub fn into_whole(self) -> Result<Source> {
        let large = match self {
            Self::Whole(source) => return Ok(source),
            Self::Large(large) => large,
        };
        let path = Path::new(&large.name);
        let mut bytes = large.start.into_owned();
        let mut rest = large.rest.take((READ_LIMIT - bytes.len()) as u64);
        (rest.read_to_end(&mut bytes)).map_err(|error| host::failure("read", path, &error))?;
        Ok(Source::decode(path, &bytes))
    }
}

impl Large<'_> {
    /// The first of its objects, unless that alone is large.
    pub fn first_object(&self) -> Option<Batch> {
        let mut cutter = Cutter::of_single_objects();
        let mut chunks = self.start.chunks(CHUNK_BYTES);
        chunks.find_map(|chunk| cutter.push(chunk).into_iter().next())
    }

    /// Does some `work` on each batch, side by side, and hands the results to `gather` in order.
    pub fn for_each<T: Send + Sync>(
        self,
        mut cutter: Cutter,
        work: impl Fn(&Batch) -> T + Sync,
        mut gather: impl FnMut(Batch, T) -> Result<()>,
    ) -> Result<()> {
        let mut reader = Cursor::new(self.start).chain(self.rest);
        let mut chunk = vec![0; CHUNK_BYTES];
        let mut batches = Vec::new();
        let mut is_at_end = false;
        while !is_at_end {
            let length = match reader.read(&mut chunk) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read.map_err(|error| host::failure("read", self.name.as_ref(), &error))?,
            };
            batches.extend(cutter.push(&chunk[..length]));
            ensure!(
                !cutter.has_too_many_objects(),
                "{} has more than {OBJECTS} objects; split it into several files",
                self.name
            );
            is_at_end = length == 0 || cutter.is_spent();
            if is_at_end {
                batches.extend(cutter.finish());
            }
            if is_at_end || batches.len() >= BATCHES_AT_ONCE {
                let results = host::map(self.host, &batches, &work);
                for (batch, result) in batches.drain(..).zip(results) {
                    gather(batch, result)?;
                }
            }
        }
        Ok(())
    }
}

/// A batch that waits compressed, since a pipe cannot be read twice.
pub struct Packed {
    bytes: Box<[u8]>,
    pub offset: Offset,
}

impl Packed {
    pub fn new(batch: &Batch) -> Self {
        Self {
            // A copy fits, where a block that is shrunk may not.
            bytes: compress_prepend_size(batch.text.as_bytes())[..].into(),
            offset: batch.offset,
        }
    }

    /// Frees the text of a batch that will not be read again.
    pub fn forget_text(&mut self) {
        self.bytes = Box::default();
    }

    pub fn batch(&self) -> Batch {
        let bytes = decompress_size_prepended(&self.bytes).unwrap_or_default();
        Batch {
            text: String::from_utf8_lossy(&bytes).into_owned(),
            offset: self.offset,
        }
    }
}
