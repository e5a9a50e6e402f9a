//! Writes an archive's members into a folder, within the limits. Only folders and regular files are made, and no
//! name leads upwards, so nothing can land outside.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::bytes::Scratch;
use crate::error::{Error, Result};
use crate::progress::Progress;

pub const MOST_ENTRIES: usize = 200_000;
const MOST_DEPTH: usize = 64;
const MOST_BYTES: u64 = 64 << 30;
/// Any archive may hold the first, and the second for each of its own bytes.
const BYTES_OF_ANY: u64 = 256 << 20;
const BYTES_PER_BYTE: u64 = 100;

const UNPACK_IT: &str = "If you trust it, unpack it and give the folder.";
const USE_TMPDIR: &str =
    "Set TMPDIR to a folder with room for it, or unpack it and give the folder.";

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    // A damaged header's bytes can be part of the cause.
    let cause = format!("{:.200}", cause.to_string());
    Error::new(format!("cannot unpack it: {cause}"))
        .advise("If it is cut or damaged, copy it again.")
}

pub fn too_many_entries() -> Error {
    let cause = format!("it has more than the limit of {MOST_ENTRIES} files and folders");
    Error::new(cause).advise(UNPACK_IT)
}

pub fn cannot_write(cause: io::Error) -> Error {
    let folder = std::env::temp_dir();
    Error::new(format!(
        "cannot unpack it into {}: {cause}",
        folder.display()
    ))
    .advise(USE_TMPDIR)
}

pub struct Extraction<'a> {
    scratch: &'a Scratch,
    folder: &'a Path,
    progress: &'a Progress,
    packed_bytes: u64,
    free_bytes: u64,
    bytes: u64,
    entries: usize,
    folders: FxHashSet<PathBuf>,
    buffer: Vec<u8>,
    /// The names of the links that were left out.
    pub links: Vec<PathBuf>,
}

impl<'a> Extraction<'a> {
    /// `folder` lies in `scratch`.
    pub fn new(
        scratch: &'a Scratch,
        folder: &'a Path,
        packed_bytes: u64,
        progress: &'a Progress,
    ) -> Self {
        Self {
            scratch,
            folder,
            progress,
            packed_bytes,
            free_bytes: scratch.free_bytes().unwrap_or(u64::MAX),
            bytes: 0,
            entries: 0,
            folders: FxHashSet::default(),
            buffer: vec![0; 256 << 10],
            links: Vec::new(),
        }
    }

    /// Whether so many more bytes are within the limits.
    pub fn check_room(&self, more: u64) -> Result<()> {
        let bytes = self.bytes.saturating_add(more);
        let in_proportion = self.packed_bytes.saturating_mul(BYTES_PER_BYTE);
        let limit = in_proportion.saturating_add(BYTES_OF_ANY).min(MOST_BYTES);
        if bytes > limit {
            let packed = self.packed_bytes;
            let cause = format!("it unpacks from {packed} bytes to more than the limit of {limit}");
            return Err(Error::new(cause).advise(UNPACK_IT));
        }
        if bytes > self.free_bytes {
            return Err(cannot_write(io::ErrorKind::StorageFull.into()));
        }
        Ok(())
    }

    /// Every member counts, before it is read, even one that is left out.
    pub fn count(&mut self, bytes: u64) -> Result<()> {
        self.progress.check()?;
        self.check_room(bytes)?;
        self.bytes += bytes;
        self.entries += 1;
        if self.entries.max(self.folders.len()) > MOST_ENTRIES {
            return Err(too_many_entries());
        }
        Ok(())
    }

    pub fn add_file(&mut self, name: &Path, size: u64, content: &mut dyn Read) -> Result<()> {
        let Some(path) = self.prepare(name)? else {
            return self.skip(size, content);
        };
        let file = self.scratch.create(|| fs::File::create_new(&path));
        let mut file = file.map_err(cannot_write)?;
        self.copy(size, content, &mut file)
    }

    /// tar stores a file that has several names only once.
    pub fn add_second_name(&mut self, name: &Path, first: &Path) -> Result<()> {
        let first = self.path_of(first)?.filter(|first| first.is_file());
        match first {
            Some(first) if Some(&first) == self.path_of(name)?.as_ref() => {}
            Some(first) => {
                if let Some(path) = self.prepare(name)? {
                    let linked = self.scratch.create(|| fs::hard_link(&first, &path));
                    linked.map_err(cannot_write)?;
                }
            }
            None => self.links.push(name.to_owned()),
        }
        Ok(())
    }

    pub fn skip(&mut self, size: u64, content: &mut dyn Read) -> Result<()> {
        self.copy(size, content, &mut io::sink())
    }

    /// Reads to the end, where the checksum is tested, but never past the size that was counted.
    fn copy(&mut self, size: u64, content: &mut dyn Read, out: &mut dyn Write) -> Result<()> {
        let mut left = size;
        loop {
            self.progress.check()?;
            let length = content.read(&mut self.buffer).map_err(damaged)?;
            match (length, left.checked_sub(length as u64)) {
                (0, Some(0)) => return Ok(()),
                (0, _) => return Err(damaged("it ends within a file")),
                (_, None) => return Err(damaged("a file is longer than it says")),
                (_, Some(rest)) => left = rest,
            }
            out.write_all(&self.buffer[..length])
                .map_err(cannot_write)?;
        }
    }

    /// `/` and `..` are dropped from the name. `None` for what macOS adds to an archive.
    fn path_of(&self, name: &Path) -> Result<Option<PathBuf>> {
        let mut path = self.folder.to_owned();
        let mut depth = 0;
        for component in name.components() {
            let Component::Normal(part) = component else {
                continue;
            };
            if part == "__MACOSX"
                || part == ".DS_Store"
                || part.as_encoded_bytes().starts_with(b"._")
            {
                return Ok(None);
            }
            depth += 1;
            path.push(part);
        }
        if depth > MOST_DEPTH {
            let cause = format!("its folders nest deeper than the limit of {MOST_DEPTH}");
            return Err(Error::new(cause).advise(UNPACK_IT));
        }
        Ok(if depth == 0 { None } else { Some(path) })
    }

    /// Makes the file's folder. Of several members with one name, the last counts.
    fn prepare(&mut self, name: &Path) -> Result<Option<PathBuf>> {
        let Some(path) = self.path_of(name)? else {
            return Ok(None);
        };
        let folder = path.parent().unwrap_or(self.folder);
        if !self.folders.contains(folder) {
            let made = self.scratch.create(|| fs::create_dir_all(folder));
            made.map_err(|cause| damaged(format!("{}: {cause}", name.display())))?;
            let inside = folder
                .ancestors()
                .take_while(|above| above.starts_with(self.folder));
            self.folders.extend(inside.map(Path::to_owned));
        }
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                Err(damaged(format!("{}: {cause}", name.display())))
            }
            _ => Ok(Some(path)),
        }
    }
}
