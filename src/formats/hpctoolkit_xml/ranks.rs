//! The measured threads as a table of ranks.

use super::members::Thread;
use crate::formats::common::nodes::Nodes;
use crate::model::{Coordinates, RankId, RankKind, RankTable};

const FIRST_GPU_STREAM: u32 = 500;

/// Ranks with hpcviewer's labels, in which a GPU stream keeps its number from 500 up.
pub fn rank_table(threads: &[(Thread, Option<u32>)]) -> RankTable {
    let mut nodes = Nodes::default();
    let mut ranks = Vec::with_capacity(threads.len());
    for (
        index,
        &(
            Thread {
                process, thread, ..
            },
            host,
        ),
    ) in threads.iter().enumerate()
    {
        let node = host.map(|host| nodes.number(host, || format!("{host:08x}")));
        // A process with more than 500 threads counts through that number.
        let continues_cpu = index > 0 && {
            let previous: &Coordinates = &ranks[index - 1];
            previous.kind == RankKind::Cpu
                && previous.process == process
                && thread - previous.thread <= 1
        };
        let kind = if thread >= FIRST_GPU_STREAM && !continues_cpu {
            RankKind::Gpu
        } else {
            RankKind::Cpu
        };
        ranks.push(Coordinates {
            node,
            process,
            thread,
            kind,
        });
    }
    let has_processes = ranks.iter().any(|rank| rank.process != 0);
    let has_threads = ranks.iter().any(|rank| rank.thread != 0);
    let numbers: Vec<_> = ranks
        .iter()
        .map(|rank| (rank.process, rank.thread))
        .collect();
    RankTable::new(ranks, nodes.names).labelled(move |rank: RankId| {
        let (process, thread) = numbers[rank.index()];
        match (has_processes, has_threads) {
            (true, true) => format!("{process}.{thread}"),
            (true, false) => process.to_string(),
            (false, true) => thread.to_string(),
            (false, false) => rank.0.to_string(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_from_500_are_streams_unless_the_cpu_threads_count_up_to_them() {
        let threads = [(0, 0), (0, 500), (0, 501), (1, 499), (1, 500)];
        let table =
            rank_table(&threads.map(|(process, thread)| (Thread::new(process, thread), None)));
        let is_stream: Vec<_> = table
            .ids()
            .map(|rank| table.coordinates(rank).kind == RankKind::Gpu)
            .collect();
        assert_eq!(is_stream, [false, true, true, false, false]);
        assert_eq!(table.label(RankId(2)), "0.501");
    }
}
