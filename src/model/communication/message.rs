//! Point-to-point messages. Each end stays in its row's log, which keeps millions of them small.

use std::ops::Range;

use super::{Communication, CommunicatorId, Thinned, positions_in, thin};
use crate::model::{Ticks, TraceRowId};

/// A message with both its ends, or with the one that was recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    pub const UNMATCHED: Self = Self { row: TraceRowId(u32::MAX), position: 0 };

    pub fn new(row: TraceRowId, position: usize) -> Self {
        Self { row, position: position as u32 }
    }

    #[inline]
    pub fn get(self) -> Option<(TraceRowId, usize)> {
        (self != Self::UNMATCHED).then_some((self.row, self.position as usize))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sent {
    pub time: Ticks,
    /// When the call that started the send was entered.
    pub started: Ticks,
    pub bytes: u64,
    /// Position among the row's channels.
    pub channel: u32,
    /// Position among the row's calls of the one that completed the send.
    pub call: u32,
    pub partner: Partner,
}

#[derive(Clone, Copy, Debug)]
pub struct Received {
    pub time: Ticks,
    /// When the call that posted the receive was entered.
    pub posted: Ticks,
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

impl Communication {
    pub fn sent_message(&self, sender: TraceRowId, position: usize) -> Message {
        let log = self.row(sender);
        let send = &log.sends[position];
        let Channel { peer, communicator, tag } = log.channels[send.channel as usize];
        let partner = send.partner.get();
        Message {
            sender,
            receiver: partner.map_or(peer, |(row, _)| row),
            sent: Some(send.time),
            received: partner.map(|(row, position)| self.row(row).receives[position].time),
            bytes: Some(send.bytes),
            communicator,
            tag,
        }
    }

    pub fn received_message(&self, receiver: TraceRowId, position: usize) -> Message {
        let log = self.row(receiver);
        let receive = &log.receives[position];
        if let Some((sender, position)) = receive.partner.get() {
            return self.sent_message(sender, position);
        }
        let Channel { peer: sender, communicator, tag } = log.channels[receive.channel as usize];
        Message { sender, receiver, sent: None, received: Some(receive.time), bytes: None, communicator, tag }
    }

    /// The messages in the window that one of the rows sends or receives.
    pub fn messages(&self, window: Range<Ticks>, rows: &[TraceRowId], limit: usize) -> Thinned<Message> {
        let overlaps = |message: &Message| message.span().start <= window.end && message.span().end >= window.start;
        let arrival = |send: &Sent| send.partner.get().map_or(send.time, |(row, at)| self.row(row).receives[at].time);
        let sends: Vec<Range<usize>> = rows
            .iter()
            .map(|&row| positions_in(&self.row(row).sends, &window, |send| send.time..arrival(send)))
            .collect();
        let receives = rows.iter().map(|&row| positions_in(&self.row(row).receives, &window, |at| at.time..at.time));
        let is_among_sends = |(row, position): (TraceRowId, usize)| {
            rows.binary_search(&row).is_ok_and(|at| sends[at].contains(&position))
        };
        let lists: Vec<Range<usize>> = sends.iter().cloned().chain(receives).collect();
        // Most messages are in two lists and are taken from one.
        let mut found = thin(&lists, limit.saturating_mul(2), |list, position| match list.checked_sub(rows.len()) {
            None => Some(self.sent_message(rows[list], position)).filter(overlaps),
            Some(at) => {
                let is_new = !self.row(rows[at]).receives[position].partner.get().is_some_and(is_among_sends);
                is_new.then(|| self.received_message(rows[at], position))
            }
        });
        let candidates = std::slice::from_ref(&(0..found.items.len())).to_vec();
        found.items = thin(&candidates, limit, |_, position| Some(found.items[position])).items;
        found
    }
}
