//! The settings file, which every window of a user shares.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;

use super::merge::merge;
use crate::bytes::{Bytes, write_private_file};
use crate::error::{Error, Result};

/// Names a folder to use in place of the platform's.
pub const FOLDER_VARIABLE: &str = "RANKSCOPE_CONFIG_DIR";
pub const FILE_NAME: &str = "settings.json";
pub const MAX_FILE_SIZE: u64 = 4 << 20;
/// The settings file itself cannot carry the lock, since saving replaces it.
const LOCK_NAME: &str = "settings.lock";
/// A window that was suspended while it saved keeps the lock.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct SettingsFile {
    folder: PathBuf,
    /// This window's settings as it last loaded or saved them. What differs from them is its own change.
    base: Arc<Mutex<Value>>,
}

impl PartialEq for SettingsFile {
    fn eq(&self, other: &Self) -> bool {
        self.folder == other.folder
    }
}

impl SettingsFile {
    pub fn in_folder(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            base: Arc::default(),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn set_loaded(&self, settings: Value) {
        *self.base.lock() = settings;
    }

    /// What `parse` makes of the file's content, or `None` if there is no file.
    pub fn read<T>(&self, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<Option<T>> {
        let path = self.folder.join(FILE_NAME);
        if let Err(cause) = path.metadata()
            && matches!(
                cause.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            )
        {
            return Ok(None);
        }
        let parsed = Bytes::open(&path).and_then(|bytes| {
            check_size(bytes.size())?;
            parse(&bytes.all()?)
        });
        let advice =
            "The file is left as it is, and no setting is saved until it is mended or removed.";
        parsed
            .map(Some)
            .map_err(|error| error.about(&path).advise(advice))
    }

    /// Saves what has changed in `ours`, and leaves the rest as it is in the file. `parse` refuses a file that must
    /// not be written over.
    pub fn save(&self, ours: Value, parse: impl FnOnce(&[u8]) -> Result<Value>) -> Result<()> {
        let mut base = self.base.lock();
        if ours == *base {
            return Ok(());
        }
        let _lock = self.lock().map_err(|cause| self.cannot_save(cause))?;
        let merged = match self.read(parse)? {
            Some(theirs) => merge(&base, &ours, &theirs),
            None => ours.clone(),
        };
        self.write(&merged).map_err(|error| {
            self.cannot_save(error.cause().trim_start_matches("cannot write: "))
        })?;
        *base = ours;
        Ok(())
    }

    fn write(&self, settings: &Value) -> Result<()> {
        let text = format!("{settings:#}");
        check_size(text.len() as u64)?;
        write_private_file(&self.folder.join(FILE_NAME), |out| {
            out.write_all(text.as_bytes())
                .map_err(|cause| Error::new(cause.to_string()))
        })
    }

    /// Keeps other windows from saving until the result is dropped. `None` where the folder offers no lock.
    fn lock(&self) -> io::Result<Option<File>> {
        fs::create_dir_all(&self.folder)?;
        // The settings can be a link out of a folder that is read-only.
        let Ok(file) = File::options()
            .append(true)
            .read(true)
            .create(true)
            .open(self.folder.join(LOCK_NAME))
        else {
            return Ok(None);
        };
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(file)),
                // Lustre can be mounted without locks.
                Err(TryLockError::Error(_)) => return Ok(None),
                Err(TryLockError::WouldBlock) if started.elapsed() > LONGEST_WAIT => {
                    return Err(io::Error::other("another window keeps them locked"));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
            }
        }
    }

    fn cannot_save(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(
            &self.folder.join(FILE_NAME),
            format!("cannot save the settings: {cause}"),
        )
        .advise(format!(
            "Everything else works; set {FOLDER_VARIABLE} to keep them in another folder."
        ))
    }
}

fn check_size(size: u64) -> Result<()> {
    if size > MAX_FILE_SIZE {
        return Err(Error::new(format!(
            "the settings are larger than the limit of {} MiB",
            MAX_FILE_SIZE >> 20
        )));
    }
    Ok(())
}
