//! Sends and receives, and the requests that tie their starts to their completions.

use rustc_hash::FxHashMap;

use super::recorder::Recorder;
use crate::formats::otf2::fields::Fields;
use crate::formats::otf2::local::IdKind;
use crate::formats::otf2::records::id;
use crate::model::Ticks;
use crate::model::communication::{Channel, CommunicatorId, Partner, Received, Sent, Series};

/// `MPI_PROC_NULL` is −2 in Open MPI and −1 in MPICH. EZTrace records such calls, which send nothing.
const FIRST_NULL_RANK: u32 = (-2_i32).cast_unsigned();

#[derive(Clone, Copy)]
pub enum Started {
    Send { position: usize },
    Receive { posted: Ticks },
    MatchedReceive { posted: Ticks, channel: u32 },
    Collective,
}

#[derive(Clone, Copy)]
pub enum Finished {
    Send { call: u32 },
    Receive { position: usize },
    Collective { series: Series, position: usize },
    Cancelled,
}

#[derive(Default)]
pub struct Requests {
    /// By the communicator, rank and tag as the events give them.
    channels: FxHashMap<(u32, u32, u32), Option<u32>>,
    /// The channel of each message that a matching probe has taken.
    probed: FxHashMap<u64, u32>,
    open: FxHashMap<u64, (Ticks, Started)>,
    /// Requests that another thread of the process may have finished, or started.
    unfinished: Vec<(u64, (Ticks, Started))>,
    unstarted: Vec<(u64, Ticks, Finished)>,
    cancelled_sends: Vec<usize>,
}

impl Recorder<'_> {
    pub fn record_message(&mut self, now: Ticks, kind: u8, fields: &mut Fields<'_>) -> Option<()> {
        let names_peer = matches!(kind, id::SEND | id::ISEND | id::RECV | id::IRECV);
        match kind {
            _ if names_peer && fields.clone().c32()? >= FIRST_NULL_RANK => {}
            id::SEND | id::ISEND => {
                let (channel, bytes) = (self.channel(fields)?, fields.c64()?);
                let mut call = Sent::NEVER_COMPLETED;
                if kind == id::ISEND {
                    self.start(fields.c64()?, now, Started::Send { position: self.log.sends.len() });
                } else {
                    call = self.call(now);
                }
                let (started, partner) = (self.call_start(now), Partner::UNMATCHED);
                self.log.sends.push(Sent { time: now, started, bytes, channel, call, partner });
            }
            id::RECV => _ = self.channel(fields).map(|channel| self.receive(now, channel))?,
            id::IRECV => {
                let (channel, _bytes, request) = (self.channel(fields)?, fields.c64()?, fields.c64()?);
                let position = self.receive(now, channel);
                self.finish_request(request, now, Finished::Receive { position });
            }
            id::IRECV_REQUEST => self.start(fields.c64()?, now, Started::Receive { posted: self.call_start(now) }),
            id::ISEND_COMPLETE => {
                let call = self.call(now);
                self.finish_request(fields.c64()?, now, Finished::Send { call });
            }
            id::REQUEST_CANCELLED => self.finish_request(fields.c64()?, now, Finished::Cancelled),
            id::PROBE..=id::IMRECV => self.record_matched_probe(now, kind, fields)?,
            _ => {}
        }
        Some(())
    }

    fn record_matched_probe(&mut self, now: Ticks, kind: u8, fields: &mut Fields<'_>) -> Option<()> {
        if kind == id::PROBE {
            let (channel, message) = (self.channel(fields), fields.c64()?);
            if message != u64::MAX {
                self.requests.probed.insert(message, channel?);
            }
        } else if kind == id::IMRECV {
            let (_, started) = self.requests.open.remove(&fields.c64()?)?;
            let Started::MatchedReceive { posted, channel } = started else { return None };
            let position = self.receive(now, channel);
            self.log.receives[position].posted = posted;
        } else {
            let channel = self.requests.probed.remove(&fields.c64()?)?;
            match kind {
                id::IMRECV_REQUEST => {
                    self.start(fields.c64()?, now, Started::MatchedReceive { posted: self.call_start(now), channel })
                }
                id::MRECV => _ = self.receive(now, channel),
                _ => {}
            }
        }
        Some(())
    }

    #[inline(always)]
    fn channel(&mut self, fields: &mut Fields<'_>) -> Option<u32> {
        let (rank, communicator, tag) = (fields.c32()?, self.global(IdKind::Communicator, fields)?, fields.c32()?);
        if let Some(&known) = self.requests.channels.get(&(communicator, rank, tag)) {
            return known;
        }
        let position = self.peer(communicator, rank).map(|peer| {
            self.log.channels.push(Channel { peer, communicator: CommunicatorId(communicator), tag });
            self.log.channels.len() as u32 - 1
        });
        self.requests.channels.insert((communicator, rank, tag), position);
        position
    }

    fn receive(&mut self, time: Ticks, channel: u32) -> usize {
        let (posted, call) = (self.call_start(time), self.call(time));
        self.log.receives.push(Received { time, posted, channel, call, partner: Partner::UNMATCHED });
        self.log.receives.len() - 1
    }

    pub fn start(&mut self, request: u64, now: Ticks, started: Started) {
        if let Some(earlier) = self.requests.open.insert(request, (now, started)) {
            self.requests.unfinished.push((request, earlier));
        }
    }

    pub fn finish_request(&mut self, request: u64, now: Ticks, finished: Finished) {
        match (self.requests.open.remove(&request), finished) {
            (Some((_, Started::Send { position })), Finished::Send { call }) => self.log.sends[position].call = call,
            (Some((_, Started::Send { position })), Finished::Cancelled) => {
                self.requests.cancelled_sends.push(position)
            }
            (Some((time, started)), _) => self.backdate(time, started, finished),
            (None, _) => self.requests.unstarted.push((request, now, finished)),
        }
    }

    /// Gives a receive or a collective the time of its request.
    fn backdate(&mut self, time: Ticks, started: Started, finished: Finished) {
        match (started, finished) {
            (Started::Receive { posted }, Finished::Receive { position }) => {
                self.log.receives[position].posted = posted
            }
            (Started::Collective, Finished::Collective { series, position }) => {
                self.parts.entry(series).and_modify(|parts| parts[position].member.start = time);
            }
            _ => {}
        }
    }
}

/// Joins the requests that one thread of a process started and another finished, then drops the
/// cancelled sends.
pub fn settle_requests(threads: &mut [Recorder<'_>]) {
    let mut starts = Vec::new();
    for (thread, recorder) in threads.iter_mut().enumerate() {
        let open = recorder.requests.unfinished.drain(..).chain(recorder.requests.open.drain());
        starts.extend(open.map(|(request, (time, started))| ((request, time), thread, started)));
    }
    starts.sort_by_key(|&(key, thread, _)| (key, thread));
    let mut adopted = Vec::new();
    for finisher in 0..threads.len() {
        for (request, now, finished) in std::mem::take(&mut threads[finisher].requests.unstarted) {
            let latest = starts[..starts.partition_point(|&(key, ..)| key <= (request, now))].last();
            let Some(&((_, time), starter, started)) = latest.filter(|((id, _), ..)| *id == request) else { continue };
            match (started, finished) {
                (Started::Send { position }, Finished::Send { call }) => {
                    adopted.push((finisher, call, starter, position))
                }
                (Started::Send { position }, Finished::Cancelled) => {
                    threads[starter].requests.cancelled_sends.push(position)
                }
                _ => threads[finisher].backdate(time, started, finished),
            }
        }
    }
    threads.iter_mut().for_each(drop_cancelled_sends);
    for (finisher, call, starter, position) in adopted {
        if let Err(dropped_before) = threads[starter].requests.cancelled_sends.binary_search(&position) {
            let send = Partner::new(threads[starter].row(), position - dropped_before);
            threads[finisher].log.sends_of_others.push((send, call));
        }
    }
}

fn drop_cancelled_sends(recorder: &mut Recorder<'_>) {
    let cancelled = &mut recorder.requests.cancelled_sends;
    cancelled.sort_unstable();
    cancelled.dedup();
    if !cancelled.is_empty() {
        let mut positions = 0..;
        recorder.log.sends.retain(|_| positions.next().is_some_and(|at| cancelled.binary_search(&at).is_err()));
    }
}
