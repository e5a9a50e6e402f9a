//! The archives that are unpacked at the moment, and the paths into them.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

use flate2::bufread::MultiGzDecoder;
use parking_lot::Mutex;

use super::extraction::{Extraction, cannot_write, damaged};
use super::kinds::{has_archive_name, is_archive};
use super::{tar_members, zip_members};
use crate::bytes::Scratch;
use crate::error::aliases::Alias;
use crate::error::{Error, Result};
use crate::formats::common::gzip::GZIP_MAGIC;
use crate::progress::Progress;

/// A command opens its runs several times, and closes them in between. So many archives outlive their last run.
const MOST_KEPT: usize = 4;

/// The latest comes last.
static ALIVE: Mutex<Vec<Weak<Unpacked>>> = Mutex::new(Vec::new());
static KEPT: Mutex<VecDeque<Arc<Unpacked>>> = Mutex::new(VecDeque::new());
/// Held while an archive is unpacked, so that none is unpacked twice.
static TURN: Mutex<()> = Mutex::new(());

/// An archive's files, which exist for as long as this does.
pub struct Unpacked {
    pub archive: PathBuf,
    version: Version,
    /// It has the archive's name, which may be all that names the run.
    folder: PathBuf,
    /// What the archive stands for: `folder`, or the one thing that is wrapped in it.
    content: PathBuf,
    pub warning: Option<String>,
    _alias: Alias,
    _scratch: Scratch,
}

/// The size and age of a file.
type Version = (u64, Option<SystemTime>);

/// Unpacks the archive that the path is or leads into, unless that is done. `None` for any other path.
pub fn unpack(path: &Path, progress: &Progress) -> Result<Option<Arc<Unpacked>>> {
    let Some(archive) = path.ancestors().find(|above| is_archive(above)) else {
        return Ok(None);
    };
    let _turn = loop {
        progress.check()?;
        if let Some(turn) = TURN.try_lock_for(Duration::from_millis(20)) {
            break turn;
        }
    };
    let failed =
        |cause| Error::in_file(archive, cause).advise("Check the path and its permissions.");
    let file = File::open(archive).map_err(failed)?;
    let metadata = file.metadata().map_err(failed)?;
    let version = (metadata.len(), metadata.modified().ok());
    if let Some(known) = latest(archive).filter(|known| known.version == version) {
        return Ok(Some(known));
    }
    let unpacked = Unpacked::new(archive, file, version, progress);
    let unpacked = Arc::new(unpacked.map_err(|error| error.about(archive))?);
    let mut alive = ALIVE.lock();
    alive.retain(|known| known.strong_count() > 0);
    alive.push(Arc::downgrade(&unpacked));
    let mut kept = KEPT.lock();
    kept.retain(|known| known.archive != archive);
    if kept.len() == MOST_KEPT {
        kept.pop_front();
    }
    kept.push_back(unpacked.clone());
    Ok(Some(unpacked))
}

/// Where the path's files really are, if it leads into an archive that is unpacked.
pub fn on_disk(path: &Path) -> Cow<'_, Path> {
    let archives = path.ancestors().filter(|above| has_archive_name(above));
    match archives.filter_map(latest).next() {
        Some(unpacked) => unpacked.locate(path).into(),
        None => path.into(),
    }
}

fn latest(archive: &Path) -> Option<Arc<Unpacked>> {
    let alive = ALIVE.lock();
    let mut newest_first = alive.iter().rev().filter_map(Weak::upgrade);
    newest_first.find(|known| known.archive == archive)
}

impl Unpacked {
    fn new(archive: &Path, file: File, version: Version, progress: &Progress) -> Result<Self> {
        let (size, _) = version;
        progress.begin("Unpacking", size);
        let scratch = Scratch::new().map_err(cannot_write)?;
        let folder = scratch.path().join(archive.file_name().unwrap_or_default());
        scratch
            .create(|| fs::create_dir(&folder))
            .map_err(cannot_write)?;
        let mut extraction = Extraction::new(&scratch, &folder, size, progress);
        let extracted = extract(Watched { file, progress }, &mut extraction);
        progress.check()?;
        extracted?;
        let warning = extraction.links.first().map(|first| {
            let links = match extraction.links.len() - 1 {
                0 => format!("the link {} is", first.display()),
                more => format!("the link {} and {more} more are", first.display()),
            };
            format!(
                "In {}, {links} left out. tar -h packs the files that links lead to.",
                archive.display()
            )
        });
        Ok(Self {
            archive: archive.to_owned(),
            version,
            content: unwrapped(&folder),
            warning,
            _alias: Alias::new(&folder, archive),
            folder,
            _scratch: scratch,
        })
    }

    /// `path` is the archive, or leads into it.
    pub fn locate(&self, path: &Path) -> PathBuf {
        let member = path.strip_prefix(&self.archive).unwrap_or(Path::new(""));
        let mut parts = member
            .components()
            .filter(|part| matches!(part, Component::Normal(_)));
        match parts.next() {
            Some(first) => self
                .folder
                .components()
                .chain([first])
                .chain(parts)
                .collect(),
            None => self.content.clone(),
        }
    }
}

/// The content decides, since browsers inflate a `.tar.gz` and keep its name.
fn extract(file: Watched<'_>, extraction: &mut Extraction<'_>) -> Result<()> {
    let mut stream = BufReader::with_capacity(64 << 10, file);
    let start = stream.fill_buf().map_err(damaged)?;
    if start.is_empty() {
        Err(damaged("the file is empty"))
    } else if start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06") {
        zip_members::extract(stream, extraction)
    } else if start.starts_with(GZIP_MAGIC) {
        tar_members::extract(&mut MultiGzDecoder::new(stream), extraction)
    } else if start.get(257..262) == Some(b"ustar") {
        tar_members::extract(&mut stream, extraction)
    } else {
        Err(damaged("it is no tar, gzip or zip file"))
    }
}

/// Passes through each folder that holds just one thing.
fn unwrapped(folder: &Path) -> PathBuf {
    let mut path = folder.to_owned();
    loop {
        let entries = path.read_dir().into_iter().flatten().flatten();
        let mut visible =
            entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        match (visible.next(), visible.next()) {
            (Some(only), None) => path = only.path(),
            _ => return path,
        }
    }
}

/// Reports the bytes that are read.
struct Watched<'a> {
    file: File,
    progress: &'a Progress,
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        self.progress
            .advance(length as u64)
            .map_err(io::Error::other)?;
        Ok(length)
    }
}

impl Seek for Watched<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file.seek(position)
    }
}
