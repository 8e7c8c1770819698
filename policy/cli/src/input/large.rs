//! Files that are too large to hold as trees, and are read in batches.

use std::io::{self, Cursor, Read};
use std::path::Path;

use anyhow::{Result, ensure};
use rayward_core::yaml::limits::{OBJECTS, WHOLE_BYTES};
use rayward_core::yaml::{Batch, Cutter};

use super::source::name;
use super::{Source, is_stdin};
use crate::host::{self, Host, READ_LIMIT, Stdin};

pub(super) const CHUNK_BYTES: usize = 64 << 10;
/// So many batches are read, and then worked on side by side.
pub const BATCHES_AT_ONCE: usize = 32;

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
    reader: Box<dyn Read + 'a>,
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
        Ok(Self::large(host, path, Cursor::new(start).chain(reader)))
    }

    /// Standard input, of which [`Source::bytes`] has read the `start`.
    pub fn of_stdin(host: &'a dyn Host, start: &'a [u8]) -> Self {
        let path = Path::new("-");
        match start.len() {
            ..=WHOLE_BYTES => Self::Whole(Source::decode(path, start)),
            READ_LIMIT => Self::large(host, path, start.chain(Stdin(host))),
            _ => Self::large(host, path, start),
        }
    }

    fn large(host: &'a dyn Host, path: &Path, reader: impl Read + 'a) -> Self {
        Self::Large(Large {
            host,
            name: name(path),
            reader: Box::new(reader),
        })
    }
}

impl Large<'_> {
    /// Does some `work` on each batch, side by side, and hands the results to `gather` in order.
    pub fn for_each<T: Send + Sync>(
        mut self,
        work: impl Fn(&Batch) -> T + Sync,
        mut gather: impl FnMut(Batch, T) -> Result<()>,
    ) -> Result<()> {
        let mut cutter = Cutter::default();
        let mut chunk = vec![0; CHUNK_BYTES];
        let mut batches = Vec::new();
        let mut is_at_end = false;
        while !is_at_end {
            let length = match self.reader.read(&mut chunk) {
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
