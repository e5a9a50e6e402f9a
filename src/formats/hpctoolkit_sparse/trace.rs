//! `trace.db`: a row of time-ordered samples for each traced thread.

use std::ops::Range;
use std::sync::Arc;

use byteorder::LittleEndian;

use super::file::{DbFile, Record};
use super::ids::IdMap;
use super::threads::Threads;
use crate::error::Result;
use crate::formats::common::hpctoolkit_samples::{SAMPLE_SIZE, Samples};
use crate::formats::common::hpctoolkit_trace::{SampleStore, SampledTrace};
use crate::model::{ContextId, Ticks, TraceRowId};
use crate::order::OrderBy;

const NO_ACTIVITY: u32 = 0;
const NANOSECONDS: u64 = 1_000_000_000;

pub struct TraceFile {
    file: DbFile,
    ids: Arc<IdMap>,
    /// The bytes of each row's samples.
    rows: Vec<Range<u64>>,
}

impl TraceFile {
    /// `None` if the file holds no sample. A cut file is read as far as it goes, with a warning.
    pub fn read(
        file: DbFile,
        threads: &Threads,
        ids: Arc<IdMap>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<SampledTrace<Self>>> {
        let what = "the table of traces";
        let traces = file.first_table(24, what)?;
        let mut rows = Vec::new();
        let mut cut_rows = 0;
        let mut taken = 0;
        for record in traces.records(&file.read_table(traces, what)?) {
            let profile = record.u32(0);
            let start = record.u64(8);
            let end = record.u64(16);
            let Some(rank) = threads.rank_of(profile) else {
                return Err(file.damaged(format!(
                    "it traces profile {profile}, which is no thread of profile.db"
                )));
            };
            if start > end
                || (end - start) % SAMPLE_SIZE != 0
                || file.is_whole && end > file.bytes.size()
            {
                return Err(file.damaged(format!(
                    "the trace of profile {profile} is no run of whole samples"
                )));
            }
            cut_rows += usize::from(start < end && end > file.bytes.size());
            taken += end.min(file.bytes.size()).saturating_sub(start);
            if taken > file.bytes.size() {
                return Err(file.damaged("the traces of its threads overlap"));
            }
            rows.push((rank, start..end.min(file.bytes.size())));
        }
        if !file.is_whole {
            warnings.push(format!(
                "{cut_rows} of {} traces end early. {}",
                rows.len(),
                file.cut()
            ));
        }
        if rows
            .iter()
            .all(|(_, bytes)| bytes.end.saturating_sub(bytes.start) < SAMPLE_SIZE)
        {
            return Ok(None);
        }
        rows.order_by_key(|&(rank, _)| rank);

        let header = file.section_header(0, 32, what)?;
        let epoch = Record(&header).u64(16);
        let latest = Record(&header).u64(24);
        let length = latest
            .checked_sub(epoch)
            .filter(|&length| length <= Ticks::MAX as u64 / 4);
        let length = length
            .ok_or_else(|| file.damaged("its earliest and latest time make no span"))?
            as Ticks;
        Ok(Some(SampledTrace {
            rows: threads.table(rows.iter().map(|&(rank, _)| rank)),
            ranks: rows.iter().map(|&(rank, _)| Some(rank)).collect(),
            store: Self {
                file,
                ids,
                rows: rows.into_iter().map(|(_, bytes)| bytes).collect(),
            },
            ticks_per_second: NANOSECONDS,
            epoch,
            length,
        }))
    }
}

impl SampleStore for TraceFile {
    type Order = LittleEndian;

    fn search<T>(
        &self,
        row: TraceRowId,
        epoch: u64,
        search: impl FnOnce(Samples<'_, LittleEndian>) -> Result<T>,
    ) -> Result<T> {
        search(Samples::new(
            &self.file.bytes,
            self.rows[row.index()].clone(),
            SAMPLE_SIZE,
            epoch,
        ))
    }

    #[inline]
    fn context_of(&self, id: u32) -> Option<ContextId> {
        if id == NO_ACTIVITY {
            return None;
        }
        Some(self.ids.nearest(id).unwrap_or(ContextId::ROOT))
    }
}
