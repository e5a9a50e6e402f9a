//! The places below a folder where runs may be. It opens no run.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::bytes::glance::{self, Entry, Glance};
use crate::error::{Error, Result, aliases};
use crate::formats;
use crate::order::OrderBy;
use crate::parallel;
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
    let on_disk = formats::on_disk(path);
    let _entered = Glance::at(&on_disk).enter();
    glance::is_dir(&on_disk) && !formats::is_one_run(path)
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
    let mut pending = VecDeque::from([Pending::through_link(root.to_owned())]);
    while let Some(Pending {
        folder,
        real_folder,
        is_run,
    }) = pending.pop_front()
    {
        progress.check()?;
        if !seen.insert(real_folder.clone()) {
            continue;
        }
        if is_run {
            places.push(Place::Run(folder));
            continue;
        }
        let _entered = Glance::at(&folder).enter();
        let listing = match glance::list(&folder) {
            Ok(listing) => listing,
            Err(cause) => {
                places.push(Place::Unreadable(Error::in_file(&folder, cause)));
                continue;
            }
        };
        let mut entries: Vec<&Entry> = listing.entries().iter().collect();
        entries.retain(|entry| !entry.name.as_encoded_bytes().starts_with(b"."));
        entry_count += entries.len();
        if entry_count > MOST_ENTRIES {
            let cause = format!("it holds more than {MOST_ENTRIES} files and folders");
            return Err(Error::in_file(root, cause).advise("Give a folder nearer to the runs."));
        }
        entries.order_by_key(|entry| entry.is_link());
        let mut files = Vec::new();
        let mut subfolders = Vec::new();
        for entry in entries {
            let path = folder.join(&entry.name);
            if is_raw_measurement(&path) || formats::is_archive(&path) {
                continue;
            }
            let real = real_folder.join(&entry.name);
            match (glance::is_dir(&path), entry.is_link()) {
                (true, true) => pending.push_back(Pending::through_link(path)),
                (true, false) => subfolders.push((path, real)),
                (false, is_link) => {
                    let real = if is_link {
                        path.canonicalize().ok()
                    } else {
                        Some(real)
                    };
                    if real.is_some_and(|real| seen.insert(real)) {
                        files.push(path);
                    }
                }
            }
        }
        // A look into each takes several calls, which need not wait for each other.
        let look_into = |(folder, real)| progress.check().map(|()| Pending::new(folder, real));
        let subfolders = parallel::try_map(subfolders, look_into);
        for subfolder in subfolders? {
            pending.push_front(subfolder);
        }
        if !files.is_empty() {
            files.order();
            places.push(Place::Files { folder, files });
        }
    }
    Ok(places)
}

/// A folder that the walk has yet to reach.
struct Pending {
    folder: PathBuf,
    /// Without links.
    real_folder: PathBuf,
    is_run: bool,
}

impl Pending {
    fn new(folder: PathBuf, real_folder: PathBuf) -> Self {
        Self {
            is_run: formats::is_one_run(&folder),
            folder,
            real_folder,
        }
    }

    fn through_link(folder: PathBuf) -> Self {
        let real_folder = folder.canonicalize().unwrap_or_else(|_| folder.clone());
        Self::new(folder, real_folder)
    }
}

fn is_raw_measurement(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    RAW_MEASUREMENTS.iter().any(|raw| extension == *raw)
}
