//! Why the waits that were found may differ from those of the run.

use crate::analysis::traffic::Messages;
use crate::model::communication::{Caveat, Communication, Partner, RowLog, Waits};
use crate::model::{PackedList, Trace};
use crate::parallel;

/// All that apply. Unmatched messages are counted in `messages`, and the others over the whole trace.
pub fn caveats(
    trace: &dyn Trace,
    communication: &Communication,
    waits: &Waits,
    messages: &Messages,
) -> Vec<Caveat> {
    let per_second = trace.ticks_per_second() as f64;
    let flushes = communication.rows.iter().flat_map(|log| &log.flushes);
    let violations = waits.violations;
    let clocks = match &communication.clock_repair {
        Some(repair) => Caveat::ClocksRepaired {
            violations: repair.violations.messages + repair.violations.collectives,
            largest_shift: repair.largest_shift() as f64 / per_second,
        },
        None => Caveat::ClockViolations {
            messages: violations.messages,
            collectives: violations.collectives,
        },
    };
    let mut caveats = vec![
        Caveat::of_flushes(flushes, trace.ticks_per_second()),
        Caveat::WaitsForFlushes {
            count: waits.for_flushes.count,
            seconds: waits.for_flushes.ticks / per_second,
        },
        clocks,
        Caveat::UnmatchedMessages {
            sends: messages.unmatched_sends,
            receives: messages.unmatched_receives,
        },
    ];
    caveats.retain(|caveat| caveat.count() > 0);
    caveats.extend(communication.missing_records());
    caveats
}

/// Those of the whole trace that were not known when it was opened, and of which the run has therefore not warned.
pub fn late_caveats(
    trace: &dyn Trace,
    communication: &Communication,
    waits: &Waits,
) -> Vec<Caveat> {
    let mut caveats = caveats(
        trace,
        communication,
        waits,
        &unmatched_messages(communication),
    );
    caveats.retain(|caveat| !matches!(caveat, Caveat::BufferFlushes { .. }));
    caveats
}

/// Only the counts of the unmatched ones, over the whole trace.
fn unmatched_messages(communication: &Communication) -> Messages {
    let unmatched = |partners: &PackedList<Partner>| {
        partners
            .iter()
            .filter(|partner| partner.get().is_none())
            .count() as u64
    };
    let sends = |log: &RowLog| unmatched(&log.send_partners);
    let receives = |log: &RowLog| unmatched(&log.receive_partners);
    Messages {
        unmatched_sends: parallel::map(&communication.rows, sends).iter().sum(),
        unmatched_receives: parallel::map(&communication.rows, receives).iter().sum(),
        ..Messages::default()
    }
}
