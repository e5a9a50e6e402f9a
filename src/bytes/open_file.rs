//! A file that is mapped or open for positioned reads, and whether it still holds what it held then.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use super::file_system;
use super::handles::Descriptor;
use super::map::Map;
use super::read_ahead::FileKey;
use super::stamp::Stamp;
use crate::error::{Error, Result};

#[derive(Debug)]
pub struct OpenFile {
    pub path: PathBuf,
    pub stamp: Stamp,
    pub map: Option<Map>,
    /// While it has one, the file stays usable after it was renamed, replaced or removed.
    descriptor: Descriptor,

    pub key: FileKey,
    /// It was read since its last check. `Versions` sets and clears this.
    pub is_unverified: AtomicBool,
}

impl OpenFile {
    pub fn new(path: &Path, stamp: Stamp, map: Option<Map>, descriptor: Descriptor) -> Self {
        Self {
            path: path.to_owned(),
            stamp,
            map,
            descriptor,

            key: FileKey::new(),
            is_unverified: AtomicBool::new(false),
        }
    }

    /// It opens the file again if its descriptor went to another.
    pub fn with_descriptor<T>(&self, call: impl FnOnce(&File) -> T) -> Result<T> {
        self.descriptor
            .with(|| reopen(&self.path, self.stamp), call)
    }

    /// Fails unless all that was read so far is of the version that was opened.
    pub fn check(&self) -> Result<()> {
        let is_intact = self
            .descriptor
            .if_open(|file| self.is_intact(file))
            .unwrap_or_else(|| Stamp::at(&self.path) == Some(self.stamp));
        if !is_intact {
            return Err(Error::changed_on_disk(&self.path));
        }
        if self.map.as_ref().is_some_and(Map::has_lost_pages) {
            return Err(
                Error::in_file(&self.path, "the system could not read a part of the file")
                    .advise("Check the disk, and read the run again."),
            );
        }
        Ok(())
    }

    fn is_intact(&self, file: &File) -> bool {
        // On NFS this fails once another machine has removed the file.
        let Ok(metadata) = file.metadata() else {
            return false;
        };
        let now = Stamp::new(&metadata);
        if now == self.stamp {
            return true;
        }
        let has_left_its_path =
            Stamp::at(&self.path).is_none_or(|named| named.is_same_file(&now) == Some(false));
        has_left_its_path && now.has_same_size_and_age(&self.stamp)
    }
}

pub fn open_and_stamp(path: &Path) -> std::io::Result<(File, Stamp)> {
    let file = file_system::open_without_waiting(path)?;
    let stamp = Stamp::new(&file.metadata()?);
    Ok((file, stamp))
}

/// It must still be the version that it was.
pub fn reopen(path: &Path, earlier: Stamp) -> Result<File> {
    match open_and_stamp(path) {
        Ok((file, stamp)) if stamp == earlier => Ok(file),
        Err(cause) if Stamp::at(path) == Some(earlier) => Err(Error::in_file(path, cause)),
        _ => Err(Error::changed_on_disk(path)),
    }
}
