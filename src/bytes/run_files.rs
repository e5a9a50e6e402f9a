//! How a reader opens the files of its run, so that a later change to any of them is noticed.

use std::any::Any;
use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::access::Access;
use super::file_system;
use super::glance::{self, Entered, Glance};
use super::handles::Descriptor;
use super::map::Map;
use super::open_file::OpenFile;
use super::ranges::Bytes;
use super::stamp::Stamp;
use super::versions::{Growth, Versions};
use super::whole_copy::Room;
use crate::error::Result;

/// Where calls are slow, a file up to this size is read in one call and closed.
const LARGEST_COPY: u64 = 1 << 20;
/// Reading so little takes less time than making a map.
const LARGEST_LOCAL_COPY: u64 = 32 << 10;

/// The files of one run. Every clone means the same files.
#[derive(Clone, Default)]
pub struct RunFiles {
    access: Access,
    pub(super) versions: Arc<Versions>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    /// What keeps the files on disk, where they are temporary.
    owner: OnceLock<Arc<dyn Any + Send + Sync>>,
    glance: Mutex<Option<Glance>>,
    /// With whether calls to it are slow.
    first_device: OnceLock<(Option<u64>, bool)>,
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
        self.shared.owner.get_or_init(|| owner);
    }

    /// While the run is being opened, its files are looked up in this glance from whichever thread.
    pub fn use_glance(&self, glance: Option<Glance>) {
        *self.shared.glance.lock() = glance;
    }

    /// Whether each call for a file at this path is expected to wait for a server.
    pub fn has_slow_calls(&self, path: &Path) -> bool {
        self.access.has_slow_calls(path)
    }

    /// False where the system would not say, so that opening the file gives the reason.
    pub fn is_absent(&self, path: &Path) -> bool {
        let _entered = self.enter_glance();
        glance::is_absent(path)
    }

    /// Opens one of the run's files, to keep it or to read all over it. If it was opened before, it must still be
    /// the same. Any number can be kept.
    pub fn open(&self, path: &Path) -> Result<Bytes> {
        let is_new = !self.versions.was_opened(path);
        let (file, stamp) = self.open_version(path, Growth::Never)?;
        let is_tiny = self.access == Access::Auto
            && stamp.len <= LARGEST_LOCAL_COPY
            && self.versions.has_only_main_files();
        let is_slow = !is_tiny && self.is_slow(&file, stamp);
        if (is_tiny || is_slow && stamp.len <= LARGEST_COPY)
            && let Some(room) = Room::take(stamp.len)
        {
            return self.copy(path, file, stamp, is_new, room);
        }
        if !is_tiny
            && !is_slow
            && let Some(map) = Map::new(&file, stamp.len)
        {
            let file = OpenFile::new(path, stamp, Some(map), Descriptor::for_map(file));
            return Ok(Bytes::on_disk(file, self.versions.clone()));
        }
        let bytes = self.positioned(path, file, stamp);
        Ok(bytes.expecting_calls(is_slow).for_many_reads())
    }

    /// The same for bytes that are read once, for which a map costs more than it saves.
    pub fn open_unmapped(&self, path: &Path) -> Result<Bytes> {
        let is_new = !self.versions.was_opened(path);
        let (file, stamp) = self.open_version(path, Growth::Never)?;
        let is_slow = self.is_slow(&file, stamp);
        if is_slow
            && stamp.len <= LARGEST_COPY
            && let Some(room) = Room::take(stamp.len)
        {
            return self.copy(path, file, stamp, is_new, room);
        }
        Ok(self.positioned(path, file, stamp).expecting_calls(is_slow))
    }

    /// For a file that a running program may still append to. Read it with `Bytes::all_so_far`.
    pub fn open_log(&self, path: &Path) -> Result<Bytes> {
        let (file, stamp) = self.open_version(path, Growth::Possible)?;
        let file = OpenFile::new(path, stamp, None, Descriptor::outside_budget(file));
        Ok(Bytes::on_disk(file, self.versions.clone()))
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

    fn enter_glance(&self) -> Option<Entered> {
        self.shared.glance.lock().as_ref().map(Glance::enter)
    }

    fn open_version(&self, path: &Path, growth: Growth) -> Result<(File, Stamp)> {
        let _entered = self.enter_glance();
        self.versions.open(path, growth)
    }

    fn positioned(&self, path: &Path, file: File, stamp: Stamp) -> Bytes {
        let file = OpenFile::new(path, stamp, None, Descriptor::for_reads(file));
        Bytes::on_disk(file, self.versions.clone())
    }

    /// Reads a file that was opened this instant, and closes it.
    fn copy(
        &self,
        path: &Path,
        file: File,
        stamp: Stamp,
        is_new: bool,
        room: Room,
    ) -> Result<Bytes> {
        // A second look at each of a run's many files is spared where nothing was read of this one before, nobody has
        // been writing to it, and a single call gives exactly its size.
        if is_new
            && stamp.is_at_rest()
            && let Some(content) = read_in_one_call(&file, stamp.len as usize)
        {
            return Ok(Bytes::holding(path, content, Some(room)));
        }
        let content = self.positioned(path, file, stamp).all()?.into_owned();
        Ok(Bytes::holding(path, content, Some(room)))
    }

    /// Asking where a file lies is itself a call, so the answer for the first one serves for all beside it.
    fn is_slow(&self, file: &File, stamp: Stamp) -> bool {
        if self.access != Access::Auto {
            return self.access == Access::Read;
        }
        let ask = || !file_system::is_local(file);
        let first = self
            .shared
            .first_device
            .get_or_init(|| (stamp.device(), ask()));
        match *first {
            (device, is_slow) if device == stamp.device() => is_slow,
            _ => ask(),
        }
    }
}

/// `None` unless the file has exactly this length.
fn read_in_one_call(file: &File, len: usize) -> Option<Vec<u8>> {
    let mut content = vec![0; len + 1];
    if file_system::read_at(file, &mut content, 0).ok()? != len {
        return None;
    }
    content.truncate(len);
    Some(content)
}

/// Without the files, of which there can be thousands.
impl fmt::Debug for RunFiles {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("RunFiles")
            .field("access", &self.access)
            .finish_non_exhaustive()
    }
}
