//! Charges a GPU's idle time to the host code that ran meanwhile.
//!
//! ```text
//! thread   | load_batch          | launch |
//! GPU  ====|                                    |==== kernel
//!          |<---- charged to the host --->|queued
//! ```
//!
//! The thread that launches the next operation is the one that the GPU waits for. While that is in no call, or where
//! launches are not recorded, the master thread is charged.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};

use rustc_hash::FxHashMap;

use super::log::{Device, operations_of};
use super::usage::clipped;
use crate::error::Result;
use crate::model::{ContextId, GpuLog, GpuOperation, Launch, Step, Ticks, Trace, TraceRowId};
use crate::order::OrderBy;

/// Ticks, which add up to the GPU's idle time.
#[derive(Default)]
pub struct Charges {
    /// By thread and context.
    pub in_calls: FxHashMap<(TraceRowId, ContextId), f64>,
    /// No recorded call ran, or no sample was taken.
    pub unrecorded: f64,
    /// The next operation was launched already.
    pub queued: f64,
}

pub fn charges(
    trace: &dyn Trace,
    log: &GpuLog,
    device: &Device,
    range: &Range<Ticks>,
) -> Result<Charges> {
    let mut charges = Charges::default();
    let mut of_launchers: BTreeMap<TraceRowId, Vec<Range<Ticks>>> = BTreeMap::new();
    let mut of_master = Vec::new();
    for (gap, launch) in gaps(&operations_of(log, &device.streams), range) {
        let Some(launch) = launch else {
            of_master.push(gap);
            continue;
        };
        let launched = launch.end.clamp(gap.start, gap.end);
        charges.queued += length(&(launched..gap.end));
        if launched > gap.start {
            let of_launcher = of_launchers.entry(launch.row).or_default();
            of_launcher.push(gap.start..launched);
        }
    }
    for (thread, gaps) in of_launchers {
        if Some(thread) == device.master {
            of_master.extend(gaps);
        } else {
            of_master.extend(charges.add(trace, thread, gaps)?);
        }
    }
    let left = match device.master {
        Some(master) => charges.add(trace, master, of_master)?,
        None => of_master,
    };
    charges.unrecorded = left.iter().fold(0.0, |sum, gap| sum + length(gap));
    Ok(charges)
}

/// The parts of the range that lie between operations, each with the launch of the one that ends it.
fn gaps(operations: &[&GpuOperation], range: &Range<Ticks>) -> Vec<(Range<Ticks>, Option<Launch>)> {
    let mut gaps = Vec::new();
    for of_recording in operations.chunk_by(|a, b| a.recording == b.recording) {
        let mut busy_until = of_recording[0].start;
        for operation in of_recording {
            let gap = clipped(busy_until..operation.start, range);
            if !gap.is_empty() {
                gaps.push((gap, operation.launch));
            }
            busy_until = busy_until.max(operation.end);
        }
    }
    gaps
}

fn length(interval: &Range<Ticks>) -> f64 {
    interval.end.abs_diff(interval.start) as f64
}

impl Charges {
    /// Charges the gaps to what the thread ran in them, and returns the parts in which it ran nothing.
    fn add(
        &mut self,
        trace: &dyn Trace,
        thread: TraceRowId,
        mut gaps: Vec<Range<Ticks>>,
    ) -> Result<Vec<Range<Ticks>>> {
        gaps.order_by_key(|gap| gap.start);
        let Some(first) = gaps.first() else {
            return Ok(Vec::new());
        };
        let is_sampled = trace.is_sampled();
        let mut left = Vec::new();
        let mut pending = &gaps[..];
        let mut charge = |stretch: Range<Ticks>, context: Option<ContextId>| {
            for gap in pending.iter().take_while(|gap| gap.start < stretch.end) {
                let part = clipped(gap.clone(), &stretch);
                match context {
                    _ if part.is_empty() => {}
                    // A sample that was taken after the gap says nothing about it.
                    Some(_) if is_sampled && stretch.end > gap.end => left.push(part),
                    Some(context) => {
                        *self.in_calls.entry((thread, context)).or_default() += length(&part);
                    }
                    None => left.push(part),
                }
            }
            let done = pending.iter().take_while(|gap| gap.end <= stretch.end);
            pending = &pending[done.count()..];
            if pending.is_empty() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let mut previous = Step {
            time: Ticks::MIN,
            context: None,
        };
        trace.steps(thread, first.start, &mut |step| {
            let mut context = previous.context;
            if is_sampled && context.is_some() {
                // A timer fires after the time has passed.
                context = step.context.or(context);
            }
            let stretch = previous.time..step.time.max(previous.time);
            previous = Step {
                time: stretch.end,
                context: step.context,
            };
            charge(stretch, context)
        })?;
        let _ = charge(previous.time..Ticks::MAX, None);
        Ok(left)
    }
}
