//! Joins the recordings of a run: one tree, one clock, and one row for each thread and stream.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::counters::Series;
use super::paths::Paths;
use super::ranks::Ranks;
use super::recording::{Recording, check_length};
use super::trace::SliceTrace;
use crate::error::Result;
use crate::model::communication::{Call, CounterTrack};
use crate::model::{
    ContextId, GpuLog, GpuOperation, ProfilerStep, RankId, RankTable, Ticks, TraceRowId,
};
use crate::order::OrderBy;

/// The span of each recording in nanoseconds, on the clock that they share.
pub fn spans(recordings: &[Recording]) -> Vec<Range<i128>> {
    let usual_base = recordings
        .iter()
        .find_map(|recording| recording.header.base_time);
    let span_of = |recording: &Recording| {
        let base = match recording.header.base_time {
            // It often follows the events, so a cut file has lost it. The files of a run nearly always share it.
            None if recording.is_cut => usual_base,
            own => own,
        };
        let base = i128::from(base.unwrap_or(0));
        base + i128::from(recording.span.start)..base + i128::from(recording.span.end)
    };
    recordings.iter().map(span_of).collect()
}

pub fn merge(mut recordings: Vec<Recording>, ranks: Ranks) -> Result<SliceTrace> {
    let spans = spans(&recordings);
    let start = spans.iter().map(|span| span.start).min().unwrap_or(0);
    let end = spans.iter().map(|span| span.end).max().unwrap_or(0);
    check_length(end - start)?;

    let mut paths = Paths::default();
    let merged_contexts: Vec<Vec<ContextId>> = recordings
        .iter_mut()
        .map(|recording| paths.absorb(std::mem::take(&mut recording.paths)))
        .collect();
    let (tree, positions) = paths.into_tree();

    let rank_count = ranks.table.len();
    let mut calls = vec![Vec::new(); rank_count];
    let mut operations = vec![Vec::new(); rank_count];
    let mut steps = Vec::new();
    let mut counters = Vec::new();
    for (number, recording) in recordings.into_iter().enumerate() {
        let placement = Placement {
            recording: number as u32,
            offset: (spans[number].start - start) as Ticks,
            contexts: merged_contexts[number]
                .iter()
                .map(|context| positions[context.index()])
                .collect(),
            rows: &ranks.of_rows[number],
        };
        steps.extend(recording.steps.iter().map(|step| placement.step(step)));
        let pids = recording.rows.iter().map(|row| &row.thread.pid);
        let rows_of_pids: FxHashMap<_, _> = pids.zip(placement.rows).rev().collect();
        for series in recording.counters {
            let row = rows_of_pids.get(&series.pid).map(|&&row| row);
            counters.push(placement.counter(series, row, &ranks.table));
        }
        for (mut row, rank) in recording.rows.into_iter().zip(placement.rows) {
            for call in &mut row.calls {
                placement.move_call(call);
            }
            for operation in &mut row.operations {
                placement.move_operation(operation);
            }
            append(&mut calls[rank.index()], row.calls);
            append(&mut operations[rank.index()], row.operations);
        }
    }
    for of_row in &mut calls {
        // The files of one process need not be named in the order of time.
        if !of_row.is_sorted_by_key(|call: &Call| call.enter) {
            of_row.order_by_key(|call| call.enter);
        }
    }
    Ok(SliceTrace {
        tree: Arc::new(tree),
        ranks: Arc::new(ranks.table),
        calls,
        gpu: Arc::new(GpuLog::new(operations, steps)),
        counters: joined(counters),
        steps: (0..rank_count).map(|_| OnceLock::new()).collect(),
        epoch: start.try_into().unwrap_or(0),
        length: (end - start) as Ticks,
    })
}

/// The files of one process continue each other's counters.
fn joined(mut counters: Vec<CounterTrack>) -> Vec<CounterTrack> {
    counters.order_by(|a, b| (&a.name, a.row, &a.scope).cmp(&(&b.name, b.row, &b.scope)));
    counters.dedup_by(|later, kept| {
        let is_same = later.name == kept.name && later.scope == kept.scope;
        if is_same {
            kept.readings.append(&mut later.readings);
        }
        is_same
    });
    for counter in &mut counters {
        counter.readings.order_by_key(|reading| reading.time);
        let values = || counter.readings.iter().map(|reading| reading.value);
        counter.min = values().fold(f64::NAN, f64::min);
        counter.max = values().fold(f64::NAN, f64::max);
        counter.count = counter.readings.len() as u64;
    }
    counters
}

/// Most ranks have one recording, whose list is then taken without a copy.
fn append<T>(list: &mut Vec<T>, more: Vec<T>) {
    if list.is_empty() {
        *list = more;
    } else {
        list.extend(more);
    }
}

/// What one recording's times, contexts and rows are in the run.
struct Placement<'a> {
    recording: u32,
    offset: Ticks,
    contexts: Vec<ContextId>,
    rows: &'a [TraceRowId],
}

impl Placement<'_> {
    fn move_call(&self, call: &mut Call) {
        *call = Call {
            enter: call.enter + self.offset,
            leave: call.leave + self.offset,
            context: self.contexts[call.context.index()],
        };
    }

    fn move_operation(&self, operation: &mut GpuOperation) {
        operation.start += self.offset;
        operation.end += self.offset;
        operation.context = self.contexts[operation.context.index()];
        operation.recording = self.recording;
        if let Some(launch) = &mut operation.launch {
            launch.row = self.rows[launch.row.index()];
            launch.start += self.offset;
            launch.end += self.offset;
        }
    }

    /// `row` is the first of its process, unless that has no slices.
    fn counter(&self, series: Series, row: Option<TraceRowId>, table: &RankTable) -> CounterTrack {
        let mut scope = match row {
            Some(row) => format!("process {}", table.coordinates(RankId(row.0)).process),
            None => format!("pid {}", series.pid),
        };
        if let Some(place) = series.place {
            scope += &format!(" / {place}");
        }
        let mut readings = series.readings;
        for reading in &mut readings {
            reading.time += self.offset;
        }
        CounterTrack {
            name: series.name,
            unit: series.unit.to_owned(),
            scope,
            row,
            readings,
            ..CounterTrack::default()
        }
    }

    fn step(&self, step: &ProfilerStep) -> ProfilerStep {
        ProfilerStep {
            number: step.number,
            row: self.rows[step.row.index()],
            span: step.span.start + self.offset..step.span.end + self.offset,
        }
    }
}
