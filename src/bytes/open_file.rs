//! A file that is mapped or open for positioned reads, and whether it still holds what it held then.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use super::access::Access;
use super::file_system;
use super::map::Map;
use super::read_ahead::FileKey;
use super::stamp::Stamp;
use crate::error::{Error, Result};

/// How many maps in the process keep their descriptor. There are often just 1024, and a trace can have more maps.
const MOST_KEPT_DESCRIPTORS: usize = 128;

static KEPT_DESCRIPTORS: AtomicUsize = AtomicUsize::new(0);

#[derive(Debug)]
pub struct OpenFile {
    pub path: PathBuf,
    pub stamp: Stamp,
    pub content: Content,
    pub key: FileKey,
    /// It was read since its last check. `Versions` sets and clears this.
    pub is_unverified: AtomicBool,
}

#[derive(Debug)]
pub enum Content {
    /// With its descriptor, a file stays usable after it was renamed, replaced or removed.
    Mapped {
        map: Map,
        descriptor: Option<KeptDescriptor>,
    },
    Positioned(File),
}

impl OpenFile {
    pub fn new(path: &Path, file: File, stamp: Stamp, access: Access) -> Self {
        let wants_map = match access {
            Access::Auto => file_system::is_local(&file),
            Access::Map => true,
            Access::Read => false,
        };
        let map = if wants_map {
            Map::new(&file, stamp.len)
        } else {
            None
        };
        let content = match map {
            Some(map) => Content::Mapped {
                map,
                descriptor: KeptDescriptor::new(file),
            },
            None => Content::Positioned(file),
        };
        Self {
            path: path.to_owned(),
            stamp,
            content,
            key: FileKey::new(),
            is_unverified: AtomicBool::new(false),
        }
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.content, Content::Mapped { .. })
    }

    /// Fails unless all that was read so far is of the version that was opened.
    pub fn check(&self) -> Result<()> {
        let is_intact = match &self.content {
            Content::Positioned(file)
            | Content::Mapped {
                descriptor: Some(KeptDescriptor(file)),
                ..
            } => self.is_intact(file),
            Content::Mapped {
                descriptor: None, ..
            } => Stamp::at(&self.path) == Some(self.stamp),
        };
        if !is_intact {
            return Err(Error::changed_on_disk(&self.path));
        }
        if let Content::Mapped { map, .. } = &self.content
            && map.has_lost_pages()
        {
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

/// One of `MOST_KEPT_DESCRIPTORS`.
#[derive(Debug)]
pub struct KeptDescriptor(File);

impl KeptDescriptor {
    fn new(file: File) -> Option<Self> {
        let kept = Self(file);
        let others = KEPT_DESCRIPTORS.fetch_add(1, Relaxed);
        // The rest of a low limit is for the files that need a descriptor.
        let most = MOST_KEPT_DESCRIPTORS.min(super::limits::descriptors() / 8);
        if others < most { Some(kept) } else { None }
    }
}

impl Drop for KeptDescriptor {
    fn drop(&mut self) {
        KEPT_DESCRIPTORS.fetch_sub(1, Relaxed);
    }
}
