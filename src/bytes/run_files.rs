//! How a reader opens the files of its run, so that a later change to any of them is noticed.

use std::any::Any;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::access::Access;
use super::ranges::Bytes;
use super::versions::{Growth, Versions};
use crate::error::Result;

/// The files of one run. Every clone means the same files.
#[derive(Clone, Default)]
pub struct RunFiles {
    access: Access,
    pub(super) versions: Arc<Versions>,
    /// What keeps them on disk, where they are temporary.
    owner: Arc<OnceLock<Arc<dyn Any + Send + Sync>>>,
}

impl RunFiles {
    pub fn new(access: Access) -> Self {
        Self {
            access,
            ..Self::default()
        }
    }

    /// Holds on to the owner of temporary files for as long as the run needs them.
    pub fn keep(&self, owner: Arc<dyn Any + Send + Sync>) {
        self.owner.get_or_init(|| owner);
    }

    /// Opens one of the run's files. If it was opened before, it must still be the same.
    pub fn open(&self, path: &Path) -> Result<Bytes> {
        self.open_with(path, self.access, Growth::Never)
            .map(Bytes::for_many_reads)
    }

    /// The same for bytes that are read once, for which a map costs more than it saves.
    pub fn open_unmapped(&self, path: &Path) -> Result<Bytes> {
        let bytes = self.open_with(path, Access::Read, Growth::Never)?;
        Ok(match self.access {
            Access::Read => bytes,
            Access::Auto | Access::Map => bytes.reading_ahead_unless_local(),
        })
    }

    /// For a file that a running program may still append to. Read it with `Bytes::all_so_far`.
    pub fn open_log(&self, path: &Path) -> Result<Bytes> {
        self.open_with(path, Access::Read, Growth::Possible)
    }

    /// A file that is no longer on disk as it was read, even if the run's numbers still hold, as after a rename.
    ///
    /// It is meant for polling, off the window's thread. A call asks the system about the main files and a few hundred
    /// of the others, which take turns.
    pub fn changed_file(&self) -> Option<PathBuf> {
        self.versions.changed_file()
    }

    /// Fails if the run was replaced while it was being opened, when each file can be whole and yet of another run.
    pub fn check_main_files(&self) -> Result<()> {
        self.versions.check_main_files()
    }

    /// Whether the path leads to one of the files, through whatever links.
    pub fn contains(&self, path: &Path) -> bool {
        self.versions.contains(path)
    }

    fn open_with(&self, path: &Path, access: Access, growth: Growth) -> Result<Bytes> {
        let file = self.versions.open(path, access, growth)?;
        Ok(Bytes::on_disk(file, self.versions.clone()))
    }
}

/// Without the files, of which there can be thousands.
impl fmt::Debug for RunFiles {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("RunFiles")
            .field("access", &self.access)
            .finish_non_exhaustive()
    }
}
