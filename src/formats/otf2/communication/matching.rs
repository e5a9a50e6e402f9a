//! Pairs the k-th send with the k-th receive of the same communicator, processes and tag. As in MPI, each side
//! counts in the order of posting.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::model::communication::{CommunicatorId, Partner, RowLog};
use crate::model::{Packable, PackedList, Ticks, TraceRowId};
use crate::parallel;

/// The time of the record that posted a receive, and its number among its row's such records.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting {
    pub time: Ticks,
    pub number: u32,
}

impl Packable for Posting {
    type Fields = [i64; 2];

    #[inline(always)]
    fn to_fields(self) -> [i64; 2] {
        [self.time, self.number.into()]
    }

    #[inline(always)]
    fn from_fields([time, number]: [i64; 2]) -> Self {
        Self {
            time,
            number: number as u32,
        }
    }
}

/// What matching needs to know of a row beyond its log.
#[derive(Default)]
pub struct ReceiveOrder {
    /// For each receive of the log. Empty where the order of the log is all that matters.
    pub postings: PackedList<Posting>,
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
            Some(posting) => posting,
            None => Posting {
                time: log.receives.at(position).time,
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

/// The sends or the receives of one envelope, in the order in which they are matched.
enum Side<'a> {
    /// The usual case, which takes no memory of its own.
    InOrderOfLog(&'a Queue<'a>),
    Sorted(Vec<End>),
}

/// A row, and a position among its sends or receives.
type End = (TraceRowId, usize);

impl Side<'_> {
    fn sorted<Key: Ord>(queues: &[Queue<'_>], key: impl Fn(End) -> Key) -> Self {
        let mut ends: Vec<End> = Vec::new();
        for queue in queues {
            ends.extend(queue.positions.iter().map(|&at| (queue.row, at as usize)));
        }
        ends.sort_by_key(|&end| key(end));
        Self::Sorted(ends)
    }

    fn len(&self) -> usize {
        match self {
            Self::InOrderOfLog(queue) => queue.positions.len(),
            Self::Sorted(ends) => ends.len(),
        }
    }

    #[inline(always)]
    fn at(&self, nth: usize) -> End {
        match self {
            Self::InOrderOfLog(queue) => (queue.row, queue.positions[nth] as usize),
            Self::Sorted(ends) => ends[nth],
        }
    }
}

/// The first `count` sends of one envelope go with as many of its receives.
struct Matches<'a> {
    queues: &'a [Queue<'a>],
    sends: Side<'a>,
    receives: Side<'a>,
    count: usize,
}

struct Matcher<'a> {
    rows: &'a [RowLog],
    orders: &'a [ReceiveOrder],
    /// By process.
    first_unrecorded: FxHashMap<u32, Ticks>,
}

impl Matcher<'_> {
    /// `queues` are those of one envelope.
    fn matches<'a>(&self, queues: &'a [Queue<'a>]) -> Matches<'a> {
        let Self { rows, orders, .. } = *self;
        let posting = |(row, at): End| orders[row.index()].posting(&rows[row.index()], at);
        let first_receive = queues.partition_point(|queue| queue.direction == Direction::Send);
        let sends = match &queues[..first_receive] {
            [only] => Side::InOrderOfLog(only),
            several => Side::sorted(several, |(row, at)| rows[row.index()].sends.at(at).time),
        };
        let is_in_order = |queue: &Queue<'_>| {
            let postings = queue
                .positions
                .iter()
                .map(|&at| posting((queue.row, at as usize)));
            orders[queue.row.index()].postings.is_empty() || postings.is_sorted()
        };
        let receives = match &queues[first_receive..] {
            [only] if is_in_order(only) => Side::InOrderOfLog(only),
            several => Side::sorted(several, posting),
        };

        let mut count = sends.len().min(receives.len());
        // A call without a record may have taken one of these sends, which would shift every later match.
        if sends.len() > receives.len()
            && let Some(&unrecorded) = self
                .first_unrecorded
                .get(&queues[0].envelope.receiving_process)
        {
            // A record can have the same time as the call after it, so the start of its own call breaks the tie.
            let is_earlier = |&nth: &usize| {
                let (row, at) = receives.at(nth);
                posting((row, at)).time <= unrecorded
                    && rows[row.index()].receives.at(at).posted < unrecorded
            };
            count = (0..count).take_while(is_earlier).count();
        }
        Matches {
            queues,
            sends,
            receives,
            count,
        }
    }
}

/// Those of the row's sends and of its receives, from the matches of each envelope that it uses.
fn partners(
    row: TraceRowId,
    log: &RowLog,
    all: &[&Matches<'_>],
) -> (PackedList<Partner>, PackedList<Partner>) {
    let mut of_sends = vec![Partner::UNMATCHED; log.sends.len()];
    let mut of_receives = vec![Partner::UNMATCHED; log.receives.len()];
    for matches in all {
        for nth in 0..matches.count {
            let (sender, send) = matches.sends.at(nth);
            let (receiver, receive) = matches.receives.at(nth);
            if sender == row {
                of_sends[send] = Partner::new(receiver, receive);
            }
            if receiver == row {
                of_receives[receive] = Partner::new(sender, send);
            }
        }
    }
    (of_sends[..].into(), of_receives[..].into())
}

/// `orders` has an entry for each row.
pub fn match_messages(rows: &mut [RowLog], orders: &[ReceiveOrder]) {
    let channels: Vec<RowChannels> = parallel::map(rows.iter(), RowChannels::new);
    let mut queues = queues(rows, &channels);
    queues.par_sort_unstable();
    let matcher = Matcher {
        rows,
        orders,
        first_unrecorded: first_unrecorded_by_process(rows, orders),
    };
    let envelopes = queues.par_chunk_by(|a, b| a.envelope == b.envelope);
    let all: Vec<Matches<'_>> = envelopes.map(|queues| matcher.matches(queues)).collect();

    let mut by_row = vec![Vec::new(); rows.len()];
    for matches in &all {
        for queue in matches.queues {
            by_row[queue.row.index()].push(matches);
        }
    }
    let of_row = |row: usize| partners(TraceRowId::new(row), &rows[row], &by_row[row]);
    let partners = parallel::map(0..rows.len(), of_row);
    for (log, (of_sends, of_receives)) in rows.iter_mut().zip(partners) {
        log.send_partners = of_sends;
        log.receive_partners = of_receives;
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
