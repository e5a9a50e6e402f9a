//! The previews of the traces that are being opened, and of the last few that were.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::model::TracePreview;
use crate::protocol::Source;

/// One is needed only until its run's timeline is ready.
const MOST_KEPT: usize = 4;

type Slot = Arc<OnceLock<Arc<TracePreview>>>;

/// The latest comes last.
#[derive(Default)]
pub struct Previews(Mutex<Vec<Entry>>);

struct Entry {
    source: Source,
    slot: Slot,
    is_opening: bool,
}

/// Lasts for as long as a run is being opened.
pub struct Opening<'a> {
    previews: &'a Previews,
    pub slot: Slot,
}

impl Previews {
    pub fn begin(&self, source: &Source) -> Opening<'_> {
        let slot = Slot::default();
        self.0.lock().push(Entry {
            source: source.clone(),
            slot: slot.clone(),
            is_opening: true,
        });
        Opening {
            previews: self,
            slot,
        }
    }

    /// Without a source, that of a run which is being opened.
    pub fn find(&self, source: Option<&Source>) -> Option<Arc<TracePreview>> {
        let entries = self.0.lock();
        let is_wanted = |entry: &&Entry| match source {
            Some(source) => entry.source == *source,
            None => entry.is_opening,
        };
        entries
            .iter()
            .rev()
            .filter(is_wanted)
            .find_map(|entry| entry.slot.get().cloned())
    }

    pub fn close_all_but(&self, open: &[Source]) {
        self.0
            .lock()
            .retain(|entry| entry.is_opening || open.contains(&entry.source));
    }
}

impl Drop for Opening<'_> {
    fn drop(&mut self) {
        let mut entries = self.previews.0.lock();
        entries.retain_mut(|entry| {
            entry.is_opening &= !Arc::ptr_eq(&entry.slot, &self.slot);
            entry.is_opening || entry.slot.get().is_some()
        });
        let is_opened = |entry: &Entry| !entry.is_opening;
        if entries.iter().filter(|entry| is_opened(entry)).count() > MOST_KEPT
            && let Some(oldest) = entries.iter().position(is_opened)
        {
            entries.remove(oldest);
        }
    }
}
