//! The host of the native binary: the operating system.

use std::ffi::OsString;
use std::fs::{self, File, FileType};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rayward::host::{Host, Kind, Stream};

pub struct Native;

impl Host for Native {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        // Room for a usual manifest, so that it takes one call to read.
        let mut bytes = Vec::with_capacity(16 << 10);
        File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let (target, permissions) = match fs::canonicalize(path) {
            Ok(target) => (target, Some(File::options().write(true).open(path)?.metadata()?.permissions())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => (std::path::absolute(path)?, None),
            Err(error) => return Err(error),
        };
        let mut draft = tempfile::Builder::new().make_in(target.with_file_name(""), |name| File::create_new(name))?;
        if let Some(permissions) = permissions {
            draft.as_file().set_permissions(permissions)?;
        }
        draft.write_all(bytes)?;
        draft.as_file().sync_all()?;
        draft.persist(target)?;
        Ok(())
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        Ok(kind(fs::metadata(path)?.file_type()))
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let describe = |entry: fs::DirEntry| Ok((entry.file_name(), kind(entry.file_type()?)));
        fs::read_dir(directory)?.map(|entry| entry.and_then(describe)).collect()
    }

    fn resolve(&self, directory: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(directory)
    }

    fn read_stdin(&self, buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buffer)
    }

    fn write(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match stream {
            Stream::Err => io::stderr().write_all(bytes),
            _ => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        }
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        match stream {
            Stream::In => io::stdin().is_terminal(),
            Stream::Out => io::stdout().is_terminal(),
            Stream::Err => io::stderr().is_terminal(),
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn for_each(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        // A few jobs are done before a pool of threads has started.
        if count <= 4 { (0..count).for_each(job) } else { (0..count).into_par_iter().for_each(job) }
    }
}

fn kind(kind: FileType) -> Kind {
    match kind {
        _ if kind.is_file() => Kind::File,
        _ if kind.is_dir() => Kind::Directory,
        _ if kind.is_symlink() => Kind::Link,
        _ => Kind::Special,
    }
}
