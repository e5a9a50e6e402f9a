//! Finds wait states by Scalasca's formulas: time that a row spends in a call only because another
//! one is late.

mod caveats;
mod collectives;
mod flushes;
mod messages;
mod metrics;
mod rma;
pub mod totals;

use rayon::prelude::*;

pub use crate::model::communication::{Pattern, Violations, Wait, Waits};
pub use caveats::caveats;
pub use flushes::flush_delay;
pub use metrics::{with_wait_metrics, with_waits_in};

use crate::error::Result;
use crate::model::communication::Communication;
use crate::model::{Trace, Tree};
use crate::progress::Progress;

/// `tree` is the unfiltered one. The trace keeps the result.
pub fn find<'a>(trace: &'a dyn Trace, tree: &Tree, progress: &Progress) -> Result<Option<&'a Waits>> {
    let Some(communication) = trace.communication(progress)? else { return Ok(None) };
    communication.waits.get(progress, || analyse(communication, tree, progress)).map(Some)
}

fn analyse(communication: &Communication, tree: &Tree, progress: &Progress) -> Result<Waits> {
    progress.begin("Finding waits", communication.rows.len() as u64);
    let mut waits = messages::find(communication, tree, progress)?;
    collectives::find(communication, tree, &mut waits);
    progress.check()?;
    rma::find(communication, tree, &mut waits);
    waits.rows.par_iter_mut().for_each(|waits| {
        waits.sort_by_key(|wait| (wait.start, wait.pattern));
        waits.shrink_to_fit();
    });
    waits.for_flushes = flushes::sum(communication, &waits);
    Ok(waits)
}

/// A formula that gives zero or less finds no wait.
fn charge(waits: &mut Waits, wait: Wait) {
    if wait.length() > 0 {
        waits.rows[wait.row.index()].push(wait);
    }
}
