//! What the calls that complete messages need from the other ends.

use super::hints::Hints;
use crate::analysis::waits::Blocking;
use crate::model::communication::{Call, Communication, Partner, Pattern, RowLog, ShortSpan};
use crate::model::{Packable, Ticks, TraceRowId, Tree};

/// A call cannot return before another row has entered the call that starts the other end of a message.
#[derive(Clone, Copy)]
pub struct MessageNeed {
    /// Its position among the calls of the row that needs.
    pub call: u32,
    /// Or else for a late receiver.
    pub is_for_sender: bool,
    pub row: TraceRowId,
    pub time: Ticks,
    /// When the other call returns.
    pub leave: Ticks,
    /// `time` is the start of a send.
    pub is_at_send: bool,
}

impl MessageNeed {
    pub fn pattern(&self) -> Pattern {
        if self.is_for_sender {
            Pattern::LateSender
        } else {
            Pattern::LateReceiver
        }
    }
}

impl Packable for MessageNeed {
    type Fields = [i64; 6];

    #[inline(always)]
    fn to_fields(self) -> [i64; 6] {
        [
            self.call.into(),
            self.is_for_sender.into(),
            self.row.0.into(),
            self.time,
            self.leave.wrapping_sub(self.time),
            self.is_at_send.into(),
        ]
    }

    #[inline(always)]
    fn from_fields([call, is_for_sender, row, time, until_leave, is_at_send]: [i64; 6]) -> Self {
        Self {
            call: call as u32,
            is_for_sender: is_for_sender != 0,
            row: TraceRowId(row as u32),
            time,
            leave: time.wrapping_add(until_leave),
            is_at_send: is_at_send != 0,
        }
    }
}

pub struct MessageNeeds<'a> {
    pub communication: &'a Communication,
    pub tree: &'a Tree,
    /// By function.
    pub blocking: Vec<Blocking>,
}

impl MessageNeeds<'_> {
    /// By call.
    pub fn of(&self, row: TraceRowId) -> Vec<MessageNeed> {
        let mut needs = self.of_receives(row);
        needs.sort_by_key(|need| need.call);
        let of_sends = self.of_sends(row, &needs);
        if !of_sends.is_empty() {
            needs.extend(of_sends);
            needs.sort_by_key(|need| need.call);
        }
        // A row has passed its own earlier calls anyway.
        needs.retain(|need| need.row != row);
        needs
    }

    fn blocking(&self, call: Call) -> Blocking {
        self.blocking[self.tree.site(call.context).function.index()]
    }

    fn of_receives(&self, row: TraceRowId) -> Vec<MessageNeed> {
        let log = self.communication.row(row);
        let mut needs = Vec::with_capacity(log.receives.len());
        self.communication
            .for_each_matched_receive(row, |receive, sender, send| {
                let call = log.calls.at(receive.call as usize);
                if self.blocking(call) == Blocking::Never {
                    return;
                }
                let other = self.communication.row(sender);

                needs.push(MessageNeed {
                    call: receive.call,
                    is_for_sender: true,
                    row: sender,
                    // On clocks that were not repaired, the send can start after the receive has ended.
                    time: send.started.min(call.leave),
                    leave: leave(other, send.started, send.starting, send.call),
                    is_at_send: send.started <= call.leave,
                });
            });
        needs
    }

    fn of_sends(&self, row: TraceRowId, of_receives: &[MessageNeed]) -> Vec<MessageNeed> {
        let log = self.communication.row(row);
        let mut hints = Hints::default();
        let mut has_late_sender = |position: u32, call: Call| {
            let first = hints.partition_point(0, of_receives, |need| need.call < position);
            let mut own = of_receives[first..]
                .iter()
                .take_while(|need| need.call == position);
            own.any(|need| need.time > call.enter)
        };
        let mut need_of = |(send, position): (Partner, u32)| {
            let (sender, at) = send.get()?;
            let call = log.calls.at(position as usize);
            let (receiver, receive) = self.communication.matching_receive(sender, at)?;
            let other = self.communication.row(receiver);
            // A send that returned first was buffered. One whose receive was early tells nothing, unless it is
            // known to be synchronous.
            let waits = receive.posted > call.enter;
            let is_need = match self.blocking(call) {
                Blocking::Synchronous => true,
                Blocking::ForOneMessage => waits,
                Blocking::ForSeveralMessages => waits && !has_late_sender(position, call),
                Blocking::Never | Blocking::ForReceives => false,
            };
            if !is_need || receive.posted >= call.leave {
                return None;
            }
            Some(MessageNeed {
                call: position,
                is_for_sender: false,
                row: receiver,
                time: receive.posted,
                leave: leave(other, receive.posted, receive.posting, receive.call),
                is_at_send: false,
            })
        };
        let mut needs = Vec::new();
        for completed in self.communication.completed_sends(row) {
            if let Some(need) = need_of(completed) {
                needs.push(need);
            }
        }
        needs
    }
}

/// When the call returns that starts one end of a message at `enter`. A blocking one also completes it.
fn leave(log: &RowLog, enter: Ticks, length: ShortSpan, completing_call: u32) -> Ticks {
    let of_completion = || {
        log.calls
            .get(completing_call as usize)
            .map_or(Ticks::MAX, |call| call.leave)
    };
    length.after(enter).unwrap_or_else(of_completion)
}
