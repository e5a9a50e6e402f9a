//! The records of sends and receives.

use super::matching::Posting;
use super::pending::{AwaitsLeave, Finished, Started};
use super::recorder::Recorder;
use crate::formats::otf2::fields::Fields;
use crate::formats::otf2::local::IdKind;
use crate::formats::otf2::records::id;
use crate::model::Ticks;
use crate::model::communication::{Channel, CommunicatorId, Received, Sent, ShortSpan};

/// `MPI_PROC_NULL` is −2 in Open MPI and −1 in MPICH. EZTrace records such calls, which send nothing.
const FIRST_NULL_RANK: u32 = (-2_i32).cast_unsigned();

impl Recorder<'_> {
    pub fn record_message(&mut self, now: Ticks, kind: u8, fields: &mut Fields<'_>) -> Option<()> {
        let names_peer = matches!(kind, id::SEND | id::ISEND | id::RECV | id::IRECV);
        if names_peer && fields.clone().c32()? >= FIRST_NULL_RANK {
            if kind == id::IRECV {
                // Its request is complete all the same.
                self.channel(fields);
                let _bytes = fields.c64()?;
                self.finish_request(fields.c64()?, now, Finished::Cancelled);
            }
            return Some(());
        }
        match kind {
            id::SEND | id::ISEND => {
                let channel = self.channel(fields)?;
                let bytes = fields.c64()?;
                let call = if kind == id::ISEND {
                    let position = self.log.sends.len();
                    self.requests
                        .start(fields.c64()?, now, Started::Send { position });
                    self.await_leave(AwaitsLeave::Send { position });
                    Sent::NEVER_COMPLETED
                } else {
                    self.call(now)
                };
                let started = self.call_start(now);
                self.log.sends.push(Sent {
                    time: now,
                    started,
                    starting: ShortSpan::UNKNOWN,
                    context: self.context(),
                    bytes,
                    channel,
                    call,
                });
            }
            id::RECV => {
                let channel = self.channel(fields)?;
                let posting = self.post(now);
                self.receive(now, channel, posting);
            }
            id::IRECV => {
                let channel = self.channel(fields)?;
                let _bytes = fields.c64()?;
                let request = fields.c64()?;
                // This posting stands unless the request has a record of its own.
                let posting = self.post(now);
                let position = self.receive(now, channel, posting);
                self.finish_request(request, now, Finished::Receive { position });
            }
            id::IRECV_REQUEST => {
                let started = Started::Receive {
                    posted: self.call_start(now),
                    length: ShortSpan::UNKNOWN,
                    posting: self.post(now),
                };
                let request = fields.c64()?;
                self.requests.start(request, now, started);
                self.await_leave(AwaitsLeave::Receive { request });
            }
            id::ISEND_COMPLETE => {
                let call = self.call(now);
                self.finish_request(fields.c64()?, now, Finished::Send { call });
            }
            id::REQUEST_CANCELLED => self.finish_request(fields.c64()?, now, Finished::Cancelled),
            id::PROBE..=id::IMRECV => self.record_probed_message(now, kind, fields)?,
            _ => {}
        }
        Some(())
    }

    fn record_probed_message(
        &mut self,
        now: Ticks,
        kind: u8,
        fields: &mut Fields<'_>,
    ) -> Option<()> {
        match kind {
            id::PROBE => {
                let channel = self.channel(fields);
                let message = fields.c64()?;
                // A plain probe takes no message.
                if message != u64::MAX {
                    let posting = self.post(now);
                    self.messages.probed.insert(message, (channel?, posting));
                }
            }
            id::MRECV => {
                let (channel, posting) = self.messages.probed.remove(&fields.c64()?)?;
                self.receive(now, channel, posting);
            }
            id::IMRECV_REQUEST => {
                let (channel, posting) = self.messages.probed.remove(&fields.c64()?)?;
                // Marks the call as one that has a record.
                self.call(now);
                let started = Started::ProbedReceive {
                    posted: self.call_start(now),
                    posting,
                    channel,
                };
                self.requests.start(fields.c64()?, now, started);
            }
            _ => {
                let Started::ProbedReceive {
                    posted,
                    posting,
                    channel,
                } = self.requests.take(fields.c64()?)?
                else {
                    return None;
                };
                let position = self.receive(now, channel, posting);
                self.log.receives.at_mut(position).posted = posted;
            }
        }
        Some(())
    }

    /// Reads a rank, a communicator and a tag, and gives their position among the row's channels.
    #[inline(always)]
    fn channel(&mut self, fields: &mut Fields<'_>) -> Option<u32> {
        let rank = fields.c32()?;
        let communicator = self.global(IdKind::Communicator, fields)?;
        let tag = fields.c32()?;
        let key = u128::from(communicator) << 64 | u128::from(rank) << 32 | u128::from(tag);
        if let Some(&mut known) = self.messages.channels.get_mut(key) {
            return known;
        }
        let position = self.peer(communicator, rank).map(|peer| {
            self.log.channels.push(Channel {
                peer,
                communicator: CommunicatorId(communicator),
                tag,
            });
            self.log.channels.len() as u32 - 1
        });
        self.messages.channels.insert(key, position);
        position
    }

    fn post(&mut self, time: Ticks) -> Posting {
        self.messages.posting_count = self.messages.posting_count.wrapping_add(1);
        Posting {
            time,
            number: self.messages.posting_count,
        }
    }

    /// Logs a completed receive and returns its position.
    fn receive(&mut self, time: Ticks, channel: u32, posting: Posting) -> usize {
        let posted = self.call_start(time);
        let call = self.call(time);
        self.log.receives.push(Received {
            time,
            posted,
            posting: ShortSpan::UNKNOWN,
            channel,
            call,
        });
        self.receive_order.postings.push(posting);
        self.log.receives.len() - 1
    }
}
