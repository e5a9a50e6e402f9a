//! Lists and compares the files of folders.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// At any depth, relative to the folder.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(inner) = pending.pop() {
        for entry in folder.join(&inner).read_dir()? {
            let path = inner.join(entry?.file_name());
            if folder.join(&path).is_dir() {
                pending.push(path)
            } else {
                files.push(path)
            }
        }
    }
    Ok(files)
}

/// Whether every file below `original` is in `copy` too, with the same content.
pub fn holds_copy(original: &Path, copy: &Path) -> bool {
    let Ok(files) = files_in(original) else {
        return false;
    };
    files
        .iter()
        .all(|file| are_equal(&original.join(file), &copy.join(file)).unwrap_or(false))
}

fn are_equal(file: &Path, other: &Path) -> io::Result<bool> {
    // The user's file can be huge, or a pipe that never ends.
    let found = other.metadata()?;
    if !found.is_file() || found.len() != file.metadata()?.len() {
        return Ok(false);
    }
    Ok(fs::read(file)? == fs::read(other)?)
}
