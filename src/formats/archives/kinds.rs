//! Which files are archives.

use std::path::Path;

use crate::error::Error;
use crate::formats::common::paths::file_name;
use crate::formats::cubex;

const ENDINGS: [&str; 4] = [".tar.gz", ".tgz", ".tar", ".zip"];
const OTHER_ENDINGS: [&str; 7] = [".xz", ".txz", ".bz2", ".tbz2", ".zst", ".7z", ".rar"];

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let name = file_name(path).to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending)) && !name.starts_with("._")
}

/// It asks nothing of the file system.
pub fn has_archive_name(path: &Path) -> bool {
    ends_in(path, &ENDINGS)
}

/// A Cube report is a tar file too, and may be named like one.
pub fn is_archive(path: &Path) -> bool {
    has_archive_name(path) && path.is_file() && !(cubex::FORMAT.recognises)(path)
}

pub fn explain_unsupported(path: &Path) -> Option<Error> {
    if !ends_in(path, &OTHER_ENDINGS) || !path.is_file() {
        return None;
    }
    let error = Error::in_file(path, "this kind of compression is not read");
    Some(error.advise("Unpack it, or give a .tar.gz, .tar or .zip file."))
}
