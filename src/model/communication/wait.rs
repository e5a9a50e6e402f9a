//! Wait states: time that a row spends in a call only because another one is late.

use std::ops::Range;

use super::{Collective, Communication, Family, Message, Pattern, Thinned, positions_in, thin};
use crate::model::{ContextId, Ticks, TraceRowId};

/// One wait of one row. There are millions, so it has no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    pub const NO_SUBJECT: u32 = u32::MAX;

    pub fn length(&self) -> Ticks {
        self.end - self.start
    }

    /// The part of it that lies in the range.
    pub fn clipped(&self, range: &Range<Ticks>) -> Option<Self> {
        let (start, end) = (self.start.max(range.start), self.end.min(range.end));
        (start < end).then_some(Self { start, end, ..*self })
    }

    /// The row that was late.
    pub fn cause(&self) -> Option<TraceRowId> {
        Some(self.late).filter(|&late| late != { self.row })
    }

    /// The message that it waits for.
    pub fn message(&self, communication: &Communication) -> Option<Message> {
        match (self.pattern, self.pattern.family()) {
            _ if self.subject == Self::NO_SUBJECT => None,
            (Pattern::LateReceiver, _) => Some(communication.sent_message(self.row, self.subject as usize)),
            (_, Family::Messages) => Some(communication.received_message(self.row, self.subject as usize)),
            _ => None,
        }
    }

    /// The collective that it waits in.
    pub fn collective<'a>(&self, communication: &'a Communication) -> Option<&'a Collective> {
        let has_one = self.pattern.family() != Family::Messages && self.subject != Self::NO_SUBJECT;
        has_one.then(|| &communication.collectives.all()[self.subject as usize])
    }
}

/// Effects that precede their causes. Where there are any, the waits are approximate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
    pub rows: Vec<Vec<Wait>>,
    pub violations: Violations,
    pub for_flushes: FlushWaits,
}

impl Waits {
    /// The waits of the rows in the window, without their parts, at a cost bounded by `limit`.
    pub fn within(&self, window: Range<Ticks>, rows: &[TraceRowId], limit: usize) -> Thinned<Wait> {
        let of_row = |row: &TraceRowId| positions_in(&self.rows[row.index()], &window, |wait| wait.start..wait.end);
        thin(&rows.iter().map(of_row).collect::<Vec<_>>(), limit, |list, position| {
            let wait = self.rows[rows[list].index()][position];
            (wait.pattern.parent().is_none() && wait.end >= window.start).then_some(wait)
        })
    }
}
