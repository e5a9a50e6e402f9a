//! The parts of a path on this machine.

use std::path::Path;

pub fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The folder that a file is in, which is `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// As PyTorch and TensorFlow name theirs.
pub fn is_named_as_chrome_trace(file: &Path) -> bool {
    let name = file_name(file);
    name.strip_suffix(".gz")
        .unwrap_or(&name)
        .ends_with(".trace.json")
}
