//! The steps of a repair, in order.

use std::sync::Arc;

use super::apply::apply;
use super::lifts::lifts;
use super::offsets::{Clocks, offsets};
use super::violations::Survey;
use crate::error::Result;
use crate::model::communication::{ClockRepair, Communication, RowClock};
use crate::model::{Ticks, Trace, Tree};
use crate::progress::Progress;

/// A smaller violation is the error of a measured offset, and no sign that an offset is missing.
const LARGE_VIOLATION_SECONDS: f64 = 100e-6;
/// Nine years of nanoseconds. Sums of a few such times cannot overflow.
const LATEST_TIME: Ticks = 1 << 58;

/// Only a damaged trace has not.
pub fn has_plausible_times(trace: &dyn Trace) -> bool {
    let span = trace.span();
    -LATEST_TIME < span.start && span.end < LATEST_TIME
}

/// Without a violation it changes nothing. `tree` is the unfiltered one.
pub fn repair(
    communication: &mut Communication,
    trace: &dyn Trace,
    tree: &Tree,
    progress: &Progress,
) -> Result<()> {
    if !has_plausible_times(trace) {
        return Ok(());
    }
    let nodes = Clocks::of_nodes(trace.rows());
    let recorded = Survey::of(communication, tree, &nodes.of_row);
    if recorded.worst == 0 {
        return Ok(());
    }

    progress.begin("Repairing clocks", 0);
    let mut rows = vec![RowClock::default(); communication.rows.len()];
    let mut worst_after_offsets = recorded.worst;
    let is_large =
        |ticks: Ticks| ticks as f64 / trace.ticks_per_second() as f64 > LARGE_VIOLATION_SECONDS;
    if is_large(recorded.worst) {
        let clocks = if is_large(recorded.worst_within_clock) {
            Clocks::of_processes(trace.rows())
        } else {
            nodes
        };
        let offsets = offsets(communication, tree, &clocks, progress)?;
        for (row, &clock) in rows.iter_mut().zip(&clocks.of_row) {
            row.offset = offsets[clock].clamp(-2 * LATEST_TIME, 2 * LATEST_TIME);
        }
        apply(communication, &rows);
        worst_after_offsets = Survey::of(communication, tree, &clocks.of_row).worst;
    }

    if worst_after_offsets > 0 {
        let lifted: Vec<RowClock> = lifts(communication, tree, progress)?
            .into_iter()
            .map(|lifts| RowClock { offset: 0, lifts })
            .collect();
        apply(communication, &lifted);
        for (row, lifted) in rows.iter_mut().zip(lifted) {
            row.lifts = lifted.lifts;
        }
    }
    communication.clock_repair = Some(Arc::new(ClockRepair {
        rows,
        violations: recorded.violations,
        worst_violation: recorded.worst,
        worst_after_offsets,
    }));
    Ok(())
}
