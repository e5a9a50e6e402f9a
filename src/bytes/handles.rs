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

/// A file's descriptor, which it may lose.
#[derive(Debug)]
pub struct Descriptor {
    slot: Arc<Slot>,
    _ticket: Option<Ticket>,
}

impl Descriptor {
    /// Kept and lent ones together take half of the limit. The rest is for folders, output and connections.
    pub fn for_reads(file: File) -> Self {
        let most = MOST_KEPT.min(limits::descriptors() / 8 * 3);
        let ticket = Ticket::take(&KEPT, |taken| taken < most);
        let is_kept = ticket.is_some();
        let descriptor = Self::new(Some(file), ticket);
        if !is_kept {
            descriptor.join_queue();
        }
        descriptor
    }

    pub fn for_map(file: File) -> Self {
        let most = MOST_KEPT_BY_MAPS.min(limits::descriptors() / 8);
        match Ticket::take(&KEPT, |taken| taken < most) {
            Some(ticket) => Self::new(Some(file), Some(ticket)),
            None => Self::new(None, None),
        }
    }

    /// For a file that is closed soon, and could not be opened again as it was.
    pub fn outside_budget(file: File) -> Self {
        Self::new(Some(file), None)
    }

    fn new(file: Option<File>, ticket: Option<Ticket>) -> Self {
        Self {
            slot: Arc::new(Mutex::new(file.map(Arc::new))),
            _ticket: ticket,
        }
    }

    /// `None` once it is lost.
    pub fn get(&self) -> Option<Arc<File>> {
        self.slot.lock().clone()
    }

    /// Takes the file after it was opened again.
    pub fn renew(&self, file: File) -> Arc<File> {
        let file = Arc::new(file);
        *self.slot.lock() = Some(file.clone());
        self.join_queue();
        file
    }

    fn join_queue(&self) {
        let most = (limits::descriptors() / 8).clamp(1, MOST_LENT);
        let mut lent = LENT.lock();
        lent.push_back(Arc::downgrade(&self.slot));
        if lent.len() <= most {
            return;
        }
        let oldest = lent.pop_front();
        // Closing is a call too, for which nobody else should wait.
        drop(lent);
        if let Some(slot) = oldest.as_ref().and_then(Weak::upgrade) {
            slot.lock().take();
        }
    }
}
