//! Makes the graph from a trace's communication: first every row's marks, then the points that refer to them.

use std::sync::Arc;

use super::extent::Extent;
use super::graph::{Graph, Needs, SharedNeeds, Stall, Thread};
use super::marks::{Marks, Searcher};
use super::meetings::Meetings;
use super::message_needs::{MessageNeed, MessageNeeds};
use super::points::{MessagePoints, add_point, merge};
use crate::analysis::clocks::has_plausible_times;
use crate::analysis::waits::blocking_by_function;
use crate::analysis::waits::gatherings::{Gathering, Gatherings, Party};
use crate::error::{Error, Result};
use crate::model::communication::{Communication, Pattern};
use crate::model::{Category, ContextId, PackedList, Ticks, Trace, TraceRowId, Tree};
use crate::parallel;
use crate::progress::Progress;

/// The graph has no caveats yet.
pub fn build(
    trace: &Arc<dyn Trace>,
    tree: &Arc<Tree>,
    communication: &Communication,
    progress: &Progress,
) -> Result<Graph> {
    progress.begin("Finding dependences", 0);
    if !has_plausible_times(&**trace) {
        return Err(Error::new("the trace's times are damaged: they span years"));
    }
    let extent = Extent::of(communication, trace.rows())
        .ok_or_else(|| Error::new("no CPU thread of this trace has any events"))?;
    let gatherings = Gatherings::new(communication, tree);
    let messages = MessageNeeds {
        communication,
        tree,
        blocking: blocking_by_function(tree),
    };
    let (marks, message_needs) = Marks::collect(&extent, &messages, &gatherings, progress)?;

    let mut builder = Builder {
        communication,
        extent: &extent,
        searcher: marks.searcher(),
        threads: communication
            .rows
            .iter()
            .map(|_| Thread::default())
            .collect(),
        shared_needs: SharedNeeds::default(),
        meetings: Meetings::new(communication.rows.len()),
        rows: Vec::new(),
    };
    let of_row = |searcher: &mut Searcher<'_>, (row, needs): (usize, PackedList<MessageNeed>)| {
        progress.check()?;
        let row = TraceRowId::new(row);
        let mut needs = needs.to_vec();
        needs.retain(|need| marks.has_row(row) && marks.has_row(need.row));
        Ok(MessagePoints::of(
            communication,
            &extent,
            searcher,
            row,
            &needs,
        ))
    };
    let rows = message_needs.into_iter().enumerate();
    // Gatherings are taken one after the other, and so best beside other work.
    let (added, of_messages) = parallel::join(
        || builder.add_gatherings(&gatherings, progress),
        || parallel::try_map_with(rows, || marks.searcher(), of_row),
    );
    added?;
    let mut of_messages = of_messages?;
    builder.add_ends();
    builder.describe_threads();
    let ends = extent
        .ends
        .iter()
        .map(|&(row, time)| builder.searcher.id(row, time))
        .collect();

    let Builder {
        mut threads,
        mut shared_needs,
        mut meetings,
        ..
    } = builder;
    shared_needs.marks.pack();
    let pairs: Vec<_> = of_messages
        .iter_mut()
        .map(|points| std::mem::take(&mut points.meetings))
        .collect();
    let finish_meetings = || {
        for (row, of_row) in communication.row_ids().zip(pairs) {
            for (cause, time) in of_row {
                meetings.add_pair(row, cause, time);
            }
        }
        meetings.finish();
    };
    let finish_threads = || {
        let parts = threads.iter_mut().zip(marks.by_row).zip(of_messages);
        parallel::for_each(parts, |((thread, marks), of_messages)| {
            thread.marks = marks;
            merge(thread, of_messages.thread);
        });
    };
    parallel::join(finish_meetings, finish_threads);
    let is_mpi = mpi_contexts(tree);
    Ok(Graph {
        trace: trace.clone(),
        tree: tree.clone(),
        repair: communication.clock_repair.clone(),
        span: extent.span.clone(),
        caveats: Vec::new(),
        threads,
        shared_needs,
        ends,
        last_row: extent.last_row,
        meetings,
        is_useful: useful_contexts(tree, communication, &is_mpi),
        is_mpi,
    })
}

struct Builder<'a> {
    communication: &'a Communication,
    extent: &'a Extent,
    searcher: Searcher<'a>,
    threads: Vec<Thread>,
    shared_needs: SharedNeeds,
    meetings: Meetings,
    /// Room for the rows that meet in a gathering.
    rows: Vec<TraceRowId>,
}

impl Builder<'_> {
    fn add_gatherings(&mut self, gatherings: &Gatherings<'_>, progress: &Progress) -> Result<()> {
        let mut gathering = Gathering::default();
        for number in 0..gatherings.count() {
            progress.check()?;
            gatherings.read(number, &mut gathering);
            self.add_gathering(&gathering);
        }
        Ok(())
    }

    fn add_gathering(&mut self, gathering: &Gathering) {
        let parties = &gathering.parties;
        if parties.is_empty() || !parties.iter().all(|party| self.searcher.has_row(party.row)) {
            return;
        }
        let list = self.shared_needs.begin_list();
        for party in parties.iter().filter(|party| party.is_needed) {
            self.shared_needs
                .marks
                .push(self.searcher.id(party.row, party.arrival));
        }

        let is_fork = gathering.pattern.is_none();
        let meets = |party: &Party| is_fork || (gathering.releases_together() && party.may_wait);
        let meeting = parties.iter().filter(|party| meets(party));
        if let Some(time) = meeting.clone().map(|party| party.leave).min() {
            self.rows.clear();
            self.rows.extend(meeting.map(|party| party.row));
            self.meetings.add_group(&self.rows, time);
        }

        let communication = self.communication;
        let id = |row| communication.row(row).location;
        gathering.for_each_wait(id, |party, last, count| {
            let needs = if last.arrival <= party.release {
                Needs::Shared {
                    list,
                    count: count as u32,
                }
            } else {
                // The clocks were not repaired, and the wait cannot outlast its call.
                self.own_need(party.row, last.row, party.release)
            };
            let stall = Stall {
                start: party.arrival,
                end: last.arrival.min(party.release),
                cause: last.row,
                context: party.context,
                pattern: gathering.pattern,
            };
            let waits = self.add_point(party.row, stall, needs);
            if waits && !(meets(party) && meets(last)) {
                self.meetings
                    .add_pair(party.row, last.row, party.leave.min(last.leave));
            }
        });
    }

    /// Processes wait for the end in `MPI_Finalize`, and workers without a team.
    fn add_ends(&mut self) {
        let extent = self.extent;
        if let Some(of_processes) = &extent.mpi_calls {
            let list = self.shared_needs.begin_list();
            for &(row, time) in &extent.ends {
                self.shared_needs.marks.push(self.searcher.id(row, time));
            }
            for calls in of_processes {
                let (row, call) = calls.finalize;
                let stall = Stall {
                    start: call.enter,
                    end: extent.span.end,
                    cause: extent.last_row,
                    context: call.context,
                    pattern: Some(Pattern::Finalize),
                };
                let count = extent.ends.len() as u32;
                self.add_point(row, stall, Needs::Shared { list, count });
            }
        }
        for process in &extent.processes {
            for &row in process.threads.iter().filter(|&&row| row != process.master) {
                let Some(start) = self.communication.row(row).idle_from else {
                    continue;
                };
                let stall = Stall {
                    start,
                    end: extent.span.end,
                    cause: process.master,
                    context: ContextId::ROOT,
                    pattern: None,
                };
                let needs = self.own_need(row, process.master, extent.span.end);
                self.add_point(row, stall, needs);
            }
        }
    }

    fn own_need(&mut self, row: TraceRowId, needed: TraceRowId, time: Ticks) -> Needs {
        let needs = &mut self.threads[row.index()].needs;
        needs.push(self.searcher.id(needed, time));
        Needs::Own {
            first: needs.len() as u32 - 1,
            count: 1,
        }
    }

    fn add_point(&mut self, row: TraceRowId, stall: Stall, needs: Needs) -> bool {
        let mark = self.searcher.position(row, stall.start);
        add_point(
            &mut self.threads[row.index()],
            self.extent,
            mark,
            stall,
            needs,
        )
    }

    fn describe_threads(&mut self) {
        for process in &self.extent.processes {
            for &row in &process.threads {
                let log = self.communication.row(row);
                let thread = &mut self.threads[row.index()];
                thread.id = log.location;
                thread.is_master = row == process.master;
                if thread.is_master && !log.is_root_working {
                    thread.working_outside_calls = log.span.clone().unwrap_or_default();
                }
            }
        }
        for calls in self.extent.mpi_calls.iter().flatten() {
            let (row, call) = calls.init;
            self.threads[row.index()].in_init = Some((call.context, call.leave));
        }
    }
}

fn mpi_contexts(tree: &Tree) -> Vec<bool> {
    let mut is_mpi = vec![false; tree.count()];
    for context in tree.ids() {
        if let Some(parent) = tree.parent(context) {
            is_mpi[context.index()] =
                is_mpi[parent.index()] || tree.function(context).category == Category::Mpi;
        }
    }
    is_mpi
}

fn useful_contexts(tree: &Tree, communication: &Communication, is_mpi: &[bool]) -> Vec<bool> {
    let is_useful = |context: ContextId| {
        let function = tree.site(context).function;
        !is_mpi[context.index()]
            && communication
                .idling_functions
                .binary_search(&function)
                .is_err()
    };
    tree.ids().map(is_useful).collect()
}
