//! Wait states: time that a row spends in a call only because another one is late.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::pattern::Pattern;
use super::thinning::{Thinned, positions_among, thin};
use crate::cache::size::vec_bytes;
use crate::cache::{Cached, Retention};
use crate::model::{ContextId, Packable, PackedList, Ticks, TraceRowId};

/// One wait of one row. There are millions, so it has no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(C, packed)]
pub struct Wait {
    pub pattern: Pattern,
    pub row: TraceRowId,
    /// The call that waits, in the unfiltered tree.
    pub context: ContextId,
    pub start: Ticks,
    /// In most patterns, the moment at which the late row arrives.
    pub end: Ticks,
    /// The waiting row itself where no other is to blame.
    pub late: TraceRowId,
    /// The position of its message in the row's log or of its collective, as the pattern has it.
    pub subject: u32,
}

impl Wait {
    /// No list is so long, so this position finds nothing.
    pub const NO_SUBJECT: u32 = u32::MAX;

    pub fn length(&self) -> Ticks {
        self.end - self.start
    }

    /// The part of it that lies in the range.
    pub fn clipped(&self, range: &Range<Ticks>) -> Option<Self> {
        let start = self.start.max(range.start);
        let end = self.end.min(range.end);
        if start < end {
            Some(Self {
                start,
                end,
                ..*self
            })
        } else {
            None
        }
    }

    /// The row that was late.
    pub fn cause(&self) -> Option<TraceRowId> {
        if { self.late } == { self.row } {
            None
        } else {
            Some(self.late)
        }
    }
}

impl Packable for Wait {
    type Fields = [i64; 7];

    #[inline(always)]
    fn to_fields(self) -> [i64; 7] {
        [
            self.pattern as i64,
            self.row.0.into(),
            self.context.0.into(),
            self.start,
            self.end.wrapping_sub(self.start),
            self.late.0.into(),
            self.subject.cast_signed().into(),
        ]
    }

    #[inline(always)]
    fn from_fields([pattern, row, context, start, length, late, subject]: [i64; 7]) -> Self {
        Self {
            pattern: Pattern::ALL[pattern as usize],
            row: TraceRowId(row as u32),
            context: ContextId(context as u32),
            start,
            end: start.wrapping_add(length),
            late: TraceRowId(late as u32),
            subject: subject as u32,
        }
    }
}

/// Effects that precede their causes on the recorded clocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Violations {
    pub messages: u64,
    pub collectives: u64,
}

/// The waiting that is due to the tracer's flushes and not to the program.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FlushWaits {
    pub count: u64,
    pub ticks: f64,
}

/// Every wait of a trace.
#[derive(Debug, Default)]
pub struct Waits {
    /// By row, then by start. A part of a wait, such as its wrong order, is listed beside the whole.
    pub rows: Vec<PackedList<Wait>>,
    pub violations: Violations,
    pub for_flushes: FlushWaits,
}

impl Waits {
    /// Adds the wait to its row's list, unless its formula gave zero or less.
    pub fn charge(&mut self, wait: Wait) {
        if wait.length() > 0 {
            self.rows[wait.row.index()].push(wait);
        }
    }

    /// The waits of the rows in the window, without their parts, at a cost bounded by `limit`.
    pub fn within(&self, window: Range<Ticks>, rows: &[TraceRowId], limit: usize) -> Thinned<Wait> {
        let of_row = |row: &TraceRowId| {
            let waits = &self.rows[row.index()];
            positions_among(waits.len(), &window, |position| {
                let wait = waits.at(position);
                wait.start..wait.end
            })
        };
        thin(
            &rows.iter().map(of_row).collect::<Vec<_>>(),
            limit,
            |list, position| {
                let wait = self.rows[rows[list].index()].at(position);
                if wait.pattern.parent().is_none() && wait.end >= window.start {
                    Some(wait)
                } else {
                    None
                }
            },
        )
    }
}

impl Cached for Waits {
    fn bytes(&self) -> usize {
        vec_bytes(&self.rows) + self.rows.iter().map(PackedList::heap_bytes).sum::<usize>()
    }

    fn retention(&self) -> Retention {
        Retention::WhileCurrent
    }
}
