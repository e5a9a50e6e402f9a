//! The waiting that the tracer causes when it stops a rank to write its buffer.
//!
//! A flush need not overlap the wait that it causes: the rank may flush, then compute as long as the others, and
//! arrive late. So all its flushes since the two were last in step count, less those of the waiting rank.

use std::ops::Range;

use crate::model::communication::{Communication, FlushWaits, Wait, Waits};
use crate::model::{PackedList, Ticks};
use crate::parallel;

/// How many of a row's earlier waits are searched for one with the same cause.
const LOOK_BACK: usize = 64;

/// The part of one wait that is due to flushes.
pub struct FlushDelay {
    pub ticks: Ticks,
    /// The late row's longest flush among them.
    pub longest: Range<Ticks>,
}

/// `None` if the wait is all the program's.
pub fn flush_delay(
    communication: &Communication,
    waits: &Waits,
    wait: &Wait,
) -> Option<FlushDelay> {
    let late = wait.cause()?;
    let flushes = &communication.row(late).flushes;
    if flushes.is_empty() {
        return None;
    }
    let since_own_wait = end_of_previous_wait(waits, wait)..wait.end;
    // Most waits have no flush near them, and are spared the search in another row.
    clipped(flushes, since_own_wait.clone()).next()?;

    // A row that had to wait itself has caught up with whatever it lost before.
    let of_late_row = &waits.rows[late.index()];
    let mut earlier =
        of_late_row.range(0..of_late_row.partition_point(|other| other.start < wait.end));
    let caught_up = earlier.next_back().map_or(Ticks::MIN, |other| other.end);
    let in_step = since_own_wait.start.max(caught_up);

    let length = |flush: Range<Ticks>| flush.end - flush.start;
    let total = |flushes, span| {
        clipped(flushes, span)
            .map(length)
            .fold(0, Ticks::saturating_add)
    };
    let lost = total(flushes, in_step..wait.end)
        - total(&communication.row(wait.row).flushes, in_step..wait.start);
    if lost <= 0 {
        return None;
    }
    let longest = clipped(flushes, in_step..wait.end).max_by_key(|flush| length(flush.clone()))?;
    Some(FlushDelay {
        ticks: lost.min(wait.length()),
        longest,
    })
}

/// Over all waits, which must be sorted.
pub fn sum(communication: &Communication, waits: &Waits) -> FlushWaits {
    let mut sum = FlushWaits::default();
    if communication.rows.iter().all(|log| log.flushes.is_empty()) {
        return sum;
    }
    let of_row = |row: &PackedList<Wait>| -> Vec<FlushDelay> {
        row.iter()
            .filter(|wait| wait.pattern.parent().is_none())
            .filter_map(|wait| flush_delay(communication, waits, &wait))
            .collect()
    };
    for delay in parallel::map(&waits.rows, of_row).into_iter().flatten() {
        sum.count += 1;
        sum.ticks += delay.ticks as f64;
    }
    sum
}

/// When the waiting row last stopped waiting for the same row. If that is long ago, the oldest wait that is searched
/// stands in.
fn end_of_previous_wait(waits: &Waits, wait: &Wait) -> Ticks {
    let of_row = &waits.rows[{ wait.row }.index()];
    let earlier = of_row
        .range(0..of_row.partition_point(|other| other.start < wait.start))
        .rev();
    for (other, distance) in earlier.zip(1..) {
        let has_same_cause = other.cause() == wait.cause() && other.end <= wait.start;
        if has_same_cause || distance == LOOK_BACK {
            return other.end;
        }
    }
    Ticks::MIN
}

/// The parts of the flushes that lie in the span.
fn clipped(flushes: &[Range<Ticks>], span: Range<Ticks>) -> impl Iterator<Item = Range<Ticks>> {
    let first = flushes.partition_point(|flush| flush.end <= span.start);
    let overlapping = flushes[first..]
        .iter()
        .take_while(move |flush| flush.start < span.end);
    overlapping
        .map(move |flush| flush.start.max(span.start)..flush.end.min(span.end))
        .filter(|part| !part.is_empty())
}
