//! The statistics that a table has computed so far. They count towards the table's size, and are evicted with it.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::analysis::statistics::{Spread, Statistics};
use crate::analysis::view::ViewRow;
use crate::cache::size::map_bytes;
use crate::error::Result;
use crate::model::Measure;

/// What took a pass over the ranks, kept so that scrolling and sibling columns do not repeat it.
#[derive(Default)]
pub struct StatisticsCache {
    pub statistics: RowCache<Statistics>,
    pub spreads: RowCache<Option<Spread>>,
}

impl StatisticsCache {
    pub fn heap_bytes(&self) -> usize {
        self.statistics.bytes.load(Relaxed) + self.spreads.bytes.load(Relaxed)
    }
}

pub struct RowCache<T> {
    /// By run, measure and row.
    known: Mutex<FxHashMap<(usize, Measure, ViewRow), T>>,
    /// The heap bytes of `known`, which can be read while that is locked.
    bytes: AtomicUsize,
}

impl<T> Default for RowCache<T> {
    fn default() -> Self {
        Self {
            known: Mutex::default(),
            bytes: AtomicUsize::new(0),
        }
    }
}

impl<T: Copy> RowCache<T> {
    const MOST_ROWS: usize = 1 << 21;

    /// An entry for each row that is not `None`. `compute` is asked for those that are not yet known.
    pub fn get_or_compute(
        &self,
        run: usize,
        measure: Measure,
        rows: &[Option<ViewRow>],
        compute: impl FnOnce(&[ViewRow]) -> Result<Vec<T>>,
    ) -> Result<Vec<Option<T>>> {
        let mut found: Vec<Option<T>> = {
            let known = self.known.lock();
            rows.iter()
                .map(|row| known.get(&(run, measure, (*row)?)).copied())
                .collect()
        };
        let mut gaps = Vec::new();
        let mut missing = Vec::new();
        for (index, row) in rows.iter().enumerate() {
            if let Some(row) = row
                && found[index].is_none()
            {
                gaps.push(index);
                missing.push(*row);
            }
        }
        if missing.is_empty() {
            return Ok(found);
        }
        let computed = compute(&missing)?;
        let mut known = self.known.lock();
        if known.len() > Self::MOST_ROWS {
            known.clear();
        }
        for ((gap, row), value) in gaps.into_iter().zip(missing).zip(computed) {
            known.insert((run, measure, row), value);
            found[gap] = Some(value);
        }
        self.bytes.store(map_bytes(&known), Relaxed);
        Ok(found)
    }
}
