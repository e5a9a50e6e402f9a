//! Runs every kind of analysis once over a trace's communication.

use std::sync::Arc;

use super::{collectives, flushes, messages, rma};
use crate::error::Result;
use crate::model::communication::{Communication, Waits};
use crate::model::{Trace, Tree};
use crate::parallel;
use crate::progress::Progress;

/// `tree` is the unfiltered one. The result is cached.
pub fn find(trace: &dyn Trace, tree: &Tree, progress: &Progress) -> Result<Option<Arc<Waits>>> {
    let Some(communication) = trace.communication(progress)? else {
        return Ok(None);
    };
    communication
        .waits
        .get(progress, || analyse(&communication, tree, progress))
        .map(Some)
}

fn analyse(communication: &Communication, tree: &Tree, progress: &Progress) -> Result<Waits> {
    progress.begin("Finding waits", communication.rows.len() as u64);
    let mut waits = messages::find(communication, tree, progress)?;
    collectives::find(communication, tree, &mut waits);
    progress.check()?;
    rma::find(communication, tree, &mut waits);
    parallel::for_each(&mut waits.rows, |waits| {
        waits.sort_by_key(|wait| (wait.start, wait.pattern));
    });
    if let Some(repair) = &communication.clock_repair {
        waits.violations = repair.violations;
    }
    waits.for_flushes = flushes::sum(communication, &waits);
    Ok(waits)
}
