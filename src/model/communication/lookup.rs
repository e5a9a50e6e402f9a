//! Finds messages, collectives and accesses: those in a window of time, and the one that a wait is for.

use std::ops::Range;

use super::collective::Collective;
use super::log::Communication;
use super::message::{Channel, Message};
use super::pattern::{Family, Pattern};
use super::rma::{Epoch, RmaAccess};
use super::thinning::{Thinned, positions_among, positions_in, sample, thin};
use super::wait::Wait;
use crate::model::{Ticks, TraceRowId};

impl Communication {
    pub fn sent_message(&self, sender: TraceRowId, position: usize) -> Message {
        let log = self.row(sender);
        let send = log.sends.at(position);
        let Channel {
            peer,
            communicator,
            tag,
        } = log.channels[send.channel as usize];
        let partner = self.matching_receive(sender, position);
        Message {
            sender,
            receiver: partner.map_or(peer, |(row, _)| row),
            sent: Some(send.time),
            received: partner.map(|(_, receive)| receive.time),
            bytes: Some(send.bytes),
            communicator,
            tag,
        }
    }

    pub fn received_message(&self, receiver: TraceRowId, position: usize) -> Message {
        let log = self.row(receiver);
        let receive = log.receives.at(position);
        if let Some((sender, position)) = log.receive_partners.at(position).get() {
            return self.sent_message(sender, position);
        }
        let Channel {
            peer: sender,
            communicator,
            tag,
        } = log.channels[receive.channel as usize];
        Message {
            sender,
            receiver,
            sent: None,
            received: Some(receive.time),
            bytes: None,
            communicator,
            tag,
        }
    }

    /// The messages in the window that one of the rows sends or receives.
    pub fn messages(
        &self,
        window: Range<Ticks>,
        rows: &[TraceRowId],
        limit: usize,
    ) -> Thinned<Message> {
        let overlaps = |message: &Message| {
            message.span().start <= window.end && message.span().end >= window.start
        };
        let sends_of = |&row: &TraceRowId| {
            let sends = &self.row(row).sends;
            positions_among(sends.len(), &window, |position| {
                let sent = sends.at(position).time;
                let partner = self.matching_receive(row, position);
                sent..partner.map_or(sent, |(_, receive)| receive.time)
            })
        };
        let receives_of = |&row: &TraceRowId| {
            let receives = &self.row(row).receives;
            positions_among(receives.len(), &window, |position| {
                let received = receives.at(position).time;
                received..received
            })
        };
        let sends: Vec<Range<usize>> = rows.iter().map(sends_of).collect();
        let receives = rows.iter().map(receives_of);
        let is_among_sends = |(row, position): (TraceRowId, usize)| {
            rows.binary_search(&row)
                .is_ok_and(|at| sends[at].contains(&position))
        };
        let lists: Vec<Range<usize>> = sends.iter().cloned().chain(receives).collect();
        // Most messages are in two lists and are taken from one.
        let mut found = thin(&lists, limit.saturating_mul(2), |list, position| match list
            .checked_sub(rows.len())
        {
            None => Some(self.sent_message(rows[list], position)).filter(overlaps),
            Some(at) => {
                let is_new = !self
                    .row(rows[at])
                    .receive_partners
                    .at(position)
                    .get()
                    .is_some_and(is_among_sends);
                if is_new {
                    Some(self.received_message(rows[at], position))
                } else {
                    None
                }
            }
        });
        let candidates = std::slice::from_ref(&(0..found.items.len())).to_vec();
        found.items = thin(&candidates, limit, |_, position| {
            Some(found.items[position])
        })
        .items;
        found
    }

    /// The positions of the collectives in the window that have a member among the rows.
    pub fn collectives_in(
        &self,
        window: Range<Ticks>,
        rows: &[TraceRowId],
        limit: usize,
    ) -> Thinned<usize> {
        let positions = self.collectives.positions_in(&window);
        let pick = |_, position: usize| {
            let is_shown = self
                .collectives
                .members(position)
                .any(|member| rows.binary_search(&member.row).is_ok());
            if is_shown && self.collectives.span(position).end >= window.start {
                Some(position)
            } else {
                None
            }
        };
        // Each pick walks the members.
        if self.rows.len() <= 64 {
            thin(&[positions], limit, pick)
        } else {
            sample(&[positions], limit, pick)
        }
    }

    /// The accesses in the window whose origin or target is among the rows.
    pub fn accesses(
        &self,
        window: Range<Ticks>,
        rows: &[TraceRowId],
        limit: usize,
    ) -> Thinned<RmaAccess> {
        let lists: Vec<_> = self
            .rows
            .iter()
            .map(|log| positions_in(&log.accesses, &window, RmaAccess::span))
            .collect();
        thin(&lists, limit, |origin, position| {
            let access = self.rows[origin].accesses[position];
            let is_shown = [access.origin, access.target]
                .iter()
                .any(|row| rows.binary_search(row).is_ok());
            if is_shown && access.span().end >= window.start {
                Some(access)
            } else {
                None
            }
        })
    }

    /// The epochs of the rows in the window, each with its position in its row.
    pub fn epochs(
        &self,
        window: Range<Ticks>,
        rows: &[TraceRowId],
        limit: usize,
    ) -> Thinned<(usize, &Epoch)> {
        let of_row =
            |&row| positions_in(&self.row(row).epochs, &window, |epoch| epoch.span.clone());
        thin(
            &rows.iter().map(of_row).collect::<Vec<_>>(),
            limit,
            |list, position| {
                let epoch = &self.row(rows[list]).epochs[position];
                if epoch.span.end >= window.start {
                    Some((position, epoch))
                } else {
                    None
                }
            },
        )
    }
}

impl Wait {
    /// The message that it waits for.
    pub fn message(&self, communication: &Communication) -> Option<Message> {
        if self.pattern.family() != Family::Messages {
            return None;
        }
        let log = communication.row(self.row);
        let position = self.subject as usize;
        match self.pattern {
            Pattern::LateReceiver if position < log.sends.len() => {
                Some(communication.sent_message(self.row, position))
            }
            Pattern::LateReceiver => None,
            _ if position < log.receives.len() => {
                Some(communication.received_message(self.row, position))
            }
            _ => None,
        }
    }

    /// The collective that it waits in.
    pub fn collective(&self, communication: &Communication) -> Option<Collective> {
        if self.pattern.family() == Family::Messages {
            return None;
        }
        communication.collectives.get(self.subject as usize)
    }
}
