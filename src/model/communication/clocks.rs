//! How the recorded times were changed so that no effect precedes its cause.

use super::wait::Violations;
use crate::cache::size::vec_bytes;
use crate::model::{Ticks, TraceRowId};

/// Every time from `from` on is at least `to`. Both include the row's offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lift {
    pub from: Ticks,
    pub to: Ticks,
}

/// Leads from one row's recorded times to its repaired ones, and keeps their order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RowClock {
    pub offset: Ticks,
    /// Ascending in both their times.
    pub lifts: Vec<Lift>,
}

impl RowClock {
    pub fn is_unchanged(&self) -> bool {
        self.offset == 0 && self.lifts.is_empty()
    }

    #[inline]
    pub fn repaired(&self, recorded: Ticks) -> Ticks {
        let time = recorded.saturating_add(self.offset);
        if self.lifts.is_empty() {
            return time;
        }
        let begun = self.lifts.partition_point(|lift| lift.from <= time);
        match self.lifts[..begun].last() {
            Some(lift) => time.max(lift.to),
            None => time,
        }
    }

    /// For a pass over times that do not fall, from `recorded` on. It spares each the search.
    pub fn ascending_from(&self, recorded: Ticks) -> AscendingClock<'_> {
        let time = recorded.saturating_add(self.offset);
        let begun = self.lifts.partition_point(|lift| lift.from <= time);
        AscendingClock {
            offset: self.offset,
            lifts: &self.lifts[begun.saturating_sub(1)..],
            least: Ticks::MIN,
        }
    }

    /// The latest recorded time that is repaired to `repaired` or less.
    pub fn recorded(&self, repaired: Ticks) -> Ticks {
        let beyond = self.lifts.partition_point(|lift| lift.to <= repaired);
        let time = match self.lifts.get(beyond) {
            Some(lift) => repaired.min(lift.from - 1),
            None => repaired,
        };
        time.saturating_sub(self.offset)
    }

    /// The furthest that a time moves, either way.
    pub fn largest_shift(&self) -> Ticks {
        let shifts = self
            .lifts
            .iter()
            .map(|lift| self.offset + lift.to - lift.from);
        shifts.fold(self.offset.abs(), |largest, shift| largest.max(shift.abs()))
    }
}

#[derive(Clone, Copy)]
pub struct AscendingClock<'a> {
    offset: Ticks,
    /// Those that have not begun.
    lifts: &'a [Lift],
    least: Ticks,
}

impl AscendingClock<'_> {
    #[inline(always)]
    pub fn repaired(&mut self, recorded: Ticks) -> Ticks {
        let time = recorded.saturating_add(self.offset);
        while let [lift, later @ ..] = self.lifts
            && lift.from <= time
        {
            self.least = lift.to;
            self.lifts = later;
        }
        time.max(self.least)
    }
}

/// What was wrong with a trace's clocks, and what was done about it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClockRepair {
    /// One for each row of the trace.
    pub rows: Vec<RowClock>,
    /// As recorded.
    pub violations: Violations,
    /// The furthest that an effect preceded its cause, as recorded.
    pub worst_violation: Ticks,
    /// The same once the offsets were added. The lifts remove that.
    pub worst_after_offsets: Ticks,
}

impl ClockRepair {
    pub fn row(&self, row: TraceRowId) -> &RowClock {
        &self.rows[row.index()]
    }

    pub fn largest_shift(&self) -> Ticks {
        let shifts = self.rows.iter().map(RowClock::largest_shift);
        shifts.max().unwrap_or(0)
    }

    pub fn heap_bytes(&self) -> usize {
        let lifts: usize = self.rows.iter().map(|row| vec_bytes(&row.lifts)).sum();
        vec_bytes(&self.rows) + lifts
    }
}
