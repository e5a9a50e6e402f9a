//! Why the waits that were found may differ from those of the run.

use crate::analysis::traffic::Messages;
use crate::model::Trace;
use crate::model::communication::{Caveat, Communication, Waits};

/// All that apply. Unmatched messages are counted in `messages`, and the others over the whole trace.
pub fn caveats(
    trace: &dyn Trace,
    communication: &Communication,
    waits: &Waits,
    messages: &Messages,
) -> Vec<Caveat> {
    let flushes = communication.rows.iter().flat_map(|log| &log.flushes);
    let mut caveats = vec![
        Caveat::of_flushes(flushes, trace.ticks_per_second()),
        Caveat::WaitsForFlushes {
            count: waits.for_flushes.count,
            seconds: waits.for_flushes.ticks / trace.ticks_per_second() as f64,
        },
        Caveat::ClockViolations {
            messages: waits.violations.messages,
            collectives: waits.violations.collectives,
        },
        Caveat::UnmatchedMessages {
            sends: messages.unmatched_sends,
            receives: messages.unmatched_receives,
        },
    ];
    caveats.retain(|caveat| caveat.count() > 0);
    caveats.extend(communication.missing_records());
    caveats
}
