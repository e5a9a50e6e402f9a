//! Which version of each file a run was read from, and whether all that was read is of that version.
//!
//! A run can have thousands of files on a slow file system, so no read asks the system whether its file has changed.
//! It only marks the file. A marked file is checked once, when it is closed or when an answer is verified.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::open_file::{OpenFile, open_and_stamp, reopen};
use super::stamp::Stamp;
use super::{file_system, glance};
use crate::error::{Error, Result};

/// Every reader first opens the files that describe the whole run, so this many of the first are its main files.
const MAIN_FILES: usize = 16;
/// How many of the others one call of `changed_file` looks at.
const FILES_PER_TURN: usize = 256;

#[derive(Debug, Default)]
pub struct Versions {
    /// Each file as it was first opened, in that order.
    known: Mutex<IndexMap<OsString, Known, FxBuildHasher>>,
    /// The open files that were read since their last check, by their address.
    unverified: Mutex<FxHashMap<usize, Arc<OpenFile>>>,
    /// How many computations are reading. It stays locked during a verification, so that none overtakes another.
    readers: Mutex<usize>,
    /// The first failure stays for good, since what was read wrongly may have been kept anywhere.
    failure: OnceLock<Error>,
    changed: OnceLock<PathBuf>,
    /// Counts the calls of `changed_file`.
    turns: AtomicUsize,
}

/// Whether a running program may still append to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    Never,
    Possible,
}

#[derive(Clone, Copy, Debug)]
struct Known {
    stamp: Stamp,
    growth: Growth,
}

impl Versions {
    pub fn changed_file(&self) -> Option<PathBuf> {
        if let Some(path) = self.changed.get() {
            return Some(path.clone());
        }
        let count = self.known.lock().len();
        let turn_count = count
            .saturating_sub(MAIN_FILES)
            .div_ceil(FILES_PER_TURN)
            .max(1);
        let turn = self.turns.fetch_add(1, Relaxed) % turn_count;
        let others = self.known_files(MAIN_FILES + turn * FILES_PER_TURN, FILES_PER_TURN);
        let mut files = self.known_files(0, MAIN_FILES).into_iter().chain(others);
        let (path, _) = files.find(|(path, known)| Stamp::at(path) != Some(known.stamp))?;
        Some(self.changed.get_or_init(|| path).clone())
    }

    pub fn check_main_files(&self) -> Result<()> {
        for (path, known) in self.known_files(0, MAIN_FILES) {
            if known.growth == Growth::Never && Stamp::at(&path) != Some(known.stamp) {
                return Err(self.fail(Error::changed_on_disk(&path)));
            }
        }
        Ok(())
    }

    pub fn contains(&self, path: &Path) -> bool {
        let Some(stamp) = Stamp::at(path) else {
            return false;
        };
        self.known.lock().iter().any(|(own, known)| {
            let by_name = || Path::new(own).canonicalize().ok() == path.canonicalize().ok();
            // A file that has replaced one of the run's is the user's data too.
            own == path.as_os_str() || known.stamp.is_same_file(&stamp).unwrap_or_else(by_name)
        })
    }

    fn known_files(&self, first: usize, count: usize) -> Vec<(PathBuf, Known)> {
        let known = self.known.lock();
        known
            .iter()
            .skip(first)
            .take(count)
            .map(|(path, known)| (PathBuf::from(path), *known))
            .collect()
    }

    pub fn was_opened(&self, path: &Path) -> bool {
        self.known.lock().contains_key(path.as_os_str())
    }

    /// Whether the files opened so far are all main files.
    pub fn has_only_main_files(&self) -> bool {
        self.known.lock().len() <= MAIN_FILES
    }

    /// A file that was opened before must still be the same.
    pub fn open(&self, path: &Path, growth: Growth) -> Result<(File, Stamp)> {
        let earlier = self.known.lock().get(path.as_os_str()).copied();
        let Some(Known { stamp, .. }) = earlier else {
            return self.open_first(path, growth);
        };
        let file = reopen(path, stamp).map_err(|error| self.fail(error))?;
        Ok((file, stamp))
    }

    fn open_first(&self, path: &Path, growth: Growth) -> Result<(File, Stamp)> {
        let failed = |cause: io::Error| {
            let error = Error::in_file(path, &cause);
            // A reader may go on without a file that the user lacks, but not without one that the system withholds.
            if file_system::is_unavailable_to_user(&cause) {
                error
            } else {
                self.fail(error)
            }
        };
        // Checked first, since even opening a pipe or a device has effects.
        if !glance::is_file(path) && !path.metadata().map_err(failed)?.is_file() {
            return Err(Error::in_file(path, "not a regular file"));
        }
        let (file, stamp) = open_and_stamp(path).map_err(failed)?;
        let first = *self
            .known
            .lock()
            .entry(path.into())
            .or_insert(Known { stamp, growth });
        if first.stamp != stamp {
            return Err(self.fail(Error::changed_on_disk(path)));
        }
        Ok((file, stamp))
    }

    /// Call it after a positioned read, and before a map's bytes are looked at.
    #[inline]
    pub fn note_read(&self, file: &Arc<OpenFile>) {
        if !file.is_unverified.load(SeqCst) {
            self.mark_unverified(file);
        }
    }

    #[cold]
    fn mark_unverified(&self, file: &Arc<OpenFile>) {
        let mut unverified = self.unverified.lock();
        unverified.insert(Arc::as_ptr(file).addr(), file.clone());
        file.is_unverified.store(true, SeqCst);
    }

    pub fn close(&self, file: &Arc<OpenFile>) {
        if file.is_unverified.load(SeqCst) {
            self.check(file);
            self.unverified.lock().remove(&Arc::as_ptr(file).addr());
        }
    }

    /// The error to give for a read that failed: the file's change, if that is the reason.
    #[cold]
    pub fn fail_to_read(&self, file: &OpenFile, error: Error) -> Error {
        self.fail(file.check().err().unwrap_or(error))
    }

    /// Keeps the error, so that it comes out even if a reader takes it for damage and goes on.
    fn fail(&self, error: Error) -> Error {
        if error.is_changed_on_disk()
            && let Some(path) = error.path()
        {
            self.changed.get_or_init(|| path.to_owned());
        }
        self.failure
            .get_or_init(|| error.advise("Read the run again once that is mended."))
            .clone()
    }

    fn check(&self, file: &OpenFile) {
        if let Err(error) = file.check() {
            self.fail(error);
        }
    }

    pub fn add_reader(&self) {
        *self.readers.lock() += 1;
    }

    pub fn remove_reader(&self) {
        *self.readers.lock() -= 1;
    }

    /// Fails unless all that was read so far is of the version that was opened. The caller is one of the readers.
    pub fn verify(&self) -> Result<()> {
        let readers = self.readers.lock();
        let mut files = Vec::new();
        self.unverified.lock().retain(|_, file| {
            files.push(file.clone());
            // Another reader may still be looking at a range of the map, after this check.
            let stays_unverified = file.map.is_some() && *readers > 1;
            file.is_unverified.store(stays_unverified, SeqCst);
            stays_unverified
        });
        for file in files {
            self.check(&file);
        }
        match self.failure.get() {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }
}
