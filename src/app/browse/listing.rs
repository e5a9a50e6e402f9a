//! What a folder holds, read on a thread of its own, since a shared file system can stall for minutes.

use crate::view::saved::is_saved_view;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};

use eframe::egui::Context;

use crate::error::{Error, Result};
use crate::formats;

pub struct Entry {
    pub name: String,
    pub is_folder: bool,
    is_run: AtomicBool,
}

impl Entry {
    /// False until the entry has been looked at, which happens after the names are shown.
    pub fn is_run(&self) -> bool {
        self.is_run.load(Relaxed)
    }
}

type Contents = OnceLock<Result<Vec<Entry>>>;

/// Dropping it stops the reading.
pub struct Listing {
    pub folder: PathBuf,
    contents: Arc<Contents>,
}

impl Listing {
    pub fn read(context: &Context, folder: PathBuf) -> Self {
        let contents = Arc::default();
        let context = context.clone();
        let path = folder.clone();
        let target = Arc::downgrade(&contents);
        crate::threads::in_background("folder", move || fill(&context, &path, &target));
        Self { folder, contents }
    }

    /// Folders first, then by name. `None` while it is being read.
    pub fn entries(&self) -> Option<&Result<Vec<Entry>>> {
        self.contents.get()
    }

    pub fn known_entries(&self) -> &[Entry] {
        self.entries()
            .and_then(|entries| entries.as_deref().ok())
            .unwrap_or_default()
    }
}

fn fill(context: &Context, folder: &Path, target: &Weak<Contents>) {
    let entries = read_entries(folder, target);
    let Some(contents) = target.upgrade() else {
        return;
    };
    let entries = contents
        .get_or_init(|| entries)
        .as_deref()
        .unwrap_or_default();
    context.request_repaint();
    // A run can have a file per rank, and looking into each would load the file server for nothing.
    const MOST_FILES: usize = 500;
    let looked_at = entries.partition_point(|entry| entry.is_folder) + MOST_FILES;
    for entry in entries
        .iter()
        .take(looked_at)
        .take_while(|_| target.strong_count() > 1)
    {
        let path = folder.join(&entry.name);
        // Opening a pipe would never return.
        if (entry.is_folder || path.is_file())
            && (is_saved_view(&path) || formats::recognises(&path))
        {
            entry.is_run.store(true, Relaxed);
            context.request_repaint();
        }
    }
}

fn read_entries(folder: &Path, target: &Weak<Contents>) -> Result<Vec<Entry>> {
    let failed =
        |cause| Error::in_file(folder, cause).advise("Check the path and its permissions.");
    let mut entries = Vec::new();
    for item in folder
        .read_dir()
        .map_err(failed)?
        .take_while(|_| target.strong_count() > 0)
    {
        let item = item.map_err(failed)?;
        let is_folder = item
            .file_type()
            .is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && item.path().is_dir());
        let name = item.file_name().to_string_lossy().into_owned();
        entries.push(Entry {
            name,
            is_folder,
            is_run: AtomicBool::new(false),
        });
    }
    entries.sort_by_cached_key(|entry| {
        (
            !entry.is_folder,
            natural_order(&entry.name),
            entry.name.clone(),
        )
    });
    Ok(entries)
}

/// Ignores case, and puts `run-8` before `run-16`.
fn natural_order(name: &str) -> Vec<(Vec<u8>, u64)> {
    let part = |text: &[u8]| match str::from_utf8(text)
        .ok()
        .and_then(|digits| digits.parse().ok())
    {
        Some(number) => (b"0".to_vec(), number),
        None => (text.to_ascii_lowercase(), 0),
    };
    name.as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit())
        .map(part)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_come_first_and_numbers_in_their_order() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.txt"), "").unwrap();
        ["run-16", "Run-8", "base"]
            .iter()
            .for_each(|name| std::fs::create_dir(folder.path().join(name)).unwrap());
        let listing = Listing::read(&Context::default(), folder.path().into());
        let names: Vec<&str> = listing
            .contents
            .wait()
            .iter()
            .flatten()
            .map(|entry| &*entry.name)
            .collect();
        assert_eq!(names, ["base", "Run-8", "run-16", "a.txt"]);
    }

    #[test]
    fn a_missing_folder_is_named() {
        let folder = tempfile::tempdir().unwrap().path().join("gone");
        let listing = Listing::read(&Context::default(), folder.clone());
        assert_eq!(
            listing.contents.wait().as_ref().err().and_then(Error::path),
            Some(&*folder)
        );
    }
}
