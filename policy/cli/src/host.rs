//! All that the command needs of the machine it runs on.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::OnceLock;
use std::time::Duration;

/// Enough bytes, even in UTF-16, for the core to tell that a text is past its limit.
pub(crate) const READ_LIMIT: usize = 2 * rayward_core::yaml::limits::BYTES + 4;

/// Files, the standard streams and the environment.
pub trait Host: Sync {
    /// The first `limit` bytes of a file.
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>>;

    /// A file to read from start to end, which may be a pipe or larger than memory.
    fn open(&self, path: &Path) -> io::Result<Box<dyn io::Read + '_>> {
        Ok(Box::new(io::Cursor::new(self.read(path, usize::MAX)?)))
    }

    /// Gives a file new content. Its owner, its group, its permissions and all links to it stay.
    ///
    /// A new file takes its place all at once, where that keeps them. Otherwise it is overwritten,
    /// and a copy of the new content lies beside it until that has worked.
    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;

    /// What is at a path, following links.
    fn kind(&self, path: &Path) -> io::Result<Kind>;

    /// The entries of a directory, in any order.
    fn list(&self, directory: &Path) -> io::Result<Vec<(OsString, Kind)>>;

    /// The absolute path of a directory or a file, without links.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;

    /// Waits for some bytes of standard input, and says how many came. None means its end.
    fn read_stdin(&self, buffer: &mut [u8]) -> io::Result<usize>;

    /// Writes all of `bytes` at once.
    fn write(&self, stream: Stream, bytes: &[u8]) -> io::Result<()>;

    /// Whether a person is at the other end of a stream.
    fn is_terminal(&self, stream: Stream) -> bool;

    /// An environment variable.
    fn variable(&self, name: &str) -> Option<String>;

    /// The time in seconds since 1970, if the host has a clock.
    fn now(&self) -> Option<i64> {
        None
    }

    /// The means to run other programs, if the host has them. It may outlive the host's borrow, as
    /// a trace that renders again does.
    fn runner(&self) -> Option<Box<dyn Runner>> {
        None
    }

    /// Runs a job for each number below `count`, in any order, and side by side where there are
    /// threads.
    fn for_each(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(job);
    }
}

/// Runs other programs.
pub trait Runner {
    /// Runs one to its end, in a private scratch directory that is removed afterwards. It has no
    /// input, and its `HOME` is an empty directory.
    fn run(&self, job: &Job<'_>) -> io::Result<Ending>;
}

/// One run of a program.
pub struct Job<'a> {
    /// Its absolute path.
    pub program: &'a Path,
    /// Its arguments. No shell sees them.
    pub arguments: &'a [&'a str],
    /// Its whole environment, but for `HOME`.
    pub environment: &'a [(&'a str, String)],
    /// The files of its working directory, by their relative paths.
    pub files: &'a [(String, Rc<[u8]>)],
    /// When to kill it.
    pub time_limit: Duration,
    /// The most bytes that it may print.
    pub output_limit: usize,
}

/// How a program ended.
pub enum Ending {
    /// With status 0, and this standard output.
    Succeeded(Vec<u8>),
    /// Otherwise, with this standard error.
    Failed(Vec<u8>),
    /// It was killed at the time limit.
    TooSlow,
    /// It printed too much.
    TooLong,
}

/// A standard stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard input.
    In = 0,
    /// Standard output, for results.
    Out = 1,
    /// Standard error, for everything else.
    Err = 2,
}

/// What a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A symbolic link.
    Link,
    /// A pipe, a socket or a device.
    Special,
}

/// The entries of a directory, as [`Host::list`] gives them.
pub(crate) type Listing = [(OsString, Kind)];

/// Whether there is something of this name in a directory. Its `listing`, if that is at hand, spares
/// the question to the system, which may not tell upper from lower case.
pub(crate) fn has_entry(
    host: &dyn Host,
    directory: &Path,
    listing: Option<&Listing>,
    name: &str,
) -> bool {
    let is_listed = |listing: &Listing| listing.iter().any(|(it, _)| it.eq_ignore_ascii_case(name));
    listing.is_none_or(is_listed) && host.kind(&directory.join(name)).is_ok()
}

/// Standard input as a reader.
pub(crate) struct Stdin<'a>(pub &'a dyn Host);

impl io::Read for Stdin<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_stdin(buffer)
    }
}

/// A failure to `act` on a path, with the usual causes in the same words on every host.
pub(crate) fn failure(act: &str, path: &Path, error: &io::Error) -> anyhow::Error {
    let cause = match error.kind() {
        ErrorKind::NotFound => "no such file or directory".to_owned(),
        kind @ (ErrorKind::PermissionDenied
        | ErrorKind::IsADirectory
        | ErrorKind::NotADirectory) => kind.to_string(),
        _ => error.to_string(),
    };
    anyhow::anyhow!("cannot {act} {}: {cause}", path.display())
}

/// A path with `/` between its parts, whatever the system.
pub(crate) fn slashed(path: &Path) -> String {
    // The lossy conversion is slow even where nothing is lost.
    let text = (path.to_str()).map_or_else(|| path.to_string_lossy(), Cow::from);
    match std::path::MAIN_SEPARATOR {
        '/' => text.into_owned(),
        separator => text.replace(separator, "/"),
    }
}

/// The directory that holds a path.
pub(crate) fn parent(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// The absolute path of a file. If it is a link, that is where the link is.
pub(crate) fn locate(host: &dyn Host, file: &Path) -> io::Result<PathBuf> {
    Ok(host
        .resolve(parent(file))?
        .join(file.file_name().unwrap_or_default()))
}

/// The way from one absolute directory to an absolute path.
pub(crate) fn relative(path: &Path, directory: &Path) -> PathBuf {
    let shared = path
        .iter()
        .zip(directory)
        .take_while(|(one, other)| one == other)
        .count();
    let upward = directory.iter().skip(shared).map(|_| "..".as_ref());
    upward.chain(path.iter().skip(shared)).collect()
}

/// Gives a file `new` content, unless it no longer holds the `old` that was read. `None` says that
/// there was no file.
pub(crate) fn rewrite(
    host: &dyn Host,
    file: &Path,
    old: Option<&[u8]>,
    new: &[u8],
) -> anyhow::Result<()> {
    let name = file.display();
    let present = match host.kind(file) {
        Ok(Kind::File) => Some(
            host.read(file, READ_LIMIT)
                .map_err(|error| failure("write", file, &error))?,
        ),
        Ok(_) => anyhow::bail!("cannot write {name}: it is not a regular file"),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(failure("write", file, &error)),
    };
    // It needs no change, or has been written already under another of its names.
    if present.as_deref() == Some(new) {
        return Ok(());
    }
    anyhow::ensure!(
        present.as_deref() == old,
        "cannot write {name}: it has changed since it was read"
    );
    host.replace(file, new)
        .map_err(|error| failure("write", file, &error))
}

/// The text of a file, as [`rayward_core::yaml::decode`] reads it.
pub(crate) fn read_text(host: &dyn Host, file: &Path) -> anyhow::Result<String> {
    let bytes = host
        .read(file, READ_LIMIT)
        .map_err(|error| failure("read", file, &error))?;
    Ok(rayward_core::yaml::decode(&bytes).0)
}

/// The results of `job` on each item, in order, on as many threads as the host has.
pub(crate) fn map<T: Sync, R: Send + Sync>(
    host: &dyn Host,
    items: &[T],
    job: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    host.for_each(items.len(), &|index| {
        _ = results[index].set(job(&items[index]))
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}
