//! Rewrites every time in a trace's log of communication.

use std::ops::Range;

use crate::model::Ticks;
use crate::model::communication::{Call, Communication, RowClock, RowLog, ShortSpan};
use crate::parallel;

/// `clocks` has one for each row.
pub fn apply(communication: &mut Communication, clocks: &[RowClock]) {
    let rows = communication.rows.iter_mut().zip(clocks);
    let changed = rows.filter(|(_, clock)| !clock.is_unchanged());
    parallel::for_each(changed, |(log, clock)| apply_to_row(log, clock));

    let recorded = std::mem::take(&mut communication.collectives);
    for mut collective in recorded.iter() {
        for member in &mut collective.members {
            let clock = &clocks[member.row.index()];
            member.until_leave = short_span(clock, member.end, member.until_leave);
            member.start = clock.repaired(member.start);
            member.end = clock.repaired(member.end);
        }
        communication.collectives.push(&collective);
    }
    communication.collectives.finish();

    for arrival in communication.team_barriers.iter_mut().flatten() {
        let clock = &clocks[arrival.row.index()];
        apply_to_call(&mut arrival.call, clock);
        for task in &mut arrival.tasks {
            apply_to_span(task, clock);
        }
    }
    for fork in &mut communication.forks {
        fork.time = clocks[fork.master.index()].repaired(fork.time);
        for worker in &mut fork.workers {
            let clock = &clocks[worker.row.index()];
            worker.start = clock.repaired(worker.start);
            if worker.idle_since != Ticks::MIN {
                worker.idle_since = clock.repaired(worker.idle_since);
            }
        }
    }
    for track in &mut communication.counters {
        if let Some(row) = track.row {
            for reading in &mut track.readings {
                reading.time = clocks[row.index()].repaired(reading.time);
            }
        }
    }
}

fn apply_to_row(log: &mut RowLog, clock: &RowClock) {
    log.calls.update(|call| apply_to_call(call, clock));
    for call in log.init.iter_mut().chain(&mut log.finalize) {
        apply_to_call(call, clock);
    }
    log.sends.update(|send| {
        send.starting = short_span(clock, send.started, send.starting);
        send.started = clock.repaired(send.started);
        send.time = clock.repaired(send.time);
    });
    log.receives.update(|receive| {
        receive.posting = short_span(clock, receive.posted, receive.posting);
        receive.posted = clock.repaired(receive.posted);
        receive.time = clock.repaired(receive.time);
    });
    for access in &mut log.accesses {
        access.start = clock.repaired(access.start);
        access.completion = access.completion.map(|time| clock.repaired(time));
    }
    let epochs = log.epochs.iter_mut().map(|epoch| &mut epoch.span);
    for span in epochs.chain(&mut log.flushes).chain(&mut log.span) {
        apply_to_span(span, clock);
    }
    log.idle_from = log.idle_from.map(|time| clock.repaired(time));
}

fn apply_to_call(call: &mut Call, clock: &RowClock) {
    call.enter = clock.repaired(call.enter);
    call.leave = clock.repaired(call.leave);
}

fn apply_to_span(span: &mut Range<Ticks>, clock: &RowClock) {
    *span = clock.repaired(span.start)..clock.repaired(span.end);
}

fn short_span(clock: &RowClock, start: Ticks, length: ShortSpan) -> ShortSpan {
    match length.after(start) {
        Some(end) => ShortSpan::between(clock.repaired(start), clock.repaired(end)),
        None => length,
    }
}
