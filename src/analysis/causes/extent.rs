//! Which threads a run has, and where it starts and ends.

use std::cmp::Reverse;
use std::ops::Range;

use crate::model::communication::{Call, Communication};
use crate::model::{RankId, RankRole, RankTable, Ticks, TraceRowId};
use crate::order::OrderBy;

/// The CPU threads of one process that have events.
pub struct Process {
    pub master: TraceRowId,
    pub threads: Vec<TraceRowId>,
}

/// The calls of one process between which the run lies.
pub struct MpiCalls {
    pub init: (TraceRowId, Call),
    pub finalize: (TraceRowId, Call),
}

pub struct Extent {
    pub processes: Vec<Process>,
    /// One for each process. `None` if any lacks a call.
    pub mpi_calls: Option<Vec<MpiCalls>>,
    pub span: Range<Ticks>,
    /// The latest of these moments ends the span.
    pub ends: Vec<(TraceRowId, Ticks)>,
    /// The row that has it; of several, that with the least id.
    pub last_row: TraceRowId,
}

impl Extent {
    /// `None` if no CPU thread has an event.
    pub fn of(communication: &Communication, table: &RankTable) -> Option<Self> {
        let processes = processes(communication, table);
        let mpi_calls = mpi_calls(communication, &processes);
        let (start, ends): (_, Vec<_>) = match &mpi_calls {
            Some(calls) => (
                calls.iter().map(|calls| calls.init.1.leave).min()?,
                calls
                    .iter()
                    .map(|calls| (calls.finalize.0, calls.finalize.1.enter))
                    .collect(),
            ),
            None => {
                let threads = processes.iter().flat_map(|process| &process.threads);
                let spans =
                    threads.filter_map(|&row| Some((row, communication.row(row).span.clone()?)));
                (
                    spans.clone().map(|(_, span)| span.start).min()?,
                    spans.map(|(row, span)| (row, span.end)).collect(),
                )
            }
        };
        let lateness =
            |&&(row, time): &&(TraceRowId, Ticks)| (time, Reverse(communication.row(row).location));
        let &(last_row, end) = ends.iter().max_by_key(lateness)?;
        Some(Self {
            processes,
            mpi_calls,
            span: start..end.max(start),
            ends,
            last_row,
        })
    }

    pub fn clamp(&self, time: Ticks) -> Ticks {
        time.clamp(self.span.start, self.span.end)
    }
}

fn processes(communication: &Communication, table: &RankTable) -> Vec<Process> {
    let role = |row: TraceRowId| table.role(RankId(row.0));
    let process_of = |row: TraceRowId| communication.row(row).process;
    let mut rows: Vec<TraceRowId> = communication
        .row_ids()
        .filter(|&row| role(row).is_thread() && communication.row(row).span.is_some())
        .collect();
    rows.order_by_key(|&row| process_of(row));
    let process = |threads: &[TraceRowId]| {
        let master = threads.iter().find(|&&row| role(row) == RankRole::Master);
        Process {
            master: *master.unwrap_or(&threads[0]),
            threads: threads.to_vec(),
        }
    };
    rows.chunk_by(|&a, &b| process_of(a) == process_of(b))
        .map(process)
        .collect()
}

fn mpi_calls(communication: &Communication, processes: &[Process]) -> Option<Vec<MpiCalls>> {
    let of_process = |process: &Process| {
        let logs = || {
            process
                .threads
                .iter()
                .map(|&row| (row, communication.row(row)))
        };
        Some(MpiCalls {
            init: logs().find_map(|(row, log)| Some((row, log.init?)))?,
            finalize: logs().find_map(|(row, log)| Some((row, log.finalize?)))?,
        })
    };
    processes.iter().map(of_process).collect()
}
