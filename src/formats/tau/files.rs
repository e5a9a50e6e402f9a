//! Which files make up a TAU run.

use std::path::{Path, PathBuf};

use super::profile::ThreadId;
use crate::bytes::glance;
use crate::formats::common::gzip::inflated_start_of;
use crate::formats::common::paths::{file_name, folder_of};
use crate::formats::common::text::text_of;
use crate::order::OrderBy;

/// The files of one metric, by ascending thread.
pub type ThreadFiles = Vec<(ThreadId, PathBuf)>;

pub enum Layout {
    Folders {
        top: PathBuf,
        /// For each metric.
        files: Vec<ThreadFiles>,
    },
    Merged(PathBuf),
}

impl Layout {
    pub fn of(path: &Path) -> Option<Self> {
        if glance::is_dir(path) {
            return Self::of_folder(path);
        }
        if thread_of(path).is_some() {
            return Self::of_folder(folder_of(path));
        }
        is_merged(path).then(|| Self::Merged(path.to_owned()))
    }

    fn of_folder(folder: &Path) -> Option<Self> {
        let entries = sorted_entries(folder);
        let mut files: Vec<ThreadFiles> = entries
            .iter()
            .filter(|entry| file_name(entry).starts_with("MULTI__"))
            .map(|of_metric| thread_files(&sorted_entries(of_metric)))
            .filter(|files| !files.is_empty())
            .collect();
        if files.is_empty() {
            files.push(thread_files(&entries));
        }
        if !files[0].is_empty() {
            let top = folder.to_owned();
            return Some(Self::Folders { top, files });
        }
        // A folder with several merged files is no run, but many.
        let mut merged = entries.into_iter().filter(|entry| {
            let name = file_name(entry);
            name.trim_end_matches(".gz").ends_with(".xml") && is_merged(entry)
        });
        match (merged.next(), merged.next()) {
            (Some(only), None) => Some(Self::Merged(only)),
            _ => None,
        }
    }
}

fn sorted_entries(folder: &Path) -> Vec<PathBuf> {
    glance::paths_in(folder).unwrap_or_default()
}

fn thread_files(entries: &[PathBuf]) -> ThreadFiles {
    let mut files: ThreadFiles = entries
        .iter()
        .filter_map(|path| Some((thread_of(path)?, path.clone())))
        .collect();
    files.order();
    files.dedup_by_key(|(thread, _)| *thread);
    files
}

/// Of a file named `profile.N.C.T`.
fn thread_of(file: &Path) -> Option<ThreadId> {
    let numbers = file.file_name()?.to_str()?.strip_prefix("profile.")?;
    let (node, rest) = numbers.split_once('.')?;
    let (context, thread) = rest.split_once('.')?;
    ThreadId::parse(node, context, thread)
}

fn is_merged(file: &Path) -> bool {
    if matches!(&*file_name(file), "tauprofile.xml" | "tauprofile.xml.gz") {
        return true;
    }
    let start = inflated_start_of(file, 512).unwrap_or_default();
    text_of(&start).is_ok_and(|text| text.trim_start().starts_with("<profile_xml>"))
}
