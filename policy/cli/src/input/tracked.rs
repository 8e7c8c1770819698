//! The files that git tracks. A `.gitignore` does not hide those, and every clone has them.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::walk::has_manifest_extension;
use crate::host::{self, Host, Kind};

/// The most bytes of an index, which is enough for some millions of files.
const LARGEST_INDEX: u64 = 512 << 20;
/// The bytes of an entry before its hash: times, inode, mode, owner and size.
const STAT_BYTES: usize = 40;
/// The bytes of a SHA-1 and of a SHA-256. The index does not say which it uses.
const HASH_BYTES: [usize; 2] = [20, 32];
const FLAG_BYTES: usize = 2;
/// The flag of an entry that has as many bytes of flags again.
const EXTENDED: u16 = 0x4000;
/// The flags that hold the length of the name. All are set for a longer one.
const NAME_LENGTH: u16 = 0x0fff;

/// The tracked YAML and JSON files of each directory's repository, read once.
pub struct Tracked<'a> {
    host: &'a dyn Host,
    known: BTreeMap<PathBuf, Rc<BTreeSet<PathBuf>>>,
}

impl<'a> Tracked<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Self {
            host,
            known: BTreeMap::new(),
        }
    }

    /// Whether an absolute path is a tracked YAML or JSON file, or a directory above one.
    pub fn holds(&mut self, path: &Path) -> bool {
        let files = self.of(host::parent(path));
        // Paths sort by their parts, so the files below a directory come right after it.
        files
            .range(path.to_owned()..)
            .next()
            .is_some_and(|file| file.starts_with(path))
    }

    /// The absolute paths of those in the repository that holds a directory.
    fn of(&mut self, directory: &Path) -> Rc<BTreeSet<PathBuf>> {
        if let Some(files) = self.known.get(directory) {
            return files.clone();
        }
        let files = match self.host.kind(&directory.join(".git")) {
            Ok(_) => Rc::new(BTreeSet::from_iter(tracked(self.host, directory, |_| true))),
            Err(_) => directory
                .parent()
                .map(|above| self.of(above))
                .unwrap_or_default(),
        };
        self.known.insert(directory.to_owned(), files.clone());
        files
    }
}

/// The absolute paths of the YAML and JSON files that the repository at `root` tracks, and whose
/// paths from there `is_wanted` picks.
pub fn tracked(host: &dyn Host, root: &Path, is_wanted: impl Fn(&[u8]) -> bool) -> Vec<PathBuf> {
    let mut readings = HASH_BYTES.into_iter();
    let files =
        readings.find_map(|hash_bytes| manifests(open_index(host, root)?, hash_bytes, &is_wanted));
    files.iter().flatten().map(|file| root.join(file)).collect()
}

fn open_index<'a>(host: &'a dyn Host, root: &Path) -> Option<impl BufRead + use<'a>> {
    let mut git = root.join(".git");
    // In a worktree or a submodule, `.git` is a file that says where the directory is.
    if host.kind(&git).ok()? == Kind::File {
        let pointer = host::read_text(host, &git).ok()?;
        git = root.join(pointer.strip_prefix("gitdir:")?.trim());
    }
    let index = host.open(&git.join("index")).ok()?;
    Some(BufReader::new(index.take(LARGEST_INDEX)))
}

/// The YAML and JSON files in an index of version 2, 3 or 4, which `man gitformat-index` describes.
fn manifests(
    mut index: impl BufRead,
    hash_bytes: usize,
    is_wanted: impl Fn(&[u8]) -> bool,
) -> Option<Vec<PathBuf>> {
    if take(&mut index)? != *b"DIRC" {
        return None;
    }
    let version = u32::from_be_bytes(take(&mut index)?);
    let entries = u32::from_be_bytes(take(&mut index)?);
    let mut files = Vec::new();
    let mut name = Vec::new();
    let mut fixed = Vec::new();
    let fixed_bytes = STAT_BYTES + hash_bytes + FLAG_BYTES;
    let mut padding = 0;
    for _ in 0..entries {
        // The padding of the last entry is read with this one.
        fixed.resize(padding + fixed_bytes, 0);
        index.read_exact(&mut fixed).ok()?;
        let flags = u16::from_be_bytes(*fixed.last_chunk()?);
        let mut entry_bytes = fixed_bytes;
        if flags & EXTENDED != 0 {
            entry_bytes += take::<FLAG_BYTES>(&mut index)?.len();
        }
        let length = usize::from(flags & NAME_LENGTH);
        if version == 4 {
            // It says how much to cut from the end of the last name, and gives only the new end.
            let kept = name.len().checked_sub(varint(&mut index)?)?;
            read_name(&mut index, &mut name, kept, length)?;
        } else {
            read_name(&mut index, &mut name, 0, length)?;
            // One to eight zeros follow a name, up to a multiple of eight. The first has been read.
            padding = 7 - (entry_bytes + name.len()) % 8;
        }
        // The last letter of `yaml`, `yml` or `json` rules out most files at once.
        if !matches!(name.last(), Some(b'l' | b'L' | b'n' | b'N')) || !is_wanted(&name) {
            continue;
        }
        let file = PathBuf::from(String::from_utf8_lossy(&name).into_owned());
        if has_manifest_extension(&file) {
            files.push(file);
        }
    }
    Some(files)
}

/// Replaces all but the first `kept` bytes of a name, which then has `length`. `None` if it ends
/// elsewhere, which is how a wrong guess at the hash shows.
fn read_name(
    index: &mut impl BufRead,
    name: &mut Vec<u8>,
    kept: usize,
    length: usize,
) -> Option<()> {
    if length == usize::from(NAME_LENGTH) {
        name.truncate(kept);
        index.read_until(0, name).ok()?;
    } else {
        name.resize(length + 1, 0);
        index.read_exact(name.get_mut(kept..)?).ok()?;
    }
    let end = memchr::memchr(0, name)?;
    name.truncate(end);
    (end.min(NAME_LENGTH.into()) == length).then_some(())
}

fn take<const N: usize>(index: &mut impl Read) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    index.read_exact(&mut bytes).ok()?;
    Some(bytes)
}

/// A number in seven bits to the byte. A set high bit adds one, and says that more bytes follow.
fn varint(index: &mut impl Read) -> Option<usize> {
    let mut number = 0_usize;
    loop {
        let [byte] = take(index)?;
        number = number.checked_mul(128)?.checked_add((byte & 0x7f).into())?;
        if byte < 0x80 {
            return Some(number);
        }
        number = number.checked_add(1)?;
    }
}
