//! The places below a folder where runs may be. It opens no run.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::error::{Error, Result, aliases};
use crate::formats;
use crate::progress::Progress;

/// Whoever gives a whole file system by mistake should soon hear of it.
const MOST_ENTRIES: usize = 500_000;

/// The raw measurements that lie beside HPCToolkit's databases by the thousand.
const RAW_MEASUREMENTS: [&str; 2] = ["hpcrun", "hpctrace"];

pub enum Place {
    /// A folder that is one run, or a file that the user named.
    Run(PathBuf),
    /// The files of a folder, each of which may be a run or a stray.
    Files {
        folder: PathBuf,
        files: Vec<PathBuf>,
    },
    Unreadable(Error),
}

/// Whether the path stands for the runs below it.
pub fn is_folder_of_runs(path: &Path) -> bool {
    formats::on_disk(path).is_dir() && !formats::is_one_run(path)
}

/// Hidden entries are left out, and so are archives, which are mostly copies or sources. What several links lead to counts once, under its own name if that is below `root`.
pub fn places(root: &Path, progress: &Progress) -> Result<Vec<Place>> {
    let mut places = places_on_disk(&formats::on_disk(root), progress)?;
    for place in &mut places {
        match place {
            Place::Run(path) => *path = aliases::shown(path),
            Place::Files { folder, files } => {
                for path in files.iter_mut().chain([folder]) {
                    *path = aliases::shown(path);
                }
            }
            Place::Unreadable(_) => {}
        }
    }
    Ok(places)
}

fn places_on_disk(root: &Path, progress: &Progress) -> Result<Vec<Place>> {
    let mut places = Vec::new();
    let mut seen = FxHashSet::default();
    let mut entry_count = 0;
    // Links go to the back, so that every real folder comes before them.
    let mut pending = VecDeque::from([root.to_owned()]);
    while let Some(folder) = pending.pop_front() {
        progress.check()?;
        let real_folder = folder.canonicalize().unwrap_or_else(|_| folder.clone());
        if !seen.insert(real_folder.clone()) {
            continue;
        }
        if formats::is_one_run(&folder) {
            places.push(Place::Run(folder));
            continue;
        }
        let entries = match folder.read_dir() {
            Ok(entries) => entries,
            Err(cause) => {
                places.push(Place::Unreadable(Error::in_file(&folder, cause)));
                continue;
            }
        };
        let mut entries: Vec<(bool, PathBuf)> = entries
            .flatten()
            .take(MOST_ENTRIES + 1)
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
            .map(|entry| {
                let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                (is_link, entry.path())
            })
            .collect();
        entry_count += entries.len();
        if entry_count > MOST_ENTRIES {
            let cause = format!("it holds more than {MOST_ENTRIES} files and folders");
            return Err(Error::in_file(root, cause).advise("Give a folder nearer to the runs."));
        }
        entries.sort();
        let mut files = Vec::new();
        for (is_link, path) in entries {
            if is_raw_measurement(&path) || formats::is_archive(&path) {
                continue;
            }
            match (path.is_dir(), is_link) {
                (true, true) => pending.push_back(path),
                (true, false) => pending.push_front(path),
                (false, _) => {
                    let real = if is_link {
                        path.canonicalize().ok()
                    } else {
                        path.file_name().map(|name| real_folder.join(name))
                    };
                    if real.is_some_and(|real| seen.insert(real)) {
                        files.push(path);
                    }
                }
            }
        }
        if !files.is_empty() {
            files.sort();
            places.push(Place::Files { folder, files });
        }
    }
    Ok(places)
}

fn is_raw_measurement(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    RAW_MEASUREMENTS.iter().any(|raw| extension == *raw)
}
