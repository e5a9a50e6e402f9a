//! Point-to-point messages. Each end stays in its row's log, which keeps millions of them small.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::call::ShortSpan;
use super::ids::CommunicatorId;
use crate::model::{ContextId, Packable, Ticks, TraceRowId};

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
pub struct Sent {
    pub time: Ticks,
    /// When the call that started the send was entered.
    pub started: Ticks,
    /// How long that call took, where the send is non-blocking.
    pub starting: ShortSpan,
    /// Of that call.
    pub context: ContextId,
    pub bytes: u64,
    /// Position among the row's channels.
    pub channel: u32,
    /// Position among the row's calls of the one that completed the send.
    pub call: u32,
}

#[derive(Clone, Copy, Debug)]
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

impl Packable for Partner {
    type Fields = [i64; 2];

    #[inline(always)]
    fn to_fields(self) -> [i64; 2] {
        [self.row.0.cast_signed().into(), self.position.into()]
    }

    #[inline(always)]
    fn from_fields([row, position]: [i64; 2]) -> Self {
        Self {
            row: TraceRowId(row as u32),
            position: position as u32,
        }
    }
}

impl Packable for Sent {
    type Fields = [i64; 7];

    #[inline(always)]
    fn to_fields(self) -> [i64; 7] {
        [
            self.time,
            self.time.wrapping_sub(self.started),
            self.starting.to_field(),
            self.context.0.into(),
            self.bytes.cast_signed(),
            self.channel.into(),
            self.call.cast_signed().into(),
        ]
    }

    #[inline(always)]
    fn from_fields([time, since_start, starting, context, bytes, channel, call]: [i64; 7]) -> Self {
        Self {
            time,
            started: time.wrapping_sub(since_start),
            starting: ShortSpan::from_field(starting),
            context: ContextId(context as u32),
            bytes: bytes.cast_unsigned(),
            channel: channel as u32,
            call: call as u32,
        }
    }
}

impl Packable for Received {
    type Fields = [i64; 5];

    #[inline(always)]
    fn to_fields(self) -> [i64; 5] {
        [
            self.time,
            self.time.wrapping_sub(self.posted),
            self.posting.to_field(),
            self.channel.into(),
            self.call.into(),
        ]
    }

    #[inline(always)]
    fn from_fields([time, since_posted, posting, channel, call]: [i64; 5]) -> Self {
        Self {
            time,
            posted: time.wrapping_sub(since_posted),
            posting: ShortSpan::from_field(posting),
            channel: channel as u32,
            call: call as u32,
        }
    }
}
