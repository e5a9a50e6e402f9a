//! The files around the runs: what a folder holds, and the content of a saved view.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Folders first, then by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct EntriesOf(pub PathBuf);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderEntry {
    pub name: String,
    pub is_folder: bool,
}

/// For each name, whether it is a run. This looks into them, and so is slower than listing them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunsAmong {
    pub folder: PathBuf,
    pub names: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ViewFileAt(pub PathBuf);

pub const MOST_VIEW_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ViewFile {
    pub content: Vec<u8>,
    /// The folder that the file is really in. `..` leads out of that one, whatever links led to it.
    pub folder: PathBuf,
}
