//! The files of an export, and which part writes each.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::protocol::tables::{Extent, Share, TableKind};

/// Each table has about so many files, however many runs there are, unless there are more runs than that.
const FILES: usize = 64;

/// For a run whose whole file is read for each share.
const FEW_SHARES: usize = 4;

const SHARED_TABLES: [&str; 3] = ["values", "calls", "messages"];

#[derive(Clone, Copy, Debug)]
pub struct Part {
    index: usize,
    count: usize,
}

impl Part {
    pub fn is_first(self) -> bool {
        self.index == 0
    }

    /// Files go round, so that neighbouring runs and shares fall to different parts.
    fn owns(self, run: usize, share: usize) -> bool {
        run.wrapping_add(share) % self.count == self.index
    }
}

impl FromStr for Part {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .map(|(index, count)| (index.parse(), count.parse()));
        match numbers {
            Some((Ok(index), Ok(count))) if index < count => Ok(Self { index, count }),
            _ => Err("expected K/N, with K from 0 to N − 1"),
        }
    }
}

pub struct Folder {
    path: PathBuf,
    part: Part,
    most_shares: usize,
    claimed: BTreeSet<PathBuf>,
}

impl Folder {
    pub fn create(path: &Path, part: Part, runs: usize) -> Result<Self> {
        make_folder(path)?;
        let most_shares = (FILES / runs.max(1)).max(1);
        Ok(Self {
            path: path.to_owned(),
            part,
            most_shares,
            claimed: BTreeSet::new(),
        })
    }

    pub fn small_table(&self, name: &str) -> PathBuf {
        self.path.join(format!("{name}.parquet"))
    }

    /// Whether this part may have anything to write of the run.
    pub fn needs(&self, run: usize) -> bool {
        self.part.is_first() || (0..self.most_shares).any(|share| self.part.owns(run, share))
    }

    /// This part's files of the run.
    pub fn claim_files(
        &mut self,
        run: usize,
        extent: &Extent,
    ) -> Result<Vec<(PathBuf, TableKind)>> {
        let mut wanted = extent.ranks;
        // A trace's events outweigh its values, and are stored by rank.
        if extent.is_context_major && !extent.has_calls {
            wanted = wanted.min(FEW_SHARES);
        }
        let count = wanted.clamp(1, self.most_shares);
        let mut files = Vec::new();
        for index in (0..count).filter(|&index| self.part.owns(run, index)) {
            let share = Share {
                index: index as u32,
                count: count as u32,
            };
            let kinds = [
                (TableKind::Values(share), true),
                (TableKind::Calls(share), extent.has_calls),
                (TableKind::Messages(share), extent.has_messages),
            ];
            for (table, (kind, is_there)) in SHARED_TABLES.into_iter().zip(kinds) {
                if is_there {
                    let folder = self.path.join(table);
                    make_folder(&folder)?;
                    files.push((folder.join(file_name(run, index)), kind));
                }
            }
        }
        self.claimed
            .extend(files.iter().map(|(path, _)| path.clone()));
        Ok(files)
    }

    /// An earlier export of more runs or ranks has left files that every sum over `values/*` would count.
    pub fn remove_leftovers(&self) -> Result<()> {
        for table in SHARED_TABLES {
            let Ok(entries) = self.path.join(table).read_dir() else {
                continue;
            };
            for path in entries.flatten().map(|entry| entry.path()) {
                let is_ours =
                    numbers_in(&path).is_some_and(|(run, share)| self.part.owns(run, share));
                if is_ours && !self.claimed.contains(&path) {
                    std::fs::remove_file(&path).map_err(|cause| {
                        Error::in_file(
                            &path,
                            format!("cannot remove this file of an earlier export: {cause}"),
                        )
                    })?;
                }
            }
        }
        Ok(())
    }
}

fn make_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path)
        .map_err(|cause| Error::in_file(path, cause).advise("Name a folder that you can write to."))
}

fn file_name(run: usize, share: usize) -> String {
    format!("run-{run:05}-share-{share:02}.parquet")
}

/// `None` for a file that no export has named.
fn numbers_in(path: &Path) -> Option<(usize, usize)> {
    let name = path.file_name()?.to_str()?;
    let (run, share) = name
        .strip_prefix("run-")?
        .strip_suffix(".parquet")?
        .split_once("-share-")?;
    let numbers = (run.parse().ok()?, share.parse().ok()?);
    if name == file_name(numbers.0, numbers.1) {
        Some(numbers)
    } else {
        None
    }
}
