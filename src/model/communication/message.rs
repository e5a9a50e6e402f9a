//! Point-to-point messages. Each end stays in its row's log, which keeps millions of them small.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::call::ShortSpan;
use super::ids::CommunicatorId;
use crate::model::{Ticks, TraceRowId};

/// A message with both its ends, or with the one that was recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Message {
    pub sender: TraceRowId,
    pub receiver: TraceRowId,
    /// `None` where no send matches the receive.
    pub sent: Option<Ticks>,
    /// `None` where no receive matches the send. Unsynchronised clocks can put it before `sent`.
    pub received: Option<Ticks>,
    /// Known from the send.
    pub bytes: Option<u64>,
    pub communicator: CommunicatorId,
    pub tag: u32,
}

/// What the messages of one row have in common that are matched in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Channel {
    /// The main thread of the other process.
    pub peer: TraceRowId,
    pub communicator: CommunicatorId,
    pub tag: u32,
}

/// Where the other end of a message is logged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Partner {
    row: TraceRowId,
    position: u32,
}

impl Partner {
    pub const UNMATCHED: Self = Self {
        row: TraceRowId(u32::MAX),
        position: 0,
    };

    pub fn new(row: TraceRowId, position: usize) -> Self {
        Self {
            row,
            position: position as u32,
        }
    }

    #[inline]
    pub fn get(self) -> Option<(TraceRowId, usize)> {
        if self == Self::UNMATCHED {
            None
        } else {
            Some((self.row, self.position as usize))
        }
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub struct Sent {
    pub time: Ticks,
    /// When the call that started the send was entered.
    pub started: Ticks,
    /// How long that call took, where the send is non-blocking.
    pub starting: ShortSpan,
    pub bytes: u64,
    /// Position among the row's channels.
    pub channel: u32,
    /// Position among the row's calls of the one that completed the send.
    pub call: u32,
    pub partner: Partner,
}

#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub struct Received {
    pub time: Ticks,
    /// When the call that posted the receive was entered.
    pub posted: Ticks,
    /// How long that call took, where the receive is non-blocking.
    pub posting: ShortSpan,
    /// Position among the row's channels.
    pub channel: u32,
    /// Position among the row's calls of the one that completed the receive.
    pub call: u32,
    pub partner: Partner,
}

impl Sent {
    /// In place of a call: the row did not record the completion.
    pub const NEVER_COMPLETED: u32 = u32::MAX;
}

impl Message {
    /// From its earlier to its later recorded moment.
    pub fn span(&self) -> Range<Ticks> {
        let moments = || self.sent.into_iter().chain(self.received);
        moments().min().unwrap_or(0)..moments().max().unwrap_or(0)
    }
}
