//! The host of the native binary: the operating system.

use std::ffi::OsString;
use std::fs::{self, File, FileType, Metadata};
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant, UNIX_EPOCH};

use rayon::prelude::*;
use rayward::host::{Ending, Host, Job, Kind, Runner, Stream};
use tempfile::NamedTempFile;

const USUAL_BYTES: usize = 16 << 10;

pub struct Native;

impl Host for Native {
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let mut file = File::open(path)?.take(limit as u64);
        // Room for a usual manifest, so that it takes one call to read and none to ask its size.
        let mut bytes = Vec::with_capacity(USUAL_BYTES);
        if (&mut file)
            .take(USUAL_BYTES as u64)
            .read_to_end(&mut bytes)?
            == USUAL_BYTES
        {
            let rest = file.get_ref().metadata()?.len().min(file.limit());
            bytes.try_reserve(rest as usize)?;
            file.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(File::open(path)?))
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let target = match fs::canonicalize(path) {
            Ok(target) => target,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return create(&std::path::absolute(path)?, bytes);
            }
            Err(error) => return Err(error),
        };
        // Opening it refuses a read-only file, which a rename would replace.
        let before = File::options().write(true).open(&target)?.metadata()?;
        let mut temporary = temporary_beside(&target)?;
        let can_take_its_place = take_identity(temporary.as_file(), &before);
        temporary.as_file().set_permissions(before.permissions())?;
        temporary.write_all(bytes)?;
        temporary.as_file().sync_all()?;
        // Waiting for the disk can take longer than all the rest of a run.
        if fs::metadata(&target)?.modified()? != before.modified()? {
            return Err(io::Error::other("it has changed since it was read"));
        }
        if can_take_its_place {
            temporary.persist(target)?;
        } else if let Err(error) = overwrite(&target, bytes) {
            let (_, copy) = temporary.keep()?;
            return Err(io::Error::other(format!(
                "{error}; its whole new text is in {}",
                copy.display()
            )));
        }
        Ok(())
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        Ok(kind(fs::metadata(path)?.file_type()))
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let describe = |entry: fs::DirEntry| Ok((entry.file_name(), kind(entry.file_type()?)));
        fs::read_dir(directory)?
            .map(|entry| entry.and_then(describe))
            .collect()
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn read_stdin(&self, buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buffer)
    }

    fn write(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        match stream {
            Stream::Err => io::stderr().write_all(bytes),
            _ => io::stdout()
                .write_all(bytes)
                .and_then(|()| io::stdout().flush()),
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

    fn now(&self) -> Option<i64> {
        UNIX_EPOCH.elapsed().ok()?.as_secs().try_into().ok()
    }

    fn runner(&self) -> Option<Box<dyn Runner>> {
        Some(Box::new(Self))
    }

    fn for_each(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        // A few jobs are done before a pool of threads has started.
        if count <= 4 && rayon::current_thread_index().is_none() {
            (0..count).for_each(job)
        } else {
            (0..count).into_par_iter().for_each(job)
        }
    }
}

impl Runner for Native {
    fn run(&self, job: &Job<'_>) -> io::Result<Ending> {
        let mut builder = tempfile::Builder::new();
        // The copies may hold secrets.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = builder.prefix("rayward-").tempdir()?;
        let [work, home, output, errors] =
            ["work", "home", "output", "errors"].map(|name| scratch.path().join(name));
        fs::create_dir(&home)?;
        for (name, bytes) in job.files {
            let file = work.join(name);
            fs::create_dir_all(file.with_file_name(""))?;
            fs::write(file, bytes)?;
        }
        // Unlike pipes, files need no thread that empties them.
        let mut child = Command::new(job.program)
            .args(job.arguments)
            .current_dir(work)
            .env_clear()
            .envs(job.environment.iter().cloned())
            .env("HOME", home)
            .stdin(Stdio::null())
            .stdout(File::create(&output)?)
            .stderr(File::create(&errors)?)
            .spawn()?;
        let ending = wait(&mut child, job, &output, &errors);
        // Neither does anything to a program that has ended.
        child.kill()?;
        child.wait()?;
        ending
    }
}

/// Waits until a program ends, or passes one of the job's limits.
fn wait(child: &mut Child, job: &Job<'_>, output: &Path, errors: &Path) -> io::Result<Ending> {
    let start = Instant::now();
    loop {
        let status = child.try_wait()?;
        if fs::metadata(output)?.len() + fs::metadata(errors)?.len() > job.output_limit as u64 {
            return Ok(Ending::TooLong);
        }
        match status {
            Some(status) if status.success() => return Ok(Ending::Succeeded(fs::read(output)?)),
            Some(_) => return Ok(Ending::Failed(fs::read(errors)?)),
            None if start.elapsed() > job.time_limit => return Ok(Ending::TooSlow),
            None => std::thread::sleep(Duration::from_millis(2)),
        }
    }
}

fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(target.with_file_name(""), |name| File::create_new(name))
}

fn create(target: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut temporary = temporary_beside(target)?;
    temporary.write_all(bytes)?;
    temporary.as_file().sync_all()?;
    temporary.persist(target)?;
    Ok(())
}

fn overwrite(target: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(target)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// Gives a temporary file the owner and the group of another, and says whether a rename would then keep all
/// that the file is. It would not if the file has other hard links, or an owner to whom this user
/// cannot give files.
#[cfg(unix)]
fn take_identity(temporary: &File, file: &Metadata) -> bool {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(temporary, Some(file.uid()), Some(file.gid())).is_ok() && file.nlink() == 1
}

/// The standard library can neither read an owner nor count links here, so the file itself is kept.
#[cfg(not(unix))]
fn take_identity(_: &File, _: &Metadata) -> bool {
    false
}

fn kind(kind: FileType) -> Kind {
    if kind.is_file() {
        Kind::File
    } else if kind.is_dir() {
        Kind::Directory
    } else if kind.is_symlink() {
        Kind::Link
    } else {
        Kind::Special
    }
}
