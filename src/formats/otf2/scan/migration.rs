//! Untied tasks, which one thread suspends and another resumes.
//!
//! Threads are scanned side by side, so none can ask another what a task had open. But a scan lists the tasks that
//! its thread ran and did not complete. Usually there are none. Otherwise a pass over the process's events follows
//! them from thread to thread, so that a second scan knows which calls each brings.

use rustc_hash::FxHashSet;

use super::state::{Scan, State};
use super::tasks::{Arrivals, OpenCalls, TaskId};
use crate::error::Result;
use crate::formats::common::limits::Allowance;
use crate::formats::otf2::archive::Archive;
use crate::formats::otf2::records::{self, Record, id};
use crate::model::Ticks;
use crate::order::OrderBy;
use crate::parallel;
use crate::progress::Progress;

/// A task's stay on a thread, from the switch to it until the next switch.
struct Turn {
    task: TaskId,
    thread: usize,
    /// Where the record of the switch ends.
    offset: u64,
    start: Ticks,
    end: Ticks,
    /// How many calls from earlier turns it leaves.
    left_calls: usize,
    entered_calls: OpenCalls,
    completes: bool,
}

/// For each row, the calls that tasks bring which last ran on another thread.
pub fn follow_tasks(
    archive: &Archive,
    scans: &[Scan],
    steps: &Allowance,
    progress: &Progress,
) -> Result<Vec<Arrivals>> {
    let system = &archive.system;
    let rows = &scans[..system.processes.len()];
    let processes =
        rows.chunk_by(|a, b| system.process(a.location.row) == system.process(b.location.row));
    let by_process: Vec<Vec<Arrivals>> = parallel::try_map(processes, |threads| {
        follow_in_process(archive, threads, steps, progress)
    })?;
    Ok(by_process.into_iter().flatten().collect())
}

fn follow_in_process(
    archive: &Archive,
    threads: &[Scan],
    steps: &Allowance,
    progress: &Progress,
) -> Result<Vec<Arrivals>> {
    let mut arrivals = vec![Arrivals::default(); threads.len()];
    let tasks: FxHashSet<TaskId> = threads
        .iter()
        .flat_map(|thread| thread.tasks.incomplete())
        .collect();
    if threads.len() == 1 || tasks.is_empty() {
        return Ok(arrivals);
    }
    let of_thread = |(position, thread)| turns_of(archive, thread, position, &tasks, progress);
    let by_thread: Vec<Vec<Turn>> = parallel::try_map(threads.iter().enumerate(), of_thread)?;
    let mut turns: Vec<Turn> = by_thread.into_iter().flatten().collect();
    turns.order_by_key(|turn| (turn.task, turn.start, turn.end, turn.completes));

    // The id of a completed task can be used again.
    for of_task in turns.chunk_by(|a, b| a.task == b.task && !a.completes) {
        let mut calls = OpenCalls::new();
        let mut last_thread = of_task[0].thread;
        for turn in of_task {
            if turn.thread != last_thread {
                steps.spend(calls.len())?;
                arrivals[turn.thread].insert(turn.offset, calls.clone());
            }
            last_thread = turn.thread;
            calls.truncate(calls.len().saturating_sub(turn.left_calls));
            calls.extend(&turn.entered_calls);
        }
    }
    Ok(arrivals)
}

/// The stays of these tasks on the thread, which is the one at `position` in its process.
fn turns_of(
    archive: &Archive,
    thread: &Scan,
    position: usize,
    tasks: &FxHashSet<TaskId>,
    progress: &Progress,
) -> Result<Vec<Turn>> {
    if thread.state == State::Missing {
        return Ok(Vec::new());
    }
    let location = &thread.location;
    let mut turns = Vec::new();
    let mut now = 0;
    let mut current: Option<Turn> = None;
    // For each open team, the turn that began it and goes on after it.
    let mut interrupted: Vec<Option<Turn>> = Vec::new();
    let visit = |record: Record<'_>, offset| match (record, &mut current) {
        (Record::Time(raw), _) => now = location.local.corrected(raw),
        (Record::Enter(region), Some(turn)) => {
            turn.entered_calls.push(location.function(archive, region))
        }
        (Record::Leave(_), Some(turn)) if turn.entered_calls.is_empty() => turn.left_calls += 1,
        (Record::Leave(_), Some(turn)) => _ = turn.entered_calls.pop(),
        (Record::Event(kind @ (id::TASK_COMPLETE | id::OLD_TASK_COMPLETE), fields), Some(turn)) => {
            turn.completes |= TaskId::read(kind, fields, &location.local) == Some(turn.task);
        }
        (Record::Event(kind @ (id::TASK_SWITCH | id::OLD_TASK_SWITCH), fields), _) => {
            turns.extend(current.take().map(|turn| Turn { end: now, ..turn }));
            if let Some(task) = TaskId::read(kind, fields, &location.local)
                && tasks.contains(&task)
            {
                current = Some(Turn {
                    task,
                    thread: position,
                    offset,
                    start: now,
                    end: Ticks::MAX,
                    left_calls: 0,
                    entered_calls: OpenCalls::new(),
                    completes: false,
                });
            }
        }
        (Record::Event(id::TEAM_BEGIN, _), _) => interrupted.push(current.take()),
        (Record::Event(id::TEAM_END, _), _) => {
            turns.extend(current.take().map(|turn| Turn { end: now, ..turn }));
            current = interrupted.pop().flatten();
        }
        _ => {}
    };
    records::for_each(
        &location.file,
        archive.anchor.event_chunk_size,
        progress,
        visit,
    )?;
    turns.extend(interrupted.into_iter().flatten().chain(current));
    Ok(turns)
}
