//! The files around the runs: what a folder holds, and the content of a saved view.

use std::path::Path;

use super::{Engine, Keep, Query};
use crate::bytes::Bytes;
use crate::error::{Error, Result};
use crate::formats;
use crate::model::natural_order;
use crate::order::OrderBy;
use crate::progress::Progress;
use crate::protocol::files::{
    EntriesOf, FolderEntry, MOST_VIEW_BYTES, RunsAmong, ViewFile, ViewFileAt,
};

impl Query for EntriesOf {
    type Answer = Vec<FolderEntry>;

    const KEEP: Keep = Keep::Never;

    fn run(&self, _: &Engine, progress: &Progress) -> Result<Vec<FolderEntry>> {
        let failed =
            |cause| Error::in_file(&self.0, cause).advise("Check the path and its permissions.");
        let mut entries = Vec::new();
        for item in self.0.read_dir().map_err(failed)? {
            progress.check()?;
            let item = item.map_err(failed)?;
            let is_folder = item
                .file_type()
                .is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && item.path().is_dir());
            let name = item.file_name().to_string_lossy().into_owned();
            let lower_case = name.to_lowercase();
            entries.push((FolderEntry { name, is_folder }, lower_case));
        }
        entries.order_by(|(a, a_lower), (b, b_lower)| {
            let folders_first = b.is_folder.cmp(&a.is_folder);
            folders_first
                .then_with(|| natural_order(a_lower, b_lower))
                .then_with(|| a.name.cmp(&b.name))
        });
        Ok(entries.into_iter().map(|(entry, _)| entry).collect())
    }
}

impl Query for RunsAmong {
    type Answer = Vec<bool>;

    const KEEP: Keep = Keep::Never;

    fn run(&self, _: &Engine, progress: &Progress) -> Result<Vec<bool>> {
        let is_run = |name: &String| {
            progress.check()?;
            let path = self.folder.join(name);
            // Opening a pipe would never return.
            let is_readable = path.is_dir() || path.is_file();
            Ok(is_readable && (formats::is_archive(&path) || formats::recognises(&path)))
        };
        self.names.iter().map(is_run).collect()
    }
}

impl Query for ViewFileAt {
    type Answer = ViewFile;

    const KEEP: Keep = Keep::Never;

    fn run(&self, _: &Engine, _: &Progress) -> Result<ViewFile> {
        read_view_file(&self.0)
    }
}

pub fn read_view_file(path: &Path) -> Result<ViewFile> {
    let file = Bytes::open(path)?;
    check_view_size(file.size()).map_err(|error| error.about(path))?;
    let real = path
        .canonicalize()
        .map_err(|cause| Error::in_file(path, cause))?;
    Ok(ViewFile {
        content: file.all()?.to_vec(),
        folder: real.parent().unwrap_or(&real).to_owned(),
    })
}

pub fn check_view_size(size: u64) -> Result<()> {
    if size > MOST_VIEW_BYTES {
        return Err(Error::new(format!(
            "larger than the limit of {} MiB for a saved view",
            MOST_VIEW_BYTES >> 20
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_come_first_and_numbers_in_their_order() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.txt"), "").unwrap();
        for name in ["run-16", "Run-8", "base"] {
            std::fs::create_dir(folder.path().join(name)).unwrap();
        }
        let entries = Engine::default()
            .get(&EntriesOf(folder.path().into()), &Progress::default())
            .unwrap();
        let names: Vec<&str> = entries.iter().map(|entry| &*entry.name).collect();
        assert_eq!(names, ["base", "Run-8", "run-16", "a.txt"]);
    }

    #[test]
    fn a_missing_folder_is_named() {
        let folder = tempfile::tempdir().unwrap().path().join("gone");
        let error = Engine::default()
            .get(&EntriesOf(folder.clone()), &Progress::default())
            .unwrap_err();
        assert_eq!(error.path(), Some(&*folder));
    }
}
