//! Folders that the writers have filled.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// At any depth, relative to the folder.
pub fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(inner) = pending.pop() {
        for entry in folder.join(&inner).read_dir()? {
            let path = inner.join(entry?.file_name());
            if folder.join(&path).is_dir() { pending.push(path) } else { files.push(path) }
        }
    }
    Ok(files)
}

/// Whether every file below `original` is in `copy` too, with the same content.
pub fn holds_copy(original: &Path, copy: &Path) -> bool {
    let is_same = |file: &Path, other: &Path| {
        let size = |path: &Path| path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
        size(file) == size(other) && fs::read(file).is_ok_and(|content| fs::read(other).is_ok_and(|it| it == content))
    };
    files_in(original).is_ok_and(|files| files.iter().all(|file| is_same(&original.join(file), &copy.join(file))))
}
