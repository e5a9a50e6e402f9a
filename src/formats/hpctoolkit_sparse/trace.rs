//! `trace.db`: a row of time-ordered samples for each traced thread.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use byteorder::LittleEndian;

use super::file::{DbFile, Record};
use super::ids::IdMap;
use super::threads::Threads;
use crate::error::Result;
use crate::formats::common::hpctoolkit_samples::{SAMPLE_SIZE, Samples};
use crate::model::{ContextId, RankId, RankTable, Step, Ticks, Trace, TraceRowId};

const NO_ACTIVITY: u32 = 0;

pub struct SparseTrace {
    file: DbFile,
    ids: Arc<IdMap>,
    table: RankTable,
    rows: Vec<(RankId, Range<u64>)>,
    epoch: u64,
    length: Ticks,
}

impl SparseTrace {
    /// `None` if the file holds no sample. A cut file is read as far as it goes, with a warning.
    pub fn read(file: DbFile, threads: &Threads, ids: Arc<IdMap>, warnings: &mut Vec<String>) -> Result<Option<Self>> {
        let what = "the table of traces";
        let traces = file.first_table(24, what)?;
        let (mut rows, mut cut_rows, mut taken) = (Vec::new(), 0, 0);
        for record in traces.records(&file.read_table(traces, what)?) {
            let (profile, start, end) = (record.u32(0), record.u64(8), record.u64(16));
            let Some(rank) = threads.rank_of(profile) else {
                return Err(file.damaged(format!("it traces profile {profile}, which is no thread of profile.db")));
            };
            if start > end || (end - start) % SAMPLE_SIZE != 0 || file.is_whole && end > file.bytes.size() {
                return Err(file.damaged(format!("the trace of profile {profile} is no run of whole samples")));
            }
            cut_rows += usize::from(start < end && end > file.bytes.size());
            taken += end.min(file.bytes.size()).saturating_sub(start);
            if taken > file.bytes.size() {
                return Err(file.damaged("the traces of its threads overlap"));
            }
            rows.push((rank, start..end.min(file.bytes.size())));
        }
        if !file.is_whole {
            warnings.push(format!("{cut_rows} of {} traces end early. {}", rows.len(), file.cut()));
        }
        if rows.iter().all(|(_, bytes)| bytes.end.saturating_sub(bytes.start) < SAMPLE_SIZE) {
            return Ok(None);
        }
        rows.sort_by_key(|&(rank, _)| rank);

        let header = file.section_header(0, 32, what)?;
        let (epoch, latest) = (Record(&header).u64(16), Record(&header).u64(24));
        let length = latest.checked_sub(epoch).filter(|&length| length <= Ticks::MAX as u64 / 4);
        let length = length.ok_or_else(|| file.damaged("its earliest and latest time make no span"))? as Ticks;
        let table = threads.table(rows.iter().map(|&(rank, _)| rank));
        Ok(Some(Self { file, ids, table, rows, epoch, length }))
    }

    fn samples(&self, row: TraceRowId) -> Samples<'_, LittleEndian> {
        Samples::new(&self.file.bytes, self.rows[row.index()].1.clone(), SAMPLE_SIZE, self.epoch)
    }
}

impl Trace for SparseTrace {
    fn rows(&self) -> &RankTable {
        &self.table
    }

    fn rank_of(&self, row: TraceRowId) -> Option<RankId> {
        Some(self.rows[row.index()].0)
    }

    fn ticks_per_second(&self) -> u64 {
        1_000_000_000
    }

    fn epoch(&self) -> u64 {
        self.epoch
    }

    fn span(&self) -> Range<Ticks> {
        0..self.length
    }

    fn is_sampled(&self) -> bool {
        true
    }

    fn estimate_steps(&self, row: TraceRowId, range: Range<Ticks>) -> Result<u64> {
        self.samples(row).count_in(range)
    }

    fn steps(&self, row: TraceRowId, from: Ticks, visit: &mut dyn FnMut(Step) -> ControlFlow<()>) -> Result<()> {
        // A sample in a context that the tree lacks is still activity.
        let context_of = |id| (id != NO_ACTIVITY).then(|| self.ids.nearest(id).unwrap_or(ContextId::ROOT));
        self.samples(row).steps(from, context_of, visit)
    }
}
