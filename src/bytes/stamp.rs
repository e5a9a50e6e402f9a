//! What tells one version of a file from another without reading it.

use std::fs::Metadata;
use std::path::Path;
use std::time::{Duration, SystemTime};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub len: u64,
    modified: Option<SystemTime>,
    /// `None` on a system without inodes.
    inode: Option<Inode>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Inode {
    device: u64,
    number: u64,
    /// Seconds and nanoseconds. Unlike the time of modification, `cp -p` and `rsync -t` cannot set it back.
    changed: (i64, i64),
}

impl Stamp {
    pub fn new(metadata: &Metadata) -> Self {
        Self {
            len: metadata.len(),
            modified: metadata.modified().ok(),
            inode: Inode::new(metadata),
        }
    }

    /// Of the file that the path names now, if any.
    pub fn at(path: &Path) -> Option<Self> {
        path.metadata().ok().map(|metadata| Self::new(&metadata))
    }

    /// Whether both are versions of one file, under whatever names. `None` where the system does not tell.
    pub fn is_same_file(&self, other: &Self) -> Option<bool> {
        let own = self.inode?;
        let other = other.inode?;
        Some(own.device == other.device && own.number == other.number)
    }

    /// The file system that it is on. `None` where the system does not tell.
    pub fn device(&self) -> Option<u64> {
        Some(self.inode?.device)
    }

    /// Whether nobody has written to it of late.
    pub fn is_at_rest(&self) -> bool {
        const LATELY: Duration = Duration::from_secs(60);
        let age = self.modified.and_then(|time| time.elapsed().ok());
        age.is_some_and(|age| age > LATELY)
    }

    /// The comparison that is left for a file that was renamed or removed, which changes its inode's time.
    pub fn has_same_size_and_age(&self, other: &Self) -> bool {
        self.len == other.len && self.modified == other.modified
    }
}

impl Inode {
    #[cfg(unix)]
    fn new(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        let changed = (metadata.ctime(), metadata.ctime_nsec());
        Some(Self {
            device: metadata.dev(),
            number: metadata.ino(),
            changed,
        })
    }

    #[cfg(not(unix))]
    fn new(_metadata: &Metadata) -> Option<Self> {
        None
    }
}
