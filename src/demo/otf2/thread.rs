//! What has been written for one thread.

use rustc_hash::FxHashMap;

use super::encoding::ChunkedFile;

pub struct Thread {
    pub events: ChunkedFile,
    /// Of its last event.
    pub time: u64,
    /// The thread's own id for each name.
    pub regions: FxHashMap<String, usize>,
}

impl Thread {
    pub fn new(events: ChunkedFile) -> Self {
        Self {
            events,
            time: 0,
            regions: FxHashMap::default(),
        }
    }

    /// A name gets the next id when it is first used.
    pub fn region_id(&mut self, name: &str) -> usize {
        if let Some(&known) = self.regions.get(name) {
            return known;
        }
        let id = self.regions.len();
        self.regions.insert(name.to_owned(), id);
        id
    }
}
