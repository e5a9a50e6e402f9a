//! Pairs the k-th send with the k-th receive of the same communicator, processes and tag. As in MPI, each side
//! counts in the order of posting.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::model::communication::{CommunicatorId, Partner, RowLog};
use crate::model::{Ticks, TraceRowId};

/// The time of the record that posted a receive, and its number among its row's such records.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting {
    pub time: Ticks,
    pub number: u32,
}

/// What matching needs to know of a row beyond its log.
#[derive(Default)]
pub struct ReceiveOrder {
    /// For each receive of the log. Empty where the order of the log is all that matters.
    pub postings: Vec<Posting>,
    /// When the row first entered a call that takes a message without a record of it.
    pub first_unrecorded: Option<Ticks>,
}

impl ReceiveOrder {
    /// Whether the receives of each channel completed in the order in which they were posted.
    pub fn follows_log(&self, log: &RowLog) -> bool {
        let mut latest = vec![0; log.channels.len()];
        for (receive, posting) in log.receives.iter().zip(&self.postings) {
            let previous = std::mem::replace(&mut latest[receive.channel as usize], posting.number);
            if previous > posting.number {
                return false;
            }
        }
        true
    }

    fn posting(&self, log: &RowLog, position: usize) -> Posting {
        match self.postings.get(position) {
            Some(&posting) => posting,
            None => Posting {
                time: log.receives[position].time,
                number: position as u32,
            },
        }
    }
}

/// What a send and a receive must have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Envelope {
    sending_process: u32,
    receiving_process: u32,
    communicator: CommunicatorId,
    tag: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Direction {
    Send,
    Receive,
}

/// The sends or the receives of one channel of one row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Queue<'a> {
    envelope: Envelope,
    direction: Direction,
    row: TraceRowId,
    positions: &'a [u32],
}

/// The positions of a row's sends or receives, grouped by channel.
struct ByChannel {
    starts: Vec<u32>,
    positions: Vec<u32>,
}

impl ByChannel {
    /// A counting sort.
    fn new(channel_count: usize, channels: impl Iterator<Item = u32> + Clone) -> Self {
        let mut starts = vec![0u32; channel_count + 2];
        for channel in channels.clone() {
            starts[channel as usize + 2] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut positions = vec![0; starts[channel_count + 1] as usize];
        for (channel, position) in channels.zip(0..) {
            let next = &mut starts[channel as usize + 1];
            positions[*next as usize] = position;
            *next += 1;
        }
        Self { starts, positions }
    }

    fn of(&self, channel: usize) -> &[u32] {
        &self.positions[self.starts[channel] as usize..self.starts[channel + 1] as usize]
    }
}

struct RowChannels {
    sends: ByChannel,
    receives: ByChannel,
}

impl RowChannels {
    fn new(log: &RowLog) -> Self {
        Self {
            sends: ByChannel::new(
                log.channels.len(),
                log.sends.iter().map(|send| send.channel),
            ),
            receives: ByChannel::new(
                log.channels.len(),
                log.receives.iter().map(|receive| receive.channel),
            ),
        }
    }
}

/// `orders` has an entry for each row.
pub fn match_messages(rows: &mut [RowLog], orders: &[ReceiveOrder]) {
    let channels: Vec<RowChannels> = rows.par_iter().map(RowChannels::new).collect();
    let mut queues = queues(rows, &channels);
    queues.par_sort_unstable();
    let first_unrecorded = first_unrecorded_by_process(rows, orders);
    let mut sends: Vec<(TraceRowId, usize)> = Vec::new();
    let mut receives: Vec<(TraceRowId, usize)> = Vec::new();
    for same_envelope in queues.chunk_by(|a, b| a.envelope == b.envelope) {
        sends.clear();
        receives.clear();
        for queue in same_envelope {
            let side = if queue.direction == Direction::Send {
                &mut sends
            } else {
                &mut receives
            };
            side.extend(
                queue
                    .positions
                    .iter()
                    .map(|&position| (queue.row, position as usize)),
            );
        }

        let posting =
            |&(row, at): &(TraceRowId, usize)| orders[row.index()].posting(&rows[row.index()], at);
        let is_shared_by_threads = same_envelope.len() > 2;
        if is_shared_by_threads {
            sends.sort_by_key(|&(row, at)| rows[row.index()].sends[at].time);
        }
        if is_shared_by_threads
            || same_envelope
                .iter()
                .any(|queue| !orders[queue.row.index()].postings.is_empty())
        {
            receives.sort_by_key(posting);
        }
        // A call without a record may have taken one of these sends, which would shift every later match.
        if sends.len() > receives.len()
            && let Some(&unrecorded) =
                first_unrecorded.get(&same_envelope[0].envelope.receiving_process)
        {
            // A record can have the same time as the call after it, so the start of its own call breaks the tie.
            let is_earlier = |receive: &&(TraceRowId, usize)| {
                let &(row, at) = *receive;
                posting(receive).time <= unrecorded
                    && rows[row.index()].receives[at].posted < unrecorded
            };
            receives.truncate(receives.iter().take_while(is_earlier).count());
        }

        for (&(sender, send), &(receiver, receive)) in sends.iter().zip(&receives) {
            rows[sender.index()].sends[send].partner = Partner::new(receiver, receive);
            rows[receiver.index()].receives[receive].partner = Partner::new(sender, send);
        }
    }
}

fn first_unrecorded_by_process(rows: &[RowLog], orders: &[ReceiveOrder]) -> FxHashMap<u32, Ticks> {
    let mut by_process = FxHashMap::default();
    for (log, order) in rows.iter().zip(orders) {
        if let Some(time) = order.first_unrecorded {
            let first = by_process.entry(log.process).or_insert(time);
            *first = time.min(*first);
        }
    }
    by_process
}

/// Those that are not empty.
fn queues<'a>(rows: &[RowLog], channels: &'a [RowChannels]) -> Vec<Queue<'a>> {
    let mut queues = Vec::new();
    for (row, (log, of_row)) in rows.iter().zip(channels).enumerate() {
        for (index, channel) in log.channels.iter().enumerate() {
            let peer_process = rows[channel.peer.index()].process;
            let outgoing = Envelope {
                sending_process: log.process,
                receiving_process: peer_process,
                communicator: channel.communicator,
                tag: channel.tag,
            };
            let incoming = Envelope {
                sending_process: peer_process,
                receiving_process: log.process,
                ..outgoing
            };
            for (envelope, direction, positions) in [
                (outgoing, Direction::Send, of_row.sends.of(index)),
                (incoming, Direction::Receive, of_row.receives.of(index)),
            ] {
                if !positions.is_empty() {
                    queues.push(Queue {
                        envelope,
                        direction,
                        row: TraceRowId::new(row),
                        positions,
                    });
                }
            }
        }
    }
    queues
}
