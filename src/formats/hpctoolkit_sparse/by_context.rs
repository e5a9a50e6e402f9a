//! `cct.db`: the threads' values again, ordered so that one context on all threads is one run of bytes.

use super::file::{DbFile, Record, Table};
use super::threads::Threads;
use crate::error::Result;

const INDEX_ENTRY: usize = 10;
const VALUE: usize = 12;

pub struct ByContext {
    pub file: DbFile,
    contexts: Table,
}

impl ByContext {
    pub fn new(file: DbFile) -> Result<Self> {
        let contexts = file.first_table(32, "the table of contexts")?;
        Ok(Self { file, contexts })
    }

    /// Adds the context's value on each thread to `series`, which is by rank.
    pub fn add_series(
        &self,
        id: u32,
        metric: u16,
        threads: &Threads,
        series: &mut [f64],
    ) -> Result<()> {
        if u64::from(id) >= self.contexts.count {
            return Ok(());
        }
        let bytes = &self.file.bytes;
        let record = bytes.range(
            self.contexts.start + u64::from(id) * self.contexts.stride,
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
            return Ok(());
        };

        let damaged = || {
            self.file.damaged(format!(
                "the values of context {id} belong to no thread of profile.db"
            ))
        };
        let first = Record(&index[position]).u64(2);
        let end = index
            .get(position + 1)
            .map_or(record.u64(0), |next| Record(next).u64(2));
        let count = end
            .checked_sub(first)
            .filter(|&count| count <= series.len() as u64)
            .ok_or_else(damaged)?;
        let start = record
            .u64(8)
            .saturating_add(first.saturating_mul(VALUE as u64));
        for value in bytes
            .array(start, count, VALUE as u64, "a context's values")?
            .as_chunks::<VALUE>()
            .0
        {
            let rank = threads.rank_of(Record(value).u32(0)).ok_or_else(damaged)?;
            series[rank.index()] += Record(value).value(4);
        }
        Ok(())
    }
}
