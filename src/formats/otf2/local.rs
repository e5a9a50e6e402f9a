//! A location's own definitions: what its ids mean globally, and how far off its clock is.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::fields::{Fields, read_definitions};
use crate::bytes::Bytes;
use crate::error::Result;
use crate::model::Ticks;
use crate::order::OrderBy;

// The ids of the records that this reader understands.
const MAPPING_TABLE: u8 = 5;
const CLOCK_OFFSET: u8 = 6;

/// The kinds of id that this reader follows, numbered as in the file.
#[derive(Clone, Copy)]
pub enum IdKind {
    String = 0,
    Region = 3,
    Group = 4,
    Metric = 5,
    Communicator = 6,
    Window = 8,
    CallingContext = 10,
}

/// A map that is an array for the ids that count up from zero.
#[derive(Default)]
pub struct IdMap {
    dense: Vec<u32>,
    sparse: FxHashMap<u32, u32>,
}

impl IdMap {
    pub fn insert(&mut self, id: u32, value: u32) {
        if id as usize == self.dense.len() {
            self.dense.push(value);
        } else {
            self.sparse.insert(id, value);
        }
    }

    #[inline(always)]
    pub fn get(&self, id: u32) -> Option<u32> {
        self.dense
            .get(id as usize)
            .or_else(|| self.sparse.get(&id))
            .copied()
    }
}

/// The correction that holds for raw times up to `until`.
#[derive(Clone, Copy)]
struct ClockSegment {
    until: u64,
    from: u64,
    /// The offset at `from`, less the trace's epoch.
    shift: u64,
    slope: f64,
}

impl ClockSegment {
    #[inline(always)]
    fn corrected(&self, raw: u64) -> Ticks {
        // Adding and taking away 1.5 × 2^52 rounds to even without a call into the maths library.
        const ROUNDER: f64 = 6_755_399_441_055_744.0;
        let drift = self.slope * raw.wrapping_sub(self.from) as i64 as f64 + ROUNDER;
        raw.wrapping_add(self.shift)
            .wrapping_add(drift.to_bits().wrapping_sub(ROUNDER.to_bits())) as Ticks
    }
}

pub struct LocalDefinitions {
    mappings: [IdMap; 11],
    /// Never empty; the last reaches to the end of time.
    segments: Vec<ClockSegment>,
    /// A copy of the first, which is mostly the only one.
    first_segment: ClockSegment,
    /// Raw times below this are only shifted, as are all where the clock does not drift.
    steady_until: u64,
}

impl LocalDefinitions {
    /// Also returns the offset at which the file is cut or damaged.
    pub fn read(file: Option<&Bytes>, chunk_size: u64, epoch: u64) -> Result<(Self, Option<u64>)> {
        let mut mappings = <[IdMap; 11]>::default();
        let mut offsets = Vec::new();
        let mut add = |kind: u8, mut fields: Fields<'_>| match kind {
            MAPPING_TABLE => read_mapping(&mut fields, &mut mappings),
            CLOCK_OFFSET => fields
                .u64()
                .zip(fields.c64())
                .map(|(time, offset)| offsets.push((time, offset as i64))),
            _ => Some(()),
        };
        let damage = file
            .map(|file| read_definitions(file, chunk_size, &mut add))
            .transpose()?
            .flatten();
        Ok((Self::new(mappings, segments(offsets, epoch)), damage))
    }

    fn new(mappings: [IdMap; 11], segments: Vec<ClockSegment>) -> Self {
        let first = segments[0];
        Self {
            mappings,
            first_segment: first,
            steady_until: if first.slope == 0.0 { first.until } else { 0 },
            segments,
        }
    }

    #[inline(always)]
    pub fn global(&self, kind: IdKind, local: u32) -> u32 {
        self.mappings[kind as usize].get(local).unwrap_or(local)
    }

    /// A raw timestamp on the common clock, counted from the trace's epoch.
    #[inline(always)]
    pub fn corrected(&self, raw: u64) -> Ticks {
        if raw < self.steady_until {
            raw.wrapping_add(self.first_segment.shift) as Ticks
        } else if raw <= self.first_segment.until {
            self.first_segment.corrected(raw)
        } else {
            self.corrected_by_later_segment(raw)
        }
    }

    /// Raw times whose order the correction is sure to keep. Damaged offsets can turn a clock back.
    pub fn ordered_times(&self) -> Range<u64> {
        const MOST_DRIFT: f64 = (1_u64 << 50) as f64;
        let ClockSegment {
            from, until, slope, ..
        } = self.first_segment;
        if slope.abs() > 0.5 {
            return 0..0;
        }
        let reach = ((MOST_DRIFT / slope.abs()) as u64).min(1 << 62);
        from.saturating_sub(reach)..from.saturating_add(reach).min(until)
    }

    #[cold]
    fn corrected_by_later_segment(&self, raw: u64) -> Ticks {
        let earlier = self.segments.partition_point(|segment| segment.until < raw);
        self.segments[earlier].corrected(raw)
    }
}

fn read_mapping(fields: &mut Fields<'_>, mappings: &mut [IdMap]) -> Option<()> {
    let kind = fields.u8()?;
    let count = fields.c64()?;
    let is_sparse = fields.u8()? != 0;
    let Some(map) = mappings.get_mut(usize::from(kind)) else {
        return Some(());
    };
    for position in 0..count {
        let local = if is_sparse { fields.c64()? } else { position };
        map.insert(local as u32, fields.c64()? as u32);
    }
    Some(())
}

/// A single offset corrects nothing, and both ends extrapolate.
fn segments(mut offsets: Vec<(u64, i64)>, epoch: u64) -> Vec<ClockSegment> {
    offsets.order_by_key(|&(time, _)| time);
    offsets.dedup_by_key(|&mut (time, _)| time);
    let between = |&[(from, first), (until, second)]: &[(u64, i64); 2]| ClockSegment {
        until,
        from,
        shift: (first as u64).wrapping_sub(epoch),
        slope: second.wrapping_sub(first) as f64 / (until - from) as f64,
    };
    let mut segments: Vec<ClockSegment> = offsets.array_windows().map(between).collect();
    let last = segments.pop().unwrap_or(ClockSegment {
        until: 0,
        from: 0,
        shift: epoch.wrapping_neg(),
        slope: 0.0,
    });
    segments.push(ClockSegment {
        until: u64::MAX,
        ..last
    });
    segments
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(offsets: &[(u64, i64)], epoch: u64) -> LocalDefinitions {
        LocalDefinitions::new(Default::default(), segments(offsets.to_vec(), epoch))
    }

    #[test]
    fn a_clock_that_damaged_offsets_turn_back_is_not_trusted_to_keep_order() {
        assert!(
            clock(&[(1000, 0), (2000, -5000)], 0)
                .ordered_times()
                .is_empty()
        );
        let turning_later = clock(&[(1000, 0), (2000, 10), (3000, -5000)], 0);
        assert_eq!(turning_later.ordered_times(), 0..2000);

        let start = 1_700_000_000_000_000_000;
        let drifting = clock(&[(start, 500), (start + 1_000_000, 490)], 0);
        assert!(drifting.ordered_times().contains(&(start + (1 << 50))));
        assert!(clock(&[], 0).ordered_times().contains(&start));
    }

    #[test]
    fn offsets_are_interpolated_and_extrapolated() {
        let local = clock(&[(1000, 500), (3000, 520)], 0);
        assert_eq!(
            [2000, 0, 4000].map(|raw| local.corrected(raw)),
            [2510, 490, 4530]
        );
        assert_eq!(
            [1050, 1150].map(|raw| local.corrected(raw)),
            [1550, 1652],
            "halves round to even"
        );
    }

    #[test]
    fn a_clock_may_begin_to_drift_later() {
        let local = clock(&[(1000, 500), (2000, 500), (3000, 520)], 100);
        assert_eq!(
            [0, 1999, 2000, 2500].map(|raw| local.corrected(raw)),
            [400, 2399, 2400, 2910]
        );
    }

    #[test]
    fn one_offset_is_ignored_and_large_times_stay_exact() {
        assert_eq!(clock(&[(5, 900)], 1 << 60).corrected((1 << 60) + 1), 1);
    }
}
