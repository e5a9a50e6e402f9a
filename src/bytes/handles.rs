//! One budget for the descriptors and the maps of all open runs, so that a reader may keep any number of files open.
//!
//! The first files get a descriptor for as long as they are open. The others take turns with a few more, and are
//! opened again when they have lost theirs. A file that gets no map is read by position.

use std::collections::VecDeque;
use std::fs::File;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::limits;
use crate::error::Result;

const MOST_KEPT: usize = 4096;
/// A map needs its descriptor only to outlive a rename, so maps leave most of them to others.
const MOST_KEPT_BY_MAPS: usize = 128;
const MOST_LENT: usize = 128;
/// Every system allows this many, so the limit is not looked up for them.
const FEW_MAPS: usize = 1024;

static KEPT: AtomicUsize = AtomicUsize::new(0);
static MAPS: AtomicUsize = AtomicUsize::new(0);
/// The oldest comes first.
static LENT: Mutex<VecDeque<Weak<Slot>>> = Mutex::new(VecDeque::new());

/// Counts as one map or descriptor for as long as it lives.
#[derive(Debug)]
pub struct Ticket(&'static AtomicUsize);

impl Ticket {
    /// The other half of the limit is for the allocator and the stacks.
    pub fn for_map() -> Option<Self> {
        Self::take(&MAPS, |taken| {
            taken < FEW_MAPS || taken < limits::maps() / 2
        })
    }

    fn take(count: &'static AtomicUsize, has_room: impl Fn(usize) -> bool) -> Option<Self> {
        let one_more = |taken| has_room(taken).then_some(taken + 1);
        count.fetch_update(Relaxed, Relaxed, one_more).ok()?;
        Some(Self(count))
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

type Slot = Mutex<Option<Arc<File>>>;

/// A file's descriptor.
#[derive(Debug)]
pub enum Descriptor {
    /// It needs no lock, for which the threads that read one file would contend.
    Kept { file: File, _ticket: Option<Ticket> },
    /// It may be lost.
    Lent(Arc<Slot>),
}

impl Descriptor {
    /// Kept and lent ones together take half of the limit. The rest is for folders, output and connections.
    pub fn for_reads(file: File) -> Self {
        let most = MOST_KEPT.min(limits::descriptors() / 8 * 3);
        match Ticket::take(&KEPT, |taken| taken < most) {
            Some(ticket) => Self::kept(file, Some(ticket)),
            None => {
                let slot = Arc::default();
                lend(&slot, file);
                Self::Lent(slot)
            }
        }
    }

    pub fn for_map(file: File) -> Self {
        let most = MOST_KEPT_BY_MAPS.min(limits::descriptors() / 8);
        match Ticket::take(&KEPT, |taken| taken < most) {
            Some(ticket) => Self::kept(file, Some(ticket)),
            None => Self::Lent(Arc::default()),
        }
    }

    /// For a file that is closed soon, and could not be opened again as it was.
    pub fn outside_budget(file: File) -> Self {
        Self::kept(file, None)
    }

    fn kept(file: File, ticket: Option<Ticket>) -> Self {
        Self::Kept {
            file,
            _ticket: ticket,
        }
    }

    /// `None` while it is lost.
    pub fn if_open<T>(&self, call: impl FnOnce(&File) -> T) -> Option<T> {
        match self {
            Self::Kept { file, .. } => Some(call(file)),
            Self::Lent(slot) => current(slot).map(|file| call(&file)),
        }
    }

    /// If it is lost, `reopen` gives the file again.
    pub fn with<T>(
        &self,
        reopen: impl FnOnce() -> Result<File>,
        call: impl FnOnce(&File) -> T,
    ) -> Result<T> {
        match self {
            Self::Kept { file, .. } => Ok(call(file)),
            Self::Lent(slot) => {
                let file = match current(slot) {
                    Some(file) => file,
                    None => lend(slot, reopen()?),
                };
                Ok(call(&file))
            }
        }
    }
}

fn current(slot: &Slot) -> Option<Arc<File>> {
    slot.lock().clone()
}

/// Puts the file into the slot, and empties the oldest slot if too many are lent.
fn lend(slot: &Arc<Slot>, file: File) -> Arc<File> {
    let file = Arc::new(file);
    *slot.lock() = Some(file.clone());
    let most = (limits::descriptors() / 8).clamp(1, MOST_LENT);
    let mut lent = LENT.lock();
    lent.push_back(Arc::downgrade(slot));
    if lent.len() > most {
        let oldest = lent.pop_front();
        // Closing is a call too, for which nobody else should wait.
        drop(lent);
        if let Some(slot) = oldest.as_ref().and_then(Weak::upgrade) {
            slot.lock().take();
        }
    }
    file
}
