//! The iterations of a run, and the process that the others wait for in each.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::log::{Device, operations_of};
use super::usage::Union;
use crate::model::{GpuClass, GpuLog, ProfilerStep, RankId, Ticks, Trace, TraceRowId};
use crate::parallel;

/// Times are seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepTimes {
    pub step: u64,
    pub processes: Vec<u32>,
    /// For each process.
    pub duration: Vec<f64>,
    /// For each process, the time of the collectives that it launched in the step.
    pub communication: Vec<f64>,
    /// The process that spends least in collectives: it arrives last, so it waits least. That needs no common clock.
    pub straggler: Option<u32>,
    /// How much longer the other processes spend in collectives than the straggler, on average.
    pub wait: Option<f64>,
    pub mean_duration: f64,
    pub mean_communication: f64,
    /// From the trace's start to the first process's start of the step, and to the last one's end.
    pub start: f64,
    pub end: f64,
}

/// One process's part in a step.
struct Part<'a> {
    process: u32,
    step: &'a ProfilerStep,
    communication: f64,
}

/// The steps of the chosen threads' processes that lie in the range, by number.
pub fn steps(
    trace: &dyn Trace,
    log: &GpuLog,
    devices: &[Device],
    is_chosen: impl Fn(u32) -> bool,
    range: &Range<Ticks>,
) -> Vec<StepTimes> {
    let mut by_process: BTreeMap<u32, (Vec<&ProfilerStep>, Vec<TraceRowId>)> = BTreeMap::new();
    for step in &log.steps {
        let process = trace.rows().coordinates(RankId(step.row.0)).process;
        if is_chosen(process) {
            by_process.entry(process).or_default().0.push(step);
        }
    }
    for device in devices {
        if let Some((_, streams)) = by_process.get_mut(&device.process) {
            streams.extend(&device.streams);
        }
    }
    let parts: Vec<Vec<Part<'_>>> = parallel::map(&by_process, |(&process, (steps, streams))| {
        parts_of(process, steps, log, streams)
    });

    // A profiler that is started again counts from 0 again, so a step is its number and its turn with that number.
    let mut by_step: BTreeMap<(usize, u64), Vec<Part<'_>>> = BTreeMap::new();
    for of_process in parts {
        let mut turns: BTreeMap<u64, usize> = BTreeMap::new();
        for part in of_process {
            let turn = turns.entry(part.step.number).or_default();
            by_step
                .entry((*turn, part.step.number))
                .or_default()
                .push(part);
            *turn += 1;
        }
    }
    let is_in_range =
        |part: &Part<'_>| part.step.span.start >= range.start && part.step.span.end <= range.end;
    by_step
        .values()
        .filter(|parts| parts.iter().all(is_in_range))
        .map(|parts| StepTimes::of(parts, trace.ticks_per_second() as f64))
        .collect()
}

/// The GPU lags behind, so an operation belongs to the step in which it was launched. `steps` come by start.
fn parts_of<'a>(
    process: u32,
    steps: &[&'a ProfilerStep],
    log: &GpuLog,
    streams: &[TraceRowId],
) -> Vec<Part<'a>> {
    let mut unions: Vec<Union> = steps.iter().map(|_| Union::default()).collect();
    for operation in operations_of(log, streams) {
        if operation.class == GpuClass::Communication
            && let Some(launch) = operation.launch
            && let Some(position) = steps
                .partition_point(|step| step.span.start <= launch.start)
                .checked_sub(1)
            && steps[position].span.contains(&launch.start)
        {
            unions[position].add(&(operation.start..operation.end));
        }
    }
    let part = |(&step, union): (&&'a ProfilerStep, Union)| Part {
        process,
        step,
        communication: union.length,
    };
    steps.iter().zip(unions).map(part).collect()
}

impl StepTimes {
    /// There is at least one part, and they come by process.
    fn of(parts: &[Part<'_>], ticks_per_second: f64) -> Self {
        let seconds = |ticks: f64| ticks / ticks_per_second;
        let spans = || parts.iter().map(|part| &part.step.span);
        let duration: Vec<f64> = spans()
            .map(|span| seconds((span.end - span.start) as f64))
            .collect();
        let communication: Vec<f64> = parts
            .iter()
            .map(|part| seconds(part.communication))
            .collect();
        let straggler = straggler(parts);
        let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
        Self {
            step: parts[0].step.number,
            processes: parts.iter().map(|part| part.process).collect(),
            straggler: straggler.map(|(process, _)| process),
            wait: straggler.map(|(_, wait)| seconds(wait)),
            mean_duration: mean(&duration),
            mean_communication: mean(&communication),
            start: seconds(spans().map(|span| span.start).min().unwrap_or(0) as f64),
            end: seconds(spans().map(|span| span.end).max().unwrap_or(0) as f64),
            duration,
            communication,
        }
    }
}

/// With the ticks that the others wait for it on average.
fn straggler(parts: &[Part<'_>]) -> Option<(u32, f64)> {
    let communicating = || parts.iter().filter(|part| part.communication > 0.0);
    let others = communicating().count().checked_sub(1)?;
    if others == 0 {
        return None;
    }
    let last = communicating().min_by(|a, b| a.communication.total_cmp(&b.communication))?;
    let waits = communicating().map(|part| part.communication - last.communication);
    Some((last.process, waits.sum::<f64>() / others as f64))
}
