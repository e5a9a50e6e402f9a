//! Finds the source file that a recorded path means, after it was copied, moved or checked out elsewhere.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::order::OrderBy;
use crate::progress::Progress;

/// A search below a folder stops after so many entries, since the folder could be a whole file system.
const SEARCHED_ENTRIES: usize = 20_000;
/// How far above a located folder the sources of its neighbours are looked for.
const LEVELS_ABOVE: usize = 4;

/// Where the experiment says that the file is.
pub fn as_recorded(recorded: &str, experiment: &Path) -> Option<PathBuf> {
    // HPCToolkit copies /a/b.c to src/a/b.c in the database, and may record either path.
    let original = recorded
        .trim_start_matches("./")
        .strip_prefix("src")
        .filter(|path| path.starts_with('/'));
    let copy = experiment
        .join("src")
        .join(recorded.trim_start_matches('/'));
    // Score-P writes its folder into the one that the program ran in.
    let beside = experiment.parent().map(|parent| parent.join(recorded));
    [
        Some(copy),
        Some(experiment.join(recorded)),
        original.map(PathBuf::from),
        beside,
    ]
    .into_iter()
    .flatten()
    .find(|path| path.is_file())
}

/// The file, in or near one of the folders, whose path ends the most like the recorded one. Earlier folders win ties.
pub fn in_folders(
    recorded: &str,
    folders: &[PathBuf],
    progress: &Progress,
) -> Result<Option<PathBuf>> {
    let names: Vec<&str> = recorded
        .split(['/', '\\'])
        .filter(|name| !["", ".", ".."].contains(name))
        .collect();
    let Some(&file_name) = names.last() else {
        return Ok(None);
    };
    let mut found: Vec<PathBuf> = Vec::new();
    for folder in folders {
        for (level, base) in folder.ancestors().take(LEVELS_ABOVE + 1).enumerate() {
            // Outside the folder, the file's name alone proves too little.
            let lengths = (if level == 0 { 1 } else { 2 })..=names.len().min(32);
            let paths = lengths.map(|length| base.join(names[names.len() - length..].join("/")));
            found.extend(paths.filter(|path| path.is_file()));
        }
    }
    if found.is_empty() {
        folders
            .iter()
            .try_for_each(|folder| search(folder, file_name, &mut found, progress))?;
    }
    let likeness = |path: &PathBuf| {
        path.iter()
            .rev()
            .zip(names.iter().rev())
            .take_while(|(a, b)| a == *b)
            .count()
    };
    Ok(found.into_iter().rev().max_by_key(likeness))
}

/// Level by level, without following links to folders or entering hidden ones.
fn search(
    folder: &Path,
    file_name: &str,
    found: &mut Vec<PathBuf>,
    progress: &Progress,
) -> Result<()> {
    let mut pending = VecDeque::from([folder.to_owned()]);
    let mut budget = SEARCHED_ENTRIES;
    while budget > 0
        && let Some(folder) = pending.pop_front()
    {
        progress.check()?;
        let mut entries: Vec<_> = folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .take(budget)
            .collect();
        budget -= entries.len();
        entries.order_by_key(|entry| entry.file_name());
        for entry in entries {
            if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && !entry.file_name().to_string_lossy().starts_with('.')
            {
                pending.push_back(entry.path());
            } else if entry.file_name() == file_name && entry.path().is_file() {
                found.push(entry.path());
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree_of(files: &[&str]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for file in files.iter().map(|file| root.path().join(file)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        root
    }

    #[test]
    fn a_copy_in_the_database_is_found_under_either_path() {
        let root = tree_of(&["src/build/app/cg.c"]);
        for recorded in ["./src/build/app/cg.c", "/build/app/cg.c"] {
            assert_eq!(
                as_recorded(recorded, root.path()),
                Some(root.path().join("src/build/app/cg.c"))
            );
        }
        assert_eq!(as_recorded("./src/build/app", root.path()), None);
    }

    #[test]
    fn a_located_folder_leads_to_its_own_files_and_to_those_of_its_neighbours() {
        let root = tree_of(&[
            "new/solver/util.c",
            "new/io/util.c",
            "new/solver/deep/er/dot.c",
            "new/main.c",
        ]);
        let find = |recorded| {
            let found = in_folders(
                recorded,
                &[root.path().join("new/solver")],
                &Progress::default(),
            )
            .unwrap();
            found.map(|path| {
                path.strip_prefix(root.path())
                    .unwrap()
                    .to_str()
                    .unwrap()
                    .to_owned()
            })
        };
        assert_eq!(find("/old/solver/util.c").unwrap(), "new/solver/util.c");
        assert_eq!(find("C:\\old\\io\\util.c").unwrap(), "new/io/util.c");
        assert_eq!(find("dot.c").unwrap(), "new/solver/deep/er/dot.c");
        assert_eq!(find("/other/project/main.c"), None);
    }
}
