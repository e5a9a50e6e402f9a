//! Pairs the k-th send with the k-th receive of the same communicator, processes and tag.

use rayon::prelude::*;

use crate::model::TraceRowId;
use crate::model::communication::{CommunicatorId, Partner, RowLog};

/// The sends or the receives of one channel of one row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Lane {
    /// The sending process, the receiving one, the communicator and the tag.
    key: (u32, u32, CommunicatorId, u32),
    receives: bool,
    row: TraceRowId,
    channel: u32,
}

/// The positions of a row's sends or receives, grouped by channel.
struct ByChannel {
    starts: Vec<u32>,
    positions: Vec<u32>,
}

impl ByChannel {
    fn new(channel_count: usize, channels: impl Iterator<Item = u32> + Clone) -> Self {
        let mut starts = vec![0u32; channel_count + 2];
        channels.clone().for_each(|channel| starts[channel as usize + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut positions = vec![0; starts[channel_count + 1] as usize];
        for (channel, position) in channels.zip(0..) {
            let next = &mut starts[channel as usize + 1];
            positions[*next as usize] = position;
            *next += 1;
        }
        Self { starts, positions }
    }

    fn of(&self, channel: u32) -> &[u32] {
        &self.positions[self.starts[channel as usize] as usize..self.starts[channel as usize + 1] as usize]
    }
}

pub fn match_messages(rows: &mut [RowLog]) {
    let group = |log: &RowLog| {
        let sends = ByChannel::new(log.channels.len(), log.sends.iter().map(|send| send.channel));
        [sends, ByChannel::new(log.channels.len(), log.receives.iter().map(|receive| receive.channel))]
    };
    let groups: Vec<[ByChannel; 2]> = rows.par_iter().map(group).collect();
    let mut lanes = lanes(rows, &groups);
    lanes.par_sort_unstable();
    let mut sides: [Vec<(TraceRowId, usize)>; 2] = Default::default();
    for same_key in lanes.chunk_by(|a, b| a.key == b.key) {
        sides.iter_mut().for_each(Vec::clear);
        for lane in same_key {
            let side = usize::from(lane.receives);
            sides[side]
                .extend(groups[lane.row.index()][side].of(lane.channel).iter().map(|&at| (lane.row, at as usize)));
        }
        let [sends, receives] = &mut sides;
        if same_key.len() > 2 {
            // Several threads of a process share the key.
            sends.sort_by_key(|&(row, at)| rows[row.index()].sends[at].time);
            receives.sort_by_key(|&(row, at)| rows[row.index()].receives[at].time);
        }
        for (&(sender, send), &(receiver, receive)) in sends.iter().zip(receives.iter()) {
            rows[sender.index()].sends[send].partner = Partner::new(receiver, receive);
            rows[receiver.index()].receives[receive].partner = Partner::new(sender, send);
        }
    }
}

fn lanes(rows: &[RowLog], groups: &[[ByChannel; 2]]) -> Vec<Lane> {
    let mut lanes = Vec::new();
    for (row, log) in rows.iter().enumerate() {
        for (envelope, channel) in log.channels.iter().zip(0..) {
            let (own, other) = (log.process, rows[envelope.peer.index()].process);
            for (receives, sender, receiver) in [(false, own, other), (true, other, own)] {
                if !groups[row][usize::from(receives)].of(channel).is_empty() {
                    let key = (sender, receiver, envelope.communicator, envelope.tag);
                    lanes.push(Lane { key, receives, row: TraceRowId::new(row), channel });
                }
            }
        }
    }
    lanes
}
