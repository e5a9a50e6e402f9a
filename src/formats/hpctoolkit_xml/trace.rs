//! Call-stack samples, from loose `.hpctrace` files or from `experiment.mt`.

use std::ops::Range;

use byteorder::{BigEndian, ByteOrder};
use rustc_hash::FxHashMap;

use super::header::TraceTable;
use super::members::{Folder, Members, Thread};
use super::ranks::rank_table;
use crate::bytes::Bytes;
use crate::error::Result;
use crate::formats::common::hpctoolkit_samples::{SAMPLE_SIZE, Samples};
use crate::formats::common::hpctoolkit_trace::{SampleStore, SampledTrace};
use crate::model::{ContextId, RankId, Ticks, TraceRowId};

pub const MAGIC: &[u8; 24] = b"HPCRUN-trace______01.01b";
const MICROSECONDS: u64 = 1_000_000;
/// A flag: each record ends in the id of a metric.
const DATA_CENTRIC: u64 = 1;

pub struct TraceFiles {
    members: Members,
    layouts: Vec<Layout>,
    contexts: FxHashMap<u32, Option<ContextId>>,
}

struct Layout {
    records: Range<u64>,
    stride: u64,
    /// The clock's readings at the first and the last sample.
    ends: Option<(Ticks, Ticks)>,
}

impl TraceFiles {
    /// The ticks from the row's first sample to its last.
    pub fn span_of(&self, row: TraceRowId) -> Ticks {
        self.layouts[row.index()]
            .ends
            .map_or(0, |(first, last)| last - first)
    }

    /// `None` where the folder has no trace. `ranks` are the threads that have per-thread values, in order. A
    /// container loses their hosts, so they take those that loose traces have in their names.
    pub fn open(
        folder: &Folder<'_>,
        table: &TraceTable,
        trace_ids: Vec<(u32, Option<ContextId>)>,
        ranks: &mut [(Thread, Option<u32>)],
        warnings: &mut Vec<String>,
    ) -> Result<Option<SampledTrace<Self>>> {
        let (members, layouts) = Members::find(
            folder,
            &["experiment.mt"],
            "*.hpctrace",
            warnings,
            Layout::read,
        )?;
        let ends = || layouts.iter().filter_map(|layout| layout.ends);
        let Some((first, last)) = ends()
            .map(|ends| ends.0)
            .min()
            .zip(ends().map(|ends| ends.1).max())
        else {
            return Ok(None);
        };
        if trace_ids.is_empty() {
            warnings.push(
                "The trace is left out, since experiment.xml has no trace ids for its samples."
                    .into(),
            );
            return Ok(None);
        }
        let cut = layouts
            .iter()
            .filter(|layout| (layout.records.end - layout.records.start) % layout.stride != 0);
        if let count @ 1.. = cut.count() {
            warnings.push(format!(
                "{count} of {} traces are cut in a sample, so they end too early.",
                layouts.len()
            ));
        }
        // The declared range covers the threads whose files are missing too.
        let declared =
            |time: Option<u64>| time.filter(|&time| time > 0 && time < (Ticks::MAX / 4) as u64);
        let first = declared(table.first_time).map_or(first, |time| first.min(time as Ticks));
        let last = declared(table.last_time).map_or(last, |time| last.max(time as Ticks));

        let threads: Vec<_> = members.threads().collect();
        let rank_of = |&(thread, host): &(Thread, Option<u32>)| {
            let index = ranks.binary_search_by_key(&thread, |rank| rank.0).ok()?;
            ranks[index].1 = ranks[index].1.or(host);
            Some(RankId::new(index))
        };
        Ok(Some(SampledTrace {
            rows: rank_table(&threads),
            ranks: threads.iter().map(rank_of).collect(),
            store: Self {
                members,
                layouts,
                contexts: trace_ids.into_iter().collect(),
            },
            ticks_per_second: table.ticks_per_second.unwrap_or(MICROSECONDS),
            epoch: first as u64,
            length: last - first,
        }))
    }
}

impl SampleStore for TraceFiles {
    type Order = BigEndian;

    fn search<T>(
        &self,
        row: TraceRowId,
        epoch: u64,
        search: impl FnOnce(Samples<'_, BigEndian>) -> Result<T>,
    ) -> Result<T> {
        let Layout {
            records, stride, ..
        } = &self.layouts[row.index()];
        self.members.visit(row.index(), |file, _| {
            search(Samples::new(file, records.clone(), *stride, epoch))
        })
    }

    #[inline]
    fn context_of(&self, id: u32) -> Option<ContextId> {
        self.contexts
            .get(&id)
            .copied()
            .unwrap_or(Some(ContextId::ROOT))
    }
}

impl Layout {
    fn read(file: &Bytes, bytes: Range<u64>) -> Result<Self> {
        let header = file.range(bytes.start, (bytes.end - bytes.start).min(32), "the header")?;
        let (header_size, flags) = match header
            .strip_prefix(&MAGIC[..18])
            .and_then(|rest| rest.split_at_checked(6))
        {
            Some((b"01.00b", _)) => (24, 0),
            Some((b"01.01b", flags)) if flags.len() == 8 => (32, BigEndian::read_u64(flags)),
            _ => {
                return Err(file.error(
                    "it does not begin with the header of an hpctrace file, version 1.0 or 1.1",
                ));
            }
        };
        let stride = if flags & DATA_CENTRIC == 0 {
            SAMPLE_SIZE
        } else {
            SAMPLE_SIZE + 4
        };
        let records = bytes.start + header_size..bytes.end;
        let ends = Samples::<BigEndian>::new(file, records.clone(), stride, 0).ends()?;
        if ends.is_some_and(|(first, last)| first < 0 || last < first) {
            return Err(file.error("its samples are not in order of time"));
        }
        Ok(Self {
            records,
            stride,
            ends,
        })
    }
}
