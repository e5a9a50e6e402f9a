//! What folders hold and what paths are, asked of the system only once while a run is recognised and opened.
//!
//! Each format looks at the same folder, and so does whoever searches for runs. Within a [`Glance`] they share one
//! listing, which also tells what each entry is. Outside of one, every question goes to the system.

use std::cell::RefCell;
use std::ffi::{OsStr, OsString};
use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::order::OrderBy;

thread_local! {
    static CURRENT: RefCell<Option<Glance>> = const { RefCell::new(None) };
}

/// What a path leads to, through any links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    File,
    Folder,
    /// A pipe, a device or a socket.
    Special,
    Absent,
    /// The system would not say.
    Unknown,
}

impl Kind {
    fn at(path: &Path) -> Self {
        match path.metadata() {
            Ok(metadata) => Self::of(metadata.file_type()),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Self::Absent,
            Err(_) => Self::Unknown,
        }
    }

    fn of(file_type: FileType) -> Self {
        if file_type.is_file() {
            Self::File
        } else if file_type.is_dir() {
            Self::Folder
        } else {
            Self::Special
        }
    }
}

/// The entries of a folder, by name.
#[derive(Debug)]
pub struct Listing(Vec<Entry>);

#[derive(Debug)]
pub struct Entry {
    pub name: OsString,
    /// `None` for a link.
    kind: Option<Kind>,
}

impl Entry {
    pub fn is_link(&self) -> bool {
        self.kind.is_none()
    }
}

impl Listing {
    fn read(folder: &Path) -> io::Result<Self> {
        let mut entries = Vec::new();
        for entry in folder.read_dir()? {
            let entry = entry?;
            let kind = match entry.file_type() {
                Ok(own) if !own.is_symlink() => Some(Kind::of(own)),
                _ => None,
            };
            let name = entry.file_name();
            entries.push(Entry { name, kind });
        }
        entries.order_by(|a, b| a.name.cmp(&b.name));
        Ok(Self(entries))
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// `None` for a link.
    fn kind_of(&self, name: &OsStr) -> Option<Kind> {
        match self.0.binary_search_by(|entry| (*entry.name).cmp(name)) {
            Ok(position) => self.0[position].kind,
            Err(_) => Some(Kind::Absent),
        }
    }
}

/// A short look at one path and what lies around it. It does not notice what changes meanwhile.
#[derive(Clone, Debug)]
pub struct Glance(Arc<Seen>);

#[derive(Debug)]
struct Seen {
    root: PathBuf,
    listings: Mutex<FxHashMap<PathBuf, Arc<Listing>>>,
    kinds: Mutex<FxHashMap<PathBuf, Kind>>,
}

impl Glance {
    /// The one that this thread is taking at the path, or else a new one.
    pub fn at(path: &Path) -> Self {
        match Self::current() {
            Some(current) if current.0.root == path => current,
            _ => Self(Arc::new(Seen {
                root: path.to_owned(),
                listings: Mutex::default(),
                kinds: Mutex::default(),
            })),
        }
    }

    /// Has it answer this thread's questions until the guard is dropped.
    pub fn enter(&self) -> Entered {
        Entered(CURRENT.replace(Some(self.clone())))
    }

    fn current() -> Option<Self> {
        CURRENT.with_borrow(Clone::clone)
    }

    fn list(&self, folder: &Path) -> io::Result<Arc<Listing>> {
        if let Some(listing) = self.0.listings.lock().get(folder) {
            return Ok(listing.clone());
        }
        if self.0.kinds.lock().get(folder) == Some(&Kind::File) {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let listing = Arc::new(Listing::read(folder)?);
        let mut listings = self.0.listings.lock();
        listings.insert(folder.to_owned(), listing.clone());
        Ok(listing)
    }

    fn kind(&self, path: &Path) -> Kind {
        if let Some(kind) = self.listed_kind(path) {
            return kind;
        }
        if let Some(&kind) = self.0.kinds.lock().get(path) {
            return kind;
        }
        let kind = Kind::at(path);
        self.0.kinds.lock().insert(path.to_owned(), kind);
        kind
    }

    /// The root is listed for this, since many of its names will be asked for. Other folders may be huge.
    fn listed_kind(&self, path: &Path) -> Option<Kind> {
        let name = path.file_name()?;
        let folder = path.parent()?;
        if folder == self.0.root {
            return self.list(folder).ok()?.kind_of(name);
        }
        self.0.listings.lock().get(folder)?.kind_of(name)
    }
}

/// Holds the glance that the thread was taking before.
#[must_use]
pub struct Entered(Option<Glance>);

impl Drop for Entered {
    fn drop(&mut self) {
        CURRENT.set(self.0.take());
    }
}

pub fn list(folder: &Path) -> io::Result<Arc<Listing>> {
    match Glance::current() {
        Some(glance) => glance.list(folder),
        None => Listing::read(folder).map(Arc::new),
    }
}

/// The path of each entry, by name.
pub fn paths_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let listing = list(folder)?;
    let entries = listing.entries().iter();
    Ok(entries.map(|entry| folder.join(&entry.name)).collect())
}

fn kind(path: &Path) -> Kind {
    match Glance::current() {
        Some(glance) => glance.kind(path),
        None => Kind::at(path),
    }
}

pub fn is_file(path: &Path) -> bool {
    kind(path) == Kind::File
}

pub fn is_dir(path: &Path) -> bool {
    kind(path) == Kind::Folder
}

pub fn exists(path: &Path) -> bool {
    !matches!(kind(path), Kind::Absent | Kind::Unknown)
}

/// Unlike `!exists`, it is false where the system would not say.
pub fn is_absent(path: &Path) -> bool {
    kind(path) == Kind::Absent
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glance_answers_from_one_listing_and_ends_with_its_guard() {
        let folder = tempfile::tempdir().unwrap();
        let [early, late] = ["early", "late"].map(|name| folder.path().join(name));
        std::fs::write(&early, "").unwrap();
        let entered = Glance::at(folder.path()).enter();
        assert!(is_file(&early) && !is_dir(&early));
        std::fs::create_dir(&late).unwrap();
        assert!(is_absent(&late));
        drop(entered);
        assert!(is_dir(&late));
    }
}
