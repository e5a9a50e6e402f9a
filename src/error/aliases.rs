//! The temporary folders that stand in for archives. Users know only the archives, so every message names those.

use std::path::{Path, PathBuf};

use parking_lot::RwLock;

/// Each temporary folder, with its archive.
static ALIASES: RwLock<Vec<(PathBuf, PathBuf)>> = RwLock::new(Vec::new());

/// For as long as it lives, paths in `folder` are shown as paths in `archive`.
pub struct Alias(PathBuf);

impl Alias {
    pub fn new(folder: &Path, archive: &Path) -> Self {
        ALIASES
            .write()
            .push((folder.to_owned(), archive.to_owned()));
        Self(folder.to_owned())
    }
}

impl Drop for Alias {
    fn drop(&mut self) {
        ALIASES.write().retain(|(folder, _)| *folder != self.0);
    }
}

/// The path as the user knows it.
pub fn shown(path: &Path) -> PathBuf {
    for (folder, archive) in ALIASES.read().iter() {
        if let Ok(member) = path.strip_prefix(folder) {
            // Joining an empty path would add a slash.
            return archive.iter().chain(member).collect();
        }
    }
    path.to_owned()
}

/// The same for the paths within a message.
pub fn show_in(text: &mut String) {
    for (folder, archive) in ALIASES.read().iter() {
        let folder = folder.to_string_lossy();
        if text.contains(&*folder) {
            *text = text.replace(&*folder, &archive.to_string_lossy());
        }
    }
}
