//! `cct.db`: the threads' values again, ordered so that one context on all threads is one run of bytes.
//!
//! A function's contexts lie all over the file. Where it is not mapped, each takes a few calls, so a metric that is
//! asked for often is copied out of it in one pass.

use std::borrow::Cow;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::file::{DbFile, Record, Table};
use super::threads::Threads;
use crate::bytes::Room;
use crate::error::{Error, Result};
use crate::progress::Progress;

const INDEX_ENTRY: usize = 10;
const VALUE: usize = 12;
/// The calls for one context take about as long as a pass over so many bytes.
const BYTES_PER_CONTEXT: u64 = 4 << 20;
const FEWEST_CONTEXTS: u64 = 16;

pub struct ByContext {
    pub file: DbFile,
    contexts: Table,
    /// By metric. It stays locked during a pass, which is what every other reader should wait for.
    copies: Mutex<FxHashMap<u16, Copying>>,
}

enum Copying {
    /// So many contexts were read from the file.
    NotYet(u64),
    Done(Arc<MetricCopy>),
    /// There is no room, or the file is damaged somewhere.
    Impossible,
}

struct MetricCopy {
    values: Vec<u8>,
    /// Where each context's values start, and where the last one's end. `Room` keeps them within 32 bits.
    starts: Vec<u32>,
    _room: Room,
}

impl ByContext {
    pub fn new(file: DbFile) -> Result<Self> {
        let contexts = file.first_table(32, "the table of contexts")?;
        Ok(Self {
            file,
            contexts,
            copies: Mutex::default(),
        })
    }

    /// Adds the context's value on each thread to `series`, which is by rank.
    pub fn add_series(
        &self,
        id: u32,
        metric: u16,
        threads: &Threads,
        series: &mut [f64],
        progress: &Progress,
    ) -> Result<()> {
        if u64::from(id) >= self.contexts.count {
            return Ok(());
        }
        let copy = self.copy_if_due(metric, series.len(), progress)?;
        let values = match &copy {
            Some(copy) => {
                let start = copy.starts[id as usize] as usize;
                let end = copy.starts[id as usize + 1] as usize;
                Cow::Borrowed(&copy.values[start..end])
            }
            None => self.values(id.into(), metric, series.len())?,
        };
        for value in values.as_chunks::<VALUE>().0 {
            let rank = threads
                .rank_of(Record(value).u32(0))
                .ok_or_else(|| self.damaged(id.into()))?;
            series[rank.index()] += Record(value).value(4);
        }
        Ok(())
    }

    /// Each is a thread's number and its value.
    fn values(&self, id: u64, metric: u16, thread_count: usize) -> Result<Cow<'_, [u8]>> {
        let bytes = &self.file.bytes;
        let record = bytes.range(
            self.contexts.start + id * self.contexts.stride,
            32,
            "a context",
        )?;
        let record = Record(&record);
        let index = bytes.array(
            record.u64(24),
            record.u16(16).into(),
            INDEX_ENTRY as u64,
            "a context's index",
        )?;
        let index = index.as_chunks::<INDEX_ENTRY>().0;
        let Ok(position) = index.binary_search_by_key(&metric, |entry| Record(entry).u16(0)) else {
            return Ok(Cow::Borrowed(&[]));
        };

        let first = Record(&index[position]).u64(2);
        let end = index
            .get(position + 1)
            .map_or(record.u64(0), |next| Record(next).u64(2));
        let count = end
            .checked_sub(first)
            .filter(|&count| count <= thread_count as u64)
            .ok_or_else(|| self.damaged(id))?;
        let start = record
            .u64(8)
            .saturating_add(first.saturating_mul(VALUE as u64));
        bytes.array(start, count, VALUE as u64, "a context's values")
    }

    fn damaged(&self, id: u64) -> Error {
        self.file.damaged(format!(
            "the values of context {id} belong to no thread of profile.db"
        ))
    }

    /// It counts as the reading of one context.
    fn copy_if_due(
        &self,
        metric: u16,
        thread_count: usize,
        progress: &Progress,
    ) -> Result<Option<Arc<MetricCopy>>> {
        if self.file.bytes.is_in_memory() {
            return Ok(None);
        }
        let due = FEWEST_CONTEXTS + self.file.bytes.size() / BYTES_PER_CONTEXT;
        let mut copies = self.copies.lock();
        let state = copies.entry(metric).or_insert(Copying::NotYet(0));
        if let Copying::NotYet(count) = state {
            *count += 1;
            if *count > due {
                *state = match self.copy(metric, thread_count, progress)? {
                    Some(copy) => Copying::Done(Arc::new(copy)),
                    None => Copying::Impossible,
                };
            }
        }
        Ok(match state {
            Copying::Done(copy) => Some(copy.clone()),
            _ => None,
        })
    }

    fn copy(
        &self,
        metric: u16,
        thread_count: usize,
        progress: &Progress,
    ) -> Result<Option<MetricCopy>> {
        let size_of_starts = (self.contexts.count + 1).saturating_mul(size_of::<u32>() as u64);
        let Some(mut room) = Room::take(size_of_starts) else {
            return Ok(None);
        };
        let mut values = Vec::new();
        let mut starts = vec![0];
        for id in 0..self.contexts.count {
            progress.check()?;
            // Damage is reported to whoever asks for that very context.
            let Ok(own) = self.values(id, metric, thread_count) else {
                return Ok(None);
            };
            if !room.grow_to(size_of_starts + (values.len() + own.len()) as u64) {
                return Ok(None);
            }
            values.extend_from_slice(&own);
            starts.push(values.len() as u32);
        }
        values.shrink_to_fit();
        Ok(Some(MetricCopy {
            values,
            starts,
            _room: room,
        }))
    }
}
