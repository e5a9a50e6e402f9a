//! Late sender with its wrong order, and late receiver.

use std::collections::VecDeque;

use crate::error::Result;
use crate::model::communication::{Communication, Partner, Pattern, Violations, Wait, Waits};
use crate::model::{ContextId, PackedList, Ticks, TraceRowId, Tree};
use crate::parallel;
use crate::progress::Progress;

/// How many of its latest late senders a row remembers, to tell whether they were in the wrong order.
const REMEMBERED: usize = 100;

/// How a call that completes a message may block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Blocking {
    Never,
    ForReceives,
    ForOneMessage,
    /// It never returns before its receive is posted.
    Synchronous,
    ForSeveralMessages,
}

fn blocking(name: &str) -> Blocking {
    // EZTrace names a call from Fortran as the compiler does: `mpi_wait_`.
    match name.trim_end_matches('_').to_ascii_lowercase().as_str() {
        "mpi_test" | "mpi_testany" | "mpi_testall" | "mpi_testsome" => Blocking::Never,
        "mpi_ssend" => Blocking::Synchronous,
        "mpi_send" | "mpi_wait" | "mpi_waitany" => Blocking::ForOneMessage,
        "mpi_waitall" | "mpi_waitsome" => Blocking::ForSeveralMessages,
        _ => Blocking::ForReceives,
    }
}

pub fn blocking_by_function(tree: &Tree) -> Vec<Blocking> {
    let functions = tree.symbols().functions().iter();
    functions.map(|function| blocking(&function.name)).collect()
}

pub fn find(communication: &Communication, tree: &Tree, progress: &Progress) -> Result<Waits> {
    let by_function = blocking_by_function(tree);
    let blocking = |context: ContextId| by_function[tree.site(context).function.index()];
    let of_row = |row| {
        let mut finder = Finder::new(communication, TraceRowId::new(row));
        finder.late_senders(blocking);
        finder.late_receivers(blocking);
        progress
            .advance(1)
            .map(|()| (finder.waits, finder.violations))
    };
    let found: Vec<(PackedList<Wait>, u64)> =
        parallel::try_map(0..communication.rows.len(), of_row)?;
    let violations = Violations {
        messages: found.iter().map(|(_, count)| count).sum(),
        collectives: 0,
    };
    Ok(Waits {
        rows: found.into_iter().map(|(waits, _)| waits).collect(),
        violations,
        ..Waits::default()
    })
}

struct Finder<'a> {
    communication: &'a Communication,
    row: TraceRowId,
    waits: PackedList<Wait>,
    violations: u64,
    /// Late senders, each with the time of its send record.
    remembered: VecDeque<(Ticks, Wait)>,
    /// No remembered send is later than this.
    latest_send: Ticks,
    calls_with_late_sender: Vec<u32>,
}

impl<'a> Finder<'a> {
    fn new(communication: &'a Communication, row: TraceRowId) -> Self {
        Self {
            communication,
            row,
            waits: PackedList::default(),
            violations: 0,
            remembered: VecDeque::new(),
            latest_send: Ticks::MIN,
            calls_with_late_sender: Vec::new(),
        }
    }

    fn late_senders(&mut self, blocking: impl Fn(ContextId) -> Blocking) {
        let row = self.row;
        let log = self.communication.row(self.row);
        let mut receives = log.receives.iter().zip(0..).peekable();
        while let Some(&(first, _)) = receives.peek() {
            let call = log.calls.at(first.call as usize);
            let mut longest: Option<(Ticks, Wait)> = None;
            while let Some((receive, subject)) =
                receives.next_if(|(next, _)| next.call == first.call)
            {
                let Some((late, send)) = self.communication.matching_send(row, subject as usize)
                else {
                    continue;
                };
                self.violations += u64::from(send.time > receive.time);
                self.find_wrong_order(late, send.time);
                let start = call.enter;
                let end = send.started.min(call.leave);
                if end > longest.map_or(start, |(_, wait)| wait.end) {
                    let pattern = Pattern::LateSender;
                    let context = call.context;
                    longest = Some((
                        send.time,
                        Wait {
                            pattern,
                            row,
                            context,
                            start,
                            end,
                            late,
                            subject,
                        },
                    ));
                }
            }
            if let Some((sent, wait)) = longest
                && blocking(call.context) != Blocking::Never
            {
                self.waits.push(wait);
                self.calls_with_late_sender.push(first.call);
                if self.remembered.len() == REMEMBERED {
                    self.remembered.pop_front();
                }
                self.remembered.push_back((sent, wait));
                self.latest_send = self.latest_send.max(sent);
            }
        }
        self.calls_with_late_sender.sort_unstable();
    }

    /// The row waited for messages that were sent after the one that it receives only now.
    fn find_wrong_order(&mut self, sender: TraceRowId, sent: Ticks) {
        if sent >= self.latest_send {
            return;
        }
        let process = |row| self.communication.row(row).process;
        for &(_, wait) in self.remembered.iter().filter(|(later, _)| *later > sent) {
            let source = if process(wait.late) == process(sender) {
                Pattern::SameSource
            } else {
                Pattern::DifferentSource
            };
            self.waits
                .extend([Pattern::WrongOrder, source].map(|pattern| Wait { pattern, ..wait }));
        }
        self.remembered.retain(|(later, _)| *later <= sent);
        self.latest_send = sent;
    }

    fn late_receivers(&mut self, blocking: impl Fn(ContextId) -> Blocking) {
        let communication = self.communication;
        let row = self.row;
        let log = self.communication.row(self.row);
        let wait_for = |(send, position): (Partner, u32)| {
            let (sender, at) = send.get()?;
            let call = log.calls.at(position as usize);
            let (late, receive) = communication.matching_receive(sender, at)?;
            let start = call.enter;
            let end = receive.posted;
            if end <= start || end >= call.leave {
                return None;
            }
            let may_wait = match blocking(call.context) {
                Blocking::ForOneMessage | Blocking::Synchronous => true,
                Blocking::ForSeveralMessages => self
                    .calls_with_late_sender
                    .binary_search(&position)
                    .is_err(),
                Blocking::Never | Blocking::ForReceives => false,
            };
            let subject = if sender == row {
                at as u32
            } else {
                Wait::NO_SUBJECT
            };
            let wait = Wait {
                pattern: Pattern::LateReceiver,
                row,
                context: call.context,
                start,
                end,
                late,
                subject,
            };
            if may_wait {
                Some((position, wait))
            } else {
                None
            }
        };
        let mut found: Vec<(u32, Wait)> = communication
            .completed_sends(row)
            .filter_map(wait_for)
            .collect();
        found.sort_by_key(|&(call, wait)| (call, std::cmp::Reverse(wait.end)));
        found.dedup_by_key(|&mut (call, _)| call);
        self.waits.extend(found.into_iter().map(|(_, wait)| wait));
    }
}
