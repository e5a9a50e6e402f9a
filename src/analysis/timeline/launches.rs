//! The arrows from the calls that launch a GPU's operations to the starts of those.

use std::ops::Range;

use super::subject::{LaunchArrow, Subject};
use crate::model::communication::{Thinned, thin};
use crate::model::{GpuLog, Ticks, TraceRowId};

/// Those that end on the rows: all if there is room for them, and otherwise a few that hint at the length of the queue.
pub fn launches(
    log: &GpuLog,
    window: &Range<Ticks>,
    rows: &[TraceRowId],
    room: usize,
) -> Thinned<Subject> {
    let lists: Vec<Range<usize>> = rows.iter().map(|&row| log.queued_in(row, window)).collect();
    let pick = |list: usize, position: usize| {
        let arrow = LaunchArrow::of(log, rows[list], position)?;
        (arrow.launched <= window.end).then_some(Subject::Launch(arrow))
    };
    // Each arrow crosses the same few rows, so far fewer fit than of messages.
    let found = thin(&lists, room / 4 + 1, pick);
    if found.items.len() == found.total {
        return found;
    }
    thin(&lists, room / 16 + 1, pick)
}
