//! From the ids that the files use to the contexts of the shown tree.

use rustc_hash::FxHashMap;

use crate::model::ContextId;

const ABSENT: u32 = u32::MAX;
/// Marks a line that has no row, and stands for the context around it.
const DROPPED: u32 = 1 << 31;

/// An array for ids up to a bound that follows the file's size, and a map for any above.
pub struct IdMap {
    low: Vec<u32>,
    low_limit: usize,
    high: FxHashMap<u32, u32>,
}

impl IdMap {
    pub const MOST_CONTEXTS: u64 = DROPPED as u64 - 1;

    pub fn new(most_contexts: usize) -> Self {
        Self {
            low: Vec::new(),
            low_limit: 8 * most_contexts + 4096,
            high: FxHashMap::default(),
        }
    }

    /// False if the id is known already.
    #[inline]
    pub fn insert(&mut self, id: u32, context: ContextId, has_row: bool) -> bool {
        let index = id as usize;
        let entry = if has_row {
            context.0
        } else {
            context.0 | DROPPED
        };
        if index >= self.low_limit {
            return self.high.insert(id, entry).is_none();
        }
        if index >= self.low.len() {
            self.low.resize(index + 1, ABSENT);
        }
        std::mem::replace(&mut self.low[index], entry) == ABSENT
    }

    /// The row that shows the id's values. The value files also hold instructions that the tree leaves out.
    #[inline]
    pub fn row(&self, id: u32) -> Option<ContextId> {
        Some(self.entry(id))
            .filter(|entry| entry & DROPPED == 0)
            .map(ContextId)
    }

    /// The id's row, or else the nearest one above it.
    #[inline]
    pub fn nearest(&self, id: u32) -> Option<ContextId> {
        Some(self.entry(id))
            .filter(|&entry| entry != ABSENT)
            .map(|entry| ContextId(entry & !DROPPED))
    }

    #[inline]
    fn entry(&self, id: u32) -> u32 {
        self.low
            .get(id as usize)
            .or_else(|| self.high.get(&id))
            .copied()
            .unwrap_or(ABSENT)
    }
}
