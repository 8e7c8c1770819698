//! The CLI's host in Node: calls into the object that `js/host.ts` makes.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rayward::host::{Ending, Host, Job, Kind, Runner, Stream};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type NodeHost;
    #[wasm_bindgen(method, catch, js_name = read)]
    fn js_read(this: &NodeHost, path: &str, limit: usize) -> Result<Vec<u8>, Failure>;
    #[wasm_bindgen(method, catch, js_name = open)]
    fn js_open(this: &NodeHost, path: &str) -> Result<OpenFile, Failure>;
    #[wasm_bindgen(method, catch, js_name = replace)]
    fn js_replace(this: &NodeHost, path: &str, bytes: &[u8]) -> Result<(), Failure>;
    #[wasm_bindgen(method, catch, js_name = kind)]
    fn js_kind(this: &NodeHost, path: &str) -> Result<Option<String>, Failure>;
    #[wasm_bindgen(method, catch, js_name = list)]
    fn js_list(this: &NodeHost, directory: &str) -> Result<Vec<String>, Failure>;
    #[wasm_bindgen(method, catch, js_name = resolve)]
    fn js_resolve(this: &NodeHost, path: &str) -> Result<String, Failure>;
    #[wasm_bindgen(method, catch, js_name = readStdin)]
    fn js_read_stdin(this: &NodeHost, buffer: &mut [u8]) -> Result<usize, Failure>;
    #[wasm_bindgen(method, catch, js_name = write)]
    fn js_write(this: &NodeHost, stream: u8, bytes: &[u8]) -> Result<(), Failure>;
    #[wasm_bindgen(method, js_name = isTerminal)]
    fn js_is_terminal(this: &NodeHost, stream: u8) -> bool;
    #[wasm_bindgen(method, js_name = variable)]
    fn js_variable(this: &NodeHost, name: &str) -> Option<String>;
    #[wasm_bindgen(js_namespace = Date, js_name = now)]
    fn milliseconds_since_1970() -> f64;

    #[wasm_bindgen(method, catch, js_name = scratch)]
    fn js_scratch(this: &NodeHost) -> Result<Scratch, Failure>;

    /// A file that is being read.
    type OpenFile;
    #[wasm_bindgen(method, catch, js_name = read)]
    fn js_read_some(this: &OpenFile, buffer: &mut [u8]) -> Result<usize, Failure>;
    #[wasm_bindgen(method)]
    fn close(this: &OpenFile);

    /// A directory in which one program runs.
    type Scratch;
    #[wasm_bindgen(method, catch)]
    fn add(this: &Scratch, name: &str, bytes: &[u8]) -> Result<(), Failure>;
    #[wasm_bindgen(method, catch, js_name = run)]
    fn js_run(this: &Scratch, job: &str) -> Result<Ended, Failure>;
    #[wasm_bindgen(method, catch)]
    fn remove(this: &Scratch) -> Result<(), Failure>;

    /// How a program ended.
    type Ended;
    #[wasm_bindgen(method, getter)]
    fn how(this: &Ended) -> String;
    #[wasm_bindgen(method, getter)]
    fn printed(this: &Ended) -> Vec<u8>;

    /// An error that Node throws.
    type Failure;
    #[wasm_bindgen(method, getter)]
    fn code(this: &Failure) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn message(this: &Failure) -> String;
}

/// Runs the command line, and returns its exit status.
#[wasm_bindgen]
pub fn run(host: &NodeHost, arguments: Vec<String>) -> u8 {
    rayward::run(host, arguments.into_iter().map(OsString::from))
}

struct Reader(OpenFile);

impl io::Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.0.js_read_some(buffer)?)
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl Host for NodeHost {
    fn open(&self, path: &Path) -> io::Result<Box<dyn io::Read + '_>> {
        Ok(Box::new(Reader(self.js_open(&path.to_string_lossy())?)))
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        Ok(self.js_read(&path.to_string_lossy(), limit)?)
    }

    fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        Ok(self.js_replace(&path.to_string_lossy(), bytes)?)
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        Ok(kind(
            &self
                .js_kind(&path.to_string_lossy())?
                .ok_or(ErrorKind::NotFound)?,
        ))
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<(OsString, Kind)>> {
        let entries = self.js_list(&directory.to_string_lossy())?;
        let entries = entries.iter().filter_map(|entry| entry.split_once('/'));
        Ok(entries
            .map(|(name, what)| (name.into(), kind(what)))
            .collect())
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.js_resolve(&path.to_string_lossy())?.into())
    }

    fn read_stdin(&self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(self.js_read_stdin(buffer)?)
    }

    fn write(&self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        Ok(self.js_write(stream as u8, bytes)?)
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        self.js_is_terminal(stream as u8)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.js_variable(name)
    }

    fn now(&self) -> Option<i64> {
        Some((milliseconds_since_1970() / 1000.0) as i64)
    }

    fn runner(&self) -> Option<Box<dyn Runner>> {
        Some(Box::new(self.clone()))
    }
}

impl Runner for NodeHost {
    fn run(&self, job: &Job<'_>) -> io::Result<Ending> {
        let scratch = self.js_scratch()?;
        let ending = run_in(&scratch, job);
        scratch.remove()?;
        ending
    }
}

fn run_in(scratch: &Scratch, job: &Job<'_>) -> io::Result<Ending> {
    for (name, bytes) in job.files {
        scratch.add(name, bytes)?;
    }
    let description = serde_json::json!({
        "program": job.program.to_string_lossy(),
        "words": job.arguments,
        "environment": job.environment,
        "milliseconds": job.time_limit.as_secs() * 1000,
        "bytes": job.output_limit,
    });
    let ended = scratch.js_run(&description.to_string())?;
    Ok(match ended.how().as_str() {
        "succeeded" => Ending::Succeeded(ended.printed()),
        "too slow" => Ending::TooSlow,
        "too long" => Ending::TooLong,
        _ => Ending::Failed(ended.printed()),
    })
}

fn kind(name: &str) -> Kind {
    match name {
        "file" => Kind::File,
        "directory" => Kind::Directory,
        "link" => Kind::Link,
        _ => Kind::Special,
    }
}

impl From<Failure> for io::Error {
    fn from(failure: Failure) -> Self {
        let kind = match failure.code().as_deref() {
            Some("ENOENT") => ErrorKind::NotFound,
            Some("EACCES" | "EPERM") => ErrorKind::PermissionDenied,
            Some("EISDIR") => ErrorKind::IsADirectory,
            Some("ENOTDIR") => ErrorKind::NotADirectory,
            Some("EPIPE") => ErrorKind::BrokenPipe,
            _ => ErrorKind::Other,
        };
        Self::new(kind, failure.message())
    }
}
