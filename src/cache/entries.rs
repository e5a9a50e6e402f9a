//! The values in the cache, the count of their bytes, and the choice of which to evict.
//!
//! A value that is held elsewhere is never evicted: that would free nothing, and only hide it from the count. If
//! another cached value holds it, it can go after that one.

use std::any::Any;
use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cached::{Cached, Retention};
use super::key::Key;

struct Entry {
    value: Arc<dyn Cached>,
    /// With the key, the entry itself and `growth`.
    bytes: usize,
    /// When the value was last measured.
    growth: usize,
    /// `Entries::clock` and `Entries::intake` when it was last used.
    last_use: u64,
    intake_at_last_use: u64,
}

impl Entry {
    fn is_held(&self) -> bool {
        Arc::strong_count(&self.value) > 1 || self.value.is_shared()
    }
}

/// The methods that remove values give them back, so that they are dropped after the cache is unlocked.
#[derive(Default)]
pub struct Entries {
    entries: FxHashMap<Box<dyn Key>, Entry>,
    bytes: usize,
    /// Counts the uses of all values.
    clock: u64,
    /// The bytes of all values ever inserted that are kept while there is room.
    intake: u64,
    /// The calls of `measure_again` since it last measured.
    unmeasured_calls: usize,
}

impl Entries {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Counts as a use.
    pub fn get(&mut self, key: &dyn Key) -> Option<Arc<dyn Cached>> {
        let entry = self.entries.get_mut(key)?;
        self.clock += 1;
        entry.last_use = self.clock;
        entry.intake_at_last_use = self.intake;
        Some(entry.value.clone())
    }

    /// The key must be new. `value_bytes` is passed in because measuring can take a while.
    pub fn insert(&mut self, key: Box<dyn Key>, value: Arc<dyn Cached>, value_bytes: usize) {
        let mut bytes = key.bytes() + size_of::<Entry>() + value_bytes;
        match value.retention() {
            Retention::WhileThereIsRoom => self.intake += bytes as u64,
            Retention::WhileCurrent => {}
            Retention::UntilRemoved => bytes = 0,
        }
        self.bytes += bytes;
        self.clock += 1;
        let entry = Entry {
            value,
            bytes,
            growth: 0,
            last_use: self.clock,
            intake_at_last_use: self.intake,
        };
        self.entries.insert(key, entry);
    }

    pub fn remove(&mut self, key: &dyn Key) -> Option<Arc<dyn Cached>> {
        let entry = self.entries.remove(key)?;
        self.bytes -= entry.bytes;
        Some(entry.value)
    }

    pub fn remove_all_but(&mut self, is_kept: impl Fn(&dyn Any) -> bool) -> Vec<Arc<dyn Cached>> {
        self.remove_where(|key, _| !is_kept(key))
    }

    fn remove_where(
        &mut self,
        is_removed: impl Fn(&dyn Key, &Entry) -> bool,
    ) -> Vec<Arc<dyn Cached>> {
        let mut removed = Vec::new();
        for (_, entry) in self
            .entries
            .extract_if(|key, entry| is_removed(&**key, entry))
        {
            self.bytes -= entry.bytes;
            removed.push(entry.value);
        }
        removed
    }

    /// Brings the count up to date with the values that grow. It follows every answer, so among thousands of values
    /// only some calls do, or many runs would take the square of their number.
    pub fn measure_again(&mut self) {
        const VALUES_PER_CALL: usize = 256;
        self.unmeasured_calls += 1;
        if self.unmeasured_calls * VALUES_PER_CALL < self.entries.len() {
            return;
        }
        self.unmeasured_calls = 0;
        for entry in self.entries.values_mut() {
            let growth = entry.value.growth();
            self.bytes = self.bytes - entry.growth + growth;
            entry.bytes = entry.bytes - entry.growth + growth;
            entry.growth = growth;
        }
    }

    /// Removes the least recently used values until the rest fits the budget, or until one of them held others.
    /// Those may be older than the next in line, so call it again once the removed values are dropped.
    pub fn evict(&mut self, budget: usize) -> Vec<Arc<dyn Cached>> {
        if self.bytes <= budget {
            return Vec::new();
        }
        let mut remaining = self.bytes;
        let mut victims = FxHashSet::default();
        for entry in self.evictable(budget).into_iter().rev() {
            victims.insert(entry.last_use);
            remaining -= entry.bytes;
            if remaining <= budget || entry.value.holds_others() {
                break;
            }
        }
        self.remove_where(|_, entry| victims.contains(&entry.last_use))
    }

    /// The values that may go, the most recently used first.
    fn evictable(&self, budget: usize) -> Vec<&Entry> {
        let mut newest_first: Vec<(&Box<dyn Key>, &Entry)> = self.entries.iter().collect();
        newest_first.sort_unstable_by_key(|(_, entry)| Reverse(entry.last_use));
        let mut seen_types = FxHashSet::default();
        // Where the values in use fill the budget, the others still get this much. Without it a column would be
        // read again for every batch of rows.
        let mut reserve = budget / 4;
        let mut evictable = Vec::new();
        for (key, entry) in newest_first {
            let is_in_use = match entry.value.retention() {
                Retention::WhileThereIsRoom => false,
                Retention::WhileCurrent => {
                    // Memos share one type of key, and the engine's answers one type of value.
                    let (key, value): (&dyn Any, &dyn Any) = (&**key, &*entry.value);
                    let is_newest_of_type = seen_types.insert((key.type_id(), value.type_id()));
                    is_newest_of_type && self.intake - entry.intake_at_last_use <= budget as u64
                }
                Retention::UntilRemoved => true,
            };
            if is_in_use || entry.is_held() {
                continue;
            }
            // A small value that holds a large one would take far more of the reserve than its own bytes.
            if entry.bytes <= reserve && !entry.value.holds_others() {
                reserve -= entry.bytes;
            } else {
                evictable.push(entry);
            }
        }
        evictable
    }
}
