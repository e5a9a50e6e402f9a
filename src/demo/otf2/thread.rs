//! What has been written for one thread.

use rustc_hash::FxHashMap;

use super::encoding::ChunkedFile;

pub struct Thread {
    pub events: ChunkedFile,
    /// It is a GPU's stream.
    pub is_stream: bool,
    /// Of its last event.
    pub time: u64,
    /// The thread's own id for each name.
    pub regions: FxHashMap<String, usize>,
}
