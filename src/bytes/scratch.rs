//! Private temporary folders. They are removed when they are dropped, when the process exits, and after a signal.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Once;

use parking_lot::Mutex;

use super::signals;

/// The folders that exist. `None` once the process is ending, from when on nothing may be created.
static FOLDERS: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        static WATCHED: Once = Once::new();
        WATCHED.call_once(|| signals::before_the_end(remove_scratch_folders));
        let mut folders = FOLDERS.lock();
        let folders = folders.as_mut().ok_or_else(ending)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("rankscope-").tempdir()?.keep();
        folders.push(folder.clone());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Whatever adds a name to the folder must go through this, or it could outlive the removal.
    pub fn create<T>(&self, create: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        let folders = FOLDERS.lock();
        folders.as_ref().ok_or_else(ending)?;
        create()
    }

    /// The bytes that its file system can still take, where that is known.
    pub fn free_bytes(&self) -> Option<u64> {
        #[cfg(unix)]
        if let Ok(system) = rustix::fs::statvfs(&self.0) {
            return Some(system.f_bavail.saturating_mul(system.f_frsize));
        }
        None
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(folders) = FOLDERS.lock().as_mut() {
            folders.retain(|folder| *folder != self.0);
            _ = std::fs::remove_dir_all(&self.0);
        }
    }
}

/// For a process that is about to end, or to become another program.
pub fn remove_scratch_folders() {
    // Whoever else wants to end the process waits for the lock, and so for the removal.
    let mut folders = FOLDERS.lock();
    for folder in folders.take().unwrap_or_default() {
        _ = std::fs::remove_dir_all(folder);
    }
}

fn ending() -> io::Error {
    io::Error::other("the program is ending")
}
