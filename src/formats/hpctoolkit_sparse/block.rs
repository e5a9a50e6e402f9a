//! One profile's values in `profile.db`: an index sorted by context id, and runs of (metric id, value).

use std::borrow::Cow;

use super::file::{DbFile, Record, partition_point};
use crate::error::Result;

const INDEX_ENTRY: usize = 12;
const VALUE: usize = 10;

#[derive(Clone, Copy, Debug, Default)]
pub struct BlockPlace {
    values: u64,
    value_count: u64,
    index: u64,
    context_count: u32,
}

impl BlockPlace {
    pub fn of(profile: Record<'_>) -> Self {
        Self {
            value_count: profile.u64(0),
            values: profile.u64(8),
            context_count: profile.u32(16),
            index: profile.u64(24),
        }
    }

    /// How many bytes of the file it takes, all of which must be there.
    pub fn checked_size(self, file: &DbFile) -> Result<u64> {
        let index = u64::from(self.context_count) * INDEX_ENTRY as u64;
        let values = self.value_count.saturating_mul(VALUE as u64);
        file.bytes
            .check_range(self.index, index, "a profile's index")?;
        file.bytes.check_range(self.values, values, "a profile")?;
        Ok(index + values)
    }

    pub fn load(self, file: &DbFile) -> Result<Block<'_>> {
        let index = file.bytes.array(
            self.index,
            self.context_count.into(),
            INDEX_ENTRY as u64,
            "a profile's index",
        )?;
        let values = file
            .bytes
            .array(self.values, self.value_count, VALUE as u64, "a profile")?;
        let mut block = Block {
            index,
            values,
            gaps: 0,
        };
        if let Some(last) = block.count().checked_sub(1) {
            block.gaps = (block.id_at(last) as usize).saturating_sub(last);
        }
        Ok(block)
    }

    /// Loads the block and makes sure that its index is in order, which every search relies on.
    pub fn load_verified(self, file: &DbFile) -> Result<Block<'_>> {
        let block = self.load(file)?;
        let entries = block.index.as_chunks::<INDEX_ENTRY>().0;
        let mut earlier = (-1, 0);
        let is_in_order = entries.iter().all(|entry| {
            let id = i64::from(Record(entry).u32(0));
            let start = Record(entry).u64(4);
            let follows = id > earlier.0 && start >= earlier.1 && start <= self.value_count;
            earlier = (id, start);
            follows
        });
        if is_in_order {
            Ok(block)
        } else {
            Err(file.damaged(format!("the index at byte {} is not in order", self.index)))
        }
    }
}

pub struct Block<'a> {
    index: Cow<'a, [u8]>,
    values: Cow<'a, [u8]>,
    /// How many ids below the last have no entry.
    gaps: usize,
}

impl Block<'_> {
    pub fn count(&self) -> usize {
        self.index.len() / INDEX_ENTRY
    }

    #[inline]
    fn entry(&self, position: usize) -> Record<'_> {
        Record(&self.index.as_chunks::<INDEX_ENTRY>().0[position])
    }

    #[inline]
    fn id_at(&self, position: usize) -> u32 {
        self.entry(position).u32(0)
    }

    #[inline]
    pub fn values_at(&self, position: usize) -> ContextValues<'_> {
        let values = self.values.as_chunks::<VALUE>().0;
        let end = if position + 1 < self.count() {
            self.entry(position + 1).u64(4) as usize
        } else {
            values.len()
        };
        ContextValues(
            values
                .get(self.entry(position).u64(4) as usize..end)
                .unwrap_or_default(),
        )
    }

    /// An id lies at most `gaps` places before the position that equals it, so a dense index needs no search.
    #[inline]
    pub fn position(&self, id: u32) -> Option<usize> {
        let high = (id as usize).min(self.count());
        let low = (id as usize).saturating_sub(self.gaps).min(high);
        let position = partition_point(low, high, |at| self.id_at(at) < id);
        if position < self.count() && self.id_at(position) == id {
            Some(position)
        } else {
            None
        }
    }

    #[inline]
    pub fn context(&self, id: u32) -> ContextValues<'_> {
        self.position(id)
            .map_or(ContextValues(&[]), |position| self.values_at(position))
    }

    pub fn contexts(&self) -> impl Iterator<Item = (u32, ContextValues<'_>)> {
        (0..self.count()).map(|position| (self.id_at(position), self.values_at(position)))
    }
}

/// The values of one context, sorted by metric id. What is absent is zero.
#[derive(Clone, Copy)]
pub struct ContextValues<'a>(&'a [[u8; VALUE]]);

impl ContextValues<'_> {
    #[inline]
    pub fn get(self, metric: u16) -> f64 {
        // Ids are distinct, so none lies beyond the position that equals it.
        let candidates = &self.0[..self.0.len().min(usize::from(metric) + 1)];
        let found = candidates.binary_search_by_key(&metric, |value| Record(value).u16(0));
        found.map_or(0.0, |position| Record(&candidates[position]).value(2))
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (u16, f64)> {
        let values = self
            .0
            .iter()
            .take(1 << 16)
            .map(|value| (Record(value).u16(0), Record(value).value(2)));
        values.filter(|&(_, value)| value != 0.0)
    }
}

/// Takes the values of some metric ids from one context after the other.
///
/// Which ids a context has cannot be foreseen, so searching for each costs more than copying all that lie between them.
pub struct Picker<'a> {
    ids: &'a [u16],
    first: u16,
    /// From the first id to the last. Those of `ids` are zero between calls.
    by_id: Vec<f64>,
}

impl<'a> Picker<'a> {
    /// So many values are passed over faster than they are searched.
    const FEW: usize = 32;

    pub fn new(ids: &'a [u16]) -> Self {
        let first = ids.iter().copied().min().unwrap_or(0);
        let last = ids.iter().copied().max().unwrap_or(0);
        Self {
            ids,
            first,
            by_id: vec![0.0; usize::from(last - first) + 1],
        }
    }

    /// Sets a value for each id.
    #[inline]
    pub fn pick(&mut self, values: ContextValues<'_>, picked: &mut [f64]) {
        if values.0.len() > Self::FEW {
            for (value, &id) in picked.iter_mut().zip(self.ids) {
                *value = values.get(id);
            }
            return;
        }
        for value in values.0 {
            let position = Record(value).u16(0).wrapping_sub(self.first);
            if let Some(cell) = self.by_id.get_mut(usize::from(position)) {
                *cell = Record(value).value(2);
            }
        }
        for (value, id) in picked.iter_mut().zip(self.ids) {
            *value = self.by_id[usize::from(id - self.first)];
        }
        // Apart from the reading, since two metrics can have one id.
        for id in self.ids {
            self.by_id[usize::from(id - self.first)] = 0.0;
        }
    }
}
